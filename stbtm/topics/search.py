"""Which topics and posts hold a word."""

import numpy as np
import pandas as pd

from stbtm.corpus.tokenizer import tokenize
from stbtm.errors import InputError
from stbtm.model.cache import cached
from stbtm.model.fit import Fit
from stbtm.model.posts import Posts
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
    return posts.where(posts.of(_matches(model.fit, query)))


@cached
def _matches(fit: Fit, query: str) -> np.ndarray:
    """For each input post."""
    fit.require_posts()
    words = tokenize(query, keep_handles=True)
    if not words:
        raise InputError(f"{query!r} holds no word. Search for words, hashtags or emoji.")
    tokens, place_words = fit.corpus.tokens, fit.corpus.place_words
    holds_all = np.ones(tokens.posts, bool)
    for word, number in zip(words, fit.corpus.vocabulary.ids(words).tolist(), strict=True):
        if number < 0:
            raise InputError(
                f"The model does not keep {word!r}: it is a stop word or a handle, or is used less than twice. "
                "Search without it."
            )
        holds = np.zeros(tokens.posts, bool)
        holds[np.searchsorted(tokens.offsets, np.flatnonzero(tokens.words == number), "right") - 1] = True
        holds[place_words.post[place_words.word == number]] = True
        holds_all &= holds
    return holds_all
