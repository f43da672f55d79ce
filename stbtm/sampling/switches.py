"""The kernel's part for the two switches.

x: does a post's topic come from its author, its place or its period?
y: does a word come from its post's topic, or from the background?
"""

from typing import Any

import numpy as np
from numpy import float32, int32, int64, uint64

from stbtm.sampling.compiling import inlined
from stbtm.sampling.draws import uniform
from stbtm.sampling.lanes import (
    as_floats,
    as_ints,
    is_equal,
    is_negative,
    load,
    load_counts,
    prefetch,
    spread,
    spread_int,
    store,
    take,
)
from stbtm.sampling.layout import BATCH, CACHE_LINE, LANES, SWITCHES, TOPIC_WORDS
from stbtm.sampling.lists import list_marked
from stbtm.sampling.state import Constants, Scratch, Work

# Where each part of `scratch.pulls` begins.
USER_PULL, PLACE_PULL, TIME_PULL, OWN_PULL, PRIOR_PULL = range(0, 5 * BATCH, BATCH)


@inlined
def find_pulls(work: Work, first: Any, size: Any) -> None:
    """A source's pull is (n_x + γ) / (n_c + K·α): the weight that each of its posts lends to its topic."""
    posts, state, counts, model, scratch = work
    for slot in range(size):
        scratch.patterns[slot], scratch.own_sources[slot] = (
            posts.patterns[first + slot],
            state.sources[first + slot],
        )
    for slot in range(size):
        _look_up_sources(work, first, slot, uint64(model.topics))
    for at in range(0, int64(size), LANES):
        own_pull = prior_pull = spread(0)
        for source in range(3):
            chosen = load_counts(counts, (SWITCHES + source) * model.width) + load(
                model.source_priors, source * LANES
            )
            own, alpha = _is_own(source, at, scratch), model.topic_priors[source]
            pull = (take(chosen, load(scratch.patterns, at)) - own) / (
                load_counts(scratch.looked_up[source], at) - own + float32(model.topics) * alpha
            )
            store(scratch.pulls, source * BATCH + at, pull)
            own_pull -= own * pull
            prior_pull += alpha * pull
        store(scratch.pulls, OWN_PULL + at, own_pull)
        store(scratch.pulls, PRIOR_PULL + at, prior_pull)
        later = int64(first + size) + at  # the next batch comes from memory while this one is worked on
        prefetch(posts.source_rows, 3 * later)
        prefetch(posts.source_rows, 3 * later + CACHE_LINE)
        prefetch(posts.behavior_rows, later)
        prefetch(posts.starts, later)


@inlined
def _look_up_sources(work: Work, first: Any, slot: Any, column: Any) -> None:
    for source in range(3):
        work.scratch.looked_up[source, slot] = work.counts[
            work.posts.source_rows[first + slot, source] + column
        ]


@inlined
def _is_own(source: int, at: int, scratch: Scratch) -> Any:
    return as_floats(as_ints(is_equal(load(scratch.own_sources, at), spread_int(source))))


@inlined
def draw_sources(work: Work, first: Any, size: Any, random: np.uint64) -> None:
    """Draw each post's source, given its new topic."""
    _, state, _, model, scratch = work
    for slot in range(size):
        _look_up_sources(work, first, slot, uint64(scratch.drawn_topics[slot]))
    for slot in range(size):  # a post is in the count that was looked up only if it keeps its topic
        scratch.own_sources[slot] += 3 * (scratch.drawn_topics[slot] != state.topics[first + slot])
    for at in range(0, int64(size), LANES):
        user = _source_weight(int64(0), at, model, scratch)
        user_or_place = user + _source_weight(int64(1), at, model, scratch)
        point = uniform(random, at) * (user_or_place + _source_weight(int64(2), at, model, scratch))
        drawn = as_ints(is_negative(user - point)) + as_ints(is_negative(user_or_place - point))
        store(scratch.drawn_sources, at, drawn)


@inlined
def _source_weight(source: int, at: int, model: Constants, scratch: Scratch) -> Any:
    count = load_counts(scratch.looked_up[source], at) - _is_own(source, at, scratch)
    return load(scratch.pulls, source * BATCH + at) * (count + model.topic_priors[source])


@inlined
def move_sources(work: Work, first: Any, size: Any) -> None:
    """After `draw_sources`, which leaves no own source to a post whose topic changes."""
    state, scratch = work.state, work.scratch
    for slot in range(size):
        scratch.marks[slot] = scratch.drawn_sources[slot] != scratch.own_sources[slot]
    for item in range(list_marked(scratch.marks, size, uint64(1), scratch.chosen)):
        slot = scratch.chosen[item]
        post, source = first + slot, scratch.drawn_sources[slot]
        _count(work, post, state.topics[post], state.sources[post], -1)
        _count(work, post, scratch.drawn_topics[slot], source, 1)
        state.sources[post] = source


@inlined
def _count(work: Work, post: Any, topic: Any, source: Any, change: int) -> None:
    posts, counts, model = work.posts, work.counts, work.model
    row, switches = posts.source_rows[post, source], uint64((SWITCHES + source) * model.width)
    counts[row + topic] += change
    counts[row + uint64(model.topics)] += change
    counts[switches + posts.patterns[post]] += change


@inlined
def draw_word_switches(work: Work, first: Any, size: Any, random: np.uint64) -> np.uint64:
    """All of a batch's words at once; in the exact sampler, one by one. Returns the next random counter."""
    posts, state, model = work.posts, work.state, work.model
    start, end = int64(posts.starts[first]), int64(posts.starts[first + size])
    words = uint64(1 if model.batch == 1 else max(int(end - start), 1))
    for at in range(start, end, int64(words)):
        rows, slots, topical = posts.word_rows[at:], posts.word_slots[at:], state.topical[at:]
        _draw_flips(work, rows, slots, work.scratch.topical[at - start :], words, random)
        _flip(work, rows, slots, topical, words)
        random += words
    return random


@inlined
def _draw_flips(work: Work, rows: Any, slots: Any, topical: Any, words: Any, random: Any) -> None:
    counts, model, scratch = work.counts, work.model, work.scratch
    background, totals = uint64(model.topics), uint64(TOPIC_WORDS * model.width)
    in_topic, in_background, topic_sizes = scratch.looked_up[0], scratch.looked_up[1], scratch.looked_up[2]
    for word in range(words):
        row, topic = rows[word], scratch.drawn_topics[slots[word]]
        in_topic[word], in_background[word] = counts[row + topic], counts[row + background]
        topic_sizes[word] = counts[totals + topic]
    background_words = model.background_words + int32(counts[totals + background] - model.background_words)
    all_background, all_topical = float32(background_words), float32(model.all_words - background_words)
    for at in range(0, int64(words), LANES):
        prefetch(rows, int64(words) + at)  # for the next batch
        prefetch(slots, int64(words) + at)
        was = load_counts(topical, at)
        was_not = 1 - was
        # Each weight is multiplied by the other's denominator, which spares the divisions.
        for_topic = (
            (all_topical - was + model.switch_prior)
            * (load_counts(in_topic, at) - was + model.word_prior)
            * (all_background - was_not + model.background_prior_sum)
        )
        for_background = (
            (all_background - was_not + model.switch_prior)
            * (load_counts(in_background, at) - was_not + model.background_prior)
            * (load_counts(topic_sizes, at) - was + model.word_prior_sum)
        )
        is_topical = is_negative(uniform(random, at) * (for_topic + for_background) - for_topic)
        store(scratch.marks, at, as_ints(is_topical) ^ load(topical, at))


@inlined
def _flip(work: Work, rows: Any, slots: Any, topical: Any, words: Any) -> None:
    counts, model, scratch = work.counts, work.model, work.scratch
    background, totals = uint64(model.topics), uint64(TOPIC_WORDS * model.width)
    gained = 0
    for item in range(list_marked(scratch.marks, words, uint64(1), scratch.chosen)):
        word = scratch.chosen[item]
        row, topic, change = rows[word], scratch.drawn_topics[slots[word]], 1 - 2 * int64(topical[word])
        topical[word] += change
        counts[row + topic] += change
        counts[row + background] -= change
        counts[totals + topic] += change
        gained += int(change)
    counts[totals + background] -= gained
