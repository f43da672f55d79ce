"""What the kernels do eight at a time, against plain numpy."""

import numpy as np
from numba import njit
from scipy.stats import chisquare

from stbtm.sampling.draws import stream, uniform
from stbtm.sampling.lanes import store
from stbtm.sampling.layout import LANES
from stbtm.sampling.lists import keep_marked, list_marked


@njit
def make_lists(marks, size, positions, items, kept_before):
    keep_marked(marks, size, items, kept_before)
    return list_marked(marks, size, 2, positions)


@njit
def fill_at_random(numbers, counter):
    for at in range(0, len(numbers), LANES):
        store(numbers, at, uniform(counter, at))


def test_lists_hold_the_marked_items_and_none_from_past_the_end():
    random = np.random.default_rng(0)
    for size in [*range(40), 3000]:
        marks, items = random.integers([[3], [1000]], size=(2, size + 2 * LANES), dtype=np.int32)
        (positions, kept_before), kept = np.zeros((2, len(marks)), np.int32), items.copy()
        listed = make_lists(marks, size, positions, kept, kept_before)
        is_kept = marks[:size] == 1
        assert positions[:listed].tolist() == np.flatnonzero(marks[:size] == 2).tolist()
        assert kept[: is_kept.sum()].tolist() == items[:size][is_kept].tolist()
        assert kept_before[: size + 1].tolist() == [0, *is_kept.cumsum()]


def test_draws_are_uniform_and_tell_nothing_of_their_neighbors_or_of_another_stream():
    """The other stream has its own key, and happens to run through the same positions."""
    numbers, counter = np.zeros((2, 2**18), np.float32), stream(0, 1, 0)
    fill_at_random(numbers[0], counter)
    fill_at_random(numbers[1], counter ^ (stream(0, 2, 0) << np.uint64(32)))
    assert 0 <= numbers.min() < numbers.max() < 1
    first, second = (numbers * 32).astype(int)
    for other in (second, np.roll(first, 1), np.roll(first, LANES)):
        assert chisquare(np.bincount(first * 32 + other, minlength=32**2)).pvalue > 0.001
