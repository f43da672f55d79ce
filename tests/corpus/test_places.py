import h3
import numpy as np
import pandas as pd
import pytest

from stbtm.corpus.globe import edge_km
from stbtm.corpus.place_names import name_cells, populated_places
from stbtm.corpus.places import assign_places, build_places
from stbtm.errors import InputError

NAN = np.nan
TIMES_SQUARE = (40.758, -73.9855)


def names_of(names, count):
    return pd.Series([None] * count if names is None else names, dtype="str")


def build(lat, lon, names=None, setting="auto", authors=None):
    authors = np.arange(len(lat)) if authors is None else authors
    return build_places(lat, lon, names_of(names, len(lat)), authors.astype(np.int32), setting)


def scatter(centres, degrees, posts):
    random = np.random.default_rng(0)
    return (np.array(centres)[np.arange(posts) % len(centres)] + random.normal(0, degrees, (posts, 2))).T


def test_each_post_lies_in_the_cell_that_h3_gives_it():
    lat, lon = scatter([TIMES_SQUARE, (-17, 170)], 0.1, 500).round(2)
    places = build(lat, lon, setting="h3:7")
    expected = [h3.latlng_to_cell(*point, 7) for point in zip(lat, lon, strict=True)]
    assert places.table["place"].iloc[places.of_post].tolist() == expected
    assert (places.scheme, places.of_post.dtype) == ("h3:7", np.int32)


def test_missing_impossible_and_zero_coordinates_give_no_place():
    places = build([40.7, NAN, 95, 0, 40.7], [-74, NAN, 10, 0, NAN])
    assert places.of_post.tolist() == [0, -1, -1, -1, -1]


@pytest.mark.parametrize("posts", [0, 2])
def test_posts_without_coordinates_or_names_have_no_places(posts):
    places = build([NAN] * posts, [NAN] * posts)
    assert (places.scheme, len(places.table), places.of_post.tolist()) == ("none", 0, [-1] * posts)
    assert assign_places(places, [40.7], [-74], names_of(["Cafe"], 1)).tolist() == [-1]


def test_one_town_gets_cells_of_a_few_blocks():
    lat, lon = scatter([(40.35, -74.66)], 0.012, 10_000)
    assert build(lat, lon, authors=np.arange(10_000) % 500).scheme == "h3:8"


def test_a_worldwide_corpus_gets_cells_named_after_its_cities():
    cities = populated_places().nlargest(100, "population").drop_duplicates("country")
    lat, lon = scatter(cities[["lat", "lon"]], 0.04, 20_000)
    places = build(lat, lon)
    assert places.scheme == "h3:3"
    assert set(cities["name"]) <= set(places.table["name"])


def test_cells_grow_when_each_author_stays_at_home():
    homes = scatter([(40.35, -74.66)], 0.1, 300).T
    lat, lon = scatter(homes, 0.001, 15_000)
    assert build(lat, lon).scheme == "h3:7"
    assert build(lat, lon, authors=np.arange(15_000) % 300).scheme == "h3:5"


@pytest.mark.parametrize(("resolution", "name"), [(3, "New York City"), (8, "Times Square")])
def test_a_cell_is_named_on_its_own_scale(resolution, name):
    places = build([TIMES_SQUARE[0]], [TIMES_SQUARE[1]], setting=f"h3:{resolution}")
    assert places.table["name"].tolist() == [name]


def test_a_cell_takes_its_name_and_position_from_its_posts_not_its_centre():
    place = build([TIMES_SQUARE[0]], [TIMES_SQUARE[1]], setting="h3:6").table.iloc[0]
    assert place["name"] in ("Times Square", "Hell's Kitchen", "Manhattan")
    assert (place["lat"], place["lon"]) == TIMES_SQUARE


def test_a_cell_is_named_after_the_town_of_most_posts_though_their_middle_lies_elsewhere():
    towns = [(27.77, -82.68)] * 4 + [(28.02, -82.77)] * 3 + [(27.97, -82.46)] * 3
    assert len({h3.latlng_to_cell(*town, 3) for town in towns}) == 1
    table = build(*np.transpose(towns), setting="h3:3").table
    assert name_cells(table["lat"].to_numpy(), table["lon"].to_numpy(), edge_km(3)).item() != "St. Petersburg"
    assert table["name"].item() == "St. Petersburg"


def test_a_cell_is_not_named_after_a_nearer_town_across_a_border():
    assert build([40.745], [-74.008], setting="h3:6").table["name"].item() == "Manhattan"
    assert build([40.745], [-74.03], setting="h3:6").table["name"].item() == "Hoboken"


def test_many_cells_in_one_town_have_unique_names():
    names = build(*scatter([(39.95, -74.2)], 0.01, 2_000), setting="h3:9").table["name"]
    assert len(names) > 100
    assert names.is_unique


def test_towns_of_one_name_are_told_apart_by_region():
    names = name_cells(np.array([45.52, 43.66]), np.array([-122.68, -70.26]), 10)
    assert names.tolist() == ["Portland, Oregon", "Portland, Maine"]


def test_a_cell_at_sea_says_how_far_it_is_from_a_town():
    assert name_cells(np.array([30.0]), np.array([-64.8]), 4).str.fullmatch(r"2\d\d km S of .+").all()


def test_a_place_on_the_date_line_stays_there():
    places = build([-16.8, -16.8], [179.98, -179.96], ["Taveuni"] * 2, "name")
    assert places.table["lon"].tolist() == pytest.approx([-179.99])


def test_names_that_differ_in_case_or_spacing_are_one_place():
    places = build([NAN] * 6, [NAN] * 6, ["são  paulo ", "São Paulo", "São Paulo", "Lima", " ", None])
    assert places.table["name"].tolist() == ["São Paulo", "Lima"]
    assert places.of_post.tolist() == [0, 0, 0, 1, -1, -1]
    assert places.table["lat"].isna().all()


def test_a_named_place_lies_at_the_median_of_its_posts():
    places = build([10, 11, 50, NAN], [20, 21, 60, NAN], ["Cafe"] * 4, "name")
    assert places.table[["lat", "lon"]].to_numpy().tolist() == [[11, 21]]


def test_venues_come_before_coordinates():
    lat, lon = scatter(scatter([TIMES_SQUARE], 0.01, 50).T, 0.00005, 1_000)
    places = build(lat, lon, [f"Venue {post % 50}" for post in range(1_000)])
    assert (places.scheme, len(places.table)) == ("name", 50)


def test_coordinates_come_before_a_coarse_name():
    assert build(*scatter([TIMES_SQUARE], 0.1, 3_000), ["United States"] * 3_000).scheme.startswith("h3:")


def test_names_win_where_few_posts_have_coordinates():
    assert build([40.7] + [NAN] * 9, [-74] + [NAN] * 9, [None] + ["Lima"] * 9).scheme == "name"


def test_a_post_with_only_coordinates_falls_back_on_a_cell():
    places = build([NAN, 48.857], [NAN, 2.352], ["Paris", None], "name")
    assert places.table["name"].tolist() == ["Paris", "Around Paris"]
    assert places.of_post.tolist() == [0, 1]
    new_names = names_of([" PARIS", None, "Rome", None], 4)
    assigned = assign_places(places, [48.857, 48.857, NAN, 10], [2.352, 2.352, NAN, 10], new_names)
    assert assigned.tolist() == [0, 1, -1, -1]


def test_new_posts_are_assigned_to_known_cells_only():
    places = build([40.7, 51.5, 51.5], [-74, -0.1, -0.1], setting="h3:6")
    assert assign_places(places, [40.7, 51.5, 10], [-74, -0.1, 10], names_of(None, 3)).tolist() == [1, 0, -1]


@pytest.mark.parametrize(
    ("setting", "message"),
    [("h3:16", "0 to 15"), ("cities", "cities"), ("h3:6", "need coordinates"), ("name", "need place names")],
)
def test_a_setting_that_cannot_work_is_an_input_error(setting, message):
    with pytest.raises(InputError, match=message):
        build([NAN], [NAN], setting=setting)


def test_a_real_region_gets_cells_the_size_of_its_towns(real_data):
    posts = pd.read_csv(real_data / "sandy" / "posts.csv.gz", usecols=["user", "lat", "lon"])
    places = build(posts["lat"], posts["lon"], authors=pd.factorize(posts["user"])[0])
    assert places.scheme == "h3:6"
    assert {"Atlantic City", "Toms River", "Manhattan"} <= set(places.table["name"])
