"""The charts of effects and of wording."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.colors import FAINT, NEUTRAL, topic_color
from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import LEGEND_ON_TOP, LETTER_WIDTH, LINE_HEIGHT, blank_figure, label_rows, wrap
from stbtm.charts.lines import banded_lines
from stbtm.charts.wording import counted, topic_name

CHANCE = 0.05  # a corrected p-value below it is marked
MOST_SERIES = 5

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down")
_ROW_LETTERS, _SERIES_HEIGHT = 34, 11
_POINTS, _PLAIN_ZERO = "+~g", {"+0": "0"}


def subject_names(table: pd.DataFrame) -> pd.Series:
    """A topic goes by its id and label, and a theme by its name."""
    pairs = zip(table["topic"].tolist(), table["label"], strict=True)
    return pd.Series(
        [label if str(topic) == label else topic_name(topic, label) for topic, label in pairs], table.index
    )


def in_points(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(**{name: 100 * table[name] for name in ("estimate", "low", "high")})


def effect_dots(table: pd.DataFrame, rows: pd.Series, series: pd.Series) -> go.Figure:
    """A dot and an interval for each row of `table`. `rows` and `series` name where it goes, in order of appearance."""
    table = in_points(table)
    (row, names), (line, kinds) = rows.factorize(), series.factorize()
    ticks = [wrap(name, _ROW_LETTERS) for name in names]
    lines = max(tick.count("<br>") for tick in ticks) + 1
    height = max(LINE_HEIGHT * lines, _SERIES_HEIGHT * len(kinds)) + 9
    legend = LINE_HEIGHT * (len(kinds) > 1) * (2 + sum(map(len, kinds)) // 50)
    figure = blank_figure(height * len(ticks) + legend + 60)
    for number, name in enumerate(kinds):
        own, color = table[line == number], topic_color(number)
        y = row[line == number] + 0.75 * (number - (len(kinds) - 1) / 2) / len(kinds)
        marker = {
            "symbol": _SYMBOLS[number],
            "size": 8,
            "color": color,
            "line": {"color": color, "width": 1.5},
        }
        figure.add_scatter(
            x=own["estimate"],
            y=y,
            mode="markers",
            marker=marker
            | {"symbol": np.where(own["p_adjusted"] < CHANCE, _SYMBOLS[number], f"{_SYMBOLS[number]}-open")},
            error_x={
                "array": (own["high"] - own["estimate"]).fillna(0),
                "width": 0,
                "thickness": 1.5,
                "color": color,
            },
            hovertext=[*map(_said, rows[own.index], series[own.index], own.to_dict("records"))],
            hoverinfo="text",
            showlegend=False,
        )
        figure.add_scatter(x=[None], y=[None], mode="markers", marker=marker, name=plotly_text(name))
    label_rows(figure, ticks)
    figure.update_yaxes(ticklabelstandoff=6)
    for stripe in range(0, len(ticks), 2):
        figure.layout.shapes += (
            {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "y0": stripe - 0.5, "y1": stripe + 0.5}
            | {"fillcolor": FAINT, "opacity": 0.45, "line": {"width": 0}, "layer": "below"},
        )
    _around_zero(figure)
    # The rows may run past the window, so the scale goes on top unless a legend is there.
    figure.update_xaxes(range=_span(table), side="bottom" if legend else "top")
    return figure.update_layout(
        showlegend=len(kinds) > 1, legend=LEGEND_ON_TOP, margin={"t": legend, "r": 16}
    )


def effect_lines(table: pd.DataFrame, series: pd.Series, events: Mapping[str, str] | None) -> go.Figure:
    """The gap in each period."""
    periods = table["within"][table["estimate"].notna()]
    drawn = in_points(table).assign(series=series)[table["within"].between(periods.min(), periods.max())]
    figure = banded_lines(drawn, "within", "estimate", "series", events=events, tickformat=_POINTS)
    return figure.update_yaxes(labelalias=_PLAIN_ZERO).update_traces(
        hovertemplate="<b>%{fullData.name}</b><br>%{x}: %{y:+.1f} points<extra></extra>",
        selector={"mode": "lines+markers"},
    )


def word_bars(table: pd.DataFrame, names: Sequence[str]) -> go.Figure:
    """The first group's words go right and the second's left. Each word stands across the axis from its bar."""
    legend = LINE_HEIGHT * (1 + sum(wrap(name, 60).count("<br>") + 1 for name in names))
    figure, row = blank_figure(20 * len(table) + legend + 60), np.arange(len(table))
    for number, (name, side, sign) in enumerate(zip(names, ("first", "second"), (1, -1), strict=True)):
        is_own = (table["score"] * sign > 0).to_numpy()
        own, color = table[is_own], topic_color(number)
        said = [
            f"{one:.1f} vs {other:.1f}"
            for one, other in zip(own["first_rate"], own["second_rate"], strict=True)
        ]
        figure.add_bar(
            x=own["score"],
            y=row[is_own],
            orientation="h",
            marker={
                "color": np.where(own["p_adjusted"] < CHANCE, color, FAINT),
                "line": {"color": color, "width": 1},
            },
            text=said,
            textposition="outside",
            textfont_size=11,
            constraintext="none",
            cliponaxis=False,
            hovertext=[
                f"{plotly_text(word)}: {counted(authors, 'author')}"
                for word, authors in zip(own["word"], own[f"{side}_authors"], strict=True)
            ],
            hoverinfo="text",
            showlegend=False,
        )
        figure.add_scatter(
            x=np.zeros(len(own)),
            y=row[is_own],
            mode="text",
            text=[f" {plotly_text(word)} " for word in own["word"]],
            textposition="middle left" if sign > 0 else "middle right",
            textfont_size=13,
            cliponaxis=False,
            hoverinfo="skip",
            showlegend=False,
        )
        arrow = "To the right" if sign > 0 else "To the left"
        swatch = {"symbol": "square", "size": 12, "color": color}
        figure.add_scatter(
            x=[None], y=[None], mode="markers", marker=swatch, name=wrap(f"{arrow}: {name}", 60)
        )
    reach = 1.4 * np.max(table["score"].abs().to_numpy(), initial=1)
    _around_zero(figure)
    figure.update_xaxes(range=[-reach, reach], showgrid=False, ticks="outside")
    figure.update_yaxes(visible=False, range=[len(table) - 0.5, -0.5])
    return figure.update_layout(
        barmode="overlay",
        bargap=0.3,
        showlegend=True,
        legend=LEGEND_ON_TOP | {"orientation": "v"},
        margin={"t": legend, "l": LETTER_WIDTH, "r": LETTER_WIDTH},
    )


def _span(table: pd.DataFrame) -> list[float]:
    """Zero and every dot, with its interval. An interval far wider than the rest runs off the chart."""
    reach = (table["high"] - table["estimate"]).fillna(0)
    reach = reach.clip(upper=max(3 * reach.median(), table["estimate"].abs().max()))
    low, high = min((table["estimate"] - reach).min(), 0), max((table["estimate"] + reach).max(), 0)
    room = 0.04 * (high - low) or 1
    return [low - room, high + room]


def _around_zero(figure: go.Figure) -> None:
    figure.update_xaxes(zeroline=True, zerolinecolor=NEUTRAL, zerolinewidth=1)
    figure.update_xaxes(
        tickformat=_POINTS, labelalias=_PLAIN_ZERO, gridcolor=FAINT, showgrid=True, automargin=True
    )


def _said(name: str, series: str, row: Mapping[Any, Any]) -> str:
    sure = f"{row['low']:+.1f} to {row['high']:+.1f}, corrected p = {row['p_adjusted']:.2g}"
    sure = "no interval" if np.isnan(row["low"]) else sure
    return f"<b>{plotly_text(name)}</b><br>{plotly_text(series)}<br>{row['estimate']:+.1f} points ({sure})"
