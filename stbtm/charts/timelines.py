"""Topics over time, with their bursts marked."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.colors import FAINT, NEUTRAL, topic_color
from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import blank_figure, topic_rows
from stbtm.charts.wording import counted


def all_timelines(
    timeline: pd.DataFrame, bursts: pd.DataFrame, labels: Mapping[int, str], chosen: int | None = None
) -> go.Figure:
    """A small timeline of posts for each topic, scaled to its own peak. A click gives [topic, burst]."""
    ids = timeline["topic"].unique().tolist()
    figure = topic_rows(ids, labels, chosen, header=24)
    peaks = timeline.groupby("topic")["posts"].transform("max").clip(lower=1)
    rows = timeline["topic"].map({topic: row for row, topic in enumerate(ids)})
    drawn = timeline.assign(height=rows + 0.4 - 0.8 * timeline["posts"] / peaks)
    for topic, periods in drawn.groupby("topic"):
        figure.add_scatter(
            x=_wall_clock(periods["time"]),
            y=periods["height"],
            mode="lines",
            line={"color": topic_color(topic), "width": 1.6},
            hoverinfo="skip",
        )
    figure.add_trace(_burst_markers(drawn, bursts, "height"))
    return figure.update_xaxes(side="top", showgrid=True, gridcolor=FAINT, automargin=True)


def topic_timeline(timeline: pd.DataFrame, bursts: pd.DataFrame, topic: int) -> go.Figure:
    """One topic's posts in each period. A click gives [topic, burst]."""
    periods = timeline[timeline["topic"] == topic]
    figure = blank_figure(160)
    figure.add_scatter(
        x=_wall_clock(periods["time"]),
        y=periods["posts"],
        mode="lines",
        fill="tozeroy",
        line={"color": topic_color(topic), "width": 2},
        text=periods["share"],
        hovertemplate="%{x}<br>%{y:,} posts, %{text:.1%} of all then<extra></extra>",
    )
    figure.add_trace(_burst_markers(periods, bursts, "posts"))
    figure.update_xaxes(automargin=True)
    return figure.update_yaxes(title="posts", rangemode="tozero", automargin=True)


def _burst_markers(periods: pd.DataFrame, bursts: pd.DataFrame, height: str) -> go.Scatter:
    if bursts.empty:
        return go.Scatter()
    heights = periods[["topic", "time"]].assign(y=periods[height])
    marked = bursts.merge(heights, left_on=["topic", "peak"], right_on=["topic", "time"])
    return go.Scatter(
        x=_wall_clock(marked["peak"]),
        y=marked["y"],
        mode="markers",
        cliponaxis=False,
        marker={
            "size": 11,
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


def _wall_clock(times: pd.Series) -> pd.Series:
    """Plotly knows no time zones, so it is given the local clock's reading."""
    return times.dt.tz_localize(None)
