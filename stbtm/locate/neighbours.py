"""People write to their neighbours, so a handle points to where its owner and its other callers post.

A neighbour often lives in the next cell, and five friends from one street say little more than one. So the
handles and the sizes of region are added up as one mixture, where words are multiplied.
"""

import numpy as np
from scipy import sparse

from stbtm.corpus.tokens import sum_rows

_WORTH_OF_A_VOTE = (0.3, 0.4, 0.4)  # by level, against popularity's 1


def handle_votes(
    uses: sparse.csr_array, author: np.ndarray, place: np.ndarray, regions: np.ndarray, popularity: np.ndarray
) -> list[sparse.csr_array]:
    """For each level, handles by regions: log(1 + votes there / the region's share of `popularity`).

    `uses` has a row for each pair of `author` and `place`. An author's vote for a handle grows with the logarithm
    of all their uses, and is shared among the places of those.
    """
    cells = uses.tocoo()
    voter = np.unique(author[cells.row].astype(np.int64) * uses.shape[1] + cells.col, return_inverse=True)[1]
    in_all = np.bincount(voter, cells.data)[voter]
    shares = (cells.data / in_all * np.log2(1 + in_all)).astype(np.float32)
    votes, tables = sparse.csr_array((shares, cells.coords), uses.shape), []
    for region, worth in zip(regions, _WORTH_OF_A_VOTE, strict=True):
        table = sum_rows(votes, region[place], region.max() + 1).T.tocsr()
        table.data = np.log1p(worth * table.data / np.bincount(region, popularity)[table.indices], dtype="f4")
        tables.append(table)
    return tables


def handle_features(
    named: sparse.csr_array, tables: list[sparse.csr_array], regions: np.ndarray
) -> np.ndarray:
    """Levels by posts by places: what each level adds to the larger ones. `named` is posts by handles."""
    features = np.zeros((len(regions), named.shape[0], regions.shape[1]), np.float32)
    rows = np.flatnonzero(np.diff(named.indptr))
    if len(rows) == 0:
        return features
    handles = np.unique(named.indices)
    named, mixture, before = named[rows][:, handles], np.float32(1), np.float32(0)
    for level in reversed(range(len(regions))):
        mixture = mixture + (named @ tables[level][handles].expm1()).toarray().take(regions[level], axis=1)
        after = np.log(mixture)
        features[level, rows], before = after - before, after
    return features
