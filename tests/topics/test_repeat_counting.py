"""Counting, listing and leaving out repeats, on synthetic posts with planted ones."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from planted_repeats import COPIED, repeated_posts

import stbtm
from stbtm.publishing.methods import methods

POSTS = repeated_posts()
PUPPETS = {f"puppet{number}" for number in range(8)}


@pytest.fixture(scope="module")
def model():
    return stbtm.fit(POSTS, topics=3, sweeps=10, timezone="UTC")


def counted_by_kind(model):
    return model.post_topics()["counted"].groupby(POSTS["kind"]).sum().to_dict()


def test_repeats_count_as_fitted_and_retweets_in_full(model):
    everything = POSTS["kind"].value_counts().to_dict()
    fitted = everything | {"copy": 1, "talking point": 4, "template": 1, "campaign": 12}
    assert counted_by_kind(model) == counted_by_kind(model.counting("all").counting("fitted")) == fitted
    assert counted_by_kind(model.counting("all")) == everything
    assert model.topics()["posts"].is_monotonic_decreasing
    assert model.digest != model.counting("all").digest


def test_the_counting_is_kept_by_what_is_made_of_a_model(model, tmp_path):
    for counting in ("fitted", "all"):
        own = model.counting(counting)
        own.save(tmp_path / "model.stbtm")
        for made in (stbtm.load(tmp_path / "model.stbtm"), own.shareable(), own.refit()):
            assert (made.info["counting"], len(made.counted)) == (counting, len(own.counted))
    assert len(model.shareable().counting("all").counted) == len(POSTS)
    pd.testing.assert_frame_equal(stbtm.load(tmp_path / "model.stbtm").authors(), own.authors())


def test_format_1_counts_all_also_when_saved_again(tmp_path):
    stbtm.load(Path(__file__).parents[1] / "format_1" / "whole.stbtm").save(tmp_path / "again.stbtm")
    assert stbtm.load(tmp_path / "again.stbtm").info["counting"] == "all"


def test_groups_are_worked_out_where_they_were_not_stored(model):
    corpus = replace(model.fit.corpus, repeat_group=None, joined_author=None)
    older = stbtm.Model.of(replace(model.fit, corpus=corpus, cache=type(model.cache)()))
    kept = stbtm.fit(POSTS, topics=3, sweeps=5, timezone="UTC", keep_repeats=True)
    assert (kept.info["counting"], len(kept.counted)) == ("all", len(POSTS))
    for other in (older, kept):
        pd.testing.assert_frame_equal(*(each.repeats().drop(columns="counted") for each in (model, other)))


def test_a_campaign_is_one_group_and_retweets_are_none(model):
    table = model.repeats()
    assert table[["posts", "authors", "counted"]].to_numpy().tolist() == [
        [72, 8, 12],
        [50, 1, 1],
        *[[30, 30, 1]] * 5,
    ]
    assert COPIED in table["text"].tolist()
    assert set(model.repeat_authors(0)["user"]) == PUPPETS
    assert model.repeat_timeline(0)["posts"].sum() == 72
    assert model.where(behaviors="retweet").repeats().empty


def test_a_campaign_is_one_author_and_talking_points_join_nobody(model):
    accounts = model.authors().set_index("user")["accounts"]
    assert accounts[accounts > 1].to_dict() == dict.fromkeys(PUPPETS, 8)
    compared = model.counting("all").compare({"columns": {"kind": "campaign"}})
    assert (compared["first_authors"][0], compared["second_authors"][0]) == (1, 33)
    assert model.info["authors"] == 41
    assert stbtm.inspect(POSTS.query("kind == 'campaign'")).repeats.eval("posts == authors").all()
    assert "8 accounts that post the same texts count as 1 author." in methods(model)


def test_automated_accounts_are_marked_and_can_be_left_out(model):
    automated = {*PUPPETS, "station", "feed"}
    assert set(model.authors().query("automated")["user"]) == automated
    for wanted in (True, False):
        rows = np.flatnonzero(POSTS["user"].isin(automated) == wanted)
        assert model.where(automated=wanted).posts.rows.tolist() == rows.tolist()


def test_posts_without_authors_or_times_have_groups_too():
    model = stbtm.fit(POSTS[["text"]], topics=3, sweeps=5)
    assert model.repeats()[["posts", "authors"]].iloc[0].tolist() == [50, 0]
    assert model.repeat_timeline(0).empty and model.repeat_authors(0).empty
    assert len(model.where(automated=False).posts) == len(POSTS)


@pytest.mark.parametrize(
    "call",
    [
        lambda model: model.counting("some"),
        lambda model: model.where(automated="no"),
        lambda model: model.repeat_timeline(-1),
        lambda model: model.repeat_authors(999),
        lambda model: model.shareable().repeats(),
        lambda model: model.shareable().where(automated=False),
    ],
)
def test_what_cannot_be_answered_is_refused(model, call):
    with pytest.raises(stbtm.InputError):
        call(model)


def test_the_command_line(model, command, tmp_path):
    model.save(path := tmp_path / "model.stbtm")

    def posts(*arguments):
        return [row["posts"] for row in json.loads(command(*arguments, "--format", "json").out)]

    assert sum(posts("topics", path)) == len(model.counted)
    assert sum(posts("topics", path, "--counting", "all")) == len(POSTS)
    assert posts("repeats", path, "--top", "2") == [72, 50]
    assert posts("repeats", path, "--without-automated") == [30] * 5
    assert posts("repeats", path, "0") == [9] * 8
