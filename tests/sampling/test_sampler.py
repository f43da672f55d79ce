from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_up import THEMES, themed_posts
from scipy.optimize import minimize_scalar

import stbtm
from stbtm.sampling.kinds import KINDS
from stbtm.sampling.loop import sample
from stbtm.sampling.priors import Priors, Tally
from stbtm.sampling.sampler import ThisMachine
from stbtm.sampling.schedule import LONGEST_BURN_IN, Schedule, join_topics
from stbtm.sampling.shards import plan_shards
from stbtm.sampling.table import CountTable


@pytest.fixture(scope="module")
def corpus():
    """Posts of many lengths, some without a place or a time, and one author too large for a shard."""
    posts = pd.concat([themed_posts(300, words=words, seed=words) for words in (1, 3, 9)], ignore_index=True)
    posts.loc[::2, "user"], posts.loc[::5, "lat"], posts.loc[::7, "time"] = "prolific", np.nan, pd.NaT
    return stbtm.fit(posts, topics=2, sweeps=1, keep_repeats=True).fit.corpus


@pytest.mark.parametrize("kind", KINDS)
def test_threads_do_not_change_the_model(corpus, kind):
    def estimates(threads, seed=0):
        options = {"topics": 18, "schedule": Schedule(25), "priors": {}, "shards": 5}
        site = ThisMachine(corpus.tokens, threads)
        return sample(corpus.observations, corpus.sizes, kind=kind, seed=seed, site=site, **options)[0]

    one = estimates(1)
    for other in (estimates(2), estimates(5)):
        for left, right in zip(one, other, strict=True):
            np.testing.assert_array_equal(left, right)
    assert not np.array_equal(one.word_topic, estimates(1, seed=1).word_topic)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("topics", [3, 16, 40])
def test_sharded_counts_stay_those_of_the_assignments(corpus, kind, topics):
    lengths = corpus.tokens.below(corpus.sizes.words).lengths
    plan = plan_shards(corpus.observations, lengths, corpus.sizes, kind, topics, seed=0, count=4)
    assert len(plan.shared_authors) > 0

    def counts():
        table = CountTable(plan, sampler.shared, sampler.own_authors())
        parts = table.words, table.background, table.behaviors, table.topic_words, table.source_switches
        return [part.copy() for part in (*parts, *table.by_source.values())]

    with closing(ThisMachine(corpus.tokens, 2).sampler(plan, None)) as sampler:
        for sweep in range(6):
            sampler.sweep(sweep, Priors())
        kept = counts()
        sampler.recount()
        for left, right in zip(kept, counts(), strict=True):
            np.testing.assert_array_equal(left, right)
    assert kept[0].sum() + kept[1].sum() == lengths.sum()


def test_more_background_words_than_32_bits_hold_are_counted_rightly(corpus):
    """Words of other machines' shards fill the background's total up to where its cell wraps around."""
    lengths = corpus.tokens.below(corpus.sizes.words).lengths
    plan = plan_shards(corpus.observations, lengths, corpus.sizes, "tlda", 3, seed=0, count=2)

    def topical_share(others):
        far = replace(plan, setup=plan.setup._replace(words=plan.setup.words + others))
        with closing(ThisMachine(corpus.tokens).sampler(far, None)) as sampler:
            counts = sampler.shared.copy()
            counts[3:4] += np.array([others]).astype(np.int32)
            sampler.adopt(counts)
            sampler.sweep(1, Priors())
            return np.concatenate([state.topical for state in sampler.states]).mean()

    # Once the total is large, it cancels out of the chance of the background.
    assert 0.1 < topical_share(2**30) < 0.9
    for others in (2**31 - plan.setup.words // 2, 2**32 - plan.setup.words // 2, 3 * 2**31):
        assert topical_share(others) == pytest.approx(topical_share(2**30), abs=0.002)


@pytest.mark.parametrize("kind", ["stbtm", "lda"])
@pytest.mark.parametrize("topics", [2, 500])
def test_any_number_of_topics_gives_whole_distributions(kind, topics):
    model = stbtm.fit(themed_posts(120), kind=kind, topics=topics, sweeps=10)
    np.testing.assert_allclose(model.estimates.word_topic.sum(axis=0), 1, rtol=1e-4)
    np.testing.assert_allclose(model.estimates.user_topic.sum(axis=1), 1, rtol=1e-4)
    table = model.topics()
    assert (len(table), table["posts"].sum()) == (topics, 120)
    assert table["label"].is_unique
    assert np.isfinite(model.behaviors()["entropy"]).tolist() == (table["posts"] > 0).tolist()
    assert model.typical_posts(topics - 1).empty == (topics == 500)


@pytest.mark.parametrize("kind", KINDS)
def test_posts_of_two_thousand_words_find_their_themes(kind):
    posts = themed_posts(45, authors=45, words=2000)
    found = stbtm.fit(posts, kind=kind, topics=3, sweeps=40, keep_repeats=True).post_topics()
    assert pd.crosstab(posts["theme"], found["topic"]).max(axis=1).sum() == 45
    assert found["topic"].nunique() == 3


def test_one_author_in_one_place_on_one_day():
    posts = themed_posts(300).assign(user="solo", lat=21.3, lon=-157.9, time="2024-03-01T20:00Z")
    model = stbtm.fit(posts, topics=3, sweeps=50)
    assert [model.info[name] for name in ("authors", "places", "periods")] == [1, 1, 1]
    assert pd.crosstab(posts["theme"], model.post_topics()["topic"]).max(axis=1).sum() > 290
    assert model.locate("surf")["probability"].tolist() == [1]
    assert model.bursts().empty


def test_a_single_post_can_be_fitted():
    model = stbtm.fit(themed_posts(1), topics=2, sweeps=3)
    assert model.topics()["posts"].tolist() == [1, 0]


def test_the_fit_stops_once_the_likelihood_has_settled():
    run = stbtm.fit(themed_posts(), topics=3).fit.run
    assert run.converged
    assert run.sweeps < LONGEST_BURN_IN
    assert run.samples == Schedule().samples
    assert [sweep for sweep, _ in run.trace] == list(range(10, run.sweeps + 1, 10))


def test_each_source_keeps_a_tenth_of_the_posts(themed_model):
    assert min(themed_model.info["sources"].values()) > 0.1


@pytest.mark.parametrize(
    ("kind", "topics", "sweeps", "samples", "alpha"),
    [("stbtm", 20, 1000, 60, None), *((kind, 80, 400, 40, 50 / 80) for kind in ("blda", "tlda", "lda"))],
)
def test_the_paper_preset_is_the_published_one(kind, topics, sweeps, samples, alpha):
    posts = themed_posts(60).assign(text=["rare " + THEMES["surf"], *[THEMES["surf"]] * 59])
    model = stbtm.fit(posts, kind=kind, preset="paper")
    priors = model.fit.run.priors
    assert (model.info["topics"], model.fit.run.sweeps, model.fit.run.samples) == (topics, sweeps, samples)
    assert (priors.word, priors.background, priors.behavior, priors.switch) == (0.01, 0.1, 0.01, 10)
    assert priors.user == alpha if alpha else priors.user != Priors().user
    assert (model.info["fitted_posts"], model.info["vocabulary"]) == (60, 16)


def test_every_prior_can_be_set():
    chosen = dict(zip(Priors._fields, np.linspace(0.2, 0.9, 8).tolist(), strict=True))
    assert stbtm.fit(themed_posts(100), topics=3, sweeps=20, priors=chosen).info["priors"] == chosen


def test_a_learned_word_prior_falls_for_sparse_topics():
    priors = stbtm.fit(themed_posts(), topics=3, sweeps=60, priors={"word": "learn"}).info["priors"]
    assert priors["word"] != Priors().word
    assert priors["word"] < 0.2


def test_the_fixed_point_reaches_the_likeliest_prior():
    random = np.random.default_rng(0)
    table = random.multinomial(50, random.dirichlet(np.full(8, 0.4), 400))
    tally = Tally(8, *np.unique(table[table > 0], return_counts=True), table.sum(axis=1))
    prior = 5.0
    for _ in range(60):
        prior = tally.improve(prior)
    assert prior == pytest.approx(
        minimize_scalar(lambda x: -tally.log_likelihood(x), bounds=(0.01, 5)).x, rel=1e-3
    )
    assert prior == pytest.approx(0.4, rel=0.1)


def test_topics_on_one_subject_are_joined():
    random = np.random.default_rng(0)
    subjects, subject = random.dirichlet(np.full(60, 0.1), 3), np.array([0, 1, 0, 2, 1, 0, 2])
    counts = random.multinomial([900, 40, 300, 200, 500, 0, 70], subjects[subject]).T
    new_ids = np.delete(join_topics(counts, 3), 5)  # an empty topic may go anywhere
    assert new_ids.tolist() == np.delete(subject, 5).tolist()
