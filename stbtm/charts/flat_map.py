"""A map as a plain plotly figure, which needs neither WebGL nor any host."""

import h3
import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import blank_figure
from stbtm.charts.maps import LIGHT
from stbtm.charts.outlines import land_rings, landmark_towns
from stbtm.charts.viewport import HEIGHT, WIDTH, View, frame
from stbtm.corpus.places import is_cell

_LEAST_KM = 50
_BREAK = [[np.nan, np.nan]]


def flat_map(places: pd.DataFrame) -> go.Figure:
    """`places` are painted as for `place_map`. Cells are hexagons, names dots, and pooled places diamonds."""
    places = places.dropna(subset=["lat", "lon"]).sort_values("posts")
    lat, lon = places["lat"].to_numpy(), places["lon"].to_numpy()
    view = frame(lat, lon, places["posts"].to_numpy(float), _LEAST_KM)
    figure = blank_figure(600).update_layout(plot_bgcolor=_rgb(LIGHT.water), dragmode="pan")
    _fill(figure, _land(view), _rgb(LIGHT.land), _rgb(LIGHT.border), 1)
    pooled = places.get("pooled", pd.Series(False, places.index))
    hexagon = places["place"].map(is_cell) & ~pooled
    for (color, opacity), cells in places[hexagon].groupby(["color", places["opacity"].round(1)]):
        corners = (np.array(h3.cell_to_boundary(cell)).T for cell in cells["place"])
        _fill(figure, [np.column_stack(view.pixels(*each)) for each in corners], color, "white", opacity)
    east, north = view.pixels(lat, lon)
    figure.add_scatter(
        x=east,
        y=north,
        mode="markers",
        marker={
            "color": places["color"],
            "size": np.where(hexagon, 4, 11),
            "symbol": np.where(pooled, "diamond", "circle"),
            "line": {"color": "white", "width": np.where(hexagon, 0, 1)},
        },
        hovertext=["<br>".join(map(plotly_text, tooltip.split("\n"))) for tooltip in places["tooltip"]],
        hoverinfo="text",
    )
    towns = landmark_towns(view, places.iloc[:0])
    east, north = view.pixels(towns["lat"].to_numpy(), towns["lon"].to_numpy())
    figure.add_scatter(x=east, y=north, mode="text", text=towns["text"].map(plotly_text), hoverinfo="skip")
    figure.update_xaxes(visible=False, fixedrange=False, range=[-WIDTH / 2, WIDTH / 2])
    return figure.update_yaxes(
        visible=False, fixedrange=False, range=[-HEIGHT / 2, HEIGHT / 2], scaleanchor="x"
    )


def _land(view: View) -> list[np.ndarray]:
    """Rings are shifted whole, because wrapping their points one by one would tear them."""
    rings = []
    for ring in land_rings(view):
        lon, lat = np.array(ring).T
        for turn in (-360, 0, 360):
            east = (lon + turn - view.lon) / view.degrees_per_pixel
            if east.min() < 2 * WIDTH and east.max() > -2 * WIDTH:
                rings.append(np.column_stack([east, view.pixels(lat, lon)[1]]))
    return rings


def _fill(figure: go.Figure, rings: list[np.ndarray], color: str, border: str, opacity: float) -> None:
    east, north = np.vstack([_BREAK, *(np.vstack([ring, ring[:1], _BREAK]) for ring in rings)]).T
    figure.add_scatter(
        x=east.astype(np.float32),
        y=north.astype(np.float32),
        mode="lines",
        fill="toself",
        fillcolor=color,
        line={"color": border, "width": 0.7},
        opacity=opacity,
        hoverinfo="skip",
    )


def _rgb(color: list[int]) -> str:
    return f"#{bytes(color).hex()}"
