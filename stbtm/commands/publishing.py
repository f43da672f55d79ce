"""Commands that write files for others."""

from pathlib import Path
from typing import Annotated

import typer

import stbtm
from stbtm.commands.console import note
from stbtm.commands.options import ModelPath
from stbtm.errors import InputError

Output = Annotated[Path, typer.Option("--output", "-o", help="The file to write.", show_default=False)]


def export(
    model: ModelPath,
    output: Output,
    table: Annotated[
        str | None, typer.Option(help="posts, topics, bursts, authors or places. Default: posts.")
    ] = None,
) -> None:
    """Write a table as .csv, .xlsx or .parquet, or the places as .geojson."""
    from stbtm.publishing.export import export

    export(_source(model, output), output, table)
    note(f"Wrote {output}.")


def report(
    model: ModelPath,
    output: Output,
    quotes: Annotated[
        bool, typer.Option(help="Quote typical posts. A search can find their authors.")
    ] = False,
    offensive: Annotated[
        bool, typer.Option(help="Show offensive words, which are otherwise masked.")
    ] = False,
) -> None:
    """Write a report as one .html file that works offline."""
    from stbtm.publishing.report import report

    report(_source(model, output), output, quotes, offensive)
    note(f"Wrote {output}.")


def share(model: ModelPath, output: Output) -> None:
    """Save a copy of a model without its posts and authors."""
    from stbtm.publishing.sharing import shareable

    shareable(_source(model, output)).save(output)
    note(f"Wrote {output}.")


def _source(model: Path, output: Path) -> "stbtm.Model":
    loaded, output = stbtm.load(model), output.expanduser()
    if output.exists() and output.samefile(model.expanduser()):
        raise InputError(f"{output} is the model itself, which would be lost. Give -o another name.")
    return loaded
