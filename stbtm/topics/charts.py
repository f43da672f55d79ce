"""The topics as a list and as a map, a topic's words, a search, the repeats, and two groups compared."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.colors import CLEAR, NEUTRAL, topic_color
from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import (
    LETTER_WIDTH,
    LINE_HEIGHT,
    blank_figure,
    labelled_rows,
    name_tick,
    row_bars,
    row_targets,
    share_bars,
    words_that_fit,
)
from stbtm.charts.wording import counted, percent, topic_name

_LONGEST_BAR, _WORDS_START = 0.2, 0.31  # of the overview's width
_MOST_NAMED = 30  # on the map; more words would cover each other
_MAP_PIXELS = 400  # between its farthest circles, on a laptop
_SIDES = {"top center": (0, 1), "bottom center": (0, -1), "middle right": (1, 0), "middle left": (-1, 0)}
FOUND_COLOR = "#6b7fa8"  # no topic's
_REPEAT_COLOR, _MARKED_COLOR = "#94a4a2", "#2c6fb0"
_OPENING_LETTERS = 36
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


def topic_shares(topics: pd.DataFrame) -> go.Figure:
    """Rows of `topics()` as bars. A click gives [topic]."""
    ticks = [name_tick(topic_name(row.topic, row.label), 30) for row in _rows(topics)]
    texts = [percent(row.share) + " · mixed" * row.mixed for row in _rows(topics)]
    shares, colors = topics["share"].fillna(0), list(map(topic_color, topics["topic"]))
    return share_bars(ticks, shares, texts, colors, ids=topics["topic"], row_height=40)


def _further_words(row: Any) -> str:
    in_label = set(row.label.replace(",", " ").split())
    words = words_that_fit((word for word in row.words if word not in in_label), 50 - 8 * row.mixed)
    return "<b>Mixed</b> · " * row.mixed + plotly_text(words)


def word_chart(words: pd.DataFrame, topic: int) -> go.Figure:
    """`Model.top_words()` as bars."""
    ticks, chances = [name_tick(word, 24) for word in words["word"]], words["probability"]
    return share_bars(ticks, chances, map(percent, chances), topic_color(topic), row_height=19)


def topic_map_chart(topics: pd.DataFrame, marked: int | None) -> go.Figure:
    """`topic_map()` as numbered circles that grow with the shares. A click gives [topic]."""
    rows = _rows(topics)
    named = len(rows) <= _MOST_NAMED
    sizes = np.fmax((38 if named else 30) * np.sqrt(topics["share"] / topics["share"].max()), 16).to_numpy()
    at = {"x": topics["x"], "y": topics["y"], "mode": "markers+text", "cliponaxis": False}
    figure = blank_figure(500).add_scatter(
        **at,
        text=[f"<b>{row.topic}</b>" for row in rows],
        marker={
            "color": [topic_color(row.topic) for row in rows],
            "size": sizes,
            "opacity": 0.6,
            "line": {"color": NEUTRAL, "width": [4 * (row.topic == marked) for row in rows]},
        },
        customdata=[[row.topic] for row in rows],
        hovertext=[_heading(row) + counted(row.posts, "post") for row in rows],
        hoverinfo="text",
    )
    if named:
        names = [textwrap.wrap(row.label.split(",")[0], 14) or [""] for row in rows]
        figure.add_scatter(
            **at,
            text=["<br>".join(map(plotly_text, lines)) for lines in names],
            textposition=clearest_sides(topics[["x", "y"]].to_numpy(), sizes, names),
            marker={"color": CLEAR, "size": sizes, "line_width": 0},
            hoverinfo="skip",
        )
    figure.update_layout(margin={"l": 10, "r": 10, "t": 20, "b": 20}).update_xaxes(visible=False)
    return figure.update_yaxes(visible=False, scaleanchor="x")


def clearest_sides(points: np.ndarray, sizes: np.ndarray, names: list[list[str]]) -> list[str]:
    """For each circle, the side on which the lines of its name cover least of the other circles and names."""
    centres = points * _MAP_PIXELS / (np.ptp(points, axis=0).max() or 1)
    boxes, halves = centres, np.column_stack([sizes, sizes]) / 2
    sides = []
    for centre, size, lines in zip(centres, sizes, names, strict=True):
        half = np.array([LETTER_WIDTH * max(map(len, lines)), LINE_HEIGHT * len(lines)]) / 2
        places = centre + np.array(list(_SIDES.values())) * (half + size / 2 + 2)
        overlaps = np.maximum(half + halves - np.abs(places[:, None] - boxes), 0)
        best = int(overlaps.prod(axis=2).sum(axis=1).argmin())
        boxes, halves = np.vstack([boxes, places[best]]), np.vstack([halves, half])
        sides.append(list(_SIDES)[best])
    return sides


def search_chart(found: pd.DataFrame) -> go.Figure:
    """`search()` as bars. A click gives [topic]."""
    texts = [f"{row.posts:,} · {percent(row.of_topic)}" for row in _rows(found)]
    hover = [plotly_text(f"{percent(share)} of the posts found that are counted") for share in found["share"]]
    return _bars_of_posts(found, 0.5, texts, hover)


def posts_over_time(periods: pd.DataFrame) -> go.Figure:
    """`time, posts` as bars. Where there is a `total`, pointing at a bar tells it."""
    of_total = " of %{customdata:,} counted" * ("total" in periods)
    figure = blank_figure(170).add_bar(
        x=periods["time"].dt.tz_localize(None),
        y=periods["posts"],
        marker={"color": FOUND_COLOR, "line_width": 0},
        customdata=periods.get("total"),
        hovertemplate=f"%{{x}}<br>%{{y:,}}{of_total} posts<extra></extra>",
    )
    return figure.update_layout(
        xaxis_automargin=True, yaxis={"automargin": True, "title_text": "posts", "title_font_size": 12}
    )


def repeat_chart(groups: pd.DataFrame, marked: int | None) -> go.Figure:
    """`repeats()` as bars, each named by the opening words of its text. A click gives [group]."""
    rows = _rows(groups)
    openings = ["".join(textwrap.wrap(" ".join(row.text.split()), _OPENING_LETTERS)[:1]) for row in rows]
    return share_bars(
        [plotly_text(f"{row.group} · {opening} ") for row, opening in zip(rows, openings, strict=True)],
        groups["posts"],
        [f"{row.posts:,}" + (f" by {row.authors:,}" if row.authors else "") for row in rows],
        [_MARKED_COLOR if row.group == marked else _REPEAT_COLOR for row in rows],
        ids=groups["group"],
        row_height=25,
    )


def repeater_chart(accounts: pd.DataFrame) -> go.Figure:
    """`repeat_authors()` as bars."""
    ticks = [name_tick(f"@{user}", 25) for user in accounts["user"]]
    texts = [f"{row.posts:,}{' · looks automated' * row.automated}" for row in _rows(accounts)]
    return share_bars(ticks, accounts["posts"], texts, FOUND_COLOR)


def comparison_chart(compared: pd.DataFrame) -> go.Figure:
    """`compare()` in percentage points, with hollow dots where the interval holds zero. A click gives [topic]."""
    rows = _rows(compared)
    difference, low, high = (100 * compared[name] for name in ("difference", "low", "high"))
    colors = [topic_color(row.topic) for row in rows]
    figure = labelled_rows(compared, header=64).add_scatter(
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
        title={"text": "Percentage points more in the<br>← second group · first group →", "font_size": 12},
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
