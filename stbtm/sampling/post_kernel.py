"""One sweep of collapsed Gibbs sampling for the models with a topic per post. docs/models.md has the formulas.

There are no flags: B-LDA is this kernel on posts without places and periods, and Twitter-LDA on posts that
also all have one behavior. Indices are unsigned, which spares numba's test for negative ones.
"""

from typing import Any

import numpy as np
from numpy import float32, float64, int32, uint64

from stbtm.sampling.draws import draw_topic, inlined, kernel, uniform
from stbtm.sampling.lanes import (
    LANES,
    load,
    load_counts,
    maximum,
    one_hot,
    power_of_two,
    split_exponent,
    spread,
    spread_maximum,
    store,
)
from stbtm.sampling.layout import SWITCHES, TOPIC_POSTS, TOPIC_WORDS
from stbtm.sampling.state import Assignments, Constants, Posts, Scratch

# Four counts multiply within a float32's range, and this start keeps their ratio in it too.
_WORDS_PER_PRODUCT = 4
_DENOMINATOR_START = 2.0**-80


@kernel
def sweep_posts(
    posts: Posts,
    state: Assignments,
    counts: np.ndarray,
    model: Constants,
    scratch: Scratch,
    random: np.uint64,
) -> None:
    for post in range(uint64(len(state.topics))):
        old_topic, old_source = uint64(state.topics[post]), uint64(state.sources[post])
        length = _gather_topical_words(posts, state, post, scratch)
        pulls = _source_pulls(posts, post, old_source, counts, model)
        lane_totals = _weigh_topics(posts, post, old_topic, old_source, length, pulls, counts, model, scratch)
        random, chance = uniform(random)
        topic = draw_topic(scratch, lane_totals, chance)
        random, chance = uniform(random)
        _count_source(posts, post, old_topic, old_source, -1, counts, model)
        source = _draw_source(posts, post, topic, pulls, counts, model, chance)
        _count_source(posts, post, topic, source, 1, counts, model)
        _move_post(posts, post, old_topic, topic, length, counts, model, scratch)
        state.topics[post], state.sources[post] = topic, source
    _sweep_switches(posts, state, counts, model, random)


@inlined
def _gather_topical_words(posts: Posts, state: Assignments, post: int, scratch: Scratch) -> int:
    """List the post's topical words, each with how often it stands earlier in the list."""
    length, earlier, previous = 0, 0, uint64(0)
    for at in range(uint64(posts.starts[post]), uint64(posts.starts[post + uint64(1)])):
        row, topical = uint64(posts.word_rows[at]), int(state.topical[at])
        earlier *= row == previous
        scratch.topical_rows[uint64(length)] = row
        scratch.earlier_uses[uint64(length)] = earlier
        length, earlier, previous = length + topical, earlier + topical, row
    return length


@inlined
def _source_pulls(posts: Posts, post: int, old_source: Any, counts: np.ndarray, model: Constants) -> tuple:
    """(n_x + γ) / (n_c + K·α) for the author, the place and the period."""
    return (
        _pull(posts, post, 0, old_source, counts, model),
        _pull(posts, post, 1, old_source, counts, model),
        _pull(posts, post, 2, old_source, counts, model),
    )


@inlined
def _pull(posts: Posts, post: int, source: int, old_source: Any, counts: np.ndarray, model: Constants) -> Any:
    pattern, own = posts.patterns[post], source == np.int64(old_source)
    chosen = counts[uint64((SWITCHES + pattern) * model.width + source)] - own
    total = counts[posts.source_rows[post, source] + uint64(model.topics)] - own
    prior_sum = float32(model.topics) * model.topic_priors[source]
    return (float32(chosen) + model.source_priors[pattern, source]) / (float32(total) + prior_sum)


@inlined
def _weigh_topics(
    posts: Posts,
    post: int,
    old_topic: Any,
    old_source: Any,
    length: int,
    pulls: tuple,
    counts: np.ndarray,
    model: Constants,
    scratch: Scratch,
) -> Any:
    """Leave the topics' weights in `scratch`, as `draw_topic` takes them.

    The post stays in the counts, and is taken out of each block of them as it is read. A weight is carried as
    a mantissa and an exponent, so no post is too long.
    """
    rows, alphas = posts.source_rows[post], model.topic_priors
    prior_pull = pulls[0] * alphas[0] + pulls[1] * alphas[1] + pulls[2] * alphas[2]
    highest = load(scratch.first_exponents, 0)
    for block in range(0, model.topics, LANES):
        own = one_hot(np.int64(old_topic) - block)
        weight = (
            load_counts(counts, rows[0] + block) * pulls[0]
            + load_counts(counts, rows[1] + block) * pulls[1]
            + load_counts(counts, rows[2] + block) * pulls[2]
            - own * pulls[old_source]
            + prior_pull
        )
        weight *= (load_counts(counts, posts.behavior_rows[post] + block) - own + model.behavior_prior) / (
            load_counts(counts, TOPIC_POSTS * model.width + block) - own + model.behavior_prior_sum
        )
        # The rising factorials start from the counts without the post: for its own topic, that is the same
        # as falling from the counts with it.
        step = 1 - own - own
        all_words = load_counts(counts, TOPIC_WORDS * model.width + block) - own + model.word_prior_sum
        exponent = load(scratch.first_exponents, block)
        for first in range(0, max(length, 1), _WORDS_PER_PRODUCT):
            numerator, denominator = spread(1), spread(_DENOMINATOR_START)
            for at in range(uint64(first), uint64(min(first + _WORDS_PER_PRODUCT, length))):
                uses = load_counts(counts, scratch.topical_rows[at] + block) - own
                numerator *= uses + (step * scratch.earlier_uses[at] + model.word_prior)
                denominator *= all_words
                all_words += step
            weight, shift = split_exponent(weight * (numerator / denominator))
            exponent += shift
        store(scratch.weights, block, weight)
        store(scratch.exponents, block, exponent)
        highest = maximum(highest, exponent)

    highest = spread_maximum(highest)
    lane_totals = spread(0)
    for block in range(0, model.topics, LANES):
        lane_totals += load(scratch.weights, block) * power_of_two(load(scratch.exponents, block) - highest)
        store(scratch.weights, block, lane_totals)
    return lane_totals


@inlined
def _draw_source(
    posts: Posts, post: int, topic: Any, pulls: tuple, counts: np.ndarray, model: Constants, chance: Any
) -> Any:
    rows, alphas = posts.source_rows[post], model.topic_priors
    user = pulls[0] * (float32(counts[rows[0] + topic]) + alphas[0])
    user_or_place = user + pulls[1] * (float32(counts[rows[1] + topic]) + alphas[1])
    point = chance * (user_or_place + pulls[2] * (float32(counts[rows[2] + topic]) + alphas[2]))
    return uint64(point > user) + uint64(point > user_or_place)


@inlined
def _count_source(
    posts: Posts, post: int, topic: Any, source: Any, change: int, counts: np.ndarray, model: Constants
) -> None:
    row = posts.source_rows[post, source]
    counts[row + topic] += change
    counts[row + uint64(model.topics)] += change
    counts[uint64((SWITCHES + posts.patterns[post]) * model.width) + source] += change


@inlined
def _move(counts: np.ndarray, row: Any, old_column: Any, column: Any, amount: int) -> None:
    counts[uint64(row) + old_column] -= amount
    counts[uint64(row) + column] += amount


@inlined
def _move_post(
    posts: Posts,
    post: int,
    old: Any,
    new: Any,
    length: int,
    counts: np.ndarray,
    model: Constants,
    scratch: Scratch,
) -> None:
    _move(counts, TOPIC_WORDS * model.width, old, new, length)
    _move(counts, TOPIC_POSTS * model.width, old, new, 1)
    _move(counts, posts.behavior_rows[post], old, new, 1)
    for at in range(uint64(length)):
        _move(counts, scratch.topical_rows[at], old, new, 1)


@inlined
def _sweep_switches(
    posts: Posts, state: Assignments, counts: np.ndarray, model: Constants, random: Any
) -> None:
    """Draw each word's switch: does it come from its post's topic, or from the background?"""
    totals, background = uint64(TOPIC_WORDS * model.width), uint64(model.topics)
    in_background = float64(counts[totals + background])
    for post in range(uint64(len(state.topics))):
        topic = uint64(state.topics[post])
        in_topic = float64(counts[totals + topic])
        for at in range(uint64(posts.starts[post]), uint64(posts.starts[post + uint64(1)])):
            row, was_topical = posts.word_rows[at], state.topical[at]
            topic_uses = counts[row + topic] - was_topical
            background_uses = counts[row + background] - (1 - was_topical)
            in_topic -= was_topical
            in_background -= 1 - was_topical
            random, chance = uniform(random)
            # Both weights are multiplied by both denominators, which spares the divisions.
            for_topic = (
                (float64(topic_uses) + model.word_prior)
                * (1 - chance)
                * (
                    (model.all_words - 1 + model.switch_prior - in_background)
                    * (in_background + model.background_prior_sum)
                )
            )
            for_background = (
                (float64(background_uses) + model.background_prior)
                * chance
                * ((in_background + model.switch_prior) * (in_topic + model.word_prior_sum))
            )
            topical = for_topic > for_background
            state.topical[at] = topical
            counts[row + topic] = topic_uses + topical
            counts[row + background] = background_uses + (1 - topical)
            in_topic = in_topic + 1 if topical else in_topic
            in_background = in_background if topical else in_background + 1
        counts[totals + topic] = int32(in_topic)
    counts[totals + background] = int32(in_background)
