"""Ways to rank places by words alone, which the topic model and the locator have to beat."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from stbtm.corpus.tokens import Tokens, sum_rows
from stbtm.evaluation.ranks import true_ranks
from stbtm.locate.locator import chunks

SMOOTHINGS = (1e-5, 1e-4, 1e-3, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 100.0)
PRIOR_WEIGHTS = (-1.0, -0.5, 0.0, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 5.0, 8.0)
MOST_MEMBERS = 500  # of one place's cluster
_QUERIES_AT_ONCE = 1000  # each may overlap with every member


class Tuning(NamedTuple):
    smoothing: float
    prior_weight: float

    @property
    def at_edge(self) -> bool:
        return self.smoothing not in SMOOTHINGS[1:-1] or self.prior_weight not in PRIOR_WEIGHTS[1:-1]


class NaiveBayes:
    """Multinomial, with additive smoothing. `terms` is posts by terms; posts of place -1 are left out."""

    def __init__(self, terms: sparse.csr_array, place: np.ndarray, places: int, smoothing: float) -> None:
        counts = sum_rows(terms, place, places).T.tocsr().astype(float)
        self._seen = (counts.sum(axis=1) > 0).astype(float)
        # The counts' logarithms, less that of a count of zero, so that the table stays sparse.
        self._gain = (counts / smoothing).log1p()
        self._cost = np.log(counts.sum(axis=0) / smoothing + max(self._seen.sum(), 1))
        self.log_prior = np.log1p(np.bincount(place[place >= 0], minlength=places))

    def log_likelihoods(self, terms: sparse.csr_array) -> np.ndarray:
        """Posts by places. Terms that no training post has are ignored."""
        return (terms @ self._gain).toarray() - np.outer(terms @ self._seen, self._cost)


def tune_naive_bayes(
    terms: sparse.csr_array, place: np.ndarray, places: int, learned: np.ndarray, tested: np.ndarray
) -> Tuning:
    """The point of the grid with the best MRR on the rows `tested`, after learning from the mask `learned`."""
    totals = np.zeros((len(SMOOTHINGS), len(PRIOR_WEIGHTS)))
    for total, smoothing in zip(totals, SMOOTHINGS, strict=True):
        bayes = NaiveBayes(terms, np.where(learned, place, -1), places, smoothing)
        for rows in chunks(tested, places):
            likelihoods = bayes.log_likelihoods(terms[rows])
            total += [
                np.sum(1 / true_ranks(likelihoods + weight * bayes.log_prior, place[rows]))
                for weight in PRIOR_WEIGHTS
            ]
    row, column = np.unravel_index(totals.argmax(), totals.shape)
    return Tuning(SMOOTHINGS[row], PRIOR_WEIGHTS[column])


class JaccardClusters:
    """Qu's clustering baseline: a post's mean Jaccard index with the posts of each place, or a sample of them."""

    def __init__(self, tokens: Tokens, place: np.ndarray, words: int, random: np.random.Generator) -> None:
        rows = random.permutation(np.flatnonzero(place >= 0))
        rows = rows[pd.Series(rows).groupby(place[rows]).cumcount().to_numpy() < MOST_MEMBERS]
        members = tokens.take(rows).distinct()
        self._users_of_word, self._lengths = members.counts(words).T.tocsr(), members.lengths
        self._place, self._sizes = place[rows], np.maximum(np.bincount(place[rows]), 1)

    def similarities(self, tokens: Tokens) -> np.ndarray:
        """Posts by places."""
        parts = np.split(np.arange(tokens.posts), range(_QUERIES_AT_ONCE, tokens.posts, _QUERIES_AT_ONCE))
        return np.vstack([self._sums(tokens.take(rows).distinct()) for rows in parts]) / self._sizes

    def _sums(self, sets: Tokens) -> np.ndarray:
        shared = sets.counts(self._users_of_word.shape[0]) @ self._users_of_word
        either = sets.lengths.repeat(np.diff(shared.indptr)) + self._lengths[shared.indices] - shared.data
        # Entries that fall on one place add up as the table is made dense.
        by_place = (shared.data / either, self._place[shared.indices], shared.indptr)
        return sparse.csr_array(by_place, shape=(sets.posts, len(self._sizes))).toarray()
