"""Arguments and options that several commands share."""

import inspect
import shlex
from collections.abc import Callable, Collection
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer
from typer.models import OptionInfo

from stbtm.errors import AmbiguousInput, InputError

if TYPE_CHECKING:
    from stbtm import Model

Command = Callable[..., None]
# The filter's options, and what `Model.where` calls them.
_PARTS = {
    "search": "search",
    "topic": "topics",
    "theme": "theme",
    "user": "users",
    "place": "places",
    "start": "start",
    "end": "end",
    "behavior": "behaviors",
}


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


def selected(
    path: Path, counting: str | None, automated: bool, where: dict[str, Any] | None = None
) -> "Model":
    """The saved model, under those two options and those of `filters_posts`."""
    from stbtm import load

    model = load(path)
    model = model if counting is None else model.counting(counting)
    model = (model if automated else model.where(automated=False)).where(**where or {})
    if where and len(model.posts) == 0:
        raise InputError("No post passes the filter. Widen it.")
    return model


def pairs(option: str, given: list[str] | None) -> dict[str, str]:
    """`name=value` options as a mapping."""
    for pair in given or []:
        if "=" not in pair:
            raise InputError(f"{option} {pair} lacks an equals sign. Write {option} NAME=VALUE.")
    return {name.strip(): value for name, _, value in (pair.partition("=") for pair in given or [])}


def _reading(
    columns: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[FILE:]FIELD=COLUMN",
            help="Which column holds a field, as text=body, or in some files alone, as '*.csv:text=body'. Repeatable.",
        ),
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
    return locals() | {"columns": _by_file(pairs("--columns", columns))}


def _by_file(chosen: dict[str, str]) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for name, column in chosen.items():
        file, _, field = name.rpartition(":")
        (columns.setdefault(file, {}) if file else columns)[field] = column
    return columns


def reads_posts(command: Command) -> Command:
    """Give a command the options of `read_posts`. It gets them as one mapping, in its parameter `reading`."""

    @wraps(command)
    def naming_flags(**given: Any) -> None:
        try:
            command(**given)
        except AmbiguousInput as doubt:
            if not doubt.candidates:
                raise
            raise InputError(f"{doubt} Add {_flags_for(doubt, given.get('files') or ())}.") from None

    return _with_options(naming_flags, "reading", _reading)


def _flags_for(doubt: AmbiguousInput, files: Collection[Path]) -> str:
    file = f"{doubt.file}:" if doubt.file and len(files) > 1 else ""
    return " or ".join(f"--columns {shlex.quote(f'{file}{doubt.field}={name}')}" for name in doubt.candidates)


def _option(flag: str, metavar: str, explanation: str) -> Any:
    return typer.Option(f"--{flag}", metavar=metavar, help=explanation)


def _filter(
    only_search: Annotated[
        str | None, _option("search", "QUERY", 'Only the posts found, as by: evacu* OR "no power" -#ad')
    ] = None,
    only_topic: Annotated[list[int] | None, _option("topic", "ID", "Only this topic. Repeatable.")] = None,
    only_theme: Annotated[str | None, _option("theme", "NAME", "Only this theme.")] = None,
    only_user: Annotated[list[str] | None, _option("user", "HANDLE", "Only this author. Repeatable.")] = None,
    only_place: Annotated[
        list[str] | None, _option("place", "NAME", "Only this city, state, country or place. Repeatable.")
    ] = None,
    only_start: Annotated[str | None, _option("start", "DATE", "Only from this date or time.")] = None,
    only_end: Annotated[str | None, _option("end", "DATE", "Only until the end of this date.")] = None,
    only_behavior: Annotated[
        list[str] | None, _option("behavior", "NAME", "Only this behavior. Repeatable.")
    ] = None,
    exclude: Annotated[
        list[str] | None,
        _option("exclude", "PART=VALUE", "Leave out posts, as user=bob or topic=3. Repeatable."),
    ] = None,
) -> dict[str, Any]:
    given = {name.removeprefix("only_"): value for name, value in locals().items()}
    where = {_PARTS[name]: given[name] for name in _PARTS if given[name] not in (None, [])}
    return where | {"exclude": [*map(_excluded, exclude)]} if exclude else where


def _excluded(pair: str) -> dict[str, Any]:
    [(part, value)] = pairs("--exclude", [pair]).items()
    if part not in _PARTS:
        raise InputError(f"--exclude has no part {part!r}. Use one of: {', '.join(_PARTS)}.")
    return {_PARTS[part]: _value_of_part("--exclude", part, value)}


def _value_of_part(option: str, part: str, value: str) -> int | str:
    if not value.strip() or (part == "topic" and not value.strip().isdecimal()):
        raise InputError(f"{option} {part}={value} names no {part}. Write it as topic=3 or user=bob.")
    return int(value) if part == "topic" else value


def group(option: str, given: list[str]) -> dict[str, Any]:
    """`PART=VALUE` options as the keywords of `Model.where`. A name that is no part is a column of the user's."""
    where: dict[str, Any] = {}
    for pair in given:
        [(part, value)] = pairs(option, [pair]).items()
        if part not in _PARTS:
            where.setdefault("columns", {}).setdefault(part.removeprefix("column:"), []).append(value)
        elif _PARTS[part] != part:  # it has a plural
            where.setdefault(_PARTS[part], []).append(_value_of_part(option, part, value))
        elif part in where:
            raise InputError(f"{option} has {part} twice. Give it once.")
        else:
            where[part] = _value_of_part(option, part, value)
    return where


def filters_posts(command: Command) -> Command:
    """Give a command the filter's options, less any whose name it uses for an option of its own.

    It gets the keywords of `Model.where` as one mapping, in its parameter `where`.
    """
    own = inspect.signature(command).parameters.values()
    taken = [
        f"only_{each.name}"
        for each in own
        if any(isinstance(mark, OptionInfo) for mark in get_args(each.annotation))
    ]
    return _with_options(command, "where", _filter, without=taken)


def _with_options(
    command: Command, parameter: str, options: Callable[..., dict[str, Any]], without: Collection[str] = ()
) -> Command:
    shared = {
        name: each for name, each in inspect.signature(options).parameters.items() if name not in without
    }
    own = [each for each in inspect.signature(command).parameters.values() if each.name != parameter]

    @wraps(command)
    def with_options(**given: Any) -> None:
        gathered = options(**{name: given.pop(name) for name in shared})
        command(**{parameter: gathered}, **given)

    with_options.__signature__ = inspect.Signature([*own, *shared.values()])  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in (*own, *shared.values())}
    return with_options
