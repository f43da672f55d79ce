"""The kernel's part for the topic z: each topic's weight for a post, sixteen topics at a time."""

from typing import Any

import numpy as np
from numpy import int64, uint64

from stbtm.sampling.compiling import inlined
from stbtm.sampling.draws import ONE
from stbtm.sampling.lanes import (
    is_lane,
    load,
    load_counts,
    maximum,
    pick,
    power_of_two,
    prefetch,
    split_exponent,
    spread,
    spread_int,
    spread_maximum,
    store,
)
from stbtm.sampling.layout import FILLER_COUNT, FIRST_BEHAVIOR, LANES, TOPIC_WORDS
from stbtm.sampling.state import WORDS_AHEAD, Constants, Scratch, Work
from stbtm.sampling.switches import OWN_PULL, PRIOR_PULL

# Words are multiplied in groups of four, and a short group is filled up with a word that favors no topic.
_GROUP = 4
_CELLS_IN_CACHE = 2**21
_SCALE = 2.0**14  # for each word; it keeps a group's product within a float32's range


@inlined
def list_topical_words(work: Work, first: Any, size: Any) -> None:
    """List the rows of the batch's topical words, and note where each post's begin."""
    posts, state, counts, model, scratch = work
    start, listed = uint64(posts.starts[first]), ONE
    for at in range(start, uint64(posts.starts[first + size])):
        scratch.topical_rows[listed] = posts.word_rows[at]
        listed += state.topical[at]
        scratch.listed_before[at - start + ONE] = listed
    for slot in range(ONE, size + ONE):
        scratch.list_starts[slot] = scratch.listed_before[posts.starts[first + slot] - start]

    # A word's second use sees one count more in every topic, and one less in the topic that holds the post:
    # the rising factorial from the count without the post is a falling one from the count with it.
    spare, batch = model.spare_rows, first // uint64(model.batch)
    for repeat in range(uint64(posts.repeat_starts[batch]), uint64(posts.repeat_starts[batch + ONE])):
        first_use, at = posts.repeats[repeat, 0], posts.repeats[repeat, 1]
        listed = uint64(scratch.listed_before[at - start])
        if state.topical[at] & (listed > scratch.listed_before[first_use - start]):
            for block in range(0, model.topics, LANES):
                store(
                    counts,
                    spare + block,
                    load(counts, scratch.topical_rows[listed - ONE] + block) + spread_int(1),
                )
            counts[uint64(spare) + state.topics[first + posts.word_slots[at]]] -= 2
            scratch.topical_rows[listed] = spare
            spare += model.width


@inlined
def tabulate_totals(longest: int, counts: np.ndarray, model: Constants, scratch: Scratch) -> None:
    """The factors that depend on a post only through its behavior or its number of topical words."""
    behaviors = range(0, scratch.behavior_factors.shape[1], model.width)
    for own in range(2):
        for block in range(0, model.topics, LANES):
            all_posts = spread(-own)
            for row in behaviors:
                all_posts += load_counts(counts, FIRST_BEHAVIOR * model.width + row + block)
            per_post = 1 / (all_posts + model.behavior_prior_sum)
            for row in behaviors:
                alike = load_counts(counts, FIRST_BEHAVIOR * model.width + row + block) - own
                store(scratch.behavior_factors[own], row + block, (alike + model.behavior_prior) * per_post)

            # Row i is the denominator of a group that ends with the i-th word, and cancels that group's fillers.
            all_words = load_counts(counts, TOPIC_WORDS * model.width + block) - own
            factor = all_fillers = load(scratch.is_topic, block) * float(FILLER_COUNT) ** -_GROUP
            for length in range(int64(longest) + 1):
                store(scratch.length_factors[own], length * model.width + block, factor)
                factor = all_fillers if length % _GROUP == 0 else factor
                factor *= FILLER_COUNT * _SCALE / (all_words + length * (1 - 2 * own) + model.word_prior_sum)


@inlined
def weigh_topics(work: Work, first: Any, size: Any) -> None:
    """Sources times behavior times words, into each post's row of `scratch.weights`."""
    _, state, counts, model, scratch = work
    long_posts = uint64(0)
    for slot in range(size):
        _weigh_with_first_words(work, first + slot, slot)
    for slot in range(size):
        scratch.chosen[long_posts] = slot
        long_posts += uint64(scratch.list_starts[slot + ONE] - scratch.list_starts[slot] > _GROUP)
    for item in range(long_posts):
        slot = scratch.chosen[item]
        _weigh_further_words(slot, state.topics[first + slot], counts, model, scratch)


@inlined
def _weigh_with_first_words(work: Work, post: Any, slot: Any) -> None:
    posts, state, counts, model, scratch = work
    user, place, time = posts.source_rows[post, 0], posts.source_rows[post, 1], posts.source_rows[post, 2]
    by_user, by_place, by_time = scratch.pulls[0, slot], scratch.pulls[1, slot], scratch.pulls[2, slot]
    less_own, by_priors = spread(scratch.pulls[OWN_PULL, slot]), scratch.pulls[PRIOR_PULL, slot]
    behavior = posts.behavior_rows[post] - FIRST_BEHAVIOR * model.width
    start, end = int64(scratch.list_starts[slot]), int64(scratch.list_starts[slot + ONE])
    topic, weights = state.topics[post], int64(slot) * model.width

    if len(counts) > _CELLS_IN_CACHE:  # then the words' switches would wait for memory
        for at in range(uint64(posts.starts[post]), uint64(posts.starts[post + ONE])):
            prefetch(counts, posts.word_rows[at] + topic)
            prefetch(counts, posts.word_rows[at] + uint64(model.topics))

    group = _word_group(start, start, end, model, scratch)
    for block in range(0, model.topics, LANES):
        own = is_lane(topic, block)
        sources = (
            load_counts(counts, user + block) * by_user
            + pick(own, less_own, spread(0))
            + load_counts(counts, place + block) * by_place
            + load_counts(counts, time + block) * by_time
            + by_priors
        )
        words = _group_factor(group, block, own, counts, model, scratch)
        store(
            scratch.weights,
            weights + block,
            sources * _shared(scratch.behavior_factors, behavior + block, own) * words,
        )


@inlined
def _weigh_further_words(
    slot: Any, topic: Any, counts: np.ndarray, model: Constants, scratch: Scratch
) -> None:
    """From here on a weight is carried as a mantissa and an exponent, so that no post is too long."""
    start, end = int64(scratch.list_starts[slot]), int64(scratch.list_starts[slot + ONE])
    weights = int64(slot) * model.width
    for block in range(0, model.topics, LANES):
        mantissa, exponent = split_exponent(load(scratch.weights, weights + block))
        store(scratch.weights, weights + block, mantissa)
        store(scratch.exponents, block, exponent)
    highest = spread_int(0)
    for first in range(start + _GROUP, end, _GROUP):
        group, highest = _word_group(start, first, end, model, scratch), spread_int(0)
        for block in range(0, model.topics, LANES):
            words = _group_factor(group, block, is_lane(topic, block), counts, model, scratch)
            mantissa, shift = split_exponent(load(scratch.weights, weights + block) * words)
            store(scratch.weights, weights + block, mantissa)
            exponent = load(scratch.exponents, block) + shift
            store(scratch.exponents, block, exponent)
            highest = maximum(highest, exponent)
    highest = spread_maximum(highest)
    for block in range(0, model.topics, LANES):
        scale = power_of_two(load(scratch.exponents, block) - highest)
        store(scratch.weights, weights + block, load(scratch.weights, weights + block) * scale)


@inlined
def _word_group(start: int, first: int, end: int, model: Constants, scratch: Scratch) -> Any:
    """The rows of four listed words from `first` on, of some that come later, and of the length factors."""
    rows, ahead = scratch.topical_rows, uint64(first + WORDS_AHEAD)
    one, two = rows[uint64(first * (first < end))], rows[uint64((first + 1) * (first + 1 < end))]
    three, four = rows[uint64((first + 2) * (first + 2 < end))], rows[uint64((first + 3) * (first + 3 < end))]
    later = rows[ahead], rows[ahead + ONE], rows[ahead + ONE + ONE]
    return (one, two, three, four), later, (min(first + _GROUP, end) - start) * model.width


@inlined
def _group_factor(
    group: Any, block: int, own: Any, counts: np.ndarray, model: Constants, scratch: Scratch
) -> Any:
    rows, later_rows, length_row = group
    for row in later_rows:
        prefetch(counts, row + block)
    word_prior = pick(own, spread(model.word_prior) - 1, spread(model.word_prior))
    factor = _shared(scratch.length_factors, length_row + block, own)
    for row in rows:
        factor *= load_counts(counts, row + block) + word_prior
    return factor


@inlined
def _shared(factors: np.ndarray, at: int, own: Any) -> Any:
    return pick(own, load(factors[1], at), load(factors[0], at))
