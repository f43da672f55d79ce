"""Listing the posts or words that need more work, eight at a time.

A branch on a random draw cannot be predicted, so the kernels mark items, list the marked ones and loop over those.
Every array here needs room for eight items past its last.
"""

from typing import Any

import numpy as np
from numpy import uint64

from stbtm.sampling.compiling import inlined
from stbtm.sampling.lanes import as_bits, is_equal, load, spread_int, store, take
from stbtm.sampling.layout import LANES

# For each way to choose among the lanes: the chosen ones first, and how many are chosen up to each lane.
_IS_CHOSEN = np.arange(2**LANES)[:, None] >> np.arange(LANES) & 1
_CHOSEN_FIRST = np.argsort(-_IS_CHOSEN, kind="stable").astype(np.uint8)
_CHOSEN_SO_FAR = _IS_CHOSEN.cumsum(axis=1).astype(np.uint8)


@inlined
def list_marked(marks: np.ndarray, size: Any, mark: Any, positions: np.ndarray) -> np.uint64:
    """List where the first `size` marks equal that one, and say how often they do."""
    store(marks, size, spread_int(-1))
    listed = uint64(0)
    for at in range(0, np.int64(size), LANES):
        bits, count = as_bits(is_equal(load(marks, at), spread_int(mark)))
        store(positions, listed, load(_CHOSEN_FIRST, bits * uint64(LANES)) + spread_int(at))
        listed += count
    return listed


@inlined
def keep_marked(marks: np.ndarray, size: Any, items: np.ndarray, kept_before: np.ndarray) -> None:
    """Move the items that are marked 1 to the front, and note how many of them stood before each position."""
    kept = uint64(0)
    for at in range(0, np.int64(size), LANES):
        bits, count = as_bits(is_equal(load(marks, at), spread_int(1)))
        store(items, kept, take(load(items, at), load(_CHOSEN_FIRST, bits * uint64(LANES))))
        store(kept_before, at + 1, load(_CHOSEN_SO_FAR, bits * uint64(LANES)) + spread_int(kept))
        kept += count
