import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import typer
from made_up import themed_posts
from planted_topics import planted_posts
from typer.testing import CliRunner

import stbtm
from stbtm.commands import choosing as commands
from stbtm.corpus.repeats import Status
from stbtm.evaluation import choose_topics, choosing, topic_stability, topics
from stbtm.evaluation.coherence import Coherence
from stbtm.evaluation.topics import WARNINGS, edited_stability, quick_scores, warnings_of
from stbtm.model.cache import Cache


def recommended(table):
    return table.loc[table["recommended"], "topics"].item()


def test_the_planted_count_is_recommended():
    model = stbtm.fit(planted_posts(8, seed=5), topics=2, sweeps=60)
    table = choose_topics(model, [16, 4, 6, 8, 12])
    assert table["topics"].tolist() == [4, 6, 8, 12, 16]
    assert recommended(table) == 8
    assert "tried" not in choosing.advice(table)


def test_every_count_is_tested_on_the_same_posts_and_fitted_on_the_others(themed_model, monkeypatch):
    trials, try_count = [], choosing.try_count
    monkeypatch.setattr(
        choosing,
        "try_count",
        lambda trial, *rest: trials.append(trial) or try_count(trial, *rest),
    )
    table = choose_topics(themed_model, [2, 3], folds=3)
    first, second = trials
    fitted = themed_model.fit.corpus.status == Status.FITTED
    left_out = np.flatnonzero(fitted & (first.training.status != Status.FITTED))
    assert first is second and len(left_out) == pytest.approx(fitted.sum() / 3, rel=0.1)
    assert first.tested.words.tolist() == themed_model.fit.corpus.tokens.take(left_out).words.tolist()
    assert "largest count tried" in choosing.advice(table)


def test_advice_says_when_topics_do_not_help():
    gain = choosing.share_of_best_gain(np.array([-5.2, -5.1]), baseline=-5)
    table = pd.DataFrame({"topics": [2, 4], "gain": gain, "recommended": [True, False]})
    assert choosing.advice(table).startswith("No count predicts")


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
            app, [str(source), "--counts=2,3,6", "--format=json"], catch_exceptions=False
        )
        assert recommended(pd.DataFrame(json.loads(result.stdout))) == 3
        assert "Use about 3 topics" in result.stderr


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
    pd.testing.assert_frame_equal(
        choose_topics(themed_model.where(columns={"theme": "snow"}), [2, 3]),
        choose_topics(alone, [2, 3]),
        rtol=0.05,
    )
