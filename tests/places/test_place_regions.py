from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up import themed_posts

import stbtm
from stbtm import InputError
from stbtm.corpus.regions import names_of, regions_at
from stbtm.model.regions import numbered_place, place_number, post_regions, posts_in
from stbtm.places.regions import regions_of_places
from stbtm.privacy.policy import Policy

NAN, US = np.nan, "United States"
SPOTS = pd.DataFrame(
    [
        ("Miami, FL", 25.77, -80.19, "Miami", "Florida", US),
        ("Tampa, FL", NAN, NAN, "Tampa", "Florida", US),
        ("Florida, USA", 28.54, -81.38, "Orlando", "Florida", US),
        ("Atlanta, GA", 33.75, -84.39, "Atlanta", "Georgia", US),
        ("Tbilisi", 41.69, 44.83, "Tbilisi", "Tbilisi", "Georgia"),
        ("The river", 40.745, -74.008, "New York City", "New York", US),
        ("The river", 40.75, -74.0, "New York City", "New York", US),
        ("The river", 40.745, -74.03, "Hoboken", "New Jersey", US),
        ("Paris, TX", 33.66, -95.55, "Paris", "Texas", US),
        ("Paris, France", 48.85, 2.35, "Paris", "Île-de-France", "France"),
        ("My sofa", NAN, NAN, None, None, None),
        (None, NAN, NAN, None, None, None),
    ],
    columns=["place", "lat", "lon", "city", "state", "country"],
)


@pytest.fixture(scope="module")
def posts():
    """Synthetic, with each post's true regions."""
    posts = themed_posts(1200, authors=200).reset_index(drop=True)[["user", "time", "text"]]
    return posts.join(SPOTS.take(np.arange(len(posts)) % len(SPOTS)).reset_index(drop=True))


def fitted(posts, places):
    given = posts.drop(columns=["city", "state", "country"])
    return stbtm.fit(given, topics=3, sweeps=10, places=places).counting("all")


@pytest.fixture(scope="module")
def model(posts):
    return fitted(posts, "name")


@pytest.fixture(scope="module")
def cells(posts):
    return fitted(posts, "h3:4")


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("Florida", "state == 'Florida'"),
        ("Florida, USA", "state == 'Florida'"),
        ("fl", "state == 'Florida'"),
        ("USA", "country == 'United States'"),
        ("New Jersey", "state == 'New Jersey'"),
        ("NYC", "city == 'New York City'"),
        ("Tampa", "city == 'Tampa'"),
        ("Georgia, USA", "state == 'Georgia'"),
        ("Georgia (country)", "country == 'Georgia'"),
        ("Paris, Texas, USA", "state == 'Texas'"),
    ],
)
def test_a_filter_takes_a_regions_posts_however_the_model_divides_them(posts, model, cells, name, rule):
    for each in (model, cells):
        assert each.where(places=name).posts.spread(True, False).tolist() == posts.eval(rule).tolist()
        again = numbered_place(each.fit, place_number(each.fit, name))
        assert posts_in(each.fit, again).tolist() == posts.eval(rule).tolist()


def test_the_models_own_places_and_exclusions_work_beside_regions(posts, model):
    assert len(model.where(places=["My sofa", "The river", "France"]).posts) == 500
    assert len(model.where(places="USA", exclude={"places": "Florida"}).posts) == 500


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Georgia", r'"Georgia, United States \(state\)" or "Georgia \(country\)"'),
        ("Ohio", "No post lies in 'Ohio'"),
        ("Nosuchville", "no place 'Nosuchville'"),
        ("Brooklyn", "part of a city.*New York City"),
    ],
)
def test_a_name_that_settles_nothing_says_what_to_write(model, name, message):
    with pytest.raises(InputError, match=message):
        model.where(places=name)


def test_a_place_called_after_a_state_keeps_its_posts_across_the_border(posts):
    model = fitted(posts.replace({"place": {"The river": "New York"}}), "name")
    assert len(model.where(places="New York").posts) == 300
    assert len(model.where(places="New York (state)").posts) == 200


def test_a_place_on_a_border_goes_where_most_of_its_posts_are(model):
    regions = regions_of_places(model.fit).set_axis(model.fit.corpus.places.table["name"])
    assert regions.loc["The river"].tolist() == ["New York City", "New York", US]
    assert regions.loc["My sofa"].isna().all()


@pytest.mark.parametrize("level", ["state", "country"])
def test_tables_by_level_agree_with_a_plain_count(posts, model, level):
    chosen = model.where(exclude={"places": "Miami"})
    counted = posts.assign(topic=model.post_topics()["topic"]).dropna(subset="topic").query("city != 'Miami'")
    table = chosen.place_topics(level=level).query("topic_posts > 0")
    assert (
        table.set_index(["name", "topic"])["topic_posts"].to_dict()
        == counted.groupby([level, "topic"]).size().to_dict()
    )
    leading = chosen.leading_places(level=level)
    assert (
        leading.set_index("name")["authors"].to_dict() == counted.groupby(level)["user"].nunique().to_dict()
    )
    spread = chosen.topic_spread(0, level=level).groupby("name")["posts"].sum()
    assert spread.to_dict() == counted.query("topic == 0").groupby(level).size().to_dict()
    for row in leading.itertuples():
        assert chosen.place_profile(row.place, level=level)["topic_posts"].sum() == row.posts
        assert chosen.place_behaviors(row.name, level=level)["posts"].sum() == row.posts
        assert set(chosen.place_posts(row.name, level=level)["text"]) <= set(
            counted["text"][counted[level] == row.name]
        )


def test_a_regions_words_are_its_own(posts):
    model = fitted(
        posts.assign(text=posts["text"] + np.where(posts["state"] == "Florida", " gator", "")), "name"
    )
    assert model.place_words("FL", level="state")["word"][0] == "gator"


def test_namesakes_are_told_apart_and_a_region_lies_where_nobody_posted(model):
    cities = model.leading_places(level="city").set_index("name")
    assert {"Paris, Texas", "Paris, Île-de-France", "Miami"} <= set(cities.index)
    assert cities.loc["Hoboken", "lon"] == pytest.approx(-74.032, abs=0.001)


def test_a_wrong_level_is_an_input_error(model):
    with pytest.raises(InputError, match="level"):
        model.place_topics(level="county")
    with pytest.raises(InputError, match="θ_l"):
        model.place_topics("theta", level="state")


def test_presenting_never_shows_a_region_beside_an_author(model):
    table = model.leading_places(level="state")
    assert Policy(model, True).redact(table)["place"].tolist() == table["place"].tolist()
    one = model.where(users=model.fit.corpus.author_names[0])
    shown = Policy(one, True).redact(one.leading_places(level="state"))
    assert set(shown["name"]) == set(shown["place"]) == {"•••"}
    assert shown["lat"].isna().all()


def test_a_shared_copy_goes_by_its_places(model):
    assert len(model.shareable().where(places="Florida").posts) == 300


@pytest.mark.parametrize("name", ["whole", "shared"])
def test_a_model_of_format_1_has_regions(name):
    old = stbtm.load(Path(__file__).parents[1] / "format_1" / f"{name}.stbtm")
    assert old.leading_places(level="state")["name"].tolist() == ["Hawaii", "Colorado", "Illinois"]
    assert len(old.where(places="Illinois").posts) == len(old.where(places="Chicago").posts)


def test_real_posts_lie_in_the_states_that_their_place_names_give(real_data):
    posts = pd.read_csv(real_data / "covid" / "posts.csv.gz", usecols=["place", "lat", "lon"]).dropna()
    nameless = pd.Series(index=posts.index, dtype="str")
    state = names_of(regions_at(posts["lat"].to_numpy(), posts["lon"].to_numpy(), nameless)[:, 1])
    for name, code in [("California", "CA"), ("New Jersey", "NJ"), ("Florida", "FL")]:
        written = posts["place"].str.fullmatch(f".*, {code}|{name}, USA").to_numpy()
        assert (state[written] == name).mean() > 0.98


def test_a_model_without_places_has_no_regions(posts):
    model = fitted(posts.drop(columns=["place", "lat", "lon"]), "auto")
    assert regions_of_places(model.fit).empty
    assert (post_regions(model.fit).distinct < 0).all()
    assert model.place_topics(level="state").empty
