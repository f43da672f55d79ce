"""The figures of the topics, of a search, and of the repeats."""

import pandas as pd

from stbtm.charts.amounts import amounts_by_place
from stbtm.charts.captions import require_times, sample_size, subject
from stbtm.charts.drawing import Drawing, Source, figure
from stbtm.charts.wording import counted, percent
from stbtm.model.settings import check_whole
from stbtm.topics import repeats as repeat_tables
from stbtm.topics import search as search_tables
from stbtm.topics import tables
from stbtm.topics import words as word_tables
from stbtm.topics.charts import (
    FOUND_COLOR,
    posts_over_time,
    repeat_chart,
    repeater_chart,
    search_chart,
    topic_map_chart,
    topic_overview,
    topic_shares,
    word_chart,
)
from stbtm.topics.found import found_places, found_timeline


@figure
def topics(source: Source) -> Drawing:
    """Each topic's share, and its words.

    Example
    -------
    >>> model.plot.topics()
    """
    table = source.ask(tables.topic_table)
    note = "Beside each topic's share of the counted posts are more of its words. "
    note += about_mixed(table) + sample_size(source)
    return Drawing(topic_overview(table), table, "What the posts are about", note, "Share of posts (%)")


@figure
def main_topics(source: Source, top: int = 10) -> Drawing:
    """The largest topics' shares.

    Parameters
    ----------
    top
        The most topics to draw.

    Example
    -------
    >>> model.plot.main_topics(top=5)
    """
    every = source.ask(tables.topic_table)
    table = every.nlargest(check_whole("top", top, 1), "posts").reset_index(drop=True)
    note = f"Shares of the counted posts, for {len(table)} of {counted(len(every), 'topic')}. "
    note += about_mixed(table) + sample_size(source)
    return Drawing(topic_shares(table), table, "The largest topics", note, "Share of posts (%)")


@figure
def top_words(source: Source, topic: int = 0, n: int = 10, relevance: float = 1.0) -> Drawing:
    """A topic's words, with their probabilities.

    Parameters
    ----------
    topic, n
        A topic's id or a theme's name, and the most words to draw.
    relevance
        Lowering it from 1 toward 0 favors the words that other topics lack.

    Example
    -------
    >>> model.plot.top_words(0, relevance=0.6)
    """
    table = source.ask(word_tables.top_words, topic, n, relevance)
    title = f"The most {'frequent' if relevance == 1 else 'relevant'} words of {subject(source, topic)}"
    order = f"Words are ranked by relevance ({relevance:g}), which favors those that other topics lack. " * (
        relevance != 1
    )
    note = f"{order}A bar is the word's probability within the topic, which no filter changes."
    return Drawing(word_chart(table, topic), table, title, note, "Probability (%)")


@figure
def topic_map(source: Source, marked: int | None = None) -> Drawing:
    """The topics as circles, near those that use the same words.

    Parameters
    ----------
    marked
        The id of a topic to ring.

    Example
    -------
    >>> model.plot.topic_map(marked=0)
    """
    table = source.ask(tables.topic_map)
    note = "Topics that share words lie close together, and the directions mean nothing. Larger circles have "
    note += f"more posts. {sample_size(source)}"
    return Drawing(topic_map_chart(table, marked), table, "Which topics are alike", note)


@figure
def search(source: Source, words: str) -> Drawing:
    """The topics whose posts a search finds.

    Parameters
    ----------
    words
        A search, as in `search()`.

    Example
    -------
    >>> model.plot.search("coffee")
    """
    table = source.ask(search_tables.search, words)
    title = f"The topics of the posts that match “{words}”"
    note = f"Beside a bar: the posts found, and their share of the topic. {_found(source, words)}"
    return Drawing(search_chart(table), table, title, note, "Posts")


@figure
def search_timeline(source: Source, words: str) -> Drawing:
    """When the posts that a search finds were written.

    Parameters
    ----------
    words
        A search, as in `search()`.

    Example
    -------
    >>> model.plot.search_timeline("coffee")
    """
    require_times(source)
    table = source.ask(found_timeline, words)
    title = f"When the posts that match “{words}” were written"
    return Drawing(posts_over_time(table), table, title, _found(source, words), *_time_axes(source))


@figure
def search_places(source: Source, words: str) -> Drawing:
    """Where the posts that a search finds were written: a map, or bars if the places have no coordinates.

    Parameters
    ----------
    words
        A search, as in `search()`.

    Example
    -------
    >>> model.plot.search_places("coffee")
    """
    table = source.ask(found_places, words)
    tooltips = [
        f"{place.name}\n{counted(place.posts, 'post')} found, {percent(place.share)} of those counted there"
        for place in table.itertuples()
    ]
    chart, left_out = amounts_by_place(table, "post", FOUND_COLOR, tooltips, weights="posts")
    note = f"{_found(source, words)} Of those, {table['posts'].sum():,} have a place.{left_out}"
    return Drawing(chart, table, f"Where the posts that match “{words}” were written", note)


@figure
def repeats(source: Source, top: int = 20, marked: int | None = None) -> Drawing:
    """The largest groups of repeated posts.

    Parameters
    ----------
    top
        The most groups to draw.
    marked
        The id of a group to pick out.

    Example
    -------
    >>> model.plot.repeats(top=5)
    """
    table, totals = source.ask(repeat_tables.repeats, top), source.ask(repeat_tables.repeat_totals)
    note = (
        "Beside a bar: its posts, and by how many accounts. "
        f"A group is named by its number and the opening words of its earliest post. In all, {totals['posts']:,} "
        f"of {counted(source.info['posts'], 'post')} are in {counted(totals['groups'], 'group')}."
    )
    return Drawing(repeat_chart(table, marked), table, "The most repeated posts", note, "Posts")


@figure
def repeat_timeline(source: Source, group: int = 0) -> Drawing:
    """When a group of repeated posts was written.

    Parameters
    ----------
    group
        Its id in `repeats()`.

    Example
    -------
    >>> model.plot.repeat_timeline(0)
    """
    require_times(source)
    table = source.ask(repeat_tables.repeat_timeline, group)
    title, note = (
        f"When the repeats of group {group} were written",
        f"n = {counted(table['posts'].sum(), 'post')}.",
    )
    return Drawing(posts_over_time(table), table, title, note, *_time_axes(source))


@figure
def repeat_authors(source: Source, group: int = 0, top: int = 10) -> Drawing:
    """The accounts that wrote most of a group of repeated posts.

    Parameters
    ----------
    group, top
        Its id in `repeats()`, and the most accounts to draw.

    Example
    -------
    >>> model.plot.repeat_authors(0)
    """
    table = source.ask(repeat_tables.repeat_authors, group)
    note = f"n = {counted(table['posts'].sum(), 'post')} by {counted(len(table), 'account')}."
    chart = repeater_chart(table.head(check_whole("top", top, 1)))
    return Drawing(chart, table, f"Who wrote the repeats of group {group}", note, "Posts")


def about_mixed(topics: pd.DataFrame) -> str:
    return "Many posts of a mixed topic are about other things than its label says. " * bool(
        topics["mixed"].any()
    )


def _found(source: Source, words: str) -> str:
    found = source.ask(search_tables.search, words)["posts"].sum()
    return f"The search finds {found:,} of {counted(source.info['counted_posts'], 'counted post')}."


def _time_axes(source: Source) -> tuple[str, str]:
    return f"Time ({source.info['timezone']})", f"Posts per {source.info['period']}"
