"""Random draws inside kernels."""

from hashlib import blake2b
from typing import Any

import numpy as np
from numpy import float32, uint64

from stbtm.sampling.compiling import inlined
from stbtm.sampling.lanes import count_below, load, spread, sums_before
from stbtm.sampling.layout import LANES
from stbtm.sampling.state import Constants, Scratch

ONE = uint64(1)  # adding a plain 1 would make an index signed


def stream(seed: int, sweep: int, shard: int) -> np.uint64:
    """The counter from which one shard's sweep takes its random numbers. Starting sweeps are negative."""
    return uint64(int.from_bytes(blake2b(f"{seed} {sweep} {shard}".encode(), digest_size=8).digest()))


@inlined
def uniform(counter: np.uint64) -> np.float32:
    """A number in [0, 1): the top 24 bits of SplitMix64's output at that position."""
    bits = counter * uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> uint64(27))) * uint64(0x94D049BB133111EB)
    return float32(np.int32(bits >> uint64(40))) * float32(2.0**-24)


@inlined
def draw_topics(size: Any, model: Constants, scratch: Scratch, random: np.uint64) -> None:
    """Fill `scratch.drawn_topics` from the first rows of `scratch.weights`."""
    for slot in range(size):
        scratch.chances[slot] = uniform(random + slot)
    for slot in range(size):
        scratch.drawn_topics[slot] = _draw_topic(slot, model, scratch)


@inlined
def _draw_topic(slot: Any, model: Constants, scratch: Scratch) -> np.uint16:
    """Passing the topics lane by lane, and not block by block, needs just one sum across lanes."""
    weights, lane_totals = scratch.weights[slot * uint64(model.width) :], spread(0)
    for block in range(0, model.topics, LANES):
        lane_totals += load(weights, block)
    running, total = sums_before(lane_totals)
    point, passed = total * scratch.chances[slot], 0
    for block in range(0, model.topics, LANES):
        running += load(weights, block)
        passed += count_below(running, point)
    return scratch.topic_at[uint64(passed)]
