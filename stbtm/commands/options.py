"""Arguments and options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from stbtm.errors import InputError


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


ModelPath = Annotated[Path, typer.Argument(metavar="MODEL", help="A saved model.", show_default=False)]
Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files or folders of posts.")]
OutputFormat = Annotated[Format, typer.Option("--format", help="How to print the result.")]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--columns", metavar="FIELD=COLUMN", help="Which column holds a field, as text=body. Repeatable."
    ),
]
DayFirst = Annotated[
    bool | None, typer.Option("--day-first/--month-first", help="How to read dates such as 01/02/2024.")
]
Seed = Annotated[int, typer.Option(help="The same data and seed give the same result.")]
Threads = Annotated[int | None, typer.Option(help="Default: every core.")]


def pairs(option: str, given: list[str] | None) -> dict[str, str]:
    """`name=value` options as a mapping."""
    for pair in given or []:
        if "=" not in pair:
            raise InputError(f"{option} {pair} lacks an equals sign. Write {option} NAME=VALUE.")
    return {name.strip(): value for name, _, value in (pair.partition("=") for pair in given or [])}
