"""Commands that print a table of a saved model."""

import os
import re
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from typing import Annotated, Any

import typer

import stbtm
from stbtm.commands.console import note, progress_bar, show
from stbtm.commands.options import (
    Automated,
    Cluster,
    Counting,
    Follows,
    Format,
    ModelPath,
    OutputFormat,
    Tau,
    filters_posts,
    reads_posts,
    selected,
)

_FILE_NAME = r"(?i)\S+\.(csv|tsv|json|jsonl|ndjson|parquet|xlsx|gz|zip)"


@filters_posts
def topics(
    where: dict[str, Any],
    model: ModelPath,
    counting: Counting = None,
    automated: Automated = True,
    output_format: OutputFormat = Format.table,
) -> None:
    """List a model's topics."""
    show(selected(model, counting, automated, where).topics(), output_format)


@filters_posts
def search(
    where: dict[str, Any],
    model: ModelPath,
    query: Annotated[str, typer.Argument(help='As: evacu* OR "no power" -#ad')],
    table: Annotated[
        str, typer.Option(help="topics, posts, timeline, places, or similar for posts near in meaning.")
    ] = "topics",
    top: Annotated[int | None, typer.Option(min=1, help="Default: every row, or ten posts.")] = None,
    counting: Counting = None,
    automated: Automated = True,
    output_format: OutputFormat = Format.table,
) -> None:
    """Find posts, and list their topics, times or places."""
    from stbtm.model.settings import check_choice
    from stbtm.topics.found import found_places, found_timeline
    from stbtm.topics.search import count_found

    tables: dict[str, Callable[[stbtm.Model, str], Any]] = {
        "topics": stbtm.Model.search,
        "posts": partial(stbtm.Model.search_posts, n=top or 10),
        "timeline": found_timeline,
        "places": found_places,
        "similar": partial(stbtm.Model.similar_posts, n=top or 10),
    }
    check_choice("--table", table, tables)
    fitted = selected(model, counting, automated, where)
    if table != "similar":
        note(f"Posts found: {count_found(fitted, query):,}. Tables hold those that are counted.")
    show(tables[table](fitted, query).iloc[:top], output_format)


@filters_posts
def repeats(
    where: dict[str, Any],
    model: ModelPath,
    group: Annotated[int | None, typer.Argument(help="A group's id. Without one, groups are listed.")] = None,
    table: Annotated[str | None, typer.Option(help="Of GROUP: authors (default), timeline or posts.")] = None,
    top: Annotated[int | None, typer.Option(min=1, help="Default: every row, or ten posts.")] = None,
    counting: Counting = None,
    automated: Automated = True,
    output_format: OutputFormat = Format.table,
) -> None:
    """List the groups of repeated posts, largest first, or describe one."""
    from stbtm.model.settings import check_choice

    if group is None and table is not None:
        raise stbtm.InputError("--table describes one group. Give its id after the model.")
    check_choice("--table", table or "authors", ("authors", "timeline", "posts"))
    fitted = selected(model, counting, automated, where)
    if group is None:
        result = fitted.repeats(top)
    elif table == "posts":
        result = fitted.repeat_posts(group, top or 10)
    else:
        result = (fitted.repeat_timeline if table == "timeline" else fitted.repeat_authors)(group)
    show(result.iloc[:top], output_format)


@filters_posts
def bursts(
    where: dict[str, Any],
    model: ModelPath,
    top: Annotated[int | None, typer.Option(min=1, help="Default: all of them.")] = None,
    sort: Annotated[str, typer.Option(help="score, or paper_score for Qu's.")] = "score",
    counting: Counting = None,
    automated: Automated = True,
    output_format: OutputFormat = Format.table,
) -> None:
    """List the times when a topic suddenly rose, strongest first."""
    show(selected(model, counting, automated, where).bursts(sort).iloc[:top], output_format)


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
    level: Annotated[
        str,
        typer.Option(help="place, city, state, country, or auto for the narrowest that the text supports."),
    ] = "place",
    output_format: OutputFormat = Format.table,
) -> None:
    """Rank the places where a post, or each post of a file, was likely written."""
    from stbtm.locate.tables import beside_rows
    from stbtm.reading.every_row import read_rows

    if os.path.exists(text):  # noqa: PTH110 (Path raises on a text too long to be a name)
        rows = read_rows(text, **reading)
        places = stbtm.load(model).locate(rows.posts, user, behavior, time, top, method, level)
        show(beside_rows(places, rows), output_format)
        return
    if re.fullmatch(_FILE_NAME, text):
        raise stbtm.InputError(
            f"There is no file at {text}. Give the path of a file of posts, or a post's text."
        )
    places = stbtm.load(model).locate(text, user, behavior, time, top, method, level)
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


class Table(StrEnum):
    shares = "shares"
    top = "top"
    entropy = "entropy"
    splits = "splits"


@filters_posts
def behaviors(
    where: dict[str, Any],
    model: ModelPath,
    table: Annotated[Table, typer.Option(help="entropy and splits fit other models first.")] = Table.shares,
    estimate: Annotated[str, typer.Option(help="For shares: posts, fitted or psi.")] = "posts",
    top: Annotated[int, typer.Option(help="For top: how many topics a behavior.")] = 4,
    by_topic: Annotated[bool, typer.Option("--by-topic", help="For entropy: a row for each topic.")] = False,
    kind: Annotated[str, typer.Option(help="For splits: whose topics to group, blda or stbtm.")] = "blda",
    cluster: Cluster = None,
    counting: Counting = None,
    automated: Automated = True,
    output_format: OutputFormat = Format.table,
) -> None:
    """Show which topics get posted, retweeted and replied to."""
    from stbtm.behavior.models import entropy_summary
    from stbtm.behavior.tables import behavior_rule

    fitted = selected(model, counting, automated, where)
    with progress_bar() as progress:
        if table == Table.shares:
            result = fitted.behaviors(estimate)
        elif table == Table.top:
            result = fitted.behavior_topics(top)
        elif table == Table.splits:
            result = fitted.behavior_splits(kind, progress, cluster=cluster)
        else:
            entropies = fitted.behavior_entropy(progress, cluster=cluster)
            result = entropies if by_topic else entropy_summary(entropies)
    note(behavior_rule(fitted))
    show(result, output_format)


@filters_posts
def authors(
    where: dict[str, Any],
    model: ModelPath,
    user: Annotated[
        str | None, typer.Argument(help="An author's handle. Without one, authors are listed.")
    ] = None,
    table: Annotated[
        str | None,
        typer.Option(help="Of USER: topics (default), behaviors, timeline, places, posts or similar."),
    ] = None,
    search: Annotated[str | None, typer.Option(help="List the handles that hold this.")] = None,
    topic: Annotated[
        int | None, typer.Option(help="List its leading authors, or narrow USER's posts.")
    ] = None,
    behavior: Annotated[
        str | None, typer.Option(help="List its leading authors, or narrow USER's posts.")
    ] = None,
    place: Annotated[str | None, typer.Option(help="Compare similar authors within this place.")] = None,
    time: Annotated[
        str | None, typer.Option(help="Compare them within the period that holds this time.")
    ] = None,
    top: Annotated[int, typer.Option(help="How many authors or posts to list.")] = 20,
    counting: Counting = None,
    automated: Automated = True,
    output_format: OutputFormat = Format.table,
) -> None:
    """List authors, or describe one."""
    from stbtm.model.settings import check_choice

    options = {"search": search, "topic": topic, "behavior": behavior, "place": place, "time": time}
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    # Each table's function, the name of its limit, and the options that it takes.
    tables: dict[str, tuple[Callable[..., Any], str | None, set[str]]]
    if user is None:
        if table is not None:
            raise stbtm.InputError("--table describes one author. Give their handle after the model.")
        table = next(iter(given.keys() & {"topic"} or given.keys() & {"behavior"}), "search")
        tables = {
            "search": (stbtm.Model.authors, "top", {"search"}),
            "topic": (stbtm.Model.topic_authors, "top", {"topic"}),
            "behavior": (stbtm.Model.behavior_authors, "top", {"behavior"}),
        }
    else:
        table = table or "topics"
        tables = {
            "topics": (stbtm.Model.author_topics, None, set()),
            "behaviors": (stbtm.Model.author_behaviors, None, set()),
            "timeline": (stbtm.Model.author_timeline, None, set()),
            "places": (stbtm.Model.author_places, None, set()),
            "posts": (stbtm.Model.author_posts, "n", {"topic", "behavior"}),
            "similar": (stbtm.Model.similar_authors, "top", {"place", "time"}),
        }
    check_choice("--table", table, tables)
    analysis, limit, takes = tables[table]
    if unused := given.keys() - takes:
        raise stbtm.InputError(f"--{min(unused)} does not apply to this table. Leave it out, or see --help.")
    given |= ({} if user is None else {"user": user}) | ({limit: top} if limit else {})
    show(analysis(selected(model, counting, automated, where), **given), output_format)
