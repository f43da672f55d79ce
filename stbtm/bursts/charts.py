"""Topics over time, with their bursts marked."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.colors import FAINT, NEUTRAL, topic_color
from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import blank_figure, topic_rows
from stbtm.charts.lines import band, mark_events, wall_clock
from stbtm.charts.wording import counted, percent, posts_with_a_topic

_PROMINENT = 20  # bursts; the rest get smaller marks
_AXIS_TITLES = {"posts": "posts", "share": "share of posts"}


def all_timelines(
    timeline: pd.DataFrame,
    bursts: pd.DataFrame,
    labels: Mapping[int, str],
    measure: str = "posts",
) -> go.Figure:
    """Each topic's "posts" or "share", scaled to its own peak. A click gives [topic, burst]."""
    ids = timeline["topic"].unique().tolist()
    figure = topic_rows(ids, labels, header=30).update_layout(margin_t=38)  # dates take two lines
    values = _with_gaps(timeline, measure)
    peaks = values.groupby(timeline["topic"]).transform("max").clip(lower=1e-9)
    rows = timeline["topic"].map({topic: row for row, topic in enumerate(ids)})
    drawn = timeline.assign(height=rows + 0.4 - 0.8 * values / peaks)
    clock, heights = wall_clock(drawn["time"]).to_numpy(), drawn["height"].to_numpy(np.float32)
    line = {"type": "scatter", "mode": "lines", "hoverinfo": "skip"}
    figure.add_traces(
        [
            line | _along(clock[at]) | {"y": heights[at], "line": {"color": topic_color(topic), "width": 1.6}}
            for topic, at in drawn.groupby("topic").indices.items()
        ]
    )
    if len(alone := drawn[_stands_alone(drawn)]):
        dots = {"size": 5, "color": [topic_color(topic) for topic in alone["topic"]]}
        figure.add_scatter(
            x=wall_clock(alone["time"]), y=alone["height"], mode="markers", marker=dots, hoverinfo="skip"
        )
    figure.add_trace(_burst_markers(drawn, bursts, "height"))
    return figure.update_xaxes(side="top", showgrid=True, gridcolor=FAINT, type="date", automargin=True)


def one_timeline(
    timeline: pd.DataFrame,
    bursts: pd.DataFrame,
    topic: int,
    measure: str = "posts",
    events: Mapping[str, str] | None = None,
) -> go.Figure:
    """One topic's "posts" or "share", over the number of active authors. A click gives [topic, burst]."""
    periods = timeline[timeline["topic"] == topic]
    time, values, color = wall_clock(periods["time"]), _with_gaps(periods, measure), topic_color(topic)
    partial = periods["coverage"] == "partial"
    figure = blank_figure(320)
    if measure == "share":
        figure.add_trace(band(time.to_numpy(), periods["low"], periods["high"], color))
    figure.add_scatter(
        x=time,
        y=values,
        mode="lines+markers",
        line={"color": color, "width": 2},
        marker={
            "size": np.select([partial, _stands_alone(periods)], [8, 6], 2),
            "symbol": np.where(partial, "circle-open", "circle"),
            "line_color": color,
        },
        text=[_period_text(period) for period in periods.itertuples()],
        hovertemplate="%{x}<br>%{text}<extra></extra>",
    )
    noun, active = (
        ("authors", periods["authors"]) if periods["authors"].notna().all() else ("posts", periods["total"])
    )
    figure.add_bar(
        x=time,
        y=active,
        yaxis="y2",
        marker={"color": NEUTRAL, "opacity": np.where(partial, 0.25, 0.6), "line_width": 0},
        hovertemplate=f"%{{x}}<br>%{{y:,}} {noun}, on any topic<extra></extra>",
    )
    figure.add_trace(_burst_markers(periods, bursts, measure))
    if events:
        mark_events(figure, events, time.to_numpy())
    axis = {"rangemode": "tozero", "automargin": True, "fixedrange": True, "title_font_size": 12}
    return figure.update_layout(
        xaxis={"anchor": "y2", "automargin": True},
        yaxis=axis
        | {
            "title_text": _AXIS_TITLES[measure],
            "domain": [0.3, 0.97],
            "tickformat": "~%" if measure == "share" else ",",
        },
        yaxis2=axis | {"title_text": noun, "domain": [0, 0.2], "nticks": 2, "showgrid": False},
    )


def _along(times: np.ndarray) -> dict[str, Any]:
    """Even times as a start and a step, which spares the browser reading each date of each topic."""
    steps = np.unique(np.diff(times) / np.timedelta64(1, "ms"))
    return {"x0": str(pd.Timestamp(times[0])), "dx": steps[0]} if len(steps) == 1 else {"x": times}


def _with_gaps(periods: pd.DataFrame, measure: str) -> pd.Series:
    return periods[measure].where(periods["coverage"] != "gap")


def _stands_alone(periods: pd.DataFrame) -> pd.Series:
    """A period between two gaps needs a dot, as no line reaches it."""
    gap = periods["coverage"] == "gap"
    of_topic = gap.groupby(periods["topic"])
    return ~gap & of_topic.shift(1, fill_value=True) & of_topic.shift(-1, fill_value=True)


def _period_text(period: Any) -> str:
    if pd.isna(period.share):
        return "no counted posts"
    interval = "" if pd.isna(period.low) else f" ({percent(period.low)} to {percent(period.high)})"
    caveat = "<br>only partly collected, or cut by the filter" if period.coverage == "partial" else ""
    whole = posts_with_a_topic(period.all_posts, period.total)
    return f"{counted(period.posts, 'post')}, share {percent(period.share)}{interval}<br>of {whole}{caveat}"


def _at_their_peaks(periods: pd.DataFrame, bursts: pd.DataFrame) -> pd.DataFrame:
    """Each burst with a row of a timeline, whose periods may be longer or shorter: the busiest of its peak."""
    times, posts = wall_clock(periods["time"]).to_numpy(), periods["posts"].to_numpy()
    of_topic, rows = periods.groupby("topic").indices, {}
    bursts = bursts[bursts["topic"].isin(of_topic)].sort_values("burst", ascending=False)  # strongest on top
    for position, burst in enumerate(bursts.itertuples()):
        own, peak = of_topic[burst.topic], burst.peak.tz_localize(None)
        ends = np.array([peak, peak + pd.DateOffset(**{f"{burst.period}s": 1})], times.dtype)
        first, last = np.searchsorted(times[own], ends[0], "right") - 1, np.searchsorted(times[own], ends[1])
        if len(within := own[max(first, 0) : last]):
            rows[position] = within[np.argmax(posts[within])]
    at = periods.iloc[list(rows.values())]
    return bursts.iloc[list(rows)].assign(time=at["time"].array, y=at["y"].array)


def _burst_markers(periods: pd.DataFrame, bursts: pd.DataFrame, height: str) -> go.Scatter:
    if bursts.empty:
        return go.Scatter()
    marked = _at_their_peaks(periods.assign(y=periods[height]).dropna(subset="y"), bursts)
    return go.Scatter(
        x=wall_clock(marked["time"]),
        y=marked["y"],
        mode="markers",
        cliponaxis=False,
        marker={
            "size": np.where(marked["burst"] < _PROMINENT, 12, 7),
            "symbol": "diamond",
            "color": [topic_color(topic) for topic in marked["topic"]],
            "line": {"width": 1.5, "color": NEUTRAL},
        },
        customdata=marked[["topic", "burst"]].to_numpy().tolist(),
        text=[
            f"{plotly_text(', '.join(burst.words[:5]))}<br>{counted(burst.authors, 'author')}"
            for burst in marked.itertuples()
        ],
        hovertemplate="%{x}<br>%{text}<extra></extra>",
    )
