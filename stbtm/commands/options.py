"""Arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stbtm.errors import InputError

if TYPE_CHECKING:
    from stbtm import Model


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


ModelPath = Annotated[Path, typer.Argument(metavar="MODEL", help="A saved model.", show_default=False)]
Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files or folders of posts.")]
OutputFormat = Annotated[Format, typer.Option("--format", help="How to print the result.")]
Follows = Annotated[
    Path | None, typer.Option(help="A table of follower, followee. Default: the model's, else interactions.")
]
Tau = Annotated[float, typer.Option(help="The β_K from which a user is behavior-driven.")]
Seed = Annotated[int, typer.Option(help="The same data and seed give the same result.")]
Threads = Annotated[int | None, typer.Option(help="Default: every core.")]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler whose workers do the fitting.")
]


Counting = Annotated[
    str | None,
    typer.Option(
        help="all counts repeats too; fitted counts them as they were fitted. Default: the model's."
    ),
]
Automated = Annotated[
    bool, typer.Option("--with-automated/--without-automated", help="Accounts that look automated.")
]


def selected(path: Path, counting: str | None, automated: bool) -> "Model":
    """The saved model, under those two options."""
    from stbtm import load

    model = load(path)
    model = model if counting is None else model.counting(counting)
    return model if automated else model.where(automated=False)


def pairs(option: str, given: list[str] | None) -> dict[str, str]:
    """`name=value` options as a mapping."""
    for pair in given or []:
        if "=" not in pair:
            raise InputError(f"{option} {pair} lacks an equals sign. Write {option} NAME=VALUE.")
    return {name.strip(): value for name, _, value in (pair.partition("=") for pair in given or [])}


def _reading(
    columns: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=COLUMN", help="Which column holds a field, as text=body. Repeatable."),
    ] = None,
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="How to read dates such as 01/02/2024.")
    ] = None,
    lon_first: Annotated[
        bool | None,
        typer.Option("--lon-first/--lat-first", help="The order of two coordinates in one column."),
    ] = None,
    header: Annotated[bool | None, typer.Option(help="Whether the first row names the columns.")] = None,
    source_timezone: Annotated[str, typer.Option(help="The zone of times written without one.")] = "UTC",
    encoding: Annotated[str | None, typer.Option(help="Of text files. Default: detected.")] = None,
) -> dict[str, Any]:
    return locals() | {"columns": pairs("--columns", columns)}


def reads_posts(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `read_posts`. It gets them as one mapping, in its parameter `reading`."""
    shared = inspect.signature(_reading).parameters
    own = [each for each in inspect.signature(command).parameters.values() if each.name != "reading"]

    @wraps(command)
    def with_options(**given: Any) -> None:
        reading = _reading(**{name: given.pop(name) for name in shared})
        command(reading=reading, **given)

    with_options.__signature__ = inspect.Signature([*own, *shared.values()])  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in (*own, *shared.values())}
    return with_options
