"""The factor for meaning: a post's weight for topic k is multiplied by exp(κ μ_k·e), von Mises-Fisher.

e is the post's vector, and μ_k the direction of the sum of the topic's vectors without it. Like the priors, the
directions are estimated every few sweeps. Each post's factors are then worked out once, and kept in a byte each.
"""

from typing import Any

import numpy as np
from numpy import uint64
from threadpoolctl import threadpool_limits

from stbtm.corpus.tokens import Tokens
from stbtm.corpus.vectors import UNIT, OwnVectors, unit_rows, without_self, word_weights
from stbtm.sampling.compiling import inlined, kernel
from stbtm.sampling.estimates import CONCENTRATION
from stbtm.sampling.lanes import FACTOR_OF_BYTE, as_factors, load, spread, store
from stbtm.sampling.layout import LANES, Layout
from stbtm.sampling.state import Posts, Work

SUM_UNIT = UNIT**2  # of `vector_sums`
_DIRECTION_UNIT = 4096
_STEPS_PER_NAT = 64
# The byte whose factor is nearest to e^-x, for x in those steps.
_BYTE_OF_GAP = (
    np.abs(np.log(FACTOR_OF_BYTE) + np.arange(23 * _STEPS_PER_NAT)[:, None] / _STEPS_PER_NAT)
    .argmin(axis=1)
    .astype(np.uint8)
)
_TRIES, _STEPS, _CANDIDATES = 10, 20, 4


def first_sums(vectors: np.ndarray, topics: int, seed: int) -> np.ndarray:
    """Where the topics start: the best of a few runs of spherical k-means on some posts' vectors."""
    points, random = unit_rows(vectors.astype(np.float32)), np.random.default_rng([seed, 3])
    with threadpool_limits(1, "blas"):  # or the last digits would depend on the machine's cores
        tries = [_k_means(points, topics, random) for _ in range(_TRIES)]
    return sum_by_topic(vectors, max(tries, key=lambda each: each[0])[1], topics) * UNIT


def _k_means(points: np.ndarray, topics: int, random: np.random.Generator) -> tuple[float, np.ndarray]:
    centres, apart = np.zeros((topics, points.shape[1]), np.float32), np.ones(len(points), np.float32)
    for topic in range(topics):  # greedy k-means++
        chances = apart.clip(1e-9).astype(float)
        drawn = random.choice(len(points), _CANDIDATES, p=chances / chances.sum())
        after = np.minimum(apart, 1 - points[drawn] @ points.T)
        best = after.sum(axis=1).argmin()
        centres[topic], apart = points[drawn[best]], after[best]
    for _ in range(_STEPS):
        likeness = points @ centres.T
        centres = unit_rows(sum_by_topic(points, likeness.argmax(axis=1), topics)).astype(np.float32)
    return float(likeness.max(axis=1).sum()), likeness.argmax(axis=1)


def sum_by_topic(vectors: np.ndarray, topic: np.ndarray, topics: int) -> np.ndarray:
    members = Tokens(np.arange(len(topic) + 1), topic.astype(np.int32)).counts(topics)
    return members.T @ vectors.astype(
        np.result_type(vectors, np.float32 if vectors.dtype.kind == "f" else float)
    )


class ShardMeaning:
    """One shard's vectors. All sums are of whole numbers that floats hold exactly, so no machine differs."""

    def __init__(self, posts: Posts, own: OwnVectors, layout: Layout) -> None:
        self._posts, self._own, self._layout = posts, own, layout
        self._weights = word_weights(Tokens(posts.starts, posts.word_rows)).astype(np.int16)

    def add_up(self, topics: np.ndarray, word_uses: np.ndarray) -> np.ndarray:
        """Adds the weights of words to `word_uses`, words by topics, and returns the sums of the own vectors."""
        first, width = self._layout.rows["word"].start, self._layout.width
        _add_word_uses(self._posts, self._own.row, self._weights, topics, first, width, word_uses)
        return UNIT * sum_by_topic(self._own.table, topics[self._own.row >= 0], self._layout.topics)

    def tabulate(
        self, sums: np.ndarray, by_word: np.ndarray, topics: np.ndarray | None, factors: np.ndarray
    ) -> None:
        """`topics` are those under which the posts are in the sums. `by_word` is the words' `products`."""
        by_post = products(self._own.table, sums)
        if topics is not None:
            cells = np.arange(len(by_post)), topics[self._own.row >= 0]
            square = np.square(self._own.table / UNIT).sum(axis=1)
            by_post[cells] = without_self(
                by_post[cells], np.linalg.norm(sums / SUM_UNIT, axis=1)[cells[1]], square
            )
        first, width, row = (
            self._layout.rows["word"].start,
            self._layout.width,
            np.empty(len(sums), np.float32),
        )
        _tabulate(
            self._posts,
            self._own.row,
            self._weights,
            first,
            width,
            by_word,
            by_post,
            row,
            _BYTE_OF_GAP,
            factors,
        )


def products(vectors: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Vectors by topics: μ_k·e."""
    directions = np.rint(unit_rows(sums) * _DIRECTION_UNIT)
    return (vectors.astype(float) @ directions.T / (UNIT * _DIRECTION_UNIT)).astype(np.float32)


@kernel
def _add_word_uses(
    posts: Posts,
    own: np.ndarray,
    weights: np.ndarray,
    topics: np.ndarray,
    first: int,
    width: int,
    uses: np.ndarray,
) -> None:
    for post in range(len(own)):
        if own[post] < 0:
            for at in range(posts.starts[post], posts.starts[post + 1]):
                uses[posts.word_rows[at] // np.uint32(width) - first, topics[post]] += weights[post]


@kernel
def _tabulate(
    posts: Posts,
    own: np.ndarray,
    weights: np.ndarray,
    first: int,
    width: int,
    by_word: np.ndarray,
    by_post: np.ndarray,
    row: np.ndarray,
    byte_of_gap: np.ndarray,
    factors: np.ndarray,
) -> None:
    topics, last = uint64(len(row)), np.float32(len(byte_of_gap) - 1)
    for post in range(len(own)):
        steps = np.float32(CONCENTRATION * _STEPS_PER_NAT)
        for topic in range(topics):
            row[topic] = by_post[own[post], topic] if own[post] >= 0 else 0
        if own[post] < 0:
            steps *= np.float32(weights[post] / UNIT)
            for at in range(posts.starts[post], posts.starts[post + 1]):
                word = uint64(posts.word_rows[at] // np.uint32(width) - first)
                for topic in range(topics):
                    row[topic] += by_word[word, topic]
        best = row[0]
        for topic in range(topics):
            best = max(best, row[topic])
        for topic in range(topics):
            factors[post, topic] = byte_of_gap[
                np.uint32(min((best - row[topic]) * steps + np.float32(0.5), last))
            ]


@inlined
def weigh_meaning(work: Work, first: Any, size: Any) -> None:
    model, scratch = work.model, work.scratch
    if len(scratch.meaning_factors) == 0:
        return
    for slot in range(size):
        weights, factors = (
            slot * uint64(model.width),
            (first + slot) * uint64(scratch.meaning_factors.shape[1]),
        )
        sums = spread(0)
        for block in range(0, model.topics, LANES):
            at = weights + uint64(block)
            factor = as_factors(load(scratch.meaning_factors, factors + uint64(block)))
            weight = load(scratch.weights, at) * factor
            store(scratch.weights, at, weight)
            sums += weight
        store(scratch.lane_sums, slot * uint64(LANES), sums)
