"""The topics as a list and as a map, a topic's words, a search, and two groups compared."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.colors import CLEAR, NEUTRAL, topic_color
from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import blank_figure, labelled_rows, name_tick, row_bars, row_targets, share_bars
from stbtm.charts.wording import counted, percent, shorten, topic_name

_LONGEST_BAR, _WORDS_START = 0.2, 0.31  # of the overview's width
_MOST_NAMED = 30  # on the map; more words would cover each other
MIXED = "Many of its posts are about other things than its label says."


def topic_overview(topics: pd.DataFrame) -> go.Figure:
    """A row for each of `topics()`: its share as a bar, then the words that its label leaves out."""
    rows = _rows(topics)
    texts = [percent(row.share) if row.posts else "no posts" for row in rows]
    hover = [f"{counted(row.posts, 'post')}<br>" + plotly_text(", ".join(row.words)) for row in rows]
    return _bars_of_posts(topics, _LONGEST_BAR, texts, hover).add_scatter(
        x=[_WORDS_START] * len(rows),
        y=list(range(len(rows))),
        mode="text",
        text=[_further_words(row) for row in rows],
        textposition="middle right",
        textfont_size=13,
        hoverinfo="skip",
    )


def _further_words(row: Any) -> str:
    in_label = set(row.label.replace(",", " ").split())
    words = ", ".join(word for word in row.words if word not in in_label)
    return "<b>Mixed</b> · " * row.mixed + plotly_text(shorten(words, 56 - 8 * row.mixed))


def word_chart(words: pd.DataFrame, topic: int) -> go.Figure:
    """`Model.top_words()` as bars."""
    ticks, chances = [name_tick(word, 24) for word in words["word"]], words["probability"]
    return share_bars(ticks, chances, map(percent, chances), topic_color(topic), row_height=19)


def topic_map_chart(topics: pd.DataFrame, chosen: int) -> go.Figure:
    """`topic_map()` as circles whose areas follow the shares. A click gives [topic]."""
    rows = _rows(topics)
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
            "size": np.fmax((36 if named else 28) * np.sqrt(topics["share"] / topics["share"].max()), 7),
            "opacity": 0.85,
            "line": {"color": NEUTRAL, "width": [4 * (row.topic == chosen) for row in rows]},
        },
        customdata=[[row.topic] for row in rows],
        hovertext=[_heading(row) + counted(row.posts, "post") for row in rows],
        hoverinfo="text",
    )
    figure.update_layout(margin={"l": 30, "r": 30, "t": 20}).update_xaxes(visible=False)
    return figure.update_yaxes(visible=False, scaleanchor="x")


def search_chart(found: pd.DataFrame) -> go.Figure:
    """`search()` as bars. A click gives [topic]."""
    texts = [f"{counted(row.posts, 'post')} · {percent(row.of_topic)} of the topic" for row in _rows(found)]
    hover = [plotly_text(f"{percent(share)} of the posts found that are counted") for share in found["share"]]
    return _bars_of_posts(found, 0.5, texts, hover)


def comparison_chart(compared: pd.DataFrame) -> go.Figure:
    """`compare()` in percentage points, with hollow dots where the interval holds zero. A click gives [topic]."""
    rows = _rows(compared)
    difference, low, high = (100 * compared[name] for name in ("difference", "low", "high"))
    colors = [topic_color(row.topic) for row in rows]
    figure = labelled_rows(compared, header=48).add_scatter(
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


def _bars_of_posts(table: pd.DataFrame, longest: float, texts: list[str], hover: list[str]) -> go.Figure:
    bars = row_bars(
        longest * table["posts"] / max(table["posts"].max(), 1),
        width=0.62,
        marker={"color": list(map(topic_color, table["topic"])), "cornerradius": 3},
        text=list(map(plotly_text, texts)),
    )
    hover = [_heading(row) + text for row, text in zip(_rows(table), hover, strict=True)]
    figure = labelled_rows(table).add_traces([bars, row_targets(table["topic"].tolist(), hover)])
    return figure.update_xaxes(visible=False, range=[0, 1])


def _rows(table: pd.DataFrame) -> list[Any]:
    return list(table.itertuples())


def _heading(row: Any) -> str:
    return f"<b>{plotly_text(topic_name(row.topic, row.label))}</b><br>"
