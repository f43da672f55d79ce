"""Draws figures, and turns clicks on them into choices."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from stbtm.charts.colors import FAINT
from stbtm.charts.drawing import Drawing, Figure, Legend, Map, draw
from stbtm.charts.escaping import html_text
from stbtm.charts.maps import FULL_OPACITY, MOST_PLACES, heaviest_first, place_map, selected_place
from stbtm.charts.targets import chart_targets, row_positions
from stbtm.charts.viewport import WIDTH
from stbtm.ui.choices import choose
from stbtm.ui.figure_dialog import Recipe, export_button
from stbtm.ui.open_model import OpenModel
from stbtm.ui.scripts import figure_controls

_SMALLEST_MAP, _LARGEST_MAP = 160, 8000
_MOST_ROW_GROWTH = 1.5


def show_figure(
    model: OpenModel,
    figure: Figure,
    arguments: Mapping[str, Any] | None = None,
    *,
    chooses: Sequence[str] = (),
    height: int | None = None,
    grows: float = 0,
    shaded: int | None = None,
    on_click: Callable[[], None] = lambda: None,
    key: str = "",
) -> Drawing:
    """Draws `model.plot.<figure>(**arguments)` for the page. `key` tells apart two of one kind.

    `chooses` names the choices that a clicked point's customdata holds, in order. `shaded` is the topic whose row
    is shaded, in a chart with a row a topic. `height` is for a laptop, and the figure `grows` by that part of what
    a taller window has to spare.
    """
    recipe = Recipe(model, figure, dict(arguments or {}))
    drawing = draw(model, figure, **recipe.arguments)
    _show(drawing, recipe, key or figure.__name__, chooses, height, grows, shaded, on_click)
    return drawing


def show_drawing(
    drawing: Drawing, key: str, *, chooses: Sequence[str] = (), height: int | None = None, grows: float = 0
) -> None:
    """For a drawing without a model, as of an upload."""
    _show(drawing, drawing, key, chooses, height, grows, None, lambda: None)


def _show(
    drawing: Drawing,
    source: Recipe | Drawing,
    key: str,
    chooses: Sequence[str],
    height: int | None,
    grows: float,
    shaded: int | None,
    on_click: Callable[[], None],
) -> None:
    chart = drawing.chart
    name = f"map of {key}" if isinstance(chart, Map) else key
    with st.container(key=f"figure-{name}", gap=None):
        if isinstance(chart, Map):
            _map(chart.places, key, drawing.title, height or 400, grows, chooses, **chart.options)
            if chart.legend:
                _legend(chart.legend)
        else:
            chooses = chooses or ([] if shaded is None else ["topic"])
            if shaded is not None:
                _topic_rows(chart, key, drawing.title, shaded, chooses, on_click)
            else:
                with _sized(key, _growing(height or chart.layout.height, grows)):
                    _chart(chart, key, drawing.title, chooses)
            if chooses:
                _offer_targets(chart, key, drawing.title, chooses, on_click)
        export_button(name, source)


def panel(name: str, gap: Literal["xxsmall", "xsmall", "small"] = "xsmall") -> DeltaGenerator:
    """A container that ends at the bottom of the window, and scrolls if it holds more."""
    return st.container(key=f"panel-{name}", gap=gap)


def _sized(name: str, height: str) -> DeltaGenerator:
    """`height` is CSS. The style sheet knows the window's, so a new one needs no new run."""
    key = "sized-" + re.sub(r"[^a-zA-Z0-9]", "-", name)
    _style(f".st-key-{key} {{ --height: {height}; }}")
    return st.container(key=key, gap=None)


def _style(rule: str) -> None:
    """Streamlit puts a bare style where it puts dialogs, and there the one can replace the other."""
    st.html(f'<i class="rule"></i><style>{rule}</style>')


def _growing(height: int, grows: float) -> str:
    return f"calc({height}px + {grows} * var(--spare))"


def _offer_targets(
    figure: go.Figure, key: str, title: str, chooses: Sequence[str], on_click: Callable[[], None]
) -> None:
    targets = chart_targets(figure)

    def chose(position: int) -> None:
        _choose_points([{"customdata": targets[position].values}], chooses)
        on_click()

    figure_controls(key, title, [target.name for target in targets], chose, row_positions(figure, targets))


def _chart(figure: go.Figure, name: str, description: str, chooses: Sequence[str]) -> None:
    # A chart keeps its selection while its key stands: it would stay dimmed, and a second click would undo it.
    clicks = st.session_state.setdefault("chart-clicks", Counter())
    key = f"{name}-{clicks[name]}"

    def clicked() -> None:
        clicks[name] += 1
        _choose_points(st.session_state[key].selection.points, chooses)

    _draw(figure, description, key, clicked if chooses else None)


def _topic_rows(
    figure: go.Figure,
    key: str,
    description: str,
    topic: int,
    chooses: Sequence[str],
    on_click: Callable[[], None],
) -> None:
    """A chart with a row a topic, which scrolls where there are many.

    It is slow to draw, so it stays as it is through clicks, and a style sheet shades the row of `topic`.
    """
    state = st.session_state

    def clicked() -> None:
        # A second click on a point empties the selection, and means that point again.
        points = state["clicked-row"] = state[key].selection.points or state.get("clicked-row", [])
        _choose_points(points, chooses)
        on_click()

    order = list(figure.layout.meta)
    row = f":nth-child({order.index(topic) + 1 if topic in order else 0})"
    _style(f".st-key-topic-rows .ygrid{row} {{ stroke: {FAINT} !important; stroke-opacity: 1 !important; }}")
    least = figure.layout.height
    height = f"clamp({least}px, var(--room, 0px), {_MOST_ROW_GROWTH * least}px)"
    with panel("topic-rows"), st.container(key="topic-rows"), _sized(key, height):
        _draw(figure, description, key, clicked)


def _choose_points(points: Sequence[Mapping[str, Any]], names: Sequence[str]) -> None:
    for point in points:
        for name, value in zip(names, point.get("customdata", ()), strict=False):
            choose(name, value)


def _draw(figure: go.Figure, description: str, key: str, clicked: Callable[[], None] | None) -> None:
    st.plotly_chart(
        figure,
        height="stretch",
        key=key,
        on_select=clicked or "ignore",
        selection_mode="points",
        config={"displayModeBar": False},
        alt=description,
    )


@st.fragment  # so that a new size draws only the map again
def _map(
    places: pd.DataFrame,
    key: str,
    description: str,
    height: int,
    grows: float,
    chooses: Sequence[str],
    **options: Any,
) -> None:
    """A click sets the first of `chooses`, or else the place. `options` are those of `place_map`."""
    sizes = st.session_state.setdefault("map-sizes", {})  # kept while the visitor is on other pages

    def chose(place: str | None) -> None:
        if place:
            choose([*chooses, "place"][0], place)
            st.session_state["clicked-a-place"] = True

    def measured(size: Sequence[int]) -> None:
        sizes[key] = tuple(min(max(int(pixels), _SMALLEST_MAP), _LARGEST_MAP) for pixels in size)

    if st.session_state.pop("clicked-a-place", False):
        st.rerun()  # the whole page follows the place
    # A browser, which is known by its theme, first tells the size. To draw for a guess would mean to draw twice.
    theme, tiles = st.context.theme.type, st.session_state.get("street-map", False)
    size = sizes.get(key, (0, 0) if theme else (WIDTH, height))
    listed = heaviest_first(places, options.get("weights")).head(MOST_PLACES if chooses else 0)
    names = [html_text(" ".join(str(name).split())) for name in listed["name"].tolist()]
    with st.container(gap=None):
        # No taller than wide, as deck.gl zooms out no farther than the world fills the height.
        frame = _sized(f"map of {key}", f"min({_growing(height, grows)}, 100cqw)")
        if all(size):
            frame.pydeck_chart(
                place_map(
                    places, dark=theme == "dark", tiles=tiles, width=size[0], height=size[1], **options
                ),
                height="stretch",
                key=key,
                on_select=lambda: chose(selected_place(st.session_state[key].selection)),
                alt=description,
            )
        else:
            frame.space()  # an empty container would take no room
        figure_controls(
            key, description, names, lambda row: chose(listed["place"].iloc[row]), size=size, on_size=measured
        )


def _legend(scale: Legend) -> None:
    entries = "".join(
        f'<span><span class="swatch" style="background:{color};opacity:{opacity * FULL_OPACITY / 255:.2f};'
        f'width:1.5em;border-radius:2px"></span>{html_text(name)}</span>'
        for name, (color, opacity) in zip(scale.names, scale.paints, strict=True)
    )
    st.html(f'<div class="legend"><b>{html_text(scale.title)}</b>{entries}</div>')


def street_map_switch() -> None:
    st.toggle(
        "Street map",
        key="street-map",
        persist_state="session",
        help="Fetches map tiles from an outside host, which then sees the area that you look at. No post is sent.",
    )
