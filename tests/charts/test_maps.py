import json

import h3
import numpy as np
import pandas as pd
import pytest

from stbtm.charts import maps
from stbtm.charts.maps import PLACES_LAYER, REGIONS_LAYER, place_map, selected_place
from stbtm.charts.outlines import land_rings, region_extents
from stbtm.charts.viewport import View, frame
from stbtm.corpus.regions import COUNTRY, STATE, full_names, readings, world_regions

SHORE = [(39.36, -74.43), (39.95, -74.2), (40.3, -73.99)]
WORLD = [(40.7, -74.0), (51.5, -0.1), (-33.9, 151.2), (37.8, -122.4), (19.1, 72.9)]


def table(points, resolution=None):
    places = pd.DataFrame(points, columns=["lat", "lon"])
    ids = [h3.latlng_to_cell(*at, resolution) if resolution else f"Venue {i}" for i, at in enumerate(points)]
    return places.assign(place=ids, name=ids, tooltip=ids, color="#ff8000")


def draw(places, **options):
    spec = json.loads(place_map(places, **options).to_json())
    return spec, {layer["id"]: layer.get("data", []) for layer in spec["layers"]}


def on_land(rings, lat, lon):
    for ring in rings:
        (x, y), (next_x, next_y) = np.array(ring).T, np.roll(ring, -1, axis=0).T
        spans = (y > lat) != (next_y > lat)
        crossings = x[spans] + (lat - y[spans]) * (next_x - x)[spans] / (next_y - y)[spans]
        if (crossings > lon).sum() % 2:
            return True
    return False


def test_cells_are_hexagons_at_the_scale_of_a_region():
    places = table(SHORE, 6).assign(opacity=[1, 0.2, 0])
    layers = draw(places)[1]
    fills = {row["cell"]: row["fill"] for row in layers["hexagons"]}
    assert [fills[cell] for cell in places["place"]] == [[255, 128, 0, alpha] for alpha in (215, 43, 0)]
    assert [row["fill"][3] for row in layers[PLACES_LAYER]] == [0, 0, 0]


@pytest.mark.parametrize("places", [table(WORLD, 3), table(SHORE)], ids=["tiny cells", "names"])
def test_named_places_and_cells_too_small_to_see_are_dots(places):
    assert [row["fill"] for row in draw(places)[1][PLACES_LAYER]] == [[255, 128, 0, 215]] * len(places)


def test_the_heaviest_places_are_kept_and_drawn_on_top(monkeypatch):
    monkeypatch.setattr(maps, "MOST_PLACES", 2)
    rows = draw(table(SHORE), weights=[5, 1, 3])[1][PLACES_LAYER]
    assert [row["place"] for row in rows] == ["Venue 2", "Venue 0"]


@pytest.mark.parametrize("points", [[], [(np.nan, np.nan)]])
def test_without_coordinates_the_map_shows_the_empty_world(points):
    spec, layers = draw(table(points))
    assert layers[PLACES_LAYER] == []
    assert spec["initialViewState"]["zoom"] < 1


@pytest.mark.parametrize("places", [table(SHORE, 6), table(WORLD, 3), table([(60.4, 5.3), (62.5, 6.2)], 5)])
def test_a_map_is_small_and_names_no_host(places):
    text = place_map(places).to_json()
    assert len(text) < 400_000
    assert "http" not in text
    # Streamlit fetches Carto's tiles unless the style is this placeholder.
    assert json.loads(text)["mapStyle"] == "__MAP_STYLE__"


def test_street_tiles_replace_the_outlines():
    spec, layers = draw(table(SHORE), tiles=True, dark=True)
    assert "dark" in spec["mapStyle"]
    assert "land" not in layers


def test_text_that_deck_gl_would_evaluate_stays_text_and_can_be_selected():
    places = table(SHORE[:1]).assign(place="@@=1+1", tooltip="@@#GL.ONE", text="@@=at")
    layers = draw(places, labels=places)[1]
    row = layers[PLACES_LAYER][0]
    assert [text[0] for text in (row["place"], row["tooltip"], layers["labels"][0]["text"])] == ["\u2060"] * 3
    assert selected_place({"objects": {PLACES_LAYER: [row]}}) == "@@=1+1"
    assert selected_place({"objects": {}}) is None


def test_large_towns_are_labelled():
    assert "Philadelphia" in [row["text"] for row in draw(table(SHORE, 6))[1]["towns"]]


def test_the_view_leaves_out_a_light_outlier():
    view = draw(table([*SHORE, (51.5, -0.1)]), weights=[100, 100, 100, 1])[0]["initialViewState"]
    assert view == draw(table(SHORE))[0]["initialViewState"]


def test_the_view_moves_to_the_focus():
    view = draw(table(WORLD), focus=table(WORLD[1:2]))[0]["initialViewState"]
    assert (view["latitude"], view["longitude"]) == pytest.approx(WORLD[1])
    assert view["zoom"] > 4


def test_a_lone_answer_is_shown_with_its_coast_and_its_town():
    sydney = table([(-33.885, 151.21)])
    spec, layers = draw(table([*WORLD[:2], (-33.885, 151.21)]), focus=sydney, labels=sydney.assign(text="1"))
    assert "Sydney" in [row["text"] for row in layers["towns"]]
    view = View(*(spec["initialViewState"][name] for name in ("latitude", "longitude", "zoom")))
    rings, step = [row["ring"] for row in layers["land"]], 100 * view.degrees_per_pixel
    assert [on_land(rings, view.lat, view.lon + east) for east in (-step, step)] == [True, False]


@pytest.mark.parametrize("points", [SHORE, WORLD, [(-18.1, 178.4), (-13.8, -171.8)]])
@pytest.mark.parametrize(("width", "height"), [(300, 300), (680, 440), (1000, 280)])
def test_the_view_fits_its_points_closely(points, width, height):
    lat, lon = np.array(points).T
    east, north = frame(lat, lon, width=width, height=height).pixels(lat, lon)
    assert 0.35 < max(np.abs(east).max() / width, np.abs(north).max() / height) < 0.48


def test_outlines_tell_the_new_jersey_shore_from_its_waters():
    rings = land_rings(View(40, -74.3, 7))
    toms_river, cape_may, delaware_bay, raritan_bay = (
        (39.96, -74.2),
        (39, -74.9),
        (39.1, -75.2),
        (40.48, -74.1),
    )
    found = [on_land(rings, *point) for point in (toms_river, cape_may, delaware_bay, raritan_bay)]
    assert found == [True, True, False, False]


def test_land_lies_on_both_sides_of_the_date_line():
    rings = land_rings(View(66, 180, 3))
    assert [on_land(rings, 67, lon) for lon in (178, -178, 0)] == [True, True, False]


def regions(*names):
    found = np.array([readings(name)[0] for name in names])
    places = world_regions().iloc[found][["name", "lat", "lon"]].reset_index(drop=True)
    return places.assign(place=full_names(found), tooltip=places["name"], color="#ff8000")


def filled_at(layers, lat, lon):
    parts = layers[REGIONS_LAYER]
    return [
        part["tooltip"]
        for part in parts
        if on_land(part["rings"][:1], lat, lon) and not on_land(part["rings"][1:], lat, lon)
    ]


@pytest.mark.parametrize(
    ("name", "inside", "outside"),
    [
        ("Florida, US (state)", (30.44, -84.28), (31.58, -84.16)),
        ("Georgia (country)", (41.72, 44.79), (40.18, 44.51)),
        ("Bavaria (state)", (49.45, 11.08), (48.78, 9.18)),
        ("Brittany (state)", (48.11, -1.68), (47.47, -0.55)),
        ("South Africa (country)", (-26.2, 28.05), (-29.5, 28.2)),  # Lesotho is a hole
    ],
)
def test_a_state_or_country_is_filled_within_its_borders(name, inside, outside):
    places = regions(name)
    layers = draw(places)[1]
    assert filled_at(layers, *inside) == [places["name"][0]] and not filled_at(layers, *outside)
    assert not layers[PLACES_LAYER]
    assert selected_place({"objects": {REGIONS_LAYER: layers[REGIONS_LAYER][:1]}}) == places["place"][0]


def test_the_view_holds_a_whole_state():
    spec, layers = draw(regions("Texas (state)"), width=300, height=300)
    view = View(*(spec["initialViewState"][name] for name in ("latitude", "longitude", "zoom")))
    lon, lat = np.vstack([part["rings"][0] for part in layers[REGIONS_LAYER]]).T
    assert 100 < np.abs(view.pixels(lat, lon)).max() < 150


def test_cities_and_countries_too_small_to_see_are_dots():
    layers = draw(regions("Brazil (country)", "China (country)", "Singapore (country)", "Paris (city)"))[1]
    assert {row["tooltip"] for row in layers[PLACES_LAYER]} == {"Singapore", "Paris"}
    assert {row["tooltip"] for row in layers[REGIONS_LAYER]} == {"Brazil", "China"}


@pytest.mark.parametrize("level", [STATE, COUNTRY])
def test_most_people_live_in_a_region_with_an_outline(level):
    world = world_regions()[world_regions()["level"] == level]
    outlined = region_extents(full_names(world.index.to_numpy())).index
    assert world["population"].iloc[outlined].sum() > 0.9 * world["population"].sum()
