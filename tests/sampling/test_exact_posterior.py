"""The one-shard sampler visits each state as often as the enumerated posterior says."""

from contextlib import closing
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest
from exact import Post, log_joint, sources_of
from scipy.special import softmax

from stbtm.corpus.observations import Observations, Sizes
from stbtm.corpus.tokens import Tokens
from stbtm.corpus.vectors import DIMENSIONS, UNIT, OwnVectors, Vectors
from stbtm.sampling.estimates import CONCENTRATION
from stbtm.sampling.kinds import KINDS
from stbtm.sampling.layout import BATCH
from stbtm.sampling.priors import Priors
from stbtm.sampling.sampler import ThisMachine
from stbtm.sampling.shards import plan_shards
from stbtm.sampling.table import CountTable

# All different and small, so that a prior in the wrong place shows.
PRIORS = Priors(
    user=0.3, place=0.7, time=0.15, source=0.6, word=0.25, background=0.5, switch=1.2, behavior=0.2
)
SIZES = Sizes(words=3, authors=2, places=2, periods=2, behaviors=2)
# In the order of a shard: by length, then by author.
POSTS = (
    Post((1,), user=0, place=-1, time=0, behavior=1),
    Post((0, 1), user=1, place=0, time=0, behavior=0),
    Post((0, 0, 2), user=0, place=0, time=1, behavior=0),
)
SWEEPS = 20_000
TOLERANCE = 0.02  # about four standard errors of a frequency
# The second post has a vector of its own, and the others those of their words. Topic k points along axis k.
WORD_VECTORS, OWN_VECTOR = np.array([[6, 0], [0, 9], [-3, 2]]), np.array([[2, 10]])
POST_VECTORS = [WORD_VECTORS[1], OWN_VECTOR[0], WORD_VECTORS[[0, 0, 2]].sum(axis=0) / np.sqrt(3)]
MEANING = CONCENTRATION * np.array(POST_VECTORS) / UNIT


def with_all_dimensions(table):
    return np.pad(table, ((0, 0), (0, DIMENSIONS - 2))).astype(np.int16)


def start(kind, posts, topics, sizes=SIZES, has_meaning=False, batch=1):
    tokens = Tokens.from_lengths(
        np.array([len(post.words) for post in posts]),
        np.array([word for post in posts for word in post.words]),
    )
    observed = Observations(tokens, *np.array([post[1:] for post in posts]).T)
    own = OwnVectors.at(np.array([1]), with_all_dimensions(OWN_VECTOR), len(posts))
    vectors = (
        Vectors(None, None, None, with_all_dimensions(WORD_VECTORS), own, 0, False) if has_meaning else None
    )
    plan = plan_shards(observed, tokens.lengths, sizes, kind, topics, seed=0, count=1, vectors=vectors)
    plan = replace(plan, setup=plan.setup._replace(layout=replace(plan.setup.layout, batch=batch)))
    sampler = ThisMachine(tokens).sampler(plan, None)
    if has_meaning:
        sampler.aim(np.eye(topics, DIMENSIONS), holds_the_posts=False)
    return sampler, sampler.states[0], plan


@cache
def visited(kind, posts, topics, has_meaning):
    sampler, state, _ = start(kind, posts, topics, has_meaning=has_meaning)
    states = []
    with closing(sampler):
        for sweep in range(SWEEPS):
            sampler.sweep(sweep, PRIORS)
            states.append(np.concatenate(state))
    return np.array(states)


def enumerated(kind, posts, topics, without, meaning):
    words = sum(len(post.words) for post in posts)
    if kind == "lda":
        states = [(z, (), ()) for z in product(range(topics), repeat=words)]
    else:
        z, y = product(range(topics), repeat=len(posts)), product((0, 1), repeat=words)
        states = list(product(z, product(*(sources_of(post, kind) for post in posts)), y))
    chances = softmax(
        [log_joint(kind, posts, SIZES, topics, PRIORS, *state, without, meaning) for state in states]
    )
    return np.array([z + x + y for z, x, y in states]), chances


def pair_frequencies(states, weights, topic_columns):
    """How often each two facts hold together. A fact is a variable's value, or that two topics are equal."""
    values = states[:, :, None] == np.arange(max(states.max() + 1, 3))
    topics = states[:, :topic_columns]
    equal = topics[:, :, None] == topics[:, None, :]
    facts = np.hstack([values.reshape(len(states), -1), equal.reshape(len(states), -1)]).astype(float)
    return facts.T @ (facts * weights[:, None])


def largest_gap(kind, posts=POSTS, topics=2, without=None, meaning=None):
    columns = sum(len(post.words) for post in posts) if kind == "lda" else len(posts)
    sampled = pair_frequencies(
        visited(kind, posts, topics, meaning is not None), np.full(SWEEPS, 1 / SWEEPS), columns
    )
    return np.abs(
        sampled - pair_frequencies(*enumerated(kind, posts, topics, without, meaning), columns)
    ).max()


@pytest.mark.parametrize("kind", KINDS)
def test_frequencies_match_the_posterior(kind):
    assert largest_gap(kind) < TOLERANCE


def test_frequencies_match_with_meaning_and_would_not_without_its_factor():
    assert largest_gap("stbtm", meaning=MEANING) < TOLERANCE
    assert largest_gap("stbtm", meaning=MEANING, without="meaning") > 5 * TOLERANCE


@pytest.mark.parametrize("kind", ["stbtm", "lda"])
def test_frequencies_match_across_two_blocks_of_topics(kind):
    posts = (Post((0,), user=0, place=0), Post((0, 0), user=0, place=0))
    assert largest_gap(kind, posts, topics=17) < TOLERANCE


@pytest.mark.parametrize("factor", ["source", "topic", "behavior", "switch", "word", "background"])
def test_the_comparison_notices_a_missing_factor(factor):
    assert largest_gap("stbtm", without=factor) > 2 * TOLERANCE


@pytest.mark.parametrize("kind", KINDS)
def test_the_traced_likelihood_is_the_joint_probability(kind):
    sampler, state, plan = start(kind, POSTS, topics=3)
    with closing(sampler):
        for sweep in range(5):
            sampler.sweep(sweep, PRIORS)
            expected = log_joint(kind, POSTS, SIZES, 3, PRIORS, *(part.tolist() for part in state))
            table = CountTable(plan, sampler.shared, sampler.own_authors())
            assert table.log_likelihood(PRIORS, kind != "lda") == pytest.approx(expected)


@pytest.mark.parametrize("length", [11, 2000])
def test_a_long_post_draws_its_topic_by_the_exact_weights(length):
    """Four topics hold a post each. They differ by a word or two, so the weights stay comparable."""
    random = np.random.default_rng(0)
    common = random.integers(40, size=length).tolist()
    extras = [[], [41], [41, 42], [common[0]] * 3, [43] * 4]
    posts = [Post(tuple(sorted(common + extra))) for extra in extras]
    sizes, topics, held = SIZES._replace(words=44), 35, [0, 3, 16, 17, 34]
    x, y = [0] * len(posts), [1] * sum(len(post.words) for post in posts)
    logs = [log_joint("tlda", posts, sizes, topics, PRIORS, [z, *held[1:]], x, y) for z in range(topics)]

    drawn = np.zeros(topics)
    sampler, state, _ = start("tlda", posts, topics, sizes)
    with closing(sampler):
        for sweep in range(4000):
            state.topics[:], state.topical[:] = held, 1
            sampler.recount()
            sampler.sweep(sweep, PRIORS)
            drawn[state.topics[0]] += 1
    assert np.sort(softmax(logs))[-2] > 0.1
    np.testing.assert_allclose(drawn / drawn.sum(), softmax(logs), atol=0.03)


def test_each_post_of_a_batch_gets_its_exact_weights():
    """The posts have from none to a dozen topical words, with repeats, and some lack a place or a period."""
    random, topics, sizes = np.random.default_rng(0), 11, SIZES._replace(words=9)
    posts = [
        Post(
            tuple(sorted(random.integers(9, size=length).tolist())), length % 2, *random.integers(-1, 2, 2), 0
        )
        for length in (1, 1, 1, *range(1, 19))
    ]
    posts[::3] = [post._replace(behavior=1) for post in posts[::3]]
    sampler, state, plan = start("stbtm", posts, topics, sizes, batch=BATCH)
    z, x, y = (part.tolist() for part in state)
    with closing(sampler):
        sampler.sweep(0, PRIORS)
    weights = sampler._scratch[0].weights.reshape(-1, plan.setup.layout.width)[:, :topics]
    for at, post in enumerate(posts):
        logs = [
            [
                log_joint(
                    "stbtm",
                    posts,
                    sizes,
                    topics,
                    PRIORS,
                    [*z[:at], topic, *z[at + 1 :]],
                    [*x[:at], source, *x[at + 1 :]],
                    y,
                )
                for topic in range(topics)
            ]
            for source in sources_of(post, "stbtm")
        ]
        np.testing.assert_allclose(weights[at] / weights[at].sum(), softmax(logs).sum(axis=0), rtol=1e-3)
