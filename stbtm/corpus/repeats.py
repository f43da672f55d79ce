"""Count voices, not posts: which posts only repeat others, and are left out of fitting."""

from enum import IntEnum

import numpy as np
import pandas as pd

from stbtm.corpus.tokens import Tokens

KEPT_OF_A_TEMPLATE = 3
WORDS_OF_A_TEXT = 4  # many people write "good morning" without copying anyone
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


def find_repeats(tokens: Tokens, topic_words: int, voice: np.ndarray, time: np.ndarray) -> np.ndarray:
    """FITTED, OWN_REPEAT or COPY for each post. The earliest posts of each kind are the ones kept."""
    from stbtm.corpus.similar_posts import find_families  # opening a saved model needs no numba

    status = np.full(tokens.posts, Status.FITTED, np.int8)
    by_time = np.argsort(time, kind="stable")
    word_sets = tokens.take(by_time).distinct()
    varied = find_families(word_sets, np.zeros(tokens.posts), _WORDS_OF_A_VARIED_TEXT)
    exact = pd.Series(text_signatures(word_sets)).duplicated().to_numpy()
    copies = (varied != np.arange(tokens.posts)) | (exact & (word_sets.lengths >= WORDS_OF_A_TEXT))
    status[by_time[copies]] = Status.COPY

    by_author = np.argsort(voice[by_time], kind="stable")
    rows = by_time[by_author]
    # Without the rare words that fill a template's slots, its posts look still more alike.
    family = find_families(word_sets.below(topic_words).take(by_author), voice[rows], 1)
    earlier_in_family = pd.Series(family).groupby(family).cumcount().to_numpy()
    status[rows[earlier_in_family >= KEPT_OF_A_TEMPLATE]] = Status.OWN_REPEAT
    return status
