"""The kernel's part for the topic z: each topic's weight for a post, eight topics at a time."""

from typing import Any

import numpy as np
from numpy import int64, uint64

from stbtm.sampling.compiling import inlined
from stbtm.sampling.draws import ONE
from stbtm.sampling.lanes import (
    is_negative,
    keep_loop_rolled,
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
from stbtm.sampling.layout import FIRST_BEHAVIOR, LANES, TOPIC_WORDS
from stbtm.sampling.lists import keep_marked, list_marked
from stbtm.sampling.state import Constants, Scratch, Work
from stbtm.sampling.switches import OWN_PULL, PLACE_PULL, PRIOR_PULL, TIME_PULL, USER_PULL

# A post's topical words are multiplied in groups of four, of which the first may be short.
_GROUP = 4
_POSTS_AHEAD = uint64(4)  # how far down its list the kernel asks the cache for words
_SCALE = 2.0**14  # for each word; it keeps a group's product within a float32's range


@inlined
def list_topical_words(work: Work, first: Any, size: Any) -> None:
    """List the rows of the batch's topical words, and note where each post's begin."""
    posts, state, counts, model, scratch = work
    start = uint64(posts.starts[first])
    words = posts.starts[first + size] - start
    for word in range(words):
        scratch.topical_rows[word] = posts.word_rows[start + word]
        scratch.topical[word] = state.topical[start + word]
    keep_marked(scratch.topical, words, scratch.topical_rows, scratch.listed_before)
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
                keep_loop_rolled()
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
                keep_loop_rolled()
                all_posts += load_counts(counts, FIRST_BEHAVIOR * model.width + row + block)
            per_post = 1 / (all_posts + model.behavior_prior_sum)
            for row in behaviors:
                keep_loop_rolled()
                alike = load_counts(counts, FIRST_BEHAVIOR * model.width + row + block) - own
                store(scratch.behavior_factors[own], row + block, (alike + model.behavior_prior) * per_post)

            # Row i is the denominator of a group that ends with the i-th word.
            one = two = three = four = is_topic = load(scratch.is_topic, block)
            all_words = load_counts(counts, TOPIC_WORDS * model.width + block) * is_topic - own
            for length in range(int64(longest) + 1):
                keep_loop_rolled()
                store(scratch.length_factors[own], length * model.width + block, (one * two) * (three * four))
                following = _SCALE / (all_words + length * (1 - 2 * own) + model.word_prior_sum)
                one, two, three, four = two, three, four, following * is_topic


@inlined
def weigh_topics(work: Work, first: Any, size: Any) -> None:
    """Sources times behavior times words, into each post's row of `scratch.weights`."""
    _, state, counts, model, scratch = work
    starts = scratch.list_starts
    for slot in range(size):
        words = starts[slot + ONE] - starts[slot]  # the mark is how many of them are in the first group
        scratch.marks[slot] = ((words - 1) & (_GROUP - 1)) + 1 if words else 0
    # Each call compiles to a loop of its own, with no test of the number of words in it.
    _weigh_with_first_words(work, first, size, uint64(0))
    _weigh_with_first_words(work, first, size, uint64(1))
    _weigh_with_first_words(work, first, size, uint64(2))
    _weigh_with_first_words(work, first, size, uint64(3))
    _weigh_with_first_words(work, first, size, uint64(4))
    for slot in range(size):
        scratch.marks[slot] = starts[slot + ONE] - starts[slot] > _GROUP
    long_posts = list_marked(scratch.marks, size, ONE, scratch.chosen)
    for item in range(long_posts):
        slot, later = scratch.chosen[item], scratch.chosen[min(item + ONE, long_posts - ONE)]
        _weigh_further_words(slot, later, state.topics[first + slot], counts, model, scratch)


@inlined
def _weigh_with_first_words(work: Work, first: Any, size: Any, words: Any) -> None:
    """The posts whose first group has that many words."""
    posts, state, counts, model, scratch = work
    listed, lengths = list_marked(scratch.marks, size, words, scratch.chosen), int64(words) * model.width
    for item in range(listed):
        slot, later = scratch.chosen[item], scratch.chosen[min(item + _POSTS_AHEAD, listed - ONE)]
        post, weights = first + slot, int64(slot) * model.width
        user, place, time = posts.source_rows[post, 0], posts.source_rows[post, 1], posts.source_rows[post, 2]
        pulls = scratch.pulls
        by_user, by_place, by_time = (
            pulls[USER_PULL + slot],
            pulls[PLACE_PULL + slot],
            pulls[TIME_PULL + slot],
        )
        by_priors, less_own = spread(pulls[PRIOR_PULL + slot]), pulls[OWN_PULL + slot]
        behavior, topic = posts.behavior_rows[post] - FIRST_BEHAVIOR * model.width, state.topics[post]
        own_shared = spread(
            scratch.behavior_factors[1, uint64(behavior + topic)]
            * scratch.length_factors[1, uint64(lengths + topic)]
        )
        for at in range(uint64(posts.starts[post]), uint64(posts.starts[post + ONE])):
            keep_loop_rolled()
            prefetch(counts, posts.word_rows[at] + topic)  # or the words' switches would wait for memory
            prefetch(counts, posts.word_rows[at] + uint64(model.topics))

        group, sums = _group(scratch.list_starts[slot], scratch.list_starts[later], scratch), spread(0)
        for block in range(0, model.topics, LANES):
            keep_loop_rolled()
            own = own_lane(topic, block, model, scratch)
            sources = (
                pick(own, by_priors + less_own, by_priors)
                + load_counts(counts, user + block) * by_user
                + load_counts(counts, place + block) * by_place
                + load_counts(counts, time + block) * by_time
            )
            shared = load(scratch.behavior_factors, behavior + block) * load(
                scratch.length_factors, lengths + block
            )
            weight = sources * _times_words(
                pick(own, own_shared, shared), group, words, block, own, counts, model
            )
            store(scratch.weights, weights + block, weight)
            sums += weight
        store(scratch.lane_sums, slot * uint64(LANES), sums)


@inlined
def _weigh_further_words(
    slot: Any, later: Any, topic: Any, counts: np.ndarray, model: Constants, scratch: Scratch
) -> None:
    """From here on a weight is carried as a mantissa and an exponent, so that no post is too long."""
    start, end = int64(scratch.list_starts[slot]), int64(scratch.list_starts[slot + ONE])
    weights, second = int64(slot) * model.width, start + (end - start - 1) % _GROUP + 1
    for block in range(0, model.topics, LANES):
        keep_loop_rolled()
        mantissa, exponent = split_exponent(load(scratch.weights, weights + block))
        store(scratch.weights, weights + block, mantissa)
        store(scratch.exponents, block, exponent)
    highest = spread_int(0)
    for first in range(second, end, _GROUP):
        group = _group(first, first - end + scratch.list_starts[later + ONE], scratch)
        lengths, highest = (first + _GROUP - start) * model.width, spread_int(0)
        own_length = spread(scratch.length_factors[1, uint64(lengths + topic)])
        for block in range(0, model.topics, LANES):
            keep_loop_rolled()
            own = own_lane(topic, block, model, scratch)
            shared = pick(own, own_length, load(scratch.length_factors, lengths + block))
            words = _times_words(shared, group, uint64(_GROUP), block, own, counts, model)
            mantissa, shift = split_exponent(load(scratch.weights, weights + block) * words)
            store(scratch.weights, weights + block, mantissa)
            exponent = load(scratch.exponents, block) + shift
            store(scratch.exponents, block, exponent)
            highest = maximum(highest, exponent)
    highest, sums = spread_maximum(highest), spread(0)
    for block in range(0, model.topics, LANES):
        keep_loop_rolled()
        weight = load(scratch.weights, weights + block) * power_of_two(
            load(scratch.exponents, block) - highest
        )
        store(scratch.weights, weights + block, weight)
        sums += weight
    store(scratch.lane_sums, slot * uint64(LANES), sums)


@inlined
def own_lane(topic: Any, block: int, model: Constants, scratch: Scratch) -> Any:
    """Which lane, if any, holds that topic in the block that starts with topic `block`."""
    return is_negative(load(scratch.own_lanes, model.topics - topic + block))


@inlined
def _group(first: int, later: int, scratch: Scratch) -> Any:
    """The rows of four listed words, each beside that of a word to come."""
    rows, at, ahead = scratch.topical_rows, uint64(first), uint64(later)
    return (
        (rows[at], rows[ahead]),
        (rows[at + ONE], rows[ahead + ONE]),
        (rows[at + uint64(2)], rows[ahead + uint64(2)]),
        (rows[at + uint64(3)], rows[ahead + uint64(3)]),
    )


@inlined
def _times_words(
    factor: Any, group: Any, words: Any, block: int, own: Any, counts: np.ndarray, model: Constants
) -> Any:
    """Written out, because LLVM does not unroll a loop over part of a tuple."""
    word_prior = pick(own, spread(model.word_prior) - 1, spread(model.word_prior))
    if words > 0:
        factor *= _word_counts(group[0], block, counts) + word_prior
    if words > 1:
        factor *= _word_counts(group[1], block, counts) + word_prior
    if words > 2:
        factor *= _word_counts(group[2], block, counts) + word_prior
    if words > 3:
        factor *= _word_counts(group[3], block, counts) + word_prior
    return factor


@inlined
def _word_counts(rows: Any, block: int, counts: np.ndarray) -> Any:
    row, later_row = rows
    prefetch(counts, later_row + block)
    return load_counts(counts, row + block)
