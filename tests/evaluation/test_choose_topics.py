import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import typer
from made_up import themed_posts
from planted_topics import planted_posts, word_embeddings
from scipy.stats import ttest_rel
from typer.testing import CliRunner

import stbtm
from stbtm.commands import evaluate as commands
from stbtm.corpus.repeats import Status
from stbtm.evaluation import choose_topics, choosing, topic_stability, topics
from stbtm.evaluation.coherence import Coherence
from stbtm.evaluation.topics import WARNINGS, edited_stability, quick_scores, warnings_of
from stbtm.model.cache import Cache


def recommended(table):
    return table.loc[table["recommended"], "topics"].item()


def in_range(table):
    return table.loc[table["in_range"], "topics"].tolist()


@pytest.mark.parametrize("has_meaning", [False, True])
@pytest.mark.parametrize("planted", [4, 8])
def test_the_range_starts_at_the_planted_count_under_any_seed(planted, has_meaning):
    posts = planted_posts(planted, 1500, seed=5)
    embeddings = word_embeddings(posts["text"]) if has_meaning else None
    model = stbtm.fit(posts, topics=2, sweeps=40, embeddings=embeddings)
    for seed in range(2):
        table = choose_topics(model, [16, 2, 4, 8], rounds=3, seed=seed)
        assert table["topics"].tolist() == [2, 4, 8, 16]
        assert recommended(table) == in_range(table)[0] == planted


def test_within_a_round_every_count_is_tested_on_the_same_unseen_posts(themed_model, monkeypatch):
    calls, try_count = [], choosing.try_count
    monkeypatch.setattr(choosing, "try_count", lambda *call: calls.append(call) or try_count(*call))
    table = choose_topics(themed_model, [2, 3], folds=3, rounds=3)
    assert [call[1] for call in calls] == [(number, count) for number in range(3) for count in (2, 3)]
    corpus, rounds = themed_model.fit.corpus, calls[0][0]
    fitted = corpus.status == Status.FITTED
    left_out = [fitted & (each.training.status != Status.FITTED) for each in rounds]
    assert (np.sum(left_out, axis=0) == fitted).all()
    assert len({each.settings.seed for each in rounds}) == 3
    for each, held in zip(rounds, left_out, strict=True):
        assert each.tested.words.tolist() == corpus.tokens.take(np.flatnonzero(held)).words.tolist()
    assert "largest count tried" in choosing.advice(table)


def judged(gains, enough_posts=(True, True, True)):
    table = choosing.judge(np.array(gains, float), np.array(enough_posts))
    return table.assign(topics=[5, 10, 20])


def test_a_difference_counts_only_if_it_holds_from_round_to_round():
    steady = judged([[1, 1.8, 2], [2, 2.8, 3], [0, 0.8, 1]])
    noisy = judged([[1, 2.1, 1.8], [2, 2.6, 3.2], [0, 0.7, 1]])
    assert steady["gain"].tolist() == pytest.approx(noisy["gain"].tolist())
    assert in_range(steady) == [20] and in_range(noisy) == [10, 20]
    assert "Use 10 to 20 topics. These counts cannot be told apart" in choosing.advice(noisy)


def test_the_margin_of_two_counts_is_that_of_a_paired_t_test():
    gains = np.random.default_rng(0).normal([5, 6], 0.3, (6, 2))
    table = choosing.judge(gains, np.ones(2, bool))
    low, high = ttest_rel(*gains.T).confidence_interval()
    assert table["margin"][0] * gains.mean(axis=0).max() == pytest.approx((high - low) / 2)


def test_posts_without_topics_leave_the_counts_undecided():
    model = stbtm.fit(planted_posts(1, 1000), topics=2, sweeps=30)
    table = choose_topics(model, [2, 4, 8], rounds=4)
    assert in_range(table) == [2, 4, 8] and choosing.advice(table).startswith("No count predicts")


def test_a_count_that_the_posts_cannot_bear_is_never_offered(themed_model):
    table = judged([[1, 2, 3], [1, 2, 3]], enough_posts=[True, True, False])
    assert in_range(table) == [10] and "too few posts for 20 topics" in choosing.advice(table)
    assert choosing.usual_counts(1500) == [5, 10, 15, 20, 30]
    assert choosing.usual_counts(260) == [2, 3, 4, 5]
    assert choose_topics(themed_model, [3, 60], rounds=2)["enough_posts"].tolist() == [True, False]
    with pytest.raises(stbtm.InputError, match="bear at most"):
        choose_topics(themed_model, [40, 60])


@pytest.mark.parametrize("text", ["", "5", "5,5", "1,4", "five,6", "2.5,4"])
def test_bad_counts_are_refused(text):
    with pytest.raises(stbtm.InputError):
        choosing.parse_counts(text)


def test_the_command_takes_a_model_or_posts(themed_file, tmp_path):
    themed_posts().to_csv(tmp_path / "posts.csv", index=False)
    app = typer.Typer()
    app.command()(commands.choose_topics)
    for source in (themed_file, tmp_path / "posts.csv"):
        result = CliRunner().invoke(
            app, [str(source), "--counts=2,3,6", "--rounds=3", "--format=json"], catch_exceptions=False
        )
        assert recommended(pd.DataFrame(json.loads(result.stdout))) == 3
        assert "Use 3 to 6 topics" in result.stderr


def test_a_topic_that_other_seeds_do_not_find_is_unstable(themed_model):
    assert topic_stability(themed_model, refits=2)["stability"].min() > 0.95
    words = themed_model.estimates.word_topic.copy()
    words[:, 1] = 1 / len(words)
    estimates = themed_model.estimates._replace(word_topic=words)
    blurred = stbtm.Model.of(replace(themed_model.fit, estimates=estimates, cache=Cache()))
    scores = quick_scores(blurred).merge(edited_stability(blurred))
    assert warnings_of(scores).str.contains(WARNINGS["stability"]).tolist() == [False, True, False]


def test_exclusivity_is_a_topics_part_of_its_words(themed_model):
    chances, words = themed_model.estimates.word_topic, themed_model.fit.corpus.vocabulary.words.tolist()
    for row in quick_scores(themed_model).itertuples():
        parts = [
            chances[words.index(word), row.topic] / chances[words.index(word)].sum() for word in row.words
        ]
        assert row.exclusivity == pytest.approx(np.mean(parts))


def test_each_measure_past_its_limit_gives_its_own_warning():
    scores = pd.DataFrame(
        [
            [9, 0.2, 0.9, 0.1],
            [9, -0.1, 0.9, 0.1],
            [9, 0.2, 0.1, 0.1],
            [9, 0.2, 0.9, 0.5],
            [0, np.nan, np.nan, np.nan],
        ],
        columns=["posts", "capped_npmi", "exclusivity", "largest_account"],
    )
    assert warnings_of(scores).tolist() == ["", *list(WARNINGS.values())[:3], "It has no posts."]


@pytest.mark.parametrize(("posts", "is_judged"), [(1, False), (30, True)])
def test_words_that_never_meet_are_held_against_a_topic_only_where_chance_would_join_them(posts, is_judged):
    apart = ["apple filler", "pear filler"] * posts + ["other filler"] * 20
    model = stbtm.fit(
        pd.DataFrame({"text": apart, "user": [f"u{n}" for n in range(len(apart))]}),
        topics=2,
        sweeps=5,
        min_authors=1,
    )
    coherence = Coherence(model.fit.corpus)
    assert coherence.npmi(["apple", "pear"]) == -1
    assert coherence.npmi(["apple", "pear"], lenient=True) == (-1 if is_judged else 0)


def test_a_small_sample_of_everyday_posts_does_not_make_every_topic_look_weak(real_data):
    posts = pd.read_csv(real_data / "sandy" / "posts.csv.gz", nrows=30_000)[["user", "text"]][::15]
    model = stbtm.fit(posts, topics=10, sweeps=30)
    assert (topics.evaluate_topics(model, by_topic=True)["capped_npmi"] < 0).sum() > 5
    assert warnings_of(quick_scores(model)).str.contains(WARNINGS["capped_npmi"]).sum() <= 2


def test_coherence_from_a_sample_is_near_the_whole(themed_model, monkeypatch):
    whole = Coherence(themed_model.fit.corpus).npmi(themed_model.shown_words[0])
    monkeypatch.setattr(topics, "POSTS_SAMPLED", 600)
    sampled = quick_scores(stbtm.Model.of(replace(themed_model.fit, cache=Cache())))["capped_npmi"][0]
    assert sampled != whole and sampled == pytest.approx(whole, abs=0.05)


def test_a_merged_topic_has_the_mean_stability_of_its_parts(themed_model):
    fitted = edited_stability(themed_model)["stability"]
    merged = edited_stability(themed_model.merge([0, 2]))
    assert merged["stability"].tolist() == pytest.approx([fitted[[0, 2]].mean(), fitted[1]])


def test_counts_are_compared_on_the_posts_of_a_filter(themed_model):
    posts = themed_posts()
    alone = stbtm.fit(posts[posts["theme"] == "snow"], topics=3, sweeps=100)
    measures = ["topics", "perplexity", "diversity", "recommended"]
    pd.testing.assert_frame_equal(
        choose_topics(themed_model.where(columns={"theme": "snow"}), [2, 3], rounds=2)[measures],
        choose_topics(alone, [2, 3], rounds=2)[measures],
        rtol=0.05,
    )
