"""The map of topics, the topics that hold a word, and two groups compared."""

from typing import Any, cast

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.colors import CLEAR, NEUTRAL, topic_color
from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import blank_figure, row_targets, topic_rows
from stbtm.charts.wording import counted, percent, shorten, topic_name

_MOST_NAMED = 30  # on the map; more words would cover each other


def topic_map_chart(topics: pd.DataFrame, chosen: int) -> go.Figure:
    """`topic_map()` as circles whose areas follow the shares. A click gives [topic]."""
    rows = list(cast(Any, topics).itertuples())
    named = len(rows) <= _MOST_NAMED
    names = [
        plotly_text(shorten(topic_name(row.topic, row.label.split(",")[0]), 18) if named else row.topic)
        for row in rows
    ]
    figure = blank_figure(500).add_scatter(
        x=topics["x"],
        y=topics["y"],
        mode="markers+text",
        text=[
            f"<b>{name}</b>" if row.topic == chosen else name for name, row in zip(names, rows, strict=True)
        ],
        textposition="top center",
        cliponaxis=False,
        marker={
            "color": [topic_color(row.topic) for row in rows],
            "size": np.maximum((36 if named else 28) * np.sqrt(topics["share"] / topics["share"].max()), 7),
            "opacity": 0.85,
            "line": {"color": NEUTRAL, "width": [4 * (row.topic == chosen) for row in rows]},
        },
        customdata=[[row.topic] for row in rows],
        hovertext=[f"{_heading(row)}{plotly_text(percent(row.share))} of posts" for row in rows],
        hoverinfo="text",
    )
    figure.update_layout(margin={"l": 30, "r": 30, "t": 20}).update_xaxes(visible=False)
    return figure.update_yaxes(visible=False, scaleanchor="x")


def search_chart(found: pd.DataFrame) -> go.Figure:
    """`search()` as bars. A click gives [topic]."""
    rows = list(cast(Any, found).itertuples())
    figure = _rows_of(found).add_bar(
        x=0.5 * found["posts"] / found["posts"].max(),
        y=list(range(len(rows))),
        orientation="h",
        width=0.62,
        marker={"color": [topic_color(row.topic) for row in rows], "cornerradius": 3},
        text=[
            plotly_text(f"{counted(row.posts, 'post')} · {percent(row.of_topic)} of the topic")
            for row in rows
        ],
        textposition="outside",
        textfont_size=12,
        constraintext="none",
        hoverinfo="skip",
    )
    hover = [_heading(row) + plotly_text(f"{percent(row.share)} of the posts found") for row in rows]
    figure.add_trace(row_targets(found["topic"].tolist(), hover))
    return figure.update_xaxes(visible=False, range=[0, 1])


def comparison_chart(compared: pd.DataFrame) -> go.Figure:
    """`compare()` in percentage points, with hollow dots where the interval holds zero. A click gives [topic]."""
    rows = list(cast(Any, compared).itertuples())
    difference, low, high = (100 * compared[name] for name in ("difference", "low", "high"))
    colors = [topic_color(row.topic) for row in rows]
    figure = _rows_of(compared, header=48).add_scatter(
        x=difference,
        y=list(range(len(rows))),
        mode="markers",
        marker={
            "size": 10,
            "color": np.where(is_clear(compared), colors, CLEAR),
            "line": {"color": colors, "width": 2},
        },
        error_x={"array": high - difference, "arrayminus": difference - low, "color": NEUTRAL, "width": 0},
        hoverinfo="skip",
    )
    reach = 1.1 * max(pd.concat([difference, low, high]).abs().max(), 0.1)
    hover = [
        _heading(row) + plotly_text(f"{percent(row.first)} against {percent(row.second)}: {in_points(row)}")
        for row in rows
    ]
    figure.add_trace(
        row_targets(compared["topic"].tolist(), hover).update(base=-reach, x=[2 * reach] * len(rows))
    )
    return figure.update_xaxes(
        range=[-reach, reach],
        side="top",
        zeroline=True,
        zerolinecolor=NEUTRAL,
        title={"text": "← more in the second · percentage points · more in the first →", "font_size": 12},
    )


def is_clear(compared: pd.DataFrame) -> pd.Series:
    """Which rows of `compare()` have an interval that leaves out zero."""
    return (compared["low"] > 0) | (compared["high"] < 0)


def in_points(row: Any) -> str:
    """A row of `compare()` as its difference and interval."""
    interval = "" if pd.isna(row.low) else f" (95% interval {100 * row.low:+.1f} to {100 * row.high:+.1f})"
    return f"{100 * row.difference:+.1f} points{interval}"


def _rows_of(table: pd.DataFrame, header: int = 0) -> go.Figure:
    return topic_rows(table["topic"], dict(zip(table["topic"], table["label"], strict=True)), header)


def _heading(row: Any) -> str:
    return f"<b>{plotly_text(topic_name(row.topic, row.label))}</b><br>"
