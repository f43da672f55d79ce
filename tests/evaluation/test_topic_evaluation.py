import json
from itertools import product
from math import log, prod

import numpy as np
import pandas as pd
import pytest
from made_up import themed_posts, topic_of

import stbtm
from stbtm.corpus.repeats import Status
from stbtm.corpus.splits import assign_folds
from stbtm.corpus.tokens import Tokens
from stbtm.evaluation import evaluate_topics
from stbtm.evaluation.perplexity import held_out_likelihood
from stbtm.evaluation.refit import refit
from stbtm.sampling.kinds import KINDS
from stbtm.sampling.loop import sample
from stbtm.sampling.schedule import Schedule


def likelihood(model, posts):
    tokens = Tokens.from_lengths(np.array([len(post) for post in posts]), np.concatenate(posts))
    return held_out_likelihood(
        model.settings.kind, model.estimates, model.fit.run, model.fit.corpus.sizes, tokens
    )


def test_folds_by_post_are_even_and_follow_the_seed(themed_model):
    folds = assign_folds(themed_model.fit.corpus, "post", 9, seed=1)
    assert np.bincount(folds).tolist() == [100] * 9
    assert (folds == assign_folds(themed_model.fit.corpus, "post", 9, seed=1)).all()
    assert (folds != assign_folds(themed_model.fit.corpus, "post", 9, seed=2)).any()


def test_folds_by_author_keep_each_author_whole(themed_model):
    by_author = pd.Series(assign_folds(themed_model.fit.corpus, "author", 6)).groupby(
        themed_model.fit.corpus.author
    )
    assert (by_author.nunique() == 1).all()
    assert by_author.first().value_counts().tolist() == [10] * 6


def test_folds_by_time_run_from_the_earliest_and_skip_posts_without_one():
    posts = themed_posts(100)
    posts.loc[:9, "time"] = pd.NaT
    folds = assign_folds(stbtm.fit(posts[["text", "time"]], topics=2, sweeps=1).fit.corpus, "time", 3)
    assert folds[posts.sort_values("time").index].tolist() == [0] * 30 + [1] * 30 + [2] * 30 + [-1] * 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": "place"}, "post, author, time"),
        ({"split": "author", "folds": 61}, "at least 61 authors"),
        ({"folds": 1}, "at least 2"),
    ],
)
def test_an_impossible_split_is_refused(themed_model, options, message):
    with pytest.raises(stbtm.InputError, match=message):
        evaluate_topics(themed_model, **options)


def test_a_refit_knows_nothing_of_the_other_posts_but_measures_alike(themed_model):
    posts = themed_posts()
    keep = ((posts["theme"] != "snow") & (posts["time"] < "2024-03-04")).to_numpy()
    again = refit(themed_model.fit, themed_model.posts.where(keep))
    assert again.store.read()["text"].tolist() == posts["text"][keep].tolist()
    assert "pizza" in again.corpus.vocabulary.words
    assert "blizzard" not in again.corpus.vocabulary.words
    assert again.corpus.periods.unit == "day"  # three days alone would be cut into hours
    assert again.corpus.periods.timezone == themed_model.fit.corpus.periods.timezone
    assert again.corpus.places.scheme == themed_model.fit.corpus.places.scheme
    assert list(again.parts) == ["labels"]


def test_held_out_likelihood_matches_a_sum_made_word_by_word(themed_model):
    posts = [[0, 1, 2, 3, 4], [5], [7, 7], [9, 30, 2, 11]]
    estimates, shares = themed_model.estimates, themed_model.fit.inference.topic_shares
    background, topical = estimates.word_switch

    def chance(word, topic):
        return float(background * estimates.background[word] + topical * estimates.word_topic[word, topic])

    def joint(words):
        return sum(shares[topic] * prod(chance(word, topic) for word in words) for topic in range(3))

    cut = [([0, 1, 2], [3, 4]), ([7], [7]), ([9, 30], [2, 11])]
    logs = [log(joint([*first, word]) / joint(first)) for first, second in cut for word in second]
    assert likelihood(themed_model, posts) == pytest.approx(np.mean(logs), rel=1e-5)


def test_likelihood_under_lda_is_close_to_enumerating_every_words_topic():
    model = stbtm.fit(themed_posts()[["user", "text"]], kind="lda", topics=3, sweeps=100)
    words, prior = (
        model.estimates.word_topic,
        model.fit.run.priors.user * 3 * model.fit.inference.topic_shares,
    )

    def joint(post):
        return sum(
            prod(
                words[word, topic] * (topics[:at].count(topic) + prior[topic]) / (at + prior.sum())
                for at, (word, topic) in enumerate(zip(post, topics, strict=True))
            )
            for topics in product(range(3), repeat=len(post))
        )

    posts = [model.fit.corpus.tokens.of(post)[:4].tolist() for post in range(20)]
    logs = [log(joint([*post[:2], word]) / joint(post[:2])) for post in posts for word in post[2:]]
    assert likelihood(model, posts) == pytest.approx(np.mean(logs), rel=1e-3)


def test_a_post_of_thousands_of_words_has_a_finite_likelihood(themed_model):
    assert np.isfinite(likelihood(themed_model, [list(range(40)) * 100]))


@pytest.mark.parametrize("kind", KINDS)
def test_perplexity_nears_the_number_of_words_in_a_theme(kind):
    model = stbtm.fit(themed_posts().drop(columns=["lat", "lon"]), kind=kind, topics=3, sweeps=100)
    scores = evaluate_topics(model).iloc[0]
    assert scores["perplexity_without_topics"] == pytest.approx(45, rel=0.05)
    assert 14.5 < scores["perplexity"] < 20


def test_topics_are_scored_on_the_posts_of_a_filter(themed_model):
    snowy, snow = themed_model.where(columns={"theme": "snow"}), topic_of(themed_model, "snow")
    scores = evaluate_topics(snowy, by_topic=True).set_index("topic")
    assert scores["posts"][snow] == scores["posts"].sum() == (themed_posts()["theme"] == "snow").sum()
    assert (scores["npmi"].drop(snow) == -1).all() and scores["largest_account"].drop(snow).isna().all()
    assert evaluate_topics(snowy)["vocabulary"][0] == 15


def test_a_filter_that_leaves_no_post_gives_no_score(themed_model):
    nothing = themed_model.where(end="2001")
    assert evaluate_topics(nothing, by_topic=True)["npmi"].isna().all()
    with pytest.raises(stbtm.InputError, match="No post passes"):
        evaluate_topics(nothing)


def test_posts_of_one_word_have_no_perplexity():
    model = stbtm.fit(themed_posts(200, words=1)[["user", "text"]], topics=2, sweeps=5)
    with pytest.raises(stbtm.InputError, match="two words"):
        evaluate_topics(model)
    assert "perplexity" not in evaluate_topics(model, perplexity=False)


def test_a_topic_that_one_account_fills_is_counted():
    posts = themed_posts()[["user", "text", "theme"]]
    posts.loc[posts.index[posts["theme"] == "snow"][::2], "user"] = "resort"
    model = stbtm.fit(posts, topics=3, sweeps=100)
    assigned, snow = model.post_topics(), topic_of(model, "snow")
    users = posts["user"][(assigned["topic"] == snow) & assigned["set_aside"].isna()]
    shares = evaluate_topics(model, by_topic=True)["largest_account"]
    assert shares[snow] == pytest.approx((users == "resort").mean())
    assert evaluate_topics(model, perplexity=False)["one_account_topics"][0] == 1


def test_a_word_that_every_topic_uses_gives_way_to_a_topics_own():
    posts = themed_posts(3000)[["user", "text"]]
    posts.loc[posts.index % 8 < 3, "text"] += " sunshine"  # a little more used than any theme's own word
    model = stbtm.fit(posts, kind="lda", topics=3, sweeps=100, keep_repeats=True)
    assert "sunshine" in model.fit.corpus.vocabulary.words
    for topic, words in enumerate(model.topics()["words"]):
        assert "sunshine" not in words + model.top_words(topic)["word"].tolist()
        assert words == model.top_words(topic, rank="voices")["word"].tolist()


@pytest.mark.parametrize("kind", ["stbtm", "lda"])
def test_shards_predict_held_out_posts_within_a_percent_of_the_exact_sampler(demo_model, kind):
    corpus = demo_model.fit.corpus
    rows = np.random.default_rng(0).permutation(np.flatnonzero(corpus.status == Status.FITTED))
    training, tested = corpus.observations.take(rows[3000:23000]), corpus.tokens.take(rows[:3000])

    def reached(shards):
        settings = {"kind": kind, "topics": 12, "schedule": Schedule(), "priors": {}, "shards": shards}
        estimates, run = sample(training, corpus.sizes, **settings)
        assert (run.shards > 1) == (shards is None)
        return held_out_likelihood(kind, estimates, run, corpus.sizes, tested)

    assert reached(None) == pytest.approx(reached(1), rel=0.01)


def test_the_command_prints_the_models_scores(command, themed_file, themed_model):
    printed = json.loads(command("evaluate", "topics", themed_file, "--format", "json").out)
    assert printed == [pytest.approx(evaluate_topics(themed_model).iloc[0].to_dict())]


def test_the_command_prints_a_row_for_each_topic(command, themed_file, themed_model):
    printed = json.loads(command("evaluate", "topics", themed_file, "--by-topic", "--format", "json").out)
    assert [row["words"] for row in printed] == themed_model.topics()["words"].tolist()
