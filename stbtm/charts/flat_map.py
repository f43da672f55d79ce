"""A map for paper: a plain plotly figure, which needs neither WebGL nor any host."""

from collections.abc import Iterable
from typing import Any

import h3
import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from stbtm.charts.drawing import Legend, Map
from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import blank_figure, wrap
from stbtm.charts.maps import HATCHED, LIGHT, arrange, grey, located_labels
from stbtm.charts.outlines import Ring, land_rings, landmark_towns
from stbtm.charts.viewport import View
from stbtm.corpus.places import is_cell

_WIDTH, _HEIGHT = 666, 440
_LEGEND_ROW, _LEGEND_KEY = 20, 45
# The water is paler than any class, so that greyscale tells them apart.
_WATER, _LAND, _BORDER, _INK = "#f4faff", "#ffffff", "#96a0aa", f"#{bytes(LIGHT.text).hex()}"
_HATCHING = {"shape": "x", "size": 5, "solidity": 0.3, "fgcolor": HATCHED[0], "bgcolor": _LAND}
_RIM = {"color": "#78828e", "width": 0.5}
_MARK_PIXELS = 11  # that the number on a place keeps to itself
_BREAK = [[np.nan, np.nan]]


def flat_map(chart: Map) -> go.Figure:
    """What `place_map` draws, with the legend below it.

    Two more columns are optional: `mark` is a short text to write on a place where it fits, and a place that is
    `pooled` is a diamond.
    """
    options = chart.options
    defaults = {"opacity": 1.0, "mark": "", "pooled": False, "name": ""}
    places = chart.places.assign(
        **{name: value for name, value in defaults.items() if name not in chart.places}
    )
    drawn, view, _, as_hexagons, polygons = arrange(
        places, options.get("focus"), options.get("weights"), _WIDTH, _HEIGHT
    )
    east, north = view.pixels(drawn["lat"].to_numpy(float), drawn["lon"].to_numpy(float))
    drawn = drawn.assign(x=east, y=north, opacity=drawn["opacity"].fillna(0).round(2))
    shapes = {place: [ring for part in parts for ring in part] for place, parts in polygons.items()}
    if as_hexagons:
        drawn = drawn[(abs(east) < _WIDTH) & (abs(north) < _HEIGHT)]
        cells = drawn.loc[drawn["place"].map(is_cell).astype(bool) & ~drawn["pooled"], "place"]
        shapes |= {cell: [[[lon, lat] for lat, lon in h3.cell_to_boundary(cell)]] for cell in cells}
    is_filled = drawn["place"].isin(shapes)

    figure = blank_figure(_HEIGHT)
    frame = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * [_WIDTH / 2, _HEIGHT / 2]
    _trace(figure, [frame], _BORDER, fill="toself", fillcolor=_WATER)
    land = _on_screen(land_rings(view), view)
    _trace(figure, land, _BORDER, fill="toself", fillcolor=_LAND)
    for paint, filled in drawn[is_filled].groupby(["color", "opacity"]):
        rings = _on_screen((ring for place in filled["place"] for ring in shapes[place]), view)
        _trace(figure, rings, _LAND if as_hexagons else _BORDER, **_filling(*paint))
    if as_hexagons:
        _trace(figure, land, "rgba(45, 52, 62, 0.4)")
    _add_points(figure, drawn, is_filled.to_numpy())
    marked = drawn[drawn["place"] == options.get("marked")]
    _add_ring(figure, marked)
    labels = pd.concat([located_labels(options.get("labels")), marked.assign(text=marked["name"])])
    _add_words(
        figure, drawn, labels, view, towns=not polygons
    )  # states and countries are known by their shapes
    if chart.legend:
        _add_legend(figure, chart.legend, as_dots=not is_filled.any())
    fixed = {"visible": False, "constrain": "domain"}
    figure.update_xaxes(range=[-_WIDTH / 2, _WIDTH / 2], **fixed)
    return figure.update_yaxes(range=[-_HEIGHT / 2, _HEIGHT / 2], scaleanchor="x", **fixed)


def _on_screen(rings: Iterable[Ring], view: View) -> list[np.ndarray]:
    """In pixels, and cut off just outside the frame.

    Rings are shifted whole, because wrapping their points one by one would tear them.
    """
    reach, seen = np.array([_WIDTH, _HEIGHT]) / 2, []
    for ring in rings:
        lon, lat = np.array(ring).T
        north = view.pixels(lat, lon)[1]
        for turn in (-360, 0, 360):
            points = np.column_stack([(lon + turn - view.lon) / view.degrees_per_pixel, north])
            if (points.min(axis=0) < reach).all() and (points.max(axis=0) > -reach).all():
                side = np.sign(points) * (abs(points) > reach)
                as_before, as_after = (side == np.roll(side, turn, axis=0) for turn in (1, -1))
                seen.append(points[~((as_before & as_after).all(axis=1) & side.any(axis=1))])
    return [ring for ring in seen if len(ring) >= 3]


def _trace(figure: go.Figure, rings: list[np.ndarray], border: str, **looks: Any) -> None:
    if rings:
        east, north = np.vstack([np.vstack([ring, ring[:1], _BREAK]) for ring in rings]).astype(np.float32).T
        line = {"color": border, "width": 0.5, "simplify": False}
        figure.add_scatter(
            x=east, y=north, mode="lines", line=line, hoverinfo="skip", showlegend=False, **looks
        )


def _solid(color: str, opacity: float) -> str:
    """As it looks on land, so that it matches the legend over water too."""
    return "#" + bytes(round(255 + (part - 255) * opacity) for part in hex_to_rgb(color[:7])).hex()


def _filling(color: str, opacity: float) -> dict[str, Any]:
    if (color, opacity) == HATCHED:
        return {"fill": "toself", "fillcolor": _LAND, "fillpattern": _HATCHING}
    return {"fill": "toself", "fillcolor": _solid(color, opacity)}


def _dot(color: str, opacity: float) -> tuple[str, str]:
    """Its colour and symbol."""
    return (_LAND, "circle-x") if (color, opacity) == HATCHED else (_solid(color, opacity), "circle")


def _add_points(figure: go.Figure, places: pd.DataFrame, is_filled: np.ndarray) -> None:
    """The dots, and for the pointer unseen ones on the filled places."""
    size = 5 if (~is_filled).sum() > 300 else 7 if is_filled.any() else 11
    for rows, is_seen in (
        (places[is_filled], False),
        (places[~is_filled].sort_values("opacity", kind="stable"), True),
    ):
        rows = rows[(rows["x"].abs() < _WIDTH / 2) & (rows["y"].abs() < _HEIGHT / 2)]
        dots = pd.DataFrame(map(_dot, rows["color"], rows["opacity"]), rows.index, ["color", "symbol"])
        looks = {
            "color": dots["color"].tolist(),
            "symbol": dots["symbol"].mask(rows["pooled"], "diamond").tolist(),
            "size": np.where(rows["opacity"] > 0, size, 0.6 * size).astype(np.uint8),
            "line": _RIM,
        }
        figure.add_scatter(
            x=rows["x"].to_numpy(np.float32),
            y=rows["y"].to_numpy(np.float32),
            mode="markers" if is_seen else "none",
            marker=looks if is_seen else None,
            hovertext=[plotly_text(tooltip).replace("\n", "<br>") for tooltip in rows["tooltip"]],
            hoverinfo="text",
            showlegend=False,
        )


def _add_ring(figure: go.Figure, marked: pd.DataFrame) -> None:
    if len(marked):
        ring = {"symbol": "circle-open", "size": 17, "color": _INK, "line_width": 1.5}
        figure.add_scatter(x=marked["x"], y=marked["y"], marker=ring, hoverinfo="skip", showlegend=False)


def _add_words(
    figure: go.Figure, places: pd.DataFrame, labels: pd.DataFrame, view: View, towns: bool
) -> None:
    def write(rows: pd.DataFrame, position: str, **font: Any) -> None:
        east, north = view.pixels(rows["lat"].to_numpy(float), rows["lon"].to_numpy(float))
        figure.add_scatter(
            x=east,
            y=north + {"top": 8, "middle": 0, "bottom": -5}[position],
            mode="text",
            text=[plotly_text(text) for text in rows["text"]],
            textposition=f"{position} center",
            textfont={
                "color": _INK,
                "shadow": ", ".join([f"{x}px {y}px 1px white" for x in (-1, 1) for y in (-1, 1)]),
                **font,
            },
            hoverinfo="skip",
            showlegend=False,
        )

    if towns:
        named = landmark_towns(view, labels)
        write(named, "bottom", size=11)
        places = _clear_of(named, places, view)
    marks = _marks_that_fit(places)
    is_dark = np.array(
        [grey(_solid(*paint)) < 0.5 for paint in zip(marks["color"], marks["opacity"], strict=True)], bool
    )
    write(marks[~is_dark], "middle", size=9, weight=700)
    write(marks[is_dark], "middle", size=9, weight=700, color="white", shadow="0 0 2px black, 0 0 2px black")
    write(labels, "top", size=12, weight=700)


def _clear_of(towns: pd.DataFrame, places: pd.DataFrame, view: View) -> pd.DataFrame:
    """The places whose marks would run into no town's name, which hangs under the town."""
    east, north = view.pixels(towns["lat"].to_numpy(), towns["lon"].to_numpy())
    reach = 3 * towns["text"].str.len().to_numpy() + _MARK_PIXELS / 2
    beside = abs(places[["x"]].to_numpy() - east) < reach
    level = abs(places[["y"]].to_numpy() - north + _MARK_PIXELS) < _MARK_PIXELS
    return places[~(beside & level).any(axis=1)]


def _marks_that_fit(places: pd.DataFrame) -> pd.DataFrame:
    """The heaviest places' first."""
    marked = places[places["mark"].fillna("") != ""][::-1]
    spots = marked[["x", "y"]].to_numpy()
    free, kept = (abs(spots) < [_WIDTH / 2, _HEIGHT / 2]).all(axis=1), []
    while free.any():
        kept.append(free.argmax())
        free &= abs(spots - spots[kept[-1]]).max(axis=1) > _MARK_PIXELS
    return marked.iloc[kept].rename(columns={"mark": "text"})


def _add_legend(figure: go.Figure, legend: Legend, as_dots: bool) -> None:
    for name, paint in zip(legend.names, legend.paints, strict=True):
        color, symbol = _dot(*paint)
        symbol, size = (symbol, 11) if as_dots else (symbol.replace("circle", "square"), 14)
        marker = {"color": color, "symbol": symbol, "size": size, "line": _RIM}
        figure.add_scatter(x=[None], y=[None], name=wrap(name, 46), mode="markers", marker=marker)
    # The room below is set here, as plotly would take it from the map. In several rows, entries are equally wide.
    widths = [_LEGEND_KEY + 6 * min(len(name), 46) for name in legend.names]
    columns = len(widths) if sum(widths) < _WIDTH else _WIDTH // max(widths)
    lines = -(-len(widths) // max(columns, 1)) + sum(len(name) // 46 for name in legend.names) + 1
    room = lines * _LEGEND_ROW + 12
    figure.update_layout(
        height=_HEIGHT + room,
        margin_b=room,
        showlegend=True,
        legend={
            "title": {"text": plotly_text(legend.title), "side": "top"},
            "orientation": "h",
            "x": 0,
            "y": 0,
            "yanchor": "top",
            "traceorder": "normal",
            "itemclick": False,
            "itemdoubleclick": False,
        },
    )
