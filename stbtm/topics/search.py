"""Which topics and posts hold a word."""

import numpy as np
import pandas as pd

from stbtm.model.posts import Posts
from stbtm.model.search import matches
from stbtm.model.selection import Selection
from stbtm.model.settings import check_whole
from stbtm.topics.posts import at_random, narrowed, show_posts


def search(model: Selection, words: str) -> pd.DataFrame:
    """The topics whose posts hold some words, most posts first.

    Parameters
    ----------
    words
        A text. A post must hold all its words, in any order.

    Returns
    -------
    `topic, label, posts, share, of_topic`. `share` is the topic's part of the posts found that have a topic, and
    `of_topic` is their part of the topic's posts.

    Example
    -------
    >>> model.search("coffee")
    """
    found = _holding(model, model.counted, words).count_by_topic()[0]
    ids = np.flatnonzero(found)
    table = model.labelled(ids).assign(
        posts=found[ids], share=found[ids] / found.sum(), of_topic=found[ids] / model.topic_posts[ids]
    )
    return table.sort_values("posts", ascending=False, kind="stable", ignore_index=True)


def search_posts(model: Selection, words: str, topic: int | None = None, n: int = 10) -> pd.DataFrame:
    """Random posts that hold some words, from different authors and without copies.

    Parameters
    ----------
    words
        A text. A post must hold all its words, in any order.
    topic
        Where given, only its posts are considered.
    n
        The most posts to give.

    Returns
    -------
    The columns of `typical_posts`.

    Example
    -------
    >>> model.search_posts("coffee", n=3)
    """
    posts = narrowed(model, _holding(model, model.counted, words), topic)
    return show_posts(model, at_random(posts, check_whole("n", n, 1)))


def count_found(model: Selection, words: str) -> int:
    """The posts that hold all these words, with a topic or without."""
    return len(_holding(model, model.posts, words))


def _holding(model: Selection, posts: Posts, query: str) -> Posts:
    return posts.where(posts.of(matches(model.fit, query)))
