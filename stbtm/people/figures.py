"""The figures of the authors."""

import pandas as pd

from stbtm.behavior.charts import behavior_plural
from stbtm.charts.drawing import Drawing, Source, figure
from stbtm.charts.wording import counted, topic_name
from stbtm.corpus.corpus import as_handle
from stbtm.errors import CallError, InputError
from stbtm.model.selection import Selection
from stbtm.model.settings import check_whole
from stbtm.people import charts, comparisons, recommend, tables

ALIKE_SHOWN, LEADERS_SHOWN = 5, 12
_OF_THE_AUTHOR = "Share of the author's counted posts (%)"


@figure
def author_topics(source: Source, user: str, top: int = 6) -> Drawing:
    """What an author writes about.

    Parameters
    ----------
    user
        The author's handle.
    top
        How many topics to draw.

    Example
    -------
    >>> model.plot.author_topics(model.authors()["user"][0])
    """
    table = source.ask(tables.author_topics, user)
    shown = table.head(check_whole("top", top, 1))
    note = f"The largest {len(shown)} of {counted(len(table), 'topic')}. {_posts(table)}"
    title = f"What {_handle(source, user)} writes about"
    return Drawing(charts.author_topic_chart(shown), shown, title, note, _OF_THE_AUTHOR)


@figure
def author_behaviors(source: Source, user: str) -> Drawing:
    """How an author posts.

    Parameters
    ----------
    user
        The author's handle.

    Example
    -------
    >>> model.plot.author_behaviors(model.authors()["user"][0])
    """
    table, title = source.ask(tables.author_behaviors, user), f"How {_handle(source, user)} posts"
    return Drawing(charts.author_behavior_chart(table), table, title, _posts(table), _OF_THE_AUTHOR)


@figure
def author_timeline(source: Source, user: str) -> Drawing:
    """An author's topics over time.

    Parameters
    ----------
    user
        The author's handle.

    Example
    -------
    >>> model.plot.author_timeline(model.authors()["user"][0])
    """
    table, unit = source.ask(tables.author_timeline, user), source.info["period"]
    if table.empty:
        raise InputError("This author has no counted post with a time.")
    return Drawing(
        charts.author_timeline_chart(table, unit),
        table,
        f"What {_handle(source, user)} writes about, over time",
        f"Numbers are the topics', and the largest are named. {_posts(table)}",
        f"Time ({source.info['timezone']})",
        f"Posts in {counted(table['periods'].iloc[0], unit)}",
    )


@figure
def author_places(source: Source, user: str, top: int = 4) -> Drawing:
    """Where an author posts.

    Parameters
    ----------
    user
        The author's handle.
    top
        How many places to draw.

    Example
    -------
    >>> model.plot.author_places(model.authors()["user"][0])
    """
    table = source.ask(tables.author_places, user)
    shown = table.head(check_whole("top", top, 1))
    note = f"The commonest {len(shown)} of {counted(len(table), 'place')}. {_posts(table)}"
    x_title = "Share of the author's counted posts with a place (%)"
    return Drawing(
        charts.author_place_chart(shown), shown, f"Where {_handle(source, user)} posts", note, x_title
    )


@figure
def similar_authors(
    source: Source,
    user: str,
    top: int = ALIKE_SHOWN,
    place: str | None = None,
    time: str | None = None,
    min_posts: int = 3,
) -> Drawing:
    """The behaviors of an author, and of those who share their interests but behave most differently.

    Parameters
    ----------
    user, top, place, time, min_posts
        As in `Model.similar_authors`.

    Example
    -------
    >>> model.plot.similar_authors(model.authors()["user"][0])
    """
    table = source.ask(comparisons.similar_authors, user, top, place, time, min_posts)
    title = f"How {_handle(source, user)} and authors with the same interests post"
    note = f"The topics of each have a similarity of {table['similarity'].min():.2f} or more to the first's."
    return _behavior_mixes(source, table, title, note + _narrowed(place, time))


@figure
def behavior_authors(source: Source, behavior: str, top: int = LEADERS_SHOWN) -> Drawing:
    """The authors most given to one behavior, with all their behaviors.

    Parameters
    ----------
    behavior, top
        As in `Model.behavior_authors`.

    Example
    -------
    >>> model.plot.behavior_authors("reply")
    """
    table = source.ask(comparisons.behavior_authors, behavior, top)
    return _behavior_mixes(
        source, table, f"The authors who stand out for {behavior_plural(behavior)}", _among(source, table)
    )


@figure
def topic_author_behaviors(source: Source, topic: int, top: int = LEADERS_SHOWN) -> Drawing:
    """The authors who post most on a topic, with their behaviors on it.

    Parameters
    ----------
    topic
        A topic's id, or a theme's name.
    top
        How many authors to draw.

    Example
    -------
    >>> model.plot.topic_author_behaviors(0)
    """
    table, label = source.ask(comparisons.topic_authors, topic, top), source.labels[topic]
    title = f"Who writes most on “{label if source.theme else topic_name(topic, label)}”, and how"
    return _behavior_mixes(source, table, title, f"{_among(source, table)} Only posts on it count.")


@figure
def topic_mixes(
    source: Source, users: list[str], place: str | None = None, time: str | None = None
) -> Drawing:
    """The topics of several authors, side by side.

    Parameters
    ----------
    users
        The authors' handles.
    place, time
        As in `Model.similar_authors`.

    Example
    -------
    >>> model.plot.topic_mixes(model.authors()["user"][:5].tolist())
    """
    if isinstance(users, str) or not len(users):
        raise CallError('Give the authors as a list of handles, such as ["ann", "bob"].')
    handles = source.ask(_handles, users)["users"]
    table = _with_handles(source.ask(comparisons.topic_mixes, users, place, time))
    note = f"{counted(len(handles), 'author')}. Numbers are the topics', and the largest are named."
    note += _narrowed(place, time)
    chart = charts.topic_mix_chart(table, handles)
    return Drawing(chart, table, "What these authors write about", note, "Share of the author's topics (%)")


@figure
def behavior_indices(source: Source, neighbours: int = 1, tau: float = 1.0) -> Drawing:
    """How many authors follow by behavior: a histogram of Qiu's β_K. LDA and B-LDA are fitted first.

    Parameters
    ----------
    neighbours, tau
        As in `Model.behavior_indices`.

    Example
    -------
    >>> model.plot.behavior_indices()
    """
    table = source.ask(recommend.behavior_indices, neighbours)
    beta, table = table["beta"].dropna(), table.assign(behavior_driven=table["beta"] >= tau)
    note = (
        f"{(beta >= tau).sum():,} of {counted(len(beta), 'author')} follow by behavior: their index "
        f"(β_K of Qiu et al., with K = {neighbours}) is at least {tau:g}, the line."
    )
    chart = charts.behavior_index_chart(beta, tau)
    return Drawing(chart, table, "Who follows by behavior", note, charts.INDEX_TITLE, "Authors")


def _handles(model: Selection, users: list[str]) -> dict[str, list[str]]:
    """An analysis, so that they pass the privacy policy."""
    return {"users": [as_handle(user) for user in users]}


def _handle(source: Source, user: str) -> str:
    return "@" + source.ask(_handles, [user])["users"][0]


def _with_handles(table: pd.DataFrame) -> pd.DataFrame:
    if "user" not in table:
        raise InputError("This figure names authors, so it cannot be published.")
    return table


def _posts(table: pd.DataFrame) -> str:
    return f"From {counted(table['posts'].sum(), 'counted post')}."


def _among(source: Source, table: pd.DataFrame) -> str:
    return f"The first {len(table):,} of {counted(source.info['authors'], 'author')}."


def _narrowed(place: str | None, time: str | None) -> str:
    parts = ["in one place"] * bool(place) + [f"in the period of {time}"] * bool(time)
    return f" Only posts {' and '.join(parts)} count." if parts else ""


def _behavior_mixes(source: Source, table: pd.DataFrame, title: str, note: str) -> Drawing:
    if "all_posts" in table and (table["posts"] < table["all_posts"]).any():
        note += " Of two counts, the first is of the counted posts."
    chart = charts.behavior_mix_chart(_with_handles(table), source.behaviors)
    return Drawing(chart, table, title, note, _OF_THE_AUTHOR)
