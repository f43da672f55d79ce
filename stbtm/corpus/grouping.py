"""Grouping millions of posts without sorting them, and without a second copy of their words."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
from scipy import sparse

from stbtm.corpus.blocks import BLOCKS_AT_ONCE
from stbtm.corpus.tokens import Tokens, members

ENTRIES_PER_BLOCK = 250_000
_SPARSEST_TABLE = 4  # cells for each key, beyond which sorting is cheaper than a table


def number_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `np.unique(keys, return_inverse=True)`, for whole numbers from 0."""
    size = int(keys.max(initial=0)) + 1
    if size > _SPARSEST_TABLE * len(keys):
        return np.unique(keys, return_inverse=True)
    present = np.zeros(size, bool)
    present[keys] = True
    return np.flatnonzero(present), (np.cumsum(present, dtype=np.int32) - 1)[keys]


def words_of_groups(
    tokens: Tokens, vocabulary_size: int, group_of_post: np.ndarray, groups: int
) -> Iterator[sparse.csr_array]:
    """Groups by words, true where any of a group's posts holds the word: a few groups at a time."""
    return _product_by_blocks(members(group_of_post, groups, bool), tokens.counts(vocabulary_size, bool))


def groups_with_word(tokens: Tokens, vocabulary_size: int, group_of_post: np.ndarray) -> np.ndarray:
    """For each word, how many groups have a post that holds it. Posts of group -1 are left out."""
    blocks = words_of_groups(tokens, vocabulary_size, group_of_post, int(group_of_post.max(initial=0)) + 1)
    return sum(np.bincount(uses.indices, minlength=vocabulary_size) for uses in blocks)  # type: ignore[return-value]


def product(left: sparse.csr_array, right: sparse.csr_array) -> sparse.csr_array:
    """`left @ right`, on several threads."""
    return sparse.vstack([*_product_by_blocks(left, right)], "csr")


def _product_by_blocks(left: sparse.csr_array, right: sparse.csr_array) -> Iterator[sparse.csr_array]:
    inner = np.searchsorted(left.indptr, np.arange(ENTRIES_PER_BLOCK, left.nnz, ENTRIES_PER_BLOCK))
    spans = pairwise([0, *np.unique(inner).tolist(), left.shape[0]])
    with ThreadPoolExecutor(min(os.cpu_count() or 1, BLOCKS_AT_ONCE)) as pool:
        yield from pool.map(lambda span: left[span[0] : span[1]] @ right, spans)


def largest(values: np.ndarray, n: int) -> np.ndarray:
    """The positions of the n largest values, largest first; ties go to the earlier one."""
    if 0 < n < len(values):
        candidates = np.flatnonzero(values >= np.partition(values, -n)[-n])
        return candidates[np.argsort(-values[candidates], kind="stable")[:n]]
    return np.argsort(-values, kind="stable")[:n]
