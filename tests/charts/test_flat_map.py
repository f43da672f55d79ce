import h3
import numpy as np
import pandas as pd
import pytest

from stbtm.charts.colors import topic_color
from stbtm.charts.drawing import Legend, Map
from stbtm.charts.flat_map import flat_map
from stbtm.charts.maps import HATCHED, grey
from stbtm.charts.outlines import _regions, landmark_towns
from stbtm.charts.viewport import View
from stbtm.places.scales import count_scale, lift_scale, share_scale


def painted(ids, lat, lon, **columns):
    rows = pd.DataFrame(
        {"place": ids, "name": ids, "lat": lat, "lon": lon, "color": "#bd1f01", "tooltip": "x"}
    )
    return rows.assign(**columns)


def cells(**columns):
    ids = sorted(h3.grid_disk(h3.latlng_to_cell(40.7, -74, 6), 1))
    return painted(ids, *np.array([h3.cell_to_latlng(cell) for cell in ids]).T, **columns)


def rings_of(figure, color):
    (trace,) = figure.select_traces({"fillcolor": color})
    points = np.column_stack([trace.x, trace.y])
    return [ring[:-1] for ring in np.split(points, np.flatnonzero(np.isnan(trace.x)) + 1)[:-1]]


def test_cells_are_hexagons_in_the_frame_and_need_no_host_or_webgl():
    figure = flat_map(Map(cells()))
    rings = rings_of(figure, "#bd1f01")
    assert [len(ring) for ring in rings] == [7] * 7
    assert (abs(np.vstack(rings)) < [figure.layout.xaxis.range[1], figure.layout.yaxis.range[1]]).all()
    assert {trace.type for trace in figure.data} == {"scatter"} and len(figure.to_json()) < 60_000


def test_a_region_is_filled_and_framed_whole():
    extents = _regions().extents
    place = extents.query("south < 39 < north and west < -105.5 < east").sort_values("north").index[0]
    (ring,) = rings_of(flat_map(Map(painted([place], 39.0, -105.5))), "#bd1f01")
    assert (abs(ring).max(axis=0) < [333, 220]).all() and np.ptp(ring, axis=0).min() > 300


def test_a_focus_leaves_far_places_out_and_labels_stay_text():
    places = painted(["a", "b"], [40.7, 48.9], [-74.0, 2.3])
    options = {"focus": places[:1], "labels": places[:1].assign(text="<b>")}
    for chart, dots in ((Map(places), 2), (Map(places, None, options), 1)):
        figure = flat_map(chart)
        assert [len(trace.x) for trace in figure.select_traces({"mode": "markers"})] == [dots]
    assert list(figure.data[-1].text) == ["&lt;b&gt;"]


def test_the_heavier_of_two_close_places_gets_its_mark():
    places = painted(["a", "b", "c"], [40.0, 40.001, 45.0], -74.0, mark=["1", "2", "3"])
    figure = flat_map(Map(places, None, {"weights": [1, 5, 3]}))
    texts = {text for trace in figure.select_traces({"mode": "text"}) for text in trace.text}
    assert texts & {"1", "2", "3"} == {"2", "3"}


def test_the_legend_has_the_maps_colours_and_grey_is_hatched():
    places = cells(color=["#bd1f01"] * 6 + [HATCHED[0]], opacity=0.5)
    figure = flat_map(Map(places, Legend("Share", ["low", "high"], [HATCHED, ("#bd1f01", 0.5)])))
    low, high = (trace.marker for trace in figure.data if trace.showlegend is not False)
    assert len(rings_of(figure, high.color)) == 6 and low.symbol == "square-x"
    assert sum(trace.fillpattern.shape == "x" for trace in figure.data) == 1


@pytest.mark.parametrize("topic", range(0, 80, 4))
def test_a_scale_darkens_in_steps_that_greyscale_keeps(topic):
    color = topic_color(topic)
    for paints in (
        share_scale(color, False, 0.05, 0.34).paints[:-1],
        lift_scale(color, False).paints[1:-1],
        count_scale(color, False, 500).paints,
    ):
        greys = [1] + [1 - opacity * (1 - grey(shade)) for shade, opacity in paints]
        assert np.diff(greys)[0] < -0.05 and np.diff(greys)[1:].max() < -0.1


def test_a_world_map_names_only_large_cities():
    names = set(landmark_towns(View(25, 10, 0.5), pd.DataFrame(columns=["lat", "lon"]))["text"])
    assert {"Shanghai", "São Paulo"} <= names and "Pond Inlet" not in names
