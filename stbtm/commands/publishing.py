"""Commands that write files for others."""

from pathlib import Path
from typing import Annotated, Any

import typer

from stbtm.commands.console import note
from stbtm.commands.options import Automated, Counting, ModelPath, filters_posts, selected

Output = Annotated[Path, typer.Option("--output", "-o", help="The file to write.", show_default=False)]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output file, whatever it holds.")]


@filters_posts
def export(
    where: dict[str, Any],
    model: ModelPath,
    output: Output,
    table: Annotated[
        str | None, typer.Option(help="posts, topics, bursts, authors, places or labels. Default: posts.")
    ] = None,
    counting: Counting = None,
    automated: Automated = True,
    overwrite: Overwrite = False,
) -> None:
    """Write a table as .csv, .xlsx or .parquet, or the places as .geojson."""
    selected(model, counting, automated, where).export(output, table, overwrite=overwrite)
    note(f"Wrote {output}.")


@filters_posts
def report(
    where: dict[str, Any],
    model: ModelPath,
    output: Output,
    quotes: Annotated[
        bool, typer.Option(help="Quote typical posts. A search can find their authors.")
    ] = False,
    offensive: Annotated[
        bool, typer.Option(help="Show offensive words, which are otherwise masked.")
    ] = False,
    counting: Counting = None,
    automated: Automated = True,
    overwrite: Overwrite = False,
) -> None:
    """Write a report as one .html file that works offline."""
    selected(model, counting, automated, where).report(output, quotes, offensive, overwrite=overwrite)
    note(f"Wrote {output}.")


@filters_posts
def share(
    where: dict[str, Any],
    model: ModelPath,
    output: Output,
    counting: Counting = None,
    automated: Automated = True,
    overwrite: Overwrite = False,
) -> None:
    """Save a copy of a model without its posts and authors."""
    selected(model, counting, automated, where).shareable().save(output, overwrite=overwrite)
    note(f"Wrote {output}.")
