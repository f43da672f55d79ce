"""The kernel's part for the switch y: does a word come from its post's topic, or from the background?"""

from typing import Any

import numpy as np
from numpy import float32, int64, uint64

from stbtm.sampling.compiling import inlined
from stbtm.sampling.draws import uniform
from stbtm.sampling.lanes import load_counts, store
from stbtm.sampling.layout import LANES, TOPIC_WORDS
from stbtm.sampling.state import Assignments, Constants, Posts, Scratch


@inlined
def draw_word_switches(
    posts: Posts,
    state: Assignments,
    first: Any,
    size: Any,
    counts: np.ndarray,
    model: Constants,
    scratch: Scratch,
    random: np.uint64,
) -> np.uint64:
    """All of a batch's words at once; in the exact sampler, one by one. Returns the next random counter."""
    start, end = int64(posts.starts[first]), int64(posts.starts[first + size])
    words = uint64(1 if model.batch == 1 else end - start)
    for at in range(start, end, int64(words)):
        rows, slots, topical = posts.word_rows[at:], posts.word_slots[at:], state.topical[at:]
        _tabulate_odds(counts, model, scratch)
        _draw_flips(rows, slots, topical, words, counts, model, scratch, random)
        _flip(rows, slots, topical, words, counts, model, scratch)
        random += words
    return random


@inlined
def _tabulate_odds(counts: np.ndarray, model: Constants, scratch: Scratch) -> None:
    """The part of a word's odds of being topical that depends only on its topic and on what it was."""
    totals = TOPIC_WORDS * model.width
    for was_topical in range(2):
        background = counts[totals + model.topics] - (1 - was_topical)
        odds = (model.all_words - 1 - background + model.switch_prior) / (background + model.switch_prior)
        odds *= background + model.background_prior_sum
        for block in range(0, model.topics, LANES):
            in_topic = load_counts(counts, totals + block) - was_topical + model.word_prior_sum
            store(scratch.topical_odds[was_topical], block, odds / in_topic)


@inlined
def _draw_flips(
    rows: Any,
    slots: Any,
    topical: Any,
    words: Any,
    counts: np.ndarray,
    model: Constants,
    scratch: Scratch,
    random: Any,
) -> None:
    in_topic, in_background = scratch.looked_up[0], scratch.looked_up[1]
    for word in range(words):
        row, topic = rows[word], scratch.drawn_topics[slots[word]]
        in_topic[word], in_background[word] = counts[row + topic], counts[row + uint64(model.topics)]
        scratch.word_odds[word] = scratch.topical_odds[topical[word], topic]
    for word in range(words):
        was = float32(topical[word])
        for_topic = (float32(in_topic[word]) - was + model.word_prior) * scratch.word_odds[word]
        for_background = float32(in_background[word]) - (float32(1) - was) + model.background_prior
        scratch.flips[word] = (uniform(random + word) * (for_topic + for_background) < for_topic) != (was > 0)


@inlined
def _flip(
    rows: Any, slots: Any, topical: Any, words: Any, counts: np.ndarray, model: Constants, scratch: Scratch
) -> None:
    background, totals = uint64(model.topics), uint64(TOPIC_WORDS * model.width)
    flipped, gained = uint64(0), 0
    for word in range(words):
        scratch.changed[flipped] = word
        flipped += scratch.flips[word]
    for item in range(flipped):
        word = scratch.changed[item]
        row, topic, change = rows[word], scratch.drawn_topics[slots[word]], 1 - 2 * int64(topical[word])
        topical[word] += change
        counts[row + topic] += change
        counts[row + background] -= change
        counts[totals + topic] += change
        gained += int(change)
    counts[totals + background] -= gained
