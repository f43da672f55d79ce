"""The kernel's part for the switch y: does a word come from its post's topic, or from the background?"""

from typing import Any

import numpy as np
from numpy import float32, int32, int64, uint64

from stbtm.sampling.compiling import inlined
from stbtm.sampling.draws import uniform
from stbtm.sampling.layout import TOPIC_WORDS
from stbtm.sampling.state import Work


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
