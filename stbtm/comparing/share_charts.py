"""Shares or means as dots with intervals, as a heat map or on a map.

Each takes cells with `row, column, value, low, high, tooltip`, where `row` and `column` are positions among names.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import sample_colorscale, unlabel_rgb

from stbtm.charts.colors import FAINT, NEUTRAL
from stbtm.charts.drawing import Map
from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import LEGEND_ON_TOP, LETTER_WIDTH, LINE_HEIGHT, blank_figure, label_rows, wrap
from stbtm.charts.lines import mark_events, wall_clock
from stbtm.charts.wording import percent
from stbtm.comparing.groups import round_steps
from stbtm.places.scales import Scale

SYMBOLS = ("circle", "square-open", "diamond", "triangle-up-open")
# Each darkens or lightens evenly, so it reads in greyscale too.
_RAMPS = {
    False: ["#e4eef8", "#a9cbe8", "#4f97cf", "#1a5a9c", "#0a2a55"],
    True: ["#1b2a3d", "#1f5288", "#4f97cf", "#a9cbe8", "#f3f8fd"],
}
_NAME_LETTERS = 40
_PLOT_WIDTH = 680  # on paper, with the rows' names
_MOST_WRITTEN = 12  # columns, in which a heat map's cells have room for their numbers
_MOST_DATES = 12
_CLASSES = 7


def written(value: float, is_share: bool) -> str:
    if is_share or pd.isna(value):
        return percent(value)
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def dots(
    cells: pd.DataFrame, rows: Sequence[str], series: Sequence[str], colors: Sequence[str], is_share: bool
) -> go.Figure:
    """A row has a dot for each of `series`, one below the other."""
    figure = _with_rows(rows, max(22, 9 * len(series) + 10), 40 + 28 * (len(series) > 1))
    for number, name in enumerate(series):
        own = cells[cells["column"] == number]
        reach = {"array": own["high"] - own["value"], "arrayminus": own["value"] - own["low"]}
        figure.add_scatter(
            x=own["value"],
            y=own["row"] + (number - (len(series) - 1) / 2) * 0.72 / len(series),
            mode="markers",
            name=plotly_text(name),
            marker={"color": colors[number], "symbol": SYMBOLS[number], "size": 8},
            marker_line={"width": 1.5 * ("open" in SYMBOLS[number])},
            error_x={**reach, "color": colors[number], "thickness": 1.3, "width": 0},
            cliponaxis=False,
            hovertext=_hover(own),
            hoverinfo="text",
        )
    if len(series) > 1:
        figure.update_layout(showlegend=True, legend=LEGEND_ON_TOP, margin_t=28)
        shaded = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "layer": "below", "line_width": 0}
        figure.layout.shapes = [
            shaded | {"y0": row - 0.5, "y1": row + 0.5, "fillcolor": FAINT, "opacity": 0.45}
            for row in range(0, len(rows), 2)
        ]
    else:
        figure.update_yaxes(showgrid=True, gridcolor=FAINT).update_xaxes(side="top")
    figure.update_xaxes(
        tickformat="~%" if is_share else ",~g", automargin=True, showgrid=True, gridcolor=FAINT
    )
    if is_share:
        figure.update_xaxes(range=[0, 1.04 * cells[["value", "high"]].max(axis=None) or 1])
    return figure.update_xaxes(zeroline=True, zerolinecolor=NEUTRAL, zerolinewidth=1)


def heat_map(
    cells: pd.DataFrame,
    rows: Sequence[str],
    columns: Sequence[str],
    times: pd.Series | None,
    is_share: bool,
    dark: bool,
    events: Mapping[str, str] | None,
) -> go.Figure:
    """Where the columns are many periods or have events, `times` makes them an axis of dates."""
    figure = _with_rows(rows, 20 if len(rows) <= 30 else 16, 60)
    at = cells["row"].to_numpy(), cells["column"].to_numpy()
    values, hover = np.full((len(rows), len(columns)), np.nan), np.full((len(rows), len(columns)), "", object)
    values[at], hover[at] = cells["value"], _hover(cells)
    figure.add_heatmap(
        z=values,
        hovertext=hover,
        hoverinfo="text",
        hoverongaps=False,
        colorscale=_RAMPS[dark],
        zmin=0 if is_share else np.nanmin(values),
        zmax=np.nanmax(values) or int(is_share),
        xgap=int(len(columns) <= 60),
        ygap=1,
        colorbar={"thickness": 10, "len": min(200, figure.layout.height - 60), "lenmode": "pixels"},
    )
    heat = figure.data[0]
    heat.colorbar.title = {"text": "Share" if is_share else "Mean", "font_size": 12}
    heat.colorbar.update(y=1, yanchor="top", ypad=4, outlinewidth=0, tickformat="~%" if is_share else ",~g")
    figure.update_xaxes(showgrid=False, automargin=True)
    if len(columns) <= _MOST_WRITTEN:
        numbers = [["" if np.isnan(each) else written(each, is_share) for each in row] for row in values]
        heat.update(
            text=[[*map(plotly_text, row)] for row in numbers], texttemplate="%{text}", textfont_size=10
        )
    if times is not None and (events or len(columns) > _MOST_DATES):
        starts = wall_clock(times).to_numpy()
        last = starts[-1] - starts[-2] if len(starts) > 1 else np.timedelta64(1, "D")
        heat.x = np.append(starts, starts[-1] + last)  # the cells' edges
        figure.update_xaxes(type="date", ticks="outside", tickcolor=NEUTRAL)
        if events:
            mark_events(figure, events, starts)
        return figure
    letters = int((_PLOT_WIDTH - 60 - figure.layout.margin.l) / len(columns) / (LETTER_WIDTH - 0.5))
    lies_flat = all(len(word) <= letters for name in columns for word in name.split())
    ticks = [wrap(name, letters if lies_flat else 24) for name in columns]
    figure.update_xaxes(tickvals=[*range(len(columns))], ticktext=ticks, tickangle=0 if lies_flat else -90)
    tall = LINE_HEIGHT * max(tick.count("<br>") + 1 for tick in ticks)
    below = 10 + (tall if lies_flat else LETTER_WIDTH * min(max(map(len, columns)), 24))
    return figure.update_layout(margin_b=below, height=figure.layout.height - 60 + below)


def filled_map(cells: pd.DataFrame, places: pd.DataFrame, title: str, is_share: bool, dark: bool) -> Map:
    """`row` is the position in `places`. The view goes by the cells' `posts`."""
    edges = round_steps(cells["value"].min(), cells["value"].max(), _CLASSES)
    unit, times = ("%", 100) if is_share else ("", 1)
    names = [f"{times * low:,.12g} to {times * high:,.12g}{unit}" for low, high in pairwise(edges)]
    colors = sample_colorscale(_RAMPS[dark], np.linspace(0.08, 1, len(names)).tolist())
    paints = [("#" + bytes(map(round, unlabel_rgb(color))).hex(), 1.0) for color in colors]
    scale = Scale(title, edges[1:-1].tolist(), names, paints)
    rows = places.iloc[cells["row"]].assign(value=cells["value"].array, tooltip=cells["tooltip"].array)
    return Map(scale.paint(rows, "value"), scale, {"weights": cells["posts"].to_numpy()})


def _with_rows(names: Sequence[str], least_height: int, around: int) -> go.Figure:
    ticks = [wrap(name, _NAME_LETTERS).replace("<br>", " <br>") + " " for name in names]
    lines = max(tick.count("<br>") + 1 for tick in ticks)
    figure = blank_figure(max(len(names) * max(least_height, 14 * lines + 2), 100) + around)
    label_rows(figure, ticks)
    width = (LETTER_WIDTH - 1) * min(max(map(len, names)), _NAME_LETTERS) + 20
    return figure.update_layout(yaxis_tickfont_size=12, margin={"l": width, "r": 16})


def _hover(cells: pd.DataFrame) -> list[str]:
    return [plotly_text(tooltip).replace("\n", "<br>") for tooltip in cells["tooltip"]]
