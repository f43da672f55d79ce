import numpy as np
import pandas as pd
import pytest
from made_up import themed_posts

import stbtm
from stbtm.locate.gazetteer import Gazetteer, build_gazetteer

CITIES = pd.DataFrame(
    [
        ("Chicago", 41.88, -87.63),
        ("Bogotá", 4.71, -74.07),
        ("Houston", 29.76, -95.37),
        ("Austin", 30.27, -97.74),
    ],
    columns=["name", "lat", "lon"],
)


def named_only(*names):
    return pd.DataFrame({"name": names, "lat": np.nan, "lon": np.nan})


def pointed_to(gazetteer, text):
    return np.flatnonzero(gazetteer.nearness([gazetteer.find(text)]).toarray()[0] > 0.3).tolist()


@pytest.fixture(scope="module")
def gazetteer():
    return build_gazetteer(CITIES)


@pytest.mark.parametrize(
    ("text", "written", "inside", "lat"),
    [
        ("Greetings from Madrid, Spain", "Madrid, Spain", False, 40.4),
        ("madrid spain", "madrid spain", False, 40.4),
        ("Greetings from Madrid", "Madrid", False, 40.4),
        ("Greetings from Madrid, Colombia", "Madrid, Colombia", True, 4.7),
        ("Colombia! Greetings from Madrid", "Madrid", True, 4.7),
        ("Hello from Geneva", "Geneva", False, 46.2),
        ("Hello from Geneva, IL", "Geneva, IL", True, 41.9),
        ("Paris, Texas, USA is hot", "Paris, Texas, USA", False, 33.7),
        ("lunch in Pasadena", "Pasadena", True, 29.7),
        ("Teruel, Spain", "Teruel, Spain", False, 40.3),
    ],
)
def test_a_name_is_read_by_size_and_context(gazetteer, text, written, inside, lat):
    [mention] = gazetteer.find(text)
    assert (mention.written, mention.inside) == (written, inside)
    assert mention.lat == pytest.approx(lat, abs=0.1)


def test_a_named_state_does_not_draw_a_far_larger_city_into_it(gazetteer):
    paris, texas = gazetteer.find("from Paris to Texas")
    assert (round(paris.lat), paris.inside, texas.inside) == (49, False, True)


@pytest.mark.parametrize("text", ["PORTLAND OR BUST", "portland or bust"])
def test_an_ordinary_word_is_no_state(gazetteer, text):
    assert gazetteer.find(text) == []


def test_a_state_points_to_all_its_places_and_a_town_to_its_own(gazetteer):
    assert pointed_to(gazetteer, "back in Texas") == [2, 3]
    assert pointed_to(gazetteer, "back in Houston, Texas") == [2]


def test_a_namesake_inside_is_meant_once_the_reading_outside_is_dropped(gazetteer):
    without = Gazetteer(gazetteer.table.query("inside"), CITIES)
    assert pointed_to(without, "Hello from Geneva") == [0]
    assert not without.find("Hello from Madrid, Spain")[0].inside


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("I am in Pearland", [0]),
        ("I am in Portland", [1, 2]),
        ("I am in Portland, Maine", [1]),
        ("I am in Texas", [0, 3]),
        ("I am at Ward Five", [4]),
        ("I am in Madrid", []),
    ],
)
def test_places_that_are_only_names_are_found(text, places):
    own = named_only("Pearland, Texas", "Portland, ME", "Portland, OR", "Texas, USA", "Ward Five")
    assert pointed_to(build_gazetteer(own), text) == places


def test_nothing_lies_outside_an_area_that_is_unknown():
    gazetteer = build_gazetteer(named_only("Ward Five", "Ward Six"))
    assert gazetteer.find("back in Chicago") == []
    assert pointed_to(gazetteer, "back in Ward Six") == [1]


def test_a_model_of_place_names_finds_its_own_and_tells_others(tmp_path):
    posts = themed_posts()
    names = dict(zip(posts["lat"].unique(), ["Pearland, Texas", "Aspen, CO", "Hilo, Hawaii"], strict=True))
    posts = posts.assign(place=posts["lat"].map(names)).drop(columns=["lat", "lon"])
    stbtm.fit(posts, topics=3, sweeps=20).save(tmp_path / "model.stbtm")
    texts = ["I am in Pearland", "I am in Aspen", "Greetings from Madrid, Spain"]
    found = stbtm.load(tmp_path / "model.stbtm").locate(texts, top=1)
    assert found["name"][:2].tolist() == ["Pearland, Texas", "Aspen, CO"]
    assert found["informative"].tolist() == [True, True, False]
    assert found["outside"][2] == "Madrid, Spain"
