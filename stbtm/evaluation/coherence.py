"""Do a topic's top words belong together? NPMI over co-occurrence within a post."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from stbtm.corpus.corpus import Corpus
from stbtm.corpus.repeats import WORDS_OF_A_TEXT, text_signatures
from stbtm.corpus.tokens import sum_rows

_POSTS_PER_AUTHOR = 20
_AUTHORS_OF_A_PAIR = 3


class Coherence:
    """Scores any lists of words against one corpus, so that other tools' topics can be scored too."""

    def __init__(self, corpus: Corpus, rows: np.ndarray | None = None) -> None:
        """Only the posts at `rows` count; by default, all."""
        tokens, author = corpus.tokens, corpus.author_group
        if rows is not None and len(rows) < corpus.posts:
            tokens, author = tokens.take(rows), author[rows]
        self._vocabulary, self._author = corpus.vocabulary, author
        word_sets = tokens.distinct()
        self._posts_with = word_sets.counts(len(corpus.vocabulary.words)).tocsc()
        copy = pd.Series(text_signatures(word_sets)).duplicated().to_numpy()
        counted = (word_sets.lengths > 0) & ~(copy & (word_sets.lengths >= WORDS_OF_A_TEXT))
        posts_of_author = np.bincount(author, counted)
        self._plain = (word_sets.lengths > 0).astype(float)
        self._capped = counted * _POSTS_PER_AUTHOR / np.maximum(posts_of_author, _POSTS_PER_AUTHOR)[author]

    def npmi(self, words: Sequence[str], capped: bool = True, lenient: bool = False) -> float:
        """The mean over pairs of words, from -1 (never together) to 1 (only together).

        Capped, a copied text counts once, an author as at most 20 posts, and a pair that fewer than three
        authors used scores 0. Lenient, so does a pair that is never together among too few posts for chance to
        bring it together once.
        """
        if len(words) < 2 or not self._plain.any():
            return np.nan
        ids = self._vocabulary.ids(list(words))
        weight = self._capped if capped else self._plain
        holds = self._posts_with[:, ids].tocsr()
        rows = np.flatnonzero((np.diff(holds.indptr) > 0) & (weight > 0))
        holds = holds[rows].toarray() * (ids >= 0)
        joint = (holds.T * weight[rows]) @ holds / weight.sum()
        first, second = np.triu_indices(len(ids), 1)
        together, alone = joint[first, second], joint.diagonal()
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = np.log(together / (alone[first] * alone[second])) / -np.log(together)
        scores[together >= 1 - 1e-9] = 1
        if capped:
            several = holds.sum(axis=1) > 1
            authors, author = np.unique(self._author[rows[several]], return_inverse=True)
            pairs = holds[several][:, first] * holds[several][:, second]
            scores[(sum_rows(pairs, author, len(authors)) > 0).sum(axis=0) < _AUTHORS_OF_A_PAIR] = 0
        is_excused = lenient & (alone[first] * alone[second] * weight.sum() < 1)
        return float(np.where(together > 0, scores, np.where(is_excused, 0, -1)).mean())


def diversity(topics: Sequence[Sequence[str]]) -> float:
    """The share of the topics' top words that are distinct."""
    words = [word for topic in topics for word in topic]
    return len(set(words)) / max(len(words), 1)
