"""The kernel's part for the two switches.

x: does a post's topic come from its author, its place or its period?
y: does a word come from its post's topic, or from the background?
"""

from typing import Any

import numpy as np
from numpy import float32, int32, int64, uint64

from stbtm.sampling.compiling import inlined
from stbtm.sampling.draws import uniform
from stbtm.sampling.layout import SWITCHES, TOPIC_WORDS
from stbtm.sampling.state import Constants, Scratch, Work

OWN_PULL, PRIOR_PULL = 3, 4  # rows of `scratch.pulls`, after those of the sources


@inlined
def find_pulls(work: Work, first: Any, size: Any) -> None:
    """A source's pull is (n_x + γ) / (n_c + K·α): the weight that each of its posts lends to its topic."""
    posts, state, counts, model, scratch = work
    pulls, totals = scratch.pulls, scratch.looked_up
    for slot in range(size):
        for source in range(3):
            totals[source, slot] = counts[posts.source_rows[first + slot, source] + uint64(model.topics)]
        pulls[OWN_PULL, slot] = pulls[PRIOR_PULL, slot] = 0
    for source in range(3):
        chosen = (
            _times_chosen(0, source, counts, model),
            _times_chosen(1, source, counts, model),
            _times_chosen(2, source, counts, model),
            _times_chosen(3, source, counts, model),
        )
        alpha = model.topic_priors[source]
        for slot in range(size):
            own, pattern = float32(state.sources[first + slot] == source), posts.patterns[first + slot]
            with_time = chosen[3] if pattern & 1 else chosen[2]
            without_time = chosen[1] if pattern & 1 else chosen[0]
            pull = ((with_time if pattern & 2 else without_time) - own) / (
                float32(totals[source, slot]) - own + float32(model.topics) * alpha
            )
            pulls[source, slot] = pull
            pulls[OWN_PULL, slot] -= own * pull
            pulls[PRIOR_PULL, slot] += alpha * pull


@inlined
def _times_chosen(pattern: int, source: int, counts: np.ndarray, model: Constants) -> np.float32:
    return (
        float32(counts[uint64((SWITCHES + pattern) * model.width + source)])
        + model.source_priors[pattern, source]
    )


@inlined
def draw_sources(work: Work, first: Any, size: Any, random: np.uint64) -> None:
    """Draw each post's source, given its new topic."""
    posts, state, counts, model, scratch = work
    for slot in range(size):
        topic = scratch.drawn_topics[slot]
        for source in range(3):
            scratch.looked_up[source, slot] = counts[posts.source_rows[first + slot, source] + topic]
    for slot in range(size):
        own_source = state.sources[first + slot] + 3 * (
            scratch.drawn_topics[slot] != state.topics[first + slot]
        )
        user = _source_weight(0, own_source, slot, model, scratch)
        user_or_place = user + _source_weight(1, own_source, slot, model, scratch)
        point = uniform(random + slot) * (user_or_place + _source_weight(2, own_source, slot, model, scratch))
        scratch.drawn_sources[slot] = int32(point > user) + int32(point > user_or_place)


@inlined
def _source_weight(source: int, own_source: int, slot: Any, model: Constants, scratch: Scratch) -> np.float32:
    count = float32(scratch.looked_up[source, slot]) - float32(source == own_source)
    return scratch.pulls[source, slot] * (count + model.topic_priors[source])


@inlined
def move_sources(work: Work, first: Any, size: Any) -> None:
    state, scratch = work.state, work.scratch
    for post in range(first, first + size):
        _count(work, post, state.topics[post], state.sources[post], -1)
    for slot in range(size):
        state.sources[first + slot] = source = scratch.drawn_sources[slot]
        _count(work, first + slot, scratch.drawn_topics[slot], source, 1)


@inlined
def _count(work: Work, post: Any, topic: Any, source: Any, change: int) -> None:
    posts, counts, model = work.posts, work.counts, work.model
    row, switches = posts.source_rows[post, source], uint64((SWITCHES + posts.patterns[post]) * model.width)
    counts[row + topic] += change
    counts[row + uint64(model.topics)] += change
    counts[switches + source] += change


@inlined
def draw_word_switches(work: Work, first: Any, size: Any, random: np.uint64) -> np.uint64:
    """All of a batch's words at once; in the exact sampler, one by one. Returns the next random counter."""
    posts, state, model = work.posts, work.state, work.model
    start, end = int64(posts.starts[first]), int64(posts.starts[first + size])
    words = uint64(1 if model.batch == 1 else end - start)
    for at in range(start, end, int64(words)):
        rows, slots, topical = posts.word_rows[at:], posts.word_slots[at:], state.topical[at:]
        _draw_flips(work, rows, slots, topical, words, random)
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
    for word in range(words):
        was, was_not = float32(topical[word]), float32(1) - float32(topical[word])
        for_topic = (
            (all_topical - was + model.switch_prior)
            * (float32(in_topic[word]) - was + model.word_prior)
            / (float32(topic_sizes[word]) - was + model.word_prior_sum)
        )
        for_background = (
            (all_background - was_not + model.switch_prior)
            * (float32(in_background[word]) - was_not + model.background_prior)
            / (all_background - was_not + model.background_prior_sum)
        )
        scratch.flips[word] = (uniform(random + word) * (for_topic + for_background) < for_topic) != (was > 0)


@inlined
def _flip(work: Work, rows: Any, slots: Any, topical: Any, words: Any) -> None:
    counts, model, scratch = work.counts, work.model, work.scratch
    background, totals = uint64(model.topics), uint64(TOPIC_WORDS * model.width)
    flipped, gained = uint64(0), 0
    for word in range(words):
        scratch.chosen[flipped] = word
        flipped += scratch.flips[word]
    for item in range(flipped):
        word = scratch.chosen[item]
        row, topic, change = rows[word], scratch.drawn_topics[slots[word]], 1 - 2 * int64(topical[word])
        topical[word] += change
        counts[row + topic] += change
        counts[row + background] -= change
        counts[totals + topic] += change
        gained += int(change)
    counts[totals + background] -= gained
