"""The command that prints how a model's topics and themes did in their checks."""

from typing import Annotated

import typer

from stbtm.commands.console import note, show
from stbtm.commands.options import Automated, Counting, Format, ModelPath, OutputFormat, selected


def checks(
    model: ModelPath,
    width: Annotated[
        float | None,
        typer.Option(help="Add how many more labels make a share's interval this wide, as 0.05."),
    ] = None,
    counting: Counting = None,
    automated: Automated = True,
    output_format: OutputFormat = Format.table,
) -> None:
    """Show how often checked topics and themes are right, and their corrected shares."""
    fitted = selected(model, counting, automated)
    table = fitted.checks()
    if width is not None:
        table["labels_needed"] = [fitted.labels_needed(subject, width) for subject in table["subject"]]
    if table.empty:
        note("No topic or theme is checked. Label a random sample of posts first.")
    if unchecked := [each.name for each in fitted.coding.themes if each.name not in set(table["subject"])]:
        note(f"Unchecked themes: {', '.join(unchecked)}.")
    show(table, output_format)
