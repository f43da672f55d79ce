from typing import Annotated

import typer

import stbtm
from stbtm.commands.console import note, show
from stbtm.commands.options import Format, ModelPath, OutputFormat


def topics(model: ModelPath, output_format: OutputFormat = Format.table) -> None:
    """List a model's topics."""
    show(stbtm.load(model).topics(), output_format)


def bursts(
    model: ModelPath,
    top: Annotated[int | None, typer.Option(min=1, help="Default: all of them.")] = None,
    output_format: OutputFormat = Format.table,
) -> None:
    """List the times when a topic suddenly rose, strongest first."""
    show(stbtm.load(model).bursts().iloc[:top], output_format)


def locate(
    model: ModelPath,
    text: Annotated[str, typer.Argument(help="The post.")],
    user: Annotated[str | None, typer.Option(help="Its author.")] = None,
    behavior: Annotated[str | None, typer.Option(help="post, retweet, reply or mention.")] = None,
    time: Annotated[str | None, typer.Option(help="When it was written, as 2024-03-31T18:30.")] = None,
    top: Annotated[int, typer.Option(help="How many places to list.")] = 10,
    method: Annotated[str, typer.Option(help="best, or paper for equation 40.")] = "best",
    output_format: OutputFormat = Format.table,
) -> None:
    """Rank the places where a post was likely written."""
    places = stbtm.load(model).locate(text, user, behavior, time, top, method)
    if not places["informative"].any():
        note("The text tells nothing of its place, so these are just the busiest places.")
    show(places, output_format)
