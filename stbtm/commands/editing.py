"""Commands that change a saved model's topics."""

from pathlib import Path
from typing import Annotated

import typer

from stbtm.commands.console import note, progress_bar, show
from stbtm.commands.options import Format, ModelPath, OutputFormat
from stbtm.commands.publishing import Overwrite


def split(
    model: ModelPath,
    topic: Annotated[int, typer.Argument(metavar="TOPIC", help="A topic's id.", show_default=False)],
    into: Annotated[int, typer.Option(help="How many parts.")] = 2,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The file to write. Default: MODEL itself.")
    ] = None,
    overwrite: Overwrite = False,
    output_format: OutputFormat = Format.table,
) -> None:
    """Divide one topic into several, save the model, and list the parts. The other topics stay as they are."""
    from stbtm import load
    from stbtm.model.saved import check_saving

    whole, output = load(model), output or model
    check_saving(output, overwrite)
    with progress_bar() as progress:
        divided = whole.split(topic, into, progress)
    divided.save(output, overwrite=overwrite)
    topics = divided.topics()
    show(topics[topics["topic"].isin(divided.edits.splits[-1].topics)], output_format)
    note(f"Wrote {output}.")
