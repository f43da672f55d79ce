"""Places on a map: hexagons for H3 cells, filled outlines for states and countries, and dots for the rest."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import h3
import numpy as np
import pandas as pd
import pydeck
from numpy.typing import ArrayLike
from pydeck.bindings.json_tools import serialize
from pydeck.types import String

from stbtm.charts.colors import NEUTRAL
from stbtm.charts.outlines import (
    Ring,
    land_rings,
    landmark_towns,
    lines_in_view,
    region_extents,
    region_polygons,
)
from stbtm.charts.viewport import HEIGHT, HIGHEST_LATITUDE, WIDTH, View, frame
from stbtm.corpus.globe import distance_km, edge_km, unit_vectors
from stbtm.corpus.places import is_cell

PLACES_LAYER, REGIONS_LAYER = "places", "regions"
MOST_PLACES = 5_000  # more would take the browser seconds to receive and draw
SMALLEST_HEXAGON_PIXELS = 2.5  # of an edge; smaller cells are marked with a dot
SMALLEST_REGION_PIXELS = 3  # across; as are smaller states and countries
GLIDE_MILLISECONDS = 900
WIDEST_SURROUNDINGS_KM = 300
FULL_OPACITY = 215  # of 255, so that street tiles show through
HATCHED = (NEUTRAL, 0.5)  # the paint that paper hatches, as in greyscale it would pass for a colour
# deck.gl evaluates any string that starts with "@@". This invisible character in front keeps it text.
TEXT_GUARD = "\u2060"


class Palette(NamedTuple):
    water: list[int]
    land: list[int]
    border: list[int]
    text: list[int]


LIGHT = Palette([214, 226, 236], [250, 249, 246], [150, 160, 170], [45, 52, 62])
DARK = Palette([14, 20, 30], [40, 45, 54], [98, 108, 122], [226, 230, 236])


class Arrangement(NamedTuple):
    drawn: pd.DataFrame  # the heaviest last
    view: View
    cell_km: float
    as_hexagons: bool
    polygons: dict[str, list[list[Ring]]]  # of the states and countries that are filled


class CompactDeck(pydeck.Deck):
    """A deck without the indentation that makes up most of pydeck's JSON."""

    def to_json(self) -> str:
        return serialize(self, compact=True)


def place_map(
    places: pd.DataFrame,
    *,
    dark: bool = False,
    tiles: bool = False,
    focus: pd.DataFrame | None = None,
    weights: ArrayLike | None = None,
    labels: pd.DataFrame | None = None,
    marked: str | None = None,
    width: int = WIDTH,
    height: int = HEIGHT,
) -> pydeck.Deck:
    """Draw `places`: `place, name, lat, lon, color` (hex)`, tooltip` (plain text), optionally `opacity`.

    The view frames all of `focus` (`lat, lon`) and the surroundings of its first point, or else the central 99% of
    `weights` (one for each place), on a map of `width` by `height` pixels.
    `labels` (`lat, lon, text`) are written on the map. Only `tiles` makes requests to an outside host.
    The place with the id `marked` is ringed. Beyond `MOST_PLACES`, rows that are `essential` (an optional column)
    are drawn first, and then the heaviest. A map that is on the screen glides to a new view.
    """
    palette = DARK if dark else LIGHT
    drawn, view, cell_km, as_hexagons, polygons = arrange(places, focus, weights, width, height)
    cells = drawn[drawn["place"].map(is_cell).astype(bool)]
    labels = located_labels(labels)
    is_filled = drawn["place"].isin(polygons)
    layers = [_hexagons(cells, palette), _filled(drawn[is_filled], polygons, palette)]
    if not tiles:
        coast = [_coast(view, palette)] if as_hexagons else []
        towns = _text("towns", landmark_towns(view, labels), palette, size=12, weight=400, rise=-14)
        layers = [*_base(view, palette), *layers, *coast, towns]
    layers.append(_markers(drawn[~is_filled], cell_km, as_hexagons, palette))
    ringed = _with_coordinates(places[(places["place"] == marked) & (marked not in polygons)])
    layers.append(_ring(ringed, cell_km, as_hexagons, palette))
    layers.append(_border(polygons.get(marked or "", []), palette))
    layers.append(_text("labels", labels, palette, size=14, weight=700, rise=14))
    # Without a provider, pydeck's default style turns tiles off; a style of None would bring them back.
    style = os.environ.get("STBTM_STREET_MAP") or ("dark" if dark else "light")
    street_map = {"map_provider": "carto", "map_style": style}
    return CompactDeck(
        layers,
        views=[pydeck.View("MapView", controller={"dragRotate": False}, repeat=True)],
        initial_view_state=_view_state(view),
        tooltip={"text": "{tooltip}", "style": {"color": "white", "fontSize": "13px", "borderRadius": "6px"}},
        **(street_map if tiles else {"map_provider": None}),
    )


def arrange(
    places: pd.DataFrame, focus: pd.DataFrame | None, weights: ArrayLike | None, width: int, height: int
) -> Arrangement:
    """What a map shows and in which shape, for a page and for paper alike. See `place_map`."""
    places = heaviest_first(places, weights)
    drawn = places.head(MOST_PLACES)[::-1]  # the heaviest lie on top where dots overlap
    cells = drawn[np.array([is_cell(place) for place in drawn["place"]], bool)]
    cell_km = edge_km(h3.get_resolution(cells["place"].iloc[0])) if len(cells) else 0.0
    view = _view(places, focus, cell_km, width, height)
    as_hexagons = len(cells) == len(drawn) and cell_km >= SMALLEST_HEXAGON_PIXELS * view.km_per_pixel
    return Arrangement(drawn, view, cell_km, as_hexagons, _polygons(drawn, view))


def heaviest_first(places: pd.DataFrame, weights: ArrayLike | None) -> pd.DataFrame:
    """Those with coordinates, each with its `weight`. The `essential` come before all others."""
    weight = np.ones(len(places)) if weights is None else np.nan_to_num(np.asarray(weights, float))
    located = _with_coordinates(places.assign(weight=weight)).reset_index(drop=True)
    order = [*located.columns.intersection(["essential"]), "weight"]
    return located.sort_values(order, ascending=False, kind="stable")


def grey(color: str) -> float:
    """What a colour becomes in greyscale, from 0 for black to 1 for white."""
    return float(np.dot([*bytes.fromhex(color[1:7])], [0.299, 0.587, 0.114]) / 255)


def without_paint(places: pd.DataFrame) -> pd.DataFrame:
    """The table behind a map."""
    return places.drop(columns=["color", "opacity", "essential", "tooltip", "mark"], errors="ignore")


def located_labels(labels: pd.DataFrame | None) -> pd.DataFrame:
    return _with_coordinates(pd.DataFrame(columns=["lat", "lon", "text"]) if labels is None else labels)


def selected_place(selection: Mapping[str, Any]) -> str | None:
    """The id of the place that was clicked, from the `selection` of Streamlit's chart event."""
    clicked = selection["objects"].get(PLACES_LAYER) or selection["objects"].get(REGIONS_LAYER)
    return clicked[0]["place"].removeprefix(TEXT_GUARD) if clicked else None


def _with_coordinates(points: pd.DataFrame) -> pd.DataFrame:
    return points.dropna(subset=["lat", "lon"])


def _view(places: pd.DataFrame, focus: pd.DataFrame | None, cell_km: float, width: int, height: int) -> View:
    least_km = max(3.0, 14 * cell_km)
    if focus is not None and len(focus := _with_coordinates(focus)):
        least_km = max(least_km, 2.4 * _km_to_neighbor(places, focus.iloc[0]))
        lat, lon = _with_corners(focus)[["lat", "lon"]].to_numpy(float).T
        return frame(lat, lon, None, least_km, width, height)
    lat, lon, weight = _with_corners(places)[["lat", "lon", "weight"]].to_numpy(float).T
    return frame(lat, lon, weight, least_km, width, height)


def _with_corners(points: pd.DataFrame) -> pd.DataFrame:
    """A state or a country stands for two corners of its outline, so that a view holds all of it."""
    points = points.reset_index(drop=True)
    if "place" not in points or (extents := region_extents(points["place"])).empty:
        return points
    corners = [
        extents[list(sides)].set_axis(["lat", "lon"], axis=1)
        for sides in (("south", "west"), ("north", "east"))
    ]
    return pd.concat([corner.combine_first(points) for corner in corners])


def _km_to_neighbor(places: pd.DataFrame, point: pd.Series) -> float:
    """A close view of a lone place would show nothing to know it by: no neighbor, coast or large town."""
    spots = np.vstack([point[["lat", "lon"]].to_numpy(float), places[["lat", "lon"]].to_numpy(float)])
    vectors = unit_vectors(*spots.T)
    km = distance_km(vectors, vectors[:1])
    return float(km[km > 0.01].min(initial=WIDEST_SURROUNDINGS_KM))


def _view_state(view: View) -> pydeck.ViewState:
    # Streamlit hands deck.gl only the fields that changed, so each view has a duration of its own.
    duration = GLIDE_MILLISECONDS + hash(view) % 10**6 / 10**6
    return pydeck.ViewState(
        latitude=view.lat, longitude=view.lon, zoom=view.zoom, min_zoom=-2, transition_duration=duration
    )


def _as_text(value: object) -> str:
    text = str(value)
    return TEXT_GUARD + text if text.startswith(("@@", TEXT_GUARD)) else text


def _positions(points: pd.DataFrame) -> list[list[float]]:
    return points[["lon", "lat"]].to_numpy(float).round(4).tolist()


def _fills(places: pd.DataFrame, visible: bool = True) -> list[list[int]]:
    opacity = places["opacity"].fillna(0).clip(0, 1) if "opacity" in places else np.ones(len(places))
    codes, colors = pd.factorize(places["color"])
    parts = np.array([[*bytes.fromhex(color[1:7])] for color in colors], int).reshape(-1, 3)
    return np.column_stack([parts[codes], np.rint(FULL_OPACITY * opacity * visible)]).astype(int).tolist()


def _unfaded(parts: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """Colors set on a layer's parts. Streamlit fades a layer's own colors while anything is selected."""
    return {"_sub_layer_props": parts}


def _base(view: View, palette: Palette) -> list[pydeck.Layer]:
    top = HIGHEST_LATITUDE
    sea: list[list[float]] = [[-180, -top], [180, -top], [180, top], [-180, top]]
    return [
        pydeck.Layer(
            "PolygonLayer",
            [{"ring": ring} for ring in rings],
            id=name,
            get_polygon="ring",
            stroked=name == "land",
            get_line_width=0.7,
            line_width_units=String("pixels"),
            **_unfaded({"fill": {"getFillColor": color}, "stroke": {"getColor": palette.border}}),
        )
        for name, rings, color in [("water", [sea], palette.water), ("land", land_rings(view), palette.land)]
    ]


def _coast(view: View, palette: Palette) -> pydeck.Layer:
    """The outlines once more, above hexagons that would hide them."""
    return pydeck.Layer(
        "PathLayer",
        [{"line": line} for line in lines_in_view(view)],
        id="coast",
        get_path="line",
        get_color=[*palette.text, 70],
        get_width=0.8,
        width_units=String("pixels"),
    )


def _hexagons(cells: pd.DataFrame, palette: Palette) -> pydeck.Layer:
    return pydeck.Layer(
        "H3HexagonLayer",
        [{"cell": cell, "fill": fill} for cell, fill in zip(cells["place"], _fills(cells), strict=True)],
        id="hexagons",
        get_hexagon="cell",
        get_line_color=[*palette.land, 120],
        get_line_width=0.5,
        line_width_units=String("pixels"),
        extruded=False,
        high_precision=True,
        **_unfaded({"hexagon-cell-hifi": {"getFillColor": "@@=fill"}}),
    )


def _polygons(places: pd.DataFrame, view: View) -> dict[str, list[list[Ring]]]:
    extents = region_extents(places["place"])
    degrees = np.maximum(extents["north"] - extents["south"], extents["east"] - extents["west"])
    visible = extents.index[degrees >= SMALLEST_REGION_PIXELS * view.degrees_per_pixel]
    return region_polygons(places.loc[visible, "place"], view)


def _filled(regions: pd.DataFrame, polygons: dict[str, list[list[Ring]]], palette: Palette) -> pydeck.Layer:
    rows = zip(regions["place"].tolist(), _fills(regions), regions["tooltip"].tolist(), strict=True)
    return pydeck.Layer(
        "PolygonLayer",
        [
            {"place": place, "rings": rings, "fill": fill, "tooltip": _as_text(tooltip)}
            for place, fill, tooltip in rows
            for rings in polygons[place]
        ],
        id=REGIONS_LAYER,
        get_polygon="rings",
        get_line_width=0.7,
        line_width_units=String("pixels"),
        pickable=True,
        **_unfaded({"fill": {"getFillColor": "@@=fill"}, "stroke": {"getColor": palette.border}}),
    )


def _border(polygons: list[list[Ring]], palette: Palette) -> pydeck.Layer:
    return pydeck.Layer(
        "PathLayer",
        [{"line": [*ring, ring[0]]} for rings in polygons for ring in rings],
        id="marked-region",
        get_path="line",
        get_color=palette.text,
        get_width=2,
        width_units=String("pixels"),
        joint_rounded=True,
    )


def _centres(places: pd.DataFrame, as_hexagons: bool) -> list[list[float]]:
    if as_hexagons:
        return [[round(x, 4) for x in h3.cell_to_latlng(cell)[::-1]] for cell in places["place"]]
    return _positions(places)


def _ring(places: pd.DataFrame, cell_km: float, as_hexagons: bool, palette: Palette) -> pydeck.Layer:
    return pydeck.Layer(
        "ScatterplotLayer",
        [
            {"at": at}
            for at in _centres(
                places[places["place"].map(is_cell).astype(bool)] if as_hexagons else places, as_hexagons
            )
        ],
        id="marked",
        get_position="at",
        get_radius=1100 * cell_km if as_hexagons else 1,
        radius_min_pixels=9,
        filled=False,
        stroked=True,
        get_line_color=palette.text,
        get_line_width=2,
        line_width_units=String("pixels"),
    )


def _markers(places: pd.DataFrame, cell_km: float, as_hexagons: bool, palette: Palette) -> pydeck.Layer:
    """The layer that answers the mouse: dots, or over hexagons clear discs that show once selected.

    It is one kind of layer either way, as deck.gl cannot change the kind under an id.
    """
    positions = _centres(places, as_hexagons)
    fills = _fills(places, not as_hexagons)
    rows = zip(places["place"].tolist(), positions, fills, places["tooltip"].tolist(), strict=True)
    return pydeck.Layer(
        "ScatterplotLayer",
        [
            {"place": _as_text(place), "at": at, "fill": fill, "tooltip": _as_text(tooltip)}
            for place, at, fill, tooltip in rows
        ],
        id=PLACES_LAYER,
        get_position="at",
        get_fill_color="fill",
        get_radius=900 * cell_km if as_hexagons else 1,
        radius_min_pixels=2 if as_hexagons else 6 if len(places) <= 300 else 3,
        stroked=True,
        get_line_color=[*palette.text, 0 if as_hexagons else 90],
        get_line_width=2 if as_hexagons else 0.7,
        line_width_units=String("pixels"),
        pickable=True,
        auto_highlight=True,
        highlight_color=[*palette.text, 70],
    )


def _text(
    layer_id: str, labels: pd.DataFrame, palette: Palette, size: int, weight: int, rise: int
) -> pydeck.Layer:
    rows = zip(_positions(labels), labels["text"], strict=True)
    return pydeck.Layer(
        "TextLayer",
        [{"at": at, "text": _as_text(text)} for at, text in rows],
        id=layer_id,
        get_position="at",
        get_text="text",
        get_size=size,
        get_pixel_offset=[0, -rise],
        character_set=String("auto"),
        font_family=String("sans-serif"),
        font_weight=weight,
        font_settings={"fontSize": 2 * size},
        background=True,
        get_background_color=[*palette.land, 150],
        background_padding=[2, 0],
        **_unfaded({"characters": {"getColor": palette.text}}),
    )
