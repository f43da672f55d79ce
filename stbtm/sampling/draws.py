"""Random draws inside kernels."""

from hashlib import blake2b
from typing import Any

import numpy as np
from numpy import uint64

from stbtm.sampling.compiling import inlined
from stbtm.sampling.lanes import add_up, as_floats, as_ints, is_negative, load, spread_int, store, sums_before
from stbtm.sampling.layout import LANES
from stbtm.sampling.state import Constants, Scratch

ONE = uint64(1)  # adding a plain 1 would make an index signed
_LANE_NUMBERS = np.arange(LANES, dtype=np.int32)


def stream(seed: int, sweep: int, shard: int) -> np.uint64:
    """The counter from which one shard's sweep takes its random numbers. Starting sweeps are negative."""
    return uint64(int.from_bytes(blake2b(f"{seed} {sweep} {shard}".encode(), digest_size=8).digest()))


@inlined
def uniform(counter: np.uint64, step: Any) -> Any:
    """Eight numbers in [0, 1), from that many steps on: Wellons's hash triple32, keyed by the counter's upper half."""
    bits = load(_LANE_NUMBERS, 0) + counter + step
    bits = ((bits ^ (bits >> 17)) * 0xED5AD4BB) ^ (counter >> uint64(32))
    bits = (bits ^ (bits >> 11)) * 0xAC4C1B51
    bits = (bits ^ (bits >> 15)) * 0x31848BAB
    return as_floats((bits ^ (bits >> 14)) >> 8) * 2.0**-24


@inlined
def draw_topics(size: Any, model: Constants, scratch: Scratch, random: np.uint64) -> None:
    """Fill `scratch.drawn_topics` from the first rows of `scratch.weights` and their `scratch.lane_sums`.

    Passing the topics lane by lane, and not block by block, needs just one sum across lanes.
    """
    for at in range(0, np.int64(size), LANES):
        store(scratch.chances, at, uniform(random, at))
    for slot in range(size):
        before, total = sums_before(load(scratch.lane_sums, slot * uint64(LANES)))
        store(scratch.lane_sums, slot * uint64(LANES), before - total * scratch.chances[slot])
    for slot in range(size):
        past_the_point, passed = load(scratch.lane_sums, slot * uint64(LANES)), spread_int(0)
        for block in range(0, model.topics, LANES):
            past_the_point += load(scratch.weights, np.int64(slot) * model.width + block)
            passed += as_ints(is_negative(past_the_point))
        scratch.drawn_topics[slot] = scratch.topic_at[add_up(passed)]
