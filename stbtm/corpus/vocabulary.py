"""Which words the topics are made of."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stbtm.corpus.stop_words import find_stop_words
from stbtm.corpus.tokenizer import tokenize
from stbtm.corpus.tokens import Tokens, sum_rows

_VOICES_TO_ADMIT = 5
_AUTHORS_PER_VOICE_ASKED = 10
_TEXT_TO_COVER = 0.6


@dataclass(frozen=True)
class Vocabulary:
    """The first `size` words make the topics; the rarer ones after them serve locating and bursts."""

    words: pd.Index
    size: int

    def ids(self, words: list[str]) -> np.ndarray:
        """-1 for a word that is not known."""
        return self.words.get_indexer(pd.Index(words, dtype=self.words.dtype))


def choose_vocabulary(
    tokens: Tokens, words: list[str], voice: np.ndarray, stop_words: Collection[str], min_authors: int | None
) -> tuple[Vocabulary, np.ndarray]:
    """The vocabulary, most used words first, and the new id of each of `words` (-1 where dropped)."""
    index = pd.Index(words, dtype="str")
    users_own = [word for text in stop_words for word in tokenize(text, keep_handles=True)]
    usable = ~find_stop_words(tokens, index) & ~index.isin(users_own)
    by_author = sum_rows(tokens.counts(len(index)), voice, int(voice.max(initial=0)) + 1)
    authors = np.bincount(by_author.indices, minlength=len(index))
    uses = np.bincount(by_author.indices, by_author.data, minlength=len(index)) * usable

    if min_authors is None:
        admitted = _admit(authors, uses, by_author.shape[0]) & usable
    else:
        admitted = (authors >= min_authors) & usable
    # Ties go by spelling, so that the numbering does not depend on the order of reading.
    kept = np.flatnonzero(admitted | (uses >= 2))
    kept = kept[index[kept].argsort()]
    kept = kept[np.lexsort((-uses[kept], ~admitted[kept]))]
    new_ids = np.full(len(index), -1, np.int32)
    new_ids[kept] = np.arange(len(kept))
    return Vocabulary(index[kept], int(admitted.sum())), new_ids


def _admit(authors: np.ndarray, uses: np.ndarray, all_authors: int) -> np.ndarray:
    """Words of five authors; where that leaves too little text, of fewer, and then words used a few times."""
    most_asked = min(_VOICES_TO_ADMIT, all_authors // _AUTHORS_PER_VOICE_ASKED)
    rules = [(authors, least) for least in range(most_asked, 1, -1)]
    rules += [(uses, least) for least in range(_VOICES_TO_ADMIT, 1, -1)]
    for support, least in rules:
        if uses[support >= least].sum() >= _TEXT_TO_COVER * uses.sum():
            return support >= least
    return uses > 0
