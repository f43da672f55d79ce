import numpy as np
import pandas as pd
import pytest
from made_up import themed_follows, themed_posts, topic_of

import stbtm
from stbtm.people.recommender import Recommender

VERBS = ("topics", "behaviors", "timeline", "place_topics", "topic_drivers", "post_topics", "bursts")


def assert_same(first, second):
    for verb in VERBS:
        pd.testing.assert_frame_equal(getattr(first, verb)(), getattr(second, verb)())


def test_a_name_shows_in_every_table(themed_model):
    model = themed_model.rename(1, " <b>Mine</b> ")
    for verb in ("topics", "behaviors", "timeline", "place_topics"):
        assert set(getattr(model, verb)().query("topic == 1")["label"]) == {"<b>Mine</b>"}
    assert model.rename(1, "").labels == themed_model.labels
    assert model.digest != themed_model.digest


def test_merged_topics_add_up_and_ids_stay(themed_model):
    before, model = themed_model.topics()["posts"], themed_model.merge([2, 0])
    assert model.topics()[["topic", "posts"]].to_numpy().tolist() == [
        [1, before[1]],
        [2, before[0] + before[2]],
    ]
    assert model.top_words(2, n=1000)["probability"].sum() == pytest.approx(1, abs=1e-4)
    assert set(model.top_words(2, n=30)["word"]) >= {
        *themed_model.shown_words[0],
        *themed_model.shown_words[2],
    }
    for table in (
        model.place_topics("theta").groupby("place"),
        model.timeline(estimate="theta").groupby("time"),
    ):
        np.testing.assert_allclose(table["share"].sum(), 1, atol=1e-4)
    columns = ["topic", "probability"]
    pd.testing.assert_frame_equal(model.transform(themed_posts())[columns], model.post_topics()[columns])
    pd.testing.assert_frame_equal(model.locate("icy slope"), themed_model.locate("icy slope"))


def test_a_merge_follows_an_earlier_one(themed_model):
    assert themed_model.merge([1, 2]).merge([0, 1]).topics()[["topic", "posts"]].to_numpy().tolist() == [
        [0, 900]
    ]


def test_a_hidden_topics_posts_say_why_they_have_none(themed_model):
    model = themed_model.hide(1)
    assert model.topic_ids.tolist() == [0, 2]
    assert model.topics()["share"].sum() == pytest.approx(1)
    hidden = model.post_topics()[themed_model.post_topics()["topic"] == 1]
    assert hidden["topic"].isna().all()
    assert set(hidden["set_aside"]) == {"its topic is hidden"}
    assert_same(model.show(1), themed_model)


def test_edits_are_saved_and_can_still_be_undone(themed_model, tmp_path):
    model = themed_model.rename(0, "Mine").merge([0, 1]).hide(2)
    model.where(behaviors="post").save(tmp_path / "m.stbtm")
    again = stbtm.load(tmp_path / "m.stbtm")
    assert_same(again, model)
    assert_same(again.undo().undo().undo(), themed_model)


@pytest.mark.parametrize(
    "edit",
    [
        lambda model: model.merge([0, 0]),
        lambda model: model.merge([0, 1]).rename(1, "gone"),
        lambda model: model.hide(0).hide(1).hide(2),
        lambda model: model.show(0),
        lambda model: model.undo(),
        lambda model: model.where(colour="red"),
        lambda model: model.where(columns={"theme": "opera"}),
        lambda model: model.with_authors(pd.DataFrame({"user": ["nobody"], "side": ["x"]})),
        lambda model: model.with_authors(pd.DataFrame({"user": ["author1"] * 2, "side": ["x", "y"]})),
    ],
)
def test_an_impossible_change_is_refused(themed_model, edit):
    with pytest.raises(stbtm.InputError):
        edit(themed_model)


def test_a_filter_counts_the_posts_that_pandas_would(themed_model):
    posts = themed_posts()
    day = posts["time"].dt.tz_convert(themed_model.info["timezone"]).dt.strftime("%F")
    expected = (
        day.between("2024-03-05", "2024-03-09") & (posts["lat"] > 30) & posts["theme"].isin(["surf", "food"])
    )
    model = themed_model.where(
        start="2024-03-05",
        end="2024-03-09",
        places=["Denver", "Chicago"],
        columns={"theme": ["surf", "food"]},
    )
    assert model.post_topics()["topic"].notna().tolist() == expected.tolist()
    assert (
        model.rename(0, "Mine").topics()["posts"].sum() == model.timeline()["posts"].sum() == expected.sum()
    )
    assert (
        model.where(behaviors="reply").topics()["posts"].sum()
        == (expected & (posts["theme"] == "food")).sum()
    )


def test_a_table_of_authors_filters_and_is_saved(themed_model, tmp_path):
    authors = pd.DataFrame({"Handle": ["@Author1", "author2", "stranger"], "side": ["left", "right", "left"]})
    themed_model.with_authors(authors).save(tmp_path / "m.stbtm")
    model = stbtm.load(tmp_path / "m.stbtm").where(columns={"side": "left"})
    assert model.topics()["posts"].sum() == (themed_posts()["user"] == "author1").sum()


def test_names_carry_over_to_a_refit(themed_model):
    named = themed_model.with_follows(themed_follows()).rename(topic_of(themed_model, "snow"), "Winter")
    model = named.refit(stop_words=["Snow", "pizza"])
    assert model.labels[topic_of(model, "snow")] == "Winter"
    assert list(model.edits.names.values()) == ["Winter"]
    assert not {"snow", "pizza"} & set(model.fit.corpus.vocabulary.words)
    assert model.fit.part(Recommender).digest == named.fit.part(Recommender).digest


def test_widely_used_handles_can_be_words():
    posts = themed_posts(300)
    posts.loc[posts["theme"] == "surf", "text"] += " @lifeguard"
    model = stbtm.fit(posts, topics=3, sweeps=30).refit(keep_handles=True)
    assert model.top_words(topic_of(model, "surf"))["word"][0] == "@lifeguard"


def test_a_merge_keeps_the_first_name_that_was_given(themed_model):
    named = themed_model.rename(1, "Mine")
    merged = named.merge([0, 1])
    assert merged.labels[0] == merged.shareable().labels[0] == "Mine"
    assert merged.undo().labels == named.labels
    assert merged.merge([2, 0]).labels == {2: "Mine"}
    assert named.rename(0, "First").merge([0, 1]).labels[0] == "First"
    assert merged.rename(0, "").labels == themed_model.merge([0, 1]).labels
