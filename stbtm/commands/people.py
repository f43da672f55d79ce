from collections.abc import Callable
from typing import Annotated, Any

import typer

import stbtm
from stbtm.commands.console import show
from stbtm.commands.options import Format, ModelPath, OutputFormat


def authors(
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
    show(analysis(stbtm.load(model), **given), output_format)
