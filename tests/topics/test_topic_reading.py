import numpy as np
import pandas as pd
import pytest
from made_up import THEMES, themed_posts, topic_of

import stbtm
from stbtm.topics.comparison import compare, groupings
from stbtm.topics.posts import random_posts
from stbtm.topics.search import search, search_posts
from stbtm.topics.tables import _lay_out, topic_map
from stbtm.topics.words import background_words, distinctive_words, phrases

REPLIES = {"behaviors": "reply"}


@pytest.fixture(scope="module")
def chatty_model():
    """Every post holds one filler word, and some on surfing hold a phrase."""
    posts = themed_posts()
    has_phrase = (posts["theme"] == "surf") & (posts.index % 4 == 0)
    posts["text"] += np.where(has_phrase, " king of the coast", "")
    posts["text"] = "blah " + posts["text"]
    return stbtm.fit(posts, topics=3, sweeps=60).counting("all")


def test_the_map_keeps_alike_topics_nearest():
    family = np.arange(12) // 3
    similarity = 0.1 + 0.5 * (family[:, None] == family) + np.random.default_rng(0).random((12, 12)) / 20
    points = _lay_out(similarity + similarity.T)
    distances = np.linalg.norm(points[:, None] - points, axis=2) + 99 * np.eye(12)
    assert (family[distances.argmin(axis=1)] == family).all()


def test_the_map_leaves_out_hidden_topics(themed_model):
    assert topic_map(themed_model.hide(1))[["topic", "nearest"]].to_numpy().tolist() == [[0, 2], [2, 0]]


def test_a_phrase_keeps_its_stop_words(chatty_model):
    found = phrases(chatty_model, topic_of(chatty_model, "surf"))
    assert found["phrase"][0] == "king of the coast"


def test_a_filler_is_background_and_not_distinctive(chatty_model):
    assert background_words(chatty_model)["word"][0] == "blah"
    words = distinctive_words(chatty_model, topic_of(chatty_model, "snow"))["word"]
    assert set(words) <= set(THEMES["snow"].split())


def test_a_theme_word_is_topical_and_a_filler_is_not(chatty_model):
    posts = random_posts(chatty_model, topic_of(chatty_model, "snow"))
    assert [set(words) for words in posts["topical"]] == [set(text.split()[1:]) for text in posts["text"]]


def test_random_posts_differ_by_seed_and_repeat_no_text():
    model = stbtm.fit(pd.concat([themed_posts(90)] * 3, ignore_index=True), topics=3, sweeps=10)
    assert random_posts(model, 0, 200)["text"].is_unique
    assert list(random_posts(model, 0, seed=1).index) != list(random_posts(model, 0).index)


def test_search_counts_the_posts_that_hold_every_word(themed_model):
    holds = themed_posts()["text"].map(lambda text: {"ski", "frost"} <= set(text.split()))
    found = search(themed_model, "Ski, FROST")
    assert found[["topic", "posts"]].to_numpy().tolist() == [[topic_of(themed_model, "snow"), holds.sum()]]
    assert set(search_posts(themed_model, "ski frost").index) <= set(holds.index[holds])


def test_a_search_that_finds_nothing_gives_empty_tables(themed_model):
    assert search(themed_model, "ski zebra").empty
    assert search_posts(themed_model, "ski zebra").empty


@pytest.mark.parametrize("bundles", [1000, 400])
def test_intervals_match_a_plain_bootstrap_over_authors(bundles, monkeypatch):
    monkeypatch.setattr("stbtm.topics.comparison._BUNDLES", bundles)
    posts = themed_posts(6000, authors=600)
    posts["behavior"] = np.where(posts["user"].str[-1] < "5", "reply", "post")
    model = stbtm.fit(posts, topics=3, sweeps=10).counting("all")
    posts["on_topic"] = (model.post_topics()["topic"] == 0).astype(bool)
    totals = posts.groupby(["user", "behavior"])["on_topic"].agg(["sum", "size"]).unstack(fill_value=0)

    def difference(authors):
        sums = totals.to_numpy()[authors].sum(axis=0)
        return sums[1] / sums[3] - sums[0] / sums[2]

    draws = np.random.default_rng(1).integers(len(totals), size=(2000, len(totals)))
    low, high = np.quantile(list(map(difference, draws)), [0.025, 0.975])
    row = compare(model, REPLIES).set_index("topic").loc[0]
    assert row["difference"] == pytest.approx(difference(slice(None)))
    assert row["high"] - row["low"] == pytest.approx(high - low, rel=0.15)


def test_a_group_of_few_authors_gets_no_interval():
    model = stbtm.fit(themed_posts(200, authors=4), topics=3, sweeps=10)
    assert compare(model, REPLIES)["low"].isna().all()


def test_an_empty_group_is_refused(themed_model):
    with pytest.raises(stbtm.InputError, match="second group has no post"):
        compare(themed_model, REPLIES, {"start": "2030-01-01"})


@pytest.mark.parametrize(
    ("end", "before"),
    [("2024-03", "2024-04-01"), ("2024-3-9", "2024-03-10"), ("20240309", "2024-03-10"), (2024, "2025-01-01")],
)
def test_a_filter_ends_with_the_whole_of_its_day_month_or_year(themed_model, end, before):
    expected = themed_posts()["time"] < pd.Timestamp(before, tz=themed_model.info["timezone"])
    assert themed_model.where(end=end).posts.spread().tolist() == expected.tolist()


def test_no_posts_means_no_share(themed_model):
    assert themed_model.where(start="2030-01-01").topics()["share"].isna().all()


def test_a_shared_model_compares_without_authors_or_intervals(themed_model):
    table = compare(themed_model.shareable(), REPLIES)
    assert table[["low", "high", "first_authors", "second_authors"]].isna().all(axis=None)
    assert table["first_posts"].sum() == (themed_posts()["behavior"] == "reply").sum()


def test_a_week_is_offered_from_where_the_filter_begins():
    model = stbtm.fit(themed_posts(200), topics=3, sweeps=2, period="week")
    periods = groupings(model.where(start="2024-03-06", end="2024-03-12")).periods
    assert periods["start"].dt.strftime("%F").tolist() == ["2024-03-06", "2024-03-11"]
