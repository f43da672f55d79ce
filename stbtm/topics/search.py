"""Which topics and posts hold a word."""

import numpy as np
import pandas as pd

from stbtm.corpus.tokenizer import tokenize
from stbtm.errors import InputError
from stbtm.model.selection import Selection
from stbtm.model.settings import check_whole
from stbtm.topics.posts import at_random, show_posts


def search(model: Selection, words: str) -> pd.DataFrame:
    """The topics whose posts hold all these words, most posts first: `topic, label, posts, share, of_topic`.

    `share` is the topic's part of the posts found, and `of_topic` is their part of the topic's posts.
    """
    found = np.bincount(model.post_topic[_holding(model, words)], minlength=model.settings.topics)
    ids = np.flatnonzero(found)
    table = model.labelled(ids).assign(
        posts=found[ids], share=found[ids] / found.sum(), of_topic=found[ids] / model.topic_posts[ids]
    )
    return table.sort_values("posts", ascending=False, kind="stable", ignore_index=True)


def search_posts(model: Selection, words: str, topic: int | None = None, n: int = 10) -> pd.DataFrame:
    """Random posts that hold all these words, from different authors and without copies."""
    rows = _holding(model, words)
    if topic is not None:
        rows = rows[model.post_topic[rows] == model.check_topic(topic)]
    return show_posts(model, at_random(model, rows, check_whole("n", n, 1)))


def _holding(model: Selection, query: str) -> np.ndarray:
    model.fit.require_posts()
    words = tokenize(query, keep_handles=True)
    if not words:
        raise InputError(f"{query!r} holds no word. Search for words, hashtags or emoji.")
    tokens, holds_all = model.fit.corpus.tokens, model.post_topic >= 0
    for word, number in zip(words, model.fit.corpus.vocabulary.ids(words).tolist(), strict=True):
        if number < 0:
            raise InputError(
                f"The model does not keep {word!r}: it is a stop word or a handle, or is used less than twice. "
                "Search without it."
            )
        holds = np.zeros(tokens.posts, bool)
        holds[np.searchsorted(tokens.offsets, np.flatnonzero(tokens.words == number), "right") - 1] = True
        holds_all &= holds
    return np.flatnonzero(holds_all)
