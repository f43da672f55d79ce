import os
import re
from typing import Annotated, Any

import typer

import stbtm
from stbtm.commands.console import note, progress_bar, show
from stbtm.commands.options import Follows, Format, ModelPath, OutputFormat, Tau, reads_posts

_FILE_NAME = r"(?i)\S+\.(csv|tsv|json|jsonl|ndjson|parquet|xlsx|gz|zip)"


def topics(model: ModelPath, output_format: OutputFormat = Format.table) -> None:
    """List a model's topics."""
    show(stbtm.load(model).topics(), output_format)


def bursts(
    model: ModelPath,
    top: Annotated[int | None, typer.Option(min=1, help="Default: all of them.")] = None,
    sort: Annotated[str, typer.Option(help="score, or paper_score for Qu's.")] = "score",
    output_format: OutputFormat = Format.table,
) -> None:
    """List the times when a topic suddenly rose, strongest first."""
    show(stbtm.load(model).bursts(sort).iloc[:top], output_format)


@reads_posts
def locate(
    reading: dict[str, Any],
    model: ModelPath,
    text: Annotated[str, typer.Argument(metavar="TEXT_OR_FILE", help="A post, or a file of posts.")],
    user: Annotated[str | None, typer.Option(help="Its author.")] = None,
    behavior: Annotated[str | None, typer.Option(help="post, retweet, reply or mention.")] = None,
    time: Annotated[str | None, typer.Option(help="When it was written, as 2024-03-31T18:30.")] = None,
    top: Annotated[int, typer.Option(help="How many places to list.")] = 10,
    method: Annotated[str, typer.Option(help="best, or paper for equation 40.")] = "best",
    output_format: OutputFormat = Format.table,
) -> None:
    """Rank the places where a post, or each post of a file, was likely written."""
    from stbtm.locate.tables import beside_rows
    from stbtm.reading.every_row import read_rows

    if os.path.exists(text):  # noqa: PTH110 (Path raises on a text too long to be a name)
        rows = read_rows(text, **reading)
        places = stbtm.load(model).locate(rows.posts, user, behavior, time, top, method)
        show(beside_rows(places, rows), output_format)
        return
    if re.fullmatch(_FILE_NAME, text):
        raise stbtm.InputError(
            f"There is no file at {text}. Give the path of a file of posts, or a post's text."
        )
    places = stbtm.load(model).locate(text, user, behavior, time, top, method)
    if places["outside"].notna().any():
        note("The text names a place outside the area that this model covers.")
    if not places["informative"].any():
        note("The text points to none of the model's places, so it is not what ranks them.")
    show(places, output_format)


def recommend(
    model: ModelPath,
    user: Annotated[str, typer.Argument(help="An author's handle.")],
    follows: Follows = None,
    top: Annotated[int, typer.Option(help="How many accounts to list.")] = 10,
    method: Annotated[str, typer.Option(help="best, paper, combined, or a kind of model.")] = "best",
    neighbours: Annotated[int, typer.Option(help="K, for the paper's methods.")] = 1,
    tau: Tau = 1.0,
    output_format: OutputFormat = Format.table,
) -> None:
    """Suggest whom an author might follow, and say why."""
    from stbtm.people.recommender import Recommender

    fitted = stbtm.load(model)
    if follows is None and fitted.fit.part(Recommender) is None:
        note("There is no follow list, so this goes by who replies to, retweets and mentions whom.")
    with progress_bar() as progress:
        table = fitted.recommend(user, follows, top, method, neighbours, tau, progress)
    show(table, output_format)
