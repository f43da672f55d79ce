"""The fast routines of meaning, each against a slow and obvious twin."""

from contextlib import closing

import numpy as np
import pytest
from scipy import sparse

from stbtm.corpus.observations import Observations, Sizes
from stbtm.corpus.tokens import Tokens
from stbtm.corpus.vectors import DIMENSIONS, UNIT, OwnVectors, Vectors, as_whole, unit_rows
from stbtm.meaning import space
from stbtm.sampling.estimates import CONCENTRATION
from stbtm.sampling.lanes import FACTOR_OF_BYTE
from stbtm.sampling.meaning import SUM_UNIT
from stbtm.sampling.sampler import ThisMachine
from stbtm.sampling.shards import plan_shards


def random_tokens(random, posts, words):
    lengths = np.sort(random.integers(1, 6, posts))
    return Tokens.from_lengths(lengths, random.integers(words, size=lengths.sum()))


@pytest.mark.parametrize("posts", [5, 700])
def test_neighbours_are_the_nearest_by_embedding_and_words(posts):
    random = np.random.default_rng(posts)
    points = unit_rows(random.standard_normal((posts, 8), np.float32))
    words = sparse.random_array((posts, 30), density=0.2, format="csr", dtype=np.float32, rng=random)
    likeness = points @ points.T + (words @ words.T).toarray()
    np.fill_diagonal(likeness, -np.inf)
    found = space.nearest(points, points, 2, words)
    expected = -np.sort(-likeness)[:, : min(space.NEIGHBOURS, posts - 1)]
    np.testing.assert_allclose(np.take_along_axis(likeness, found, 1), expected, atol=1e-5)


def test_ridge_gives_the_closed_form():
    random = np.random.default_rng(0)
    rows = sparse.random_array((200, 40), density=0.1, format="csr", dtype=np.float32, rng=random)
    targets, dense = random.standard_normal((200, 3), np.float32), rows.toarray()
    expected = np.linalg.solve(dense.T @ dense + 2 * np.eye(40), dense.T @ targets)
    np.testing.assert_allclose(space.ridge(rows, targets, 2.0), expected, atol=1e-3)


@pytest.mark.parametrize("topics", [3, 20])
def test_sums_and_factors_follow_their_formulas(topics):
    """Every other post has its own vector, and the rest have their words'."""
    random, posts, words = np.random.default_rng(topics), 80, 12
    tokens, nowhere = random_tokens(random, posts, words), np.full(posts, -1)
    of_words, of_posts = (as_whole(random.standard_normal((n, DIMENSIONS)) / 20) for n in (words, posts // 2))
    own = OwnVectors.at(np.arange(0, posts, 2), of_posts, posts)
    vectors = Vectors(None, np.zeros(0), np.zeros(0), of_words, own, 0, False)
    observed = Observations(tokens, nowhere, nowhere, nowhere, np.zeros(posts, int))
    plan = plan_shards(observed, tokens.lengths, Sizes(words, 0, 0, 0, 1), "stbtm", topics, 0, 1, vectors)
    with closing(ThisMachine(tokens).sampler(plan, None)) as sampler:
        sums = sampler.vector_sums()
        sampler.aim(sums)
        topic, factors = sampler.states[0].topics, FACTOR_OF_BYTE[sampler._scratch[0].meaning_factors]

    each = [of_words[tokens.of(post)].sum(axis=0) / np.sqrt(len(tokens.of(post))) for post in range(posts)]
    each = np.array(each) / UNIT
    each[::2] = of_posts / UNIT
    members = topic[:, None] == np.arange(topics)
    np.testing.assert_allclose(sums / SUM_UNIT, members.T @ each, atol=0.01)
    for post in range(posts):
        others = members & ((np.arange(posts) != post) | (post % 2 == 1))[:, None]
        logs = CONCENTRATION * unit_rows(others.T @ each) @ each[post]
        np.testing.assert_allclose(
            np.log(factors[post, :topics]), (logs - logs.max()).clip(-22.1), rtol=0.005, atol=0.1
        )
