"""Authors: one over time, and several side by side."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from stbtm.behavior.charts import behavior_palette
from stbtm.behavior.tables import share_columns
from stbtm.charts.colors import NEUTRAL, topic_color
from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import (
    LEGEND_ON_TOP,
    blank_figure,
    label_rows,
    name_tick,
    share_bars,
    stacked_bars,
    topic_tick,
    wrap,
)
from stbtm.charts.wording import counted, percent, period_name, topic_name

_ROW_HEIGHT = 32
_HEADER = 30
_TOPICS_NAMED = 6
_PHONE_LEGEND = 50  # what a legend in one column takes from the plot
INDEX_TITLE = "How far they follow by behavior (β)"


def author_topic_chart(table: pd.DataFrame) -> go.Figure:
    """`author_topics()` as bars. A click gives [topic]."""
    ticks = [topic_tick(row.topic, row.label) for row in table.itertuples()]
    return _shares(table, ticks, [topic_color(topic) for topic in table["topic"]], table["topic"])


def author_behavior_chart(table: pd.DataFrame) -> go.Figure:
    """`author_behaviors()` as bars. A click gives [behavior]."""
    names = table["behavior"].tolist()
    ticks = [f"{plotly_text(name)} " for name in names]
    return _shares(table, ticks, [*behavior_palette(names).values()], table["behavior"])


def author_place_chart(table: pd.DataFrame) -> go.Figure:
    return _shares(table, [name_tick(name, 28) for name in table["name"]], NEUTRAL)


def author_timeline_chart(table: pd.DataFrame, unit: str) -> go.Figure:
    """`author_timeline()` as stacked columns. A click gives [topic]."""
    step = pd.Timedelta(**{f"{unit}s": int(table["periods"].iloc[0])})
    rows = table.sort_values("topic", kind="stable")
    starts = {time: period_name(time, unit) for time in rows["time"].unique()}
    figure = blank_figure(180).add_bar(
        x=rows["time"].dt.tz_localize(None),
        y=rows["posts"],
        offset=0,
        width=0.9 * step.total_seconds() * 1000,
        marker_color=rows["topic"].map(topic_color),
        customdata=rows[["topic"]].to_numpy().tolist(),
        hovertext=_topic_names(rows) + "<br>from " + rows["time"].map(starts),
        hovertemplate="%{hovertext}<br>posts: %{y}<extra></extra>",
        text=rows["topic"].astype(str),
        textposition="inside",
        insidetextanchor="middle",
        textangle=0,
        marker_line={"color": "white", "width": 0.5},
    )
    figure.update_xaxes(automargin=True).update_yaxes(automargin=True)
    figure.update_layout(barmode="stack", uniformtext={"minsize": 9, "mode": "hide"})
    return _name_topics(figure, rows, "posts")


def behavior_mix_chart(table: pd.DataFrame, behaviors: Sequence[str]) -> go.Figure:
    """A row an author, with the number of posts that the shares are of. A click gives [user]."""
    users = table["user"].tolist()
    figure = _author_rows(users)
    for (behavior, color), heading in zip(
        behavior_palette(behaviors).items(), share_columns(behaviors), strict=True
    ):
        name, texts = plotly_text(behavior), [f"{share:.0%}" * (share >= 0.12) for share in table[heading]]
        figure.add_trace(
            _parts(users, users, table[heading], name=name, hovertext=name, text=texts, marker_color=color)
        )
    remarks = [
        f"{posts:,} of<br>" * (posts < written) + counted(written, "post")
        for posts, written in zip(table["posts"], table.get("all_posts", table["posts"]), strict=True)
    ]
    figure.update_traces(textfont_color="#0b0f14")
    for row, remark in enumerate(remarks):
        figure.add_annotation(
            x=1,
            xref="paper",
            y=row,
            xanchor="left",
            text=remark,
            align="left",
            xshift=3,
            font_size=11,
            showarrow=False,
        )
    longest = max((len(remark.split("<br>")[-1]) for remark in remarks), default=0)
    return figure.update_layout(showlegend=True, legend=LEGEND_ON_TOP, margin_r=14 + 6 * longest)


def topic_mix_chart(mixes: pd.DataFrame, users: Sequence[str]) -> go.Figure:
    """A row for each of `users`, from `topic_mixes()`. Wide parts carry their topic's id. A click gives [user]."""
    parts = mixes.sort_values("topic", kind="stable")
    bars = _parts(
        users,
        parts["user"].tolist(),
        parts["share"],
        hovertext=_topic_names(parts),
        text=parts["topic"].astype(str).where(parts["share"] >= 0.07, ""),
        marker_color=parts["topic"].map(topic_color),
        marker_line={"color": "white", "width": 0.5},
    )
    return _name_topics(_author_rows(users).add_trace(bars), parts, "share")


def behavior_index_chart(beta: pd.Series, tau: float) -> go.Figure:
    """The histogram of β_K, with a line at τ."""
    figure = blank_figure(240)
    figure.add_histogram(x=beta, nbinsx=40, marker_color=NEUTRAL, hovertemplate="%{x}: %{y}<extra></extra>")
    figure.add_vline(x=tau, line_color=topic_color(2), annotation_text="threshold")
    figure.update_xaxes(title=INDEX_TITLE, automargin=True).update_yaxes(title="Authors", automargin=True)
    return figure.update_layout(bargap=0.08)


def _name_topics(figure: go.Figure, rows: pd.DataFrame, size: str) -> go.Figure:
    """A legend of the largest topics."""
    figure.update_traces(showlegend=False)
    largest = rows.groupby(["topic", "label"])[size].sum().nlargest(_TOPICS_NAMED).index
    for topic, label in largest:
        key = {"color": topic_color(topic), "symbol": "square", "size": 11}
        figure.add_scatter(
            x=[None], y=[None], mode="markers", marker=key, name=wrap(topic_name(topic, label), 44)
        )
    room = 20 * -(-len(largest) // 2) + 8
    height = figure.layout.height - figure.layout.margin.t + room + _PHONE_LEGEND
    return figure.update_layout(
        showlegend=True, legend=LEGEND_ON_TOP | {"maxheight": 1}, height=height, margin_t=room
    )


def _topic_names(rows: pd.DataFrame) -> pd.Series:
    labels = dict(zip(rows["topic"], rows["label"], strict=True))
    return rows["topic"].map({topic: plotly_text(topic_name(topic, labels[topic])) for topic in labels})


def _shares(
    table: pd.DataFrame, ticks: Sequence[str], colors: str | Sequence[str], ids: pd.Series | None = None
) -> go.Figure:
    figure = share_bars(ticks, table["share"], map(percent, table["share"]), colors, ids=ids)
    hover = [
        f"posts: {row['posts']:,}"
        + (f"<br>{percent(row['overall'])} among all authors" if "overall" in row else "")
        for row in table.to_dict("records")
    ]
    return figure.update_traces(hovertext=hover, hoverinfo="text")


def _author_rows(users: Sequence[str]) -> go.Figure:
    figure = blank_figure(_ROW_HEIGHT * len(users) + _HEADER + 10)
    label_rows(figure, [name_tick(f"@{user}", 24) for user in users])
    figure.update_xaxes(visible=False, range=[0, 1])
    return figure.update_layout(barmode="stack", margin_t=_HEADER, uniformtext={"minsize": 9, "mode": "hide"})


def _parts(rows: Sequence[str], users: Sequence[str], shares: pd.Series, **looks: Any) -> go.Bar:
    return stacked_bars(
        shares,
        [rows.index(user) for user in users],
        customdata=[[user] for user in users],
        hovertemplate="%{hovertext}: %{x:.1%}<extra></extra>",
        **looks,
    )
