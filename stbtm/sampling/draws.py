"""Random draws inside kernels. numba's cache does not see edits here: after one, touch the kernels' files."""

from typing import Any

import numpy as np
from numba import njit
from numpy import float32, uint64

from stbtm.sampling.lanes import LANES, count_below, load, sums_before
from stbtm.sampling.state import Scratch

# Kernels allocate nothing, so reference counting is off; it would cost more than the arithmetic.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}
kernel = njit(cache=True, **_OPTIONS)
inlined = njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)


def stream(seed: int, sweep: int, shard: int) -> np.uint64:
    """The generator's state at the start of one shard's sweep."""
    return np.random.SeedSequence([seed, sweep, shard]).generate_state(1, np.uint64)[0]


@inlined
def uniform(state: np.uint64) -> tuple[np.uint64, np.float32]:
    """The next state of Knuth's 64-bit congruential generator, and its top 24 bits as a number in [0, 1)."""
    state = state * uint64(6364136223846793005) + uint64(1442695040888963407)
    return state, float32(np.int32(state >> uint64(40))) * float32(2.0**-24)


@inlined
def draw_topic(scratch: Scratch, lane_totals: Any, chance: np.float32) -> np.uint64:
    """Draw from `scratch.weights`, where each block holds the sum of the blocks up to it.

    Passing the topics lane by lane, and not block by block, needs just one sum across lanes.
    """
    before, total = sums_before(lane_totals)
    rest = total * chance - before
    passed = 0
    for block in range(0, len(scratch.weights), LANES):
        passed += count_below(load(scratch.weights, block), rest)
    return uint64(scratch.topic_at[uint64(passed)])
