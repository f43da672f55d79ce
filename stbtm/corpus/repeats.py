"""Which posts only repeat others, and are left out of fitting."""

from enum import IntEnum
from functools import partial

import numpy as np
import pandas as pd

from stbtm.corpus.blocks import Words, by_author_group, cut
from stbtm.corpus.tokens import Tokens

KEPT_OF_A_TEMPLATE = 3
WORDS_OF_A_TEXT = 4  # many authors write "good morning" without copying anyone
_WORDS_OF_A_VARIED_TEXT = 5


class Status(IntEnum):
    FITTED = 0
    NO_WORDS = 1
    OWN_REPEAT = 2
    COPY = 3


REASONS = {
    Status.NO_WORDS: "no usable word",
    Status.OWN_REPEAT: "repeats its author's other posts",
    Status.COPY: "copies another post's text",
}


def text_signatures(word_sets: Tokens) -> np.ndarray:
    """A number for each post that is equal where the sets of words are."""
    keys = np.random.default_rng(0).integers(2**63, size=int(word_sets.words.max(initial=0)) + 1)
    # Sums wrap around, which keeps differences exact.
    running = np.zeros(len(word_sets.words) + 1, np.int64)
    np.cumsum(keys[word_sets.words], out=running[1:])
    return np.diff(running[word_sets.offsets])


def find_repeats(words: Words, topic_words: int, author_group: np.ndarray, time: np.ndarray) -> np.ndarray:
    """FITTED, OWN_REPEAT or COPY for each post. The earliest posts of each kind are the ones kept."""
    status = np.full(words.posts, Status.FITTED, np.int8)
    by_time = np.argsort(time, kind="stable").astype(np.int32)
    found = zip(*words.map(_compare_texts, cut(by_time)), strict=True)
    varied, signatures, is_a_text = map(np.concatenate, found)
    status[by_time[varied | (pd.Series(signatures).duplicated().to_numpy() & is_a_text)]] = Status.COPY

    blocks = by_author_group(author_group, by_time)
    for rows, repeats in zip(
        blocks, words.map(partial(_own_repeats, topic_words), blocks, author_group), strict=True
    ):
        status[rows[repeats]] = Status.OWN_REPEAT
    return status


def _compare_texts(tokens: Tokens) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Exact copies are told by their signatures in the whole corpus, and varied ones within a block."""
    from stbtm.corpus.similar_posts import find_families  # opening a saved model needs no numba

    word_sets = tokens.distinct()
    family = find_families(word_sets, np.zeros(tokens.posts), _WORDS_OF_A_VARIED_TEXT)
    return family != np.arange(tokens.posts), text_signatures(word_sets), word_sets.lengths >= WORDS_OF_A_TEXT


def _own_repeats(topic_words: int, tokens: Tokens, author_group: np.ndarray) -> np.ndarray:
    from stbtm.corpus.similar_posts import find_families

    # Without the rare words that fill a template's slots, its posts look still more alike.
    family = find_families(tokens.below(topic_words).distinct(), author_group, 1)
    return pd.Series(family).groupby(family).cumcount().to_numpy() >= KEPT_OF_A_TEMPLATE
