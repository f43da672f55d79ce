from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_up import THEMES, themed_posts, topic_of

import stbtm
from stbtm.charts import maps
from stbtm.corpus.places import Places
from stbtm.places import tables
from stbtm.places.charts import painted_by_scale, painted_by_step, ranked_places
from stbtm.places.profile import place_behaviors, place_posts, place_profile, place_words
from stbtm.places.scales import count_scale, lift_scale, share_scale
from stbtm.places.tables import STANDS_OUT, leading_places, topic_drivers, topic_places


def written(theme, place, users, extra="", seed=0):
    random = np.random.default_rng(seed)
    texts = [" ".join(random.choice(THEMES[theme].split(), 5)) + extra for _ in users]
    times = pd.Timestamp("2024-03-10 12:00", tz="UTC")
    return pd.DataFrame({"user": users, "text": texts, "place": place, "time": times, "behavior": "post"})


@pytest.fixture(scope="module")
def posts():
    """Synthetic. Snow is rare; a hermit and a loud neighbor write on it, and so does a whole resort."""
    towns = themed_posts(3000, authors=600).query("theme != 'snow'")
    towns = towns.assign(place=np.where(towns["lat"] < 30, "Coast", "City")).drop(
        columns=["lat", "lon", "theme"]
    )
    quiet = [f"quiet{number}" for number in range(20)]
    parts = [
        written("snow", "Cabin", ["hermit"] * 100, seed=1),
        written("snow", "Street", ["loud"] * 300, " mytag", seed=2),
        written("food", "Street", quiet[:12], " bakery", seed=3),
        written("surf", "Street", quiet[12:], seed=4),
        written("snow", "Resort", [f"skier{number}" for number in range(12)] * 3, seed=5),
    ]
    return pd.concat([towns, *parts], ignore_index=True)


@pytest.fixture(scope="module")
def model(posts):
    return stbtm.fit(posts, topics=3, sweeps=100).counting("all")


def snow_lifts(model, estimate="voices"):
    return topic_places(model, topic_of(model, "snow"), estimate).set_index("name")["lift"]


def test_one_persons_home_does_not_glow_but_a_town_of_many_does(model):
    lifts = snow_lifts(model)
    assert lifts["Cabin"] < STANDS_OUT
    assert lifts["Resort"] > 10


def test_one_prolific_author_among_quiet_ones_glows_only_when_posts_are_counted(model):
    assert snow_lifts(model)["Street"] < 1
    assert snow_lifts(model, "posts")["Street"] > 3


def test_shares_match_votes_counted_one_by_one(model, posts):
    table = posts.assign(topic=model.posts.topic)
    votes = pd.crosstab([table["place"], table["user"]], table["topic"], normalize="index")
    overall = votes.mean()
    for place, ballots in votes.groupby("place"):
        counted = ballots.sum()
        for topic in ballots:
            first, second, *_ = [*sorted(ballots[topic], reverse=True), 0]
            counted[topic] -= max(first - max(second, overall[topic]), 0)
        shares = (counted + (10 + len(ballots) - counted.sum()) * overall) / (10 + len(ballots))
        profile = place_profile(model, place).set_index("topic").sort_index()
        assert profile["share"].tolist() == pytest.approx(shares.tolist())
        assert profile["lift"].tolist() == pytest.approx((shares / overall).tolist())


@pytest.mark.parametrize("estimate", ["voices", "posts", "theta"])
def test_the_short_tables_are_rows_of_the_long_one(model, estimate):
    long = model.place_topics(estimate).drop(columns="label")
    for short in (leading_places(model, estimate), topic_places(model, 2, estimate)):
        pd.testing.assert_frame_equal(short[["place", "topic"]].merge(long)[short.columns], short)


def test_each_place_is_led_by_its_own_theme(model):
    leading = leading_places(model).set_index("name")["topic"]
    for place, theme in {"Coast": "surf", "City": "food", "Resort": "snow"}.items():
        assert leading[place] == topic_of(model, theme)


def test_distinctive_words_are_those_of_many_authors(model):
    words = place_words(model, "Street", 50)
    assert words["word"][0] == "bakery"
    assert "mytag" not in words["word"].tolist()
    assert place_words(model, "Cabin").empty


def test_behaviors_count_the_places_posts(model, posts):
    table = place_behaviors(model, "Coast").set_index("behavior")
    assert table["posts"].to_dict() == posts.query("place == 'Coast'")["behavior"].value_counts().to_dict()
    assert table["overall"]["reply"] == pytest.approx((posts["behavior"] == "reply").mean())


def test_a_places_posts_can_be_narrowed(model, posts):
    assert set(place_posts(model, "Street", 50, word="bakery").index) == set(
        posts.index[posts["text"].str.contains("bakery")]
    )
    assert set(place_posts(model, "Coast", behavior="reply")["behavior"]) == {"reply"}
    assert set(place_posts(model, "Coast", 99, periods=(2, 3))["time"].dt.day) == {3, 4}
    assert place_posts(model, "Coast", word="unheard").empty


def test_an_unknown_place_is_named(model):
    with pytest.raises(stbtm.InputError, match="no place 'Atlantis'"):
        place_words(model, "Atlantis")


@pytest.mark.parametrize(("most_steps", "days"), [(200, 1), (7, 3)])
def test_spread_counts_distinct_authors_by_step_and_place(model, posts, monkeypatch, most_steps, days):
    monkeypatch.setattr(tables, "MOST_STEPS", most_steps)
    on_topic = posts[model.posts.topic == 0]
    expected = on_topic.groupby([(on_topic["time"].dt.day - 1) // days, "place"])["user"].nunique()
    table = tables.topic_spread(model, 0)
    assert table.set_index(["step", "name"])["authors"].to_dict() == expected.to_dict()
    assert (table["time"].dt.day == 1 + days * table["step"]).all()
    assert tables.time_steps(model)["last"].iloc[-1] == 19


def test_drivers_are_relative_to_other_topics_whatever_the_overall_split(model):
    drawn = np.outer([80, 15, 5], [1e5, 1e5, 1e5])
    drawn[:, 2] = [65e5, 30e5, 5e5]
    table = topic_drivers(
        replace(model, fit=replace(model.fit, estimates=model.estimates._replace(source_topic=drawn)))
    )
    assert table["places"].tolist() == pytest.approx([0.75, 0.75, 1.5], abs=1e-3)
    assert table["time"].tolist() == pytest.approx([1, 1, 1], abs=1e-3)


def test_other_kinds_have_no_drivers_and_no_theta(posts):
    model = stbtm.fit(posts.head(200), kind="tlda", topics=2, sweeps=5)
    with pytest.raises(stbtm.InputError, match="space-time model"):
        topic_drivers(model)
    with pytest.raises(stbtm.InputError, match="θ_l"):
        leading_places(model, "theta")


@pytest.mark.parametrize(
    ("scale", "value", "name"),
    [
        (lift_scale("#3f90da", False), 1.0, "0.8–1.25×"),
        (lift_scale("#3f90da", True), 4.0, "≥4×"),
        (share_scale("#3f90da", False, 0.05, 0.33), 0.12, "10–15%"),
        (share_scale("#3f90da", False, 1, 1), 1.0, "≥80%"),
        (count_scale("#3f90da", False, 23), 5, "4–7"),
        (count_scale("#3f90da", False, 0), 0, "0"),
    ],
)
def test_a_value_gets_the_colour_of_its_class_in_the_legend(scale, value, name):
    row = scale.paint(pd.DataFrame({"value": [value]}), "value").iloc[0]
    assert dict(zip(scale.paints, scale.names, strict=True))[row["color"], row["opacity"]] == name


def test_a_quiet_place_that_the_topic_reaches_stays_on_a_crowded_map(monkeypatch):
    monkeypatch.setattr(maps, "MOST_PLACES", 1)
    places = pd.DataFrame(
        {
            "place": ["a", "b"],
            "name": ["a", "b"],
            "lat": 1.0,
            "lon": [1.0, 2.0],
            "posts": [90, 2],
            "all_posts": [90, 2],
            "authors": 2,
        }
    )
    painted = painted_by_step(places, places.tail(1), count_scale("#3f90da", False, 2), "author")
    layers = {layer.id: layer.data for layer in maps.place_map(painted, weights=places["posts"]).layers}
    assert [row["place"] for row in layers[maps.PLACES_LAYER]] == ["b"]


def test_a_filter_leaves_only_its_places_and_steps(model):
    two = model.where(places=["Coast", "Resort"], start="2024-03-09", end="2024-03-11")
    for table in (two.place_topics(), two.leading_places("theta"), two.topic_places(0)):
        assert set(table["name"]) == {"Coast", "Resort"}
    assert tables.time_steps(two)["time"].dt.day.tolist() == [9, 10, 11]
    spread = two.topic_spread(topic_of(model, "snow")).query("name == 'Resort'")
    assert spread[["step", "posts"]].to_numpy().tolist() == [[1, 36]]


def test_no_posts_means_no_share(model):
    elsewhere = model.where(places="Coast")
    assert elsewhere.place_profile("Resort")["share"].isna().all()
    assert elsewhere.place_behaviors("Resort")["share"].isna().all()
    assert model.where(places="Cabin").topic_places(topic_of(model, "surf"))["share"].isna().all()
    assert model.where(start="2030").leading_places().empty


def test_the_real_counts_stand_beside_the_shares(model, posts):
    snow = topic_of(model, "snow")
    table = model.hide(snow).place_topics().set_index(["name", "topic"])
    counts = pd.crosstab(posts["place"], model.posts.topic)
    assert all(row.topic_posts == counts.loc[row.Index] for row in table.itertuples())
    assert table.loc["Street", ["all_posts", "posts"]].to_numpy().tolist() == [[320, 20]] * 2


def test_no_place_is_ranked_coloured_or_named_for_a_topic_without_a_post_there(model):
    rows = model.topic_places(topic_of(model, "surf"))
    assert set(ranked_places(rows, "share", 9)["name"]) == {"Coast", "City", "Street"}
    painted = painted_by_scale(rows, model.labels, lift_scale("#3f90da", False), "lift")
    assert set(painted.query("opacity == 0")["name"]) == {"Cabin", "Resort"}
    for estimate in tables.ESTIMATES:
        assert (model.leading_places(estimate)["topic_posts"] > 0).all()


def test_another_grouping_is_counted_as_pandas_counts_it(model, posts):
    pooled = posts.assign(place=posts["place"].where(posts["place"] == "Coast", "Inland"))
    codes, names = pd.factorize(pooled["place"])
    grouping = Places(pd.DataFrame({"place": names, "name": names}), codes, "name")
    table = model.place_topics(grouping=grouping).set_index(["name", "topic"])
    assert table["topic_posts"].to_dict() == pd.crosstab(pooled["place"], model.posts.topic).stack().to_dict()
    assert (
        table.groupby("name")["authors"].first().to_dict()
        == pooled.groupby("place")["user"].nunique().to_dict()
    )


def test_a_shared_copy_does_not_call_posts_authors(model):
    shared = model.shareable()
    for table in (shared.place_topics(), shared.topic_spread(topic_of(model, "surf"))):
        assert len(table) and table["authors"].isna().all()
