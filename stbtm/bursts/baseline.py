"""How many authors used each word in each period, and how many the periods before would predict."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from stbtm.bursts.activity import AuthorPeriods
from stbtm.corpus.grouping import product
from stbtm.corpus.tokens import members

HISTORY = 7
LEAST_HISTORY = 3
LEAST_AUTHORS = 5
_LEAST_RETURNING = 10
_LEAST_SHARE_RETURNING = 0.1
_MOST_WEIGHT = 2.0  # so that one short post is not taken for all that its author usually says


class Baseline(NamedTuple):
    """Tables are periods by words, and empty in a period that is not scored. The rest is by period."""

    observed: sparse.csr_array
    expected: sparse.csr_array
    everyone: sparse.csr_array  # as `observed`, but of all authors in all periods
    exposure: np.ndarray  # the distinct words of each author compared, summed; 0 where not scored
    evidence: np.ndarray  # how many times as much text the prediction rests on
    by_returning: np.ndarray  # whether returning authors were compared with themselves, or all with all


def past_sum(values: np.ndarray) -> np.ndarray:
    """For each period, the sum over the HISTORY periods before it."""
    sums = pd.DataFrame(values).rolling(HISTORY, min_periods=1).sum().shift(fill_value=0)
    return sums.to_numpy().reshape(values.shape)


def predict_words(uses: sparse.csr_array, active: AuthorPeriods, whole: np.ndarray) -> Baseline:
    """`uses` is author-periods by words, with ones. `whole` marks the periods that the collection covers."""
    count, period = len(whole), active.period
    size = np.diff(uses.indptr).astype(float)
    later, earlier = _returns(active)
    past_size = np.bincount(later, size[earlier], len(size))
    returns = past_size > 0

    authors, returning = np.bincount(period, minlength=count), np.bincount(period[returns], minlength=count)
    history = past_sum(whole & (authors > 0))
    scored = whole & (authors > 0) & (history >= LEAST_HISTORY)
    # Measured against the smaller group, so that a flood of newcomers does not hide those who did return.
    usual_authors = np.minimum(authors, past_sum(authors) / np.maximum(history, 1))
    by_returning = scored & (
        returning >= np.maximum(_LEAST_RETURNING, _LEAST_SHARE_RETURNING * usual_authors)
    )
    pooled = scored & ~by_returning

    compared = pooled[period] | (by_returning[period] & returns)
    exposure = np.bincount(period, size * compared, count)
    observed = product(members(np.where(compared, period, -1), count), uses)

    # An author's past counts for as much as that author writes now.
    kept = by_returning[period[later]] & returns[later]
    later, earlier = later[kept], earlier[kept]
    target = period[later]
    weight = np.minimum(size[later] / past_size[later], _MOST_WEIGHT)
    weight *= exposure[target] / np.bincount(target, weight * size[earlier], count)[target]
    cells = (target.astype(np.int32), earlier.astype(np.int32))
    weights = sparse.csr_array((weight.astype(np.float32), cells), shape=(count, len(size)))
    expected = product(weights, _of_frequent_words(uses, observed))
    noise = np.bincount(target, weight**2 * size[earlier], count).astype(float)

    everyone = observed + product(members(np.where(compared, -1, period), count), uses)
    if pooled.any():
        scale = pooled * exposure / np.maximum(past_sum(np.bincount(period, size, count)), 1)
        window = sum(sparse.eye_array(count, k=-lag) for lag in range(1, min(HISTORY + 1, count)))
        expected = expected + sparse.diags_array(scale) @ window @ everyone
        noise += scale * exposure
    return Baseline(
        observed, expected.tocsr(), everyone, exposure, exposure / np.maximum(noise, 1e-9), by_returning
    )


def _returns(active: AuthorPeriods) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of an author-period and an earlier one of its author, at most HISTORY periods before."""
    clock = active.author_group * (active.period.max(initial=0) + HISTORY + 1) + active.period
    lags = range(1, HISTORY + 1)
    earlier = [np.flatnonzero(clock[lag:] - clock[:-lag] <= HISTORY) for lag in lags]
    return np.concatenate([rows + lag for rows, lag in zip(earlier, lags, strict=True)]), np.concatenate(
        earlier
    )


def _of_frequent_words(uses: sparse.csr_array, observed: sparse.csr_array) -> sparse.csr_array:
    """Most words never have enough authors in a period to be tested, and need no prediction."""
    frequent = np.zeros(uses.shape[1], np.float32)
    frequent[observed.indices[observed.data >= LEAST_AUTHORS]] = 1
    table = sparse.csr_array((frequent[uses.indices], uses.indices.copy(), uses.indptr.copy()), uses.shape)
    table.eliminate_zeros()
    return table
