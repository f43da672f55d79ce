"""Which words the topics are made of."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, partial, reduce

import numpy as np
import pandas as pd

from stbtm.corpus.blocks import Words, by_group, in_order
from stbtm.corpus.columns import join_columns
from stbtm.corpus.segmenters import INSTALL_JAPANESE, KANA, SUDACHI, Segmenter, best_segmenter
from stbtm.corpus.stop_words import find_stop_words
from stbtm.corpus.tokenizer import PLACE_MARK, Tokenizer, is_unspaced, normalized, tokenize
from stbtm.corpus.tokens import PlaceWords, Tokens, sum_rows

_POSTS_TO_TELL_LANGUAGES = 50_000
_AUTHORS_TO_ADMIT = 5
_AUTHORS_FOR_EACH_ASKED = 10  # a corpus of 30 authors asks at most 3 of a word
_TEXT_TO_COVER = 0.6
_WORDS_TO_TELL_JAPANESE, _WITH_KANA = 2_000, 0.03  # the commonest words, and the share worth a note


@dataclass(frozen=True)
class Vocabulary:
    """The first `size` words make the topics; the rarer ones after them serve locating and bursts."""

    words: pd.Index
    size: int
    segmenters: tuple[str, ...]  # the libraries that cut them

    @cached_property
    def segmenter(self) -> Segmenter:
        """Cuts a text as these words were cut, or else finds the words themselves in it."""
        if set(self.segmenters) <= set(best_segmenter().names):
            return Segmenter(self.segmenters)
        return Segmenter(self.segmenters, frozenset(filter(is_unspaced, self.words)))

    def tokenizer(self, keep_handles: bool = False) -> Tokenizer:
        return Tokenizer(keep_handles, self.segmenter)

    @cached_property
    def note(self) -> str:
        """What the user should know of how Japanese is cut, if the posts have any to speak of."""
        common = self.words[:_WORDS_TO_TELL_JAPANESE].tolist()
        if sum(KANA.search(word) is not None for word in common) <= _WITH_KANA * len(common):
            return ""
        is_installed = SUDACHI in best_segmenter().names
        if SUDACHI not in self.segmenters:
            mend = "Fit again." if is_installed else f"Install it, and fit again. {INSTALL_JAPANESE}"
            return f"Many Japanese words are cut into pieces, as the fit had no Japanese dictionary. {mend}"
        if not is_installed:
            return f"Without the Japanese dictionary, new texts are cut into words only roughly. {INSTALL_JAPANESE}"
        return ""

    def ids(self, words: list[str]) -> np.ndarray:
        """-1 for a word that is not known."""
        return self.words.get_indexer(pd.Index(words, dtype=self.words.dtype))


def choose_vocabulary(
    words: Words,
    index: pd.Index,
    author_group: np.ndarray,
    stop_words: Collection[str],
    min_authors: int | None,
) -> tuple[Vocabulary, np.ndarray]:
    """The vocabulary, most used words first, and the new id of each word in `index` (-1 where dropped).

    A use as a place word keeps a word in the vocabulary, but does not admit it to the topics. Its new id is the
    word's plus the vocabulary's length, until `take_out_place_words`.
    """
    marked = np.flatnonzero(index.str.startswith(PLACE_MARK))
    unmarked = index.get_indexer(index[marked].str.removeprefix(PLACE_MARK)) if len(marked) else marked
    users_own = [word for text in stop_words for word in tokenize(text, keep_handles=True)]
    users_own += map(normalized, stop_words)  # out of its sentence, a word may be cut otherwise
    sample = np.arange(0, words.posts, max(1, words.posts // _POSTS_TO_TELL_LANGUAGES))
    [is_stop_word] = words.map(partial(find_stop_words, words=index), [sample])
    usable = ~is_stop_word & ~index.isin(users_own)
    authors, uses = authors_and_uses(words, len(index), author_group)
    all_uses = uses.copy()
    all_uses[unmarked] += uses[marked]
    usable[marked] = False
    uses *= usable

    if min_authors is None:
        admitted = _admit(authors, uses, int(author_group.max()) + 1) & usable
    else:
        admitted = (authors >= min_authors) & usable
    # Ties go by spelling, so that the numbering does not depend on the order of reading.
    kept = np.flatnonzero(admitted | (usable & (all_uses >= 2)))
    kept = kept[index[kept].argsort()]
    kept = kept[np.lexsort((-uses[kept], ~admitted[kept]))]
    new_ids = np.full(len(index), -1, np.int32)
    new_ids[kept] = np.arange(len(kept))
    new_ids[marked] = np.where(new_ids[unmarked] >= 0, new_ids[unmarked] + len(kept), -1)
    return Vocabulary(index[kept], int(admitted.sum()), best_segmenter().names), new_ids


def take_out_place_words(words: Words, vocabulary: Vocabulary) -> PlaceWords:
    """From words that are numbered as `choose_vocabulary` says."""
    known, rows = len(vocabulary.words), np.arange(words.posts, dtype=np.int32)
    blocks = words.map(partial(PlaceWords.marked, known), in_order(words.posts), rows)
    found = PlaceWords(*join_columns(blocks))
    if len(found.post):
        words.renumber(np.append(np.arange(known), np.full(known, -1)))
    return found


def authors_and_uses(words: Words, distinct_words: int, author_group: np.ndarray) -> np.ndarray:
    """Two rows: how many authors use each word, and how often it is used."""
    blocks = by_group(author_group, np.arange(words.posts, dtype=np.int32))
    return reduce(np.add, words.map(partial(_count_block, distinct_words), blocks, author_group))


def _count_block(words: int, tokens: Tokens, author_group: np.ndarray) -> np.ndarray:
    by_author = sum_rows(
        tokens.counts(words), author_group - author_group.min(), int(np.ptp(author_group)) + 1
    )
    return np.array([np.bincount(by_author.indices, weights, words) for weights in (None, by_author.data)])


def _admit(authors: np.ndarray, uses: np.ndarray, all_authors: int) -> np.ndarray:
    """Words of five authors; where that leaves too little text, of fewer, and then words used a few times."""
    most_asked = min(_AUTHORS_TO_ADMIT, all_authors // _AUTHORS_FOR_EACH_ASKED)
    rules = [(authors, least) for least in range(most_asked, 1, -1)]
    rules += [(uses, least) for least in range(_AUTHORS_TO_ADMIT, 1, -1)]
    for support, least in rules:
        if uses[support >= least].sum() >= _TEXT_TO_COVER * uses.sum():
            return support >= least
    return uses > 0
