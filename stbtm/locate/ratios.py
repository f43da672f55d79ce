"""How much likelier each region becomes once a term (a word, a pair of words, an hour) is seen."""

import numpy as np
import pandas as pd
from scipy import sparse

from stbtm.corpus.tokens import sum_rows

# How many votes of pure popularity a term's own votes are mixed with, and how likely each strength is at first.
# The last is that of a term which tells nothing, and which so takes no room.
_STRENGTHS = np.array([0.5, 2, 8, 32, 128, 512, np.inf], np.float32)
_LOG_PRIOR = np.log(np.array([0.01, 0.02, 0.05, 0.1, 0.2, 0.31, 0.31], np.float32))
_NEGLIGIBLE = 0.02


def log_ratios(
    uses: sparse.csr_array, author: np.ndarray, region: np.ndarray, regions: int
) -> sparse.csr_array:
    """Terms by regions: log p(region | term) / p(region), less a constant for each term, so that it is sparse.

    `uses` has a row for each pair of `author` and `region`. An author's uses are damped by a logarithm. A term
    is trusted as far as its other authors predict where each one used it, so that one person's habit, or a word
    that is used everywhere, points nowhere.
    """
    span = int(author.max(initial=0)) + 1
    voter, pairs = pd.factorize(region.astype(np.int64) * span + author, sort=True)
    votes = sum_rows(uses, voter, len(pairs)).tocsc()
    terms, term = votes.shape[1], np.repeat(np.arange(votes.shape[1], dtype=np.int32), np.diff(votes.indptr))
    weight, where = np.log2(1 + votes.data), (pairs // span).astype(np.int32)[votes.indices]
    if len(weight) == 0:
        return sparse.csr_array((terms, regions), dtype=np.float32)

    # Within a term the voters are in order of region, so each cell of the table is one run.
    starts = np.flatnonzero(np.r_[True, (term[1:] != term[:-1]) | (where[1:] != where[:-1])])
    in_cell = np.add.reduceat(weight, starts)
    popularity = (np.bincount(where, weight, regions) / weight.sum()).astype(np.float32)
    others_here = (np.repeat(in_cell, np.diff(starts, append=len(weight))) - weight) / popularity[where]
    used = np.flatnonzero(np.diff(votes.indptr))
    others = np.bincount(term, weight, terms).astype(np.float32)[term] - weight
    fits = np.zeros((len(_STRENGTHS), terms), np.float32)
    for fit, mix in zip(fits, _STRENGTHS[:-1], strict=False):
        fit[used] = np.add.reduceat(np.log((others_here + mix) / (others + mix)), votes.indptr[used])
    belief = np.exp(fits - fits.max(axis=0) + _LOG_PRIOR[:, None])
    trust = (1 / _STRENGTHS) @ belief / belief.sum(axis=0)

    term, where = term[starts], where[starts]
    values = np.log1p(trust[term] * in_cell / popularity[where]).astype(np.float32)
    kept = values > _NEGLIGIBLE
    return sparse.csr_array((values[kept], (term[kept], where[kept])), shape=(terms, regions))
