"""How each topic is posted: its shares, its place among the behaviors, and Qiu's comparisons of models."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, cast

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.special import entr

from stbtm.charts.colors import FAINT, NEUTRAL, behavior_color, topic_color
from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import (
    LEGEND_ON_TOP,
    ROW_HEIGHT,
    blank_figure,
    label_rows,
    labelled_rows,
    name_tick,
    row_targets,
    share_bars,
    stacked_bars,
    topic_rows,
    words_that_fit,
    wrap,
)
from stbtm.charts.wording import counted, percent, topic_name
from stbtm.reading import BEHAVIORS
from stbtm.sampling.kinds import KINDS

# Light enough for dark figures to be read on them.
_OWN_COLORS = ("#56b4e9", "#ee8866", "#bbcc33", "#b39ddb", "#eedd88", "#44bb99", "#ffaabb", "#c7a98b")
_LEADERS_WIDTH = 3.5  # in shares: what a bar leaves is for the topic's words
_PAPER_CORNERS = ["post", "retweet", "reply"]
_CORNERS = np.array([[0, 0], [0.5, np.sqrt(0.75)], [1, 0]])
_SPACE_HEIGHT = 480


def behavior_palette(behaviors: Sequence[str]) -> dict[str, str]:
    """The usual four keep their colours, and a user's own kinds each get another."""
    own = (behavior for behavior in behaviors if behavior not in BEHAVIORS)
    return {behavior: behavior_color(behavior) for behavior in behaviors} | dict(zip(own, cycle(_OWN_COLORS)))


def behavior_chart(shares: pd.DataFrame, labels: Mapping[int, str]) -> go.Figure:
    """`behavior_shares()` as stacked bars with the entropy beside them. A click gives [topic, behavior]."""
    figure = topic_rows(shares.index.tolist(), labels, header=28)
    return _stack_behaviors(figure, shares, shares.index.tolist())


def behavior_bars(shares: pd.DataFrame, behaviors: Sequence[str]) -> go.Figure:
    """`behavior, share`, for some of `behaviors`."""
    names, palette = shares["behavior"].tolist(), behavior_palette(behaviors)
    ticks, colors = [name_tick(name, 32) for name in names], [palette[name] for name in names]
    return share_bars(ticks, shares["share"], map(percent, shares["share"]), colors)


def leaders_chart(leaders: pd.DataFrame, color: str) -> go.Figure:
    """One behavior's rows of `behavior_topics()`, with their words. A click gives [topic, behavior]."""
    figure = labelled_rows(leaders)
    rows = list(range(len(leaders)))
    clicks = leaders[["topic", "behavior"]].to_numpy().tolist()
    hover = [
        f"{counted(row.posts, 'post')}, {row.lift:.1f} times the usual share<br>{plotly_text(', '.join(row.words))}"
        for row in cast(Any, leaders).itertuples()
    ]
    figure.add_bar(
        x=leaders["share"], y=rows, orientation="h", width=0.72, marker_color=color, hoverinfo="skip"
    )
    figure.add_scatter(
        x=leaders["share"] + 0.04,
        y=rows,
        mode="text",
        textposition="middle right",
        text=[
            f"<b>{percent(share)}</b>  {plotly_text(words_that_fit(words, 44))}"
            for share, words in zip(leaders["share"], leaders["words"], strict=True)
        ],
        hoverinfo="skip",
    )
    targets = row_targets(leaders["topic"].tolist(), hover)
    figure.add_trace(targets.update(x=[_LEADERS_WIDTH] * len(rows), customdata=clicks))
    return figure.update_xaxes(visible=False, range=[0, _LEADERS_WIDTH])


def _stack_behaviors(figure: go.Figure, shares: pd.DataFrame, ids: Sequence[int]) -> go.Figure:
    """Fills a figure's rows with those of `shares`. A click gives [id, behavior]."""
    rows = list(range(len(ids)))
    for behavior, color in behavior_palette(shares.columns.tolist()).items():
        bars = stacked_bars(
            shares[behavior],
            rows,
            name=plotly_text(behavior),
            marker_color=color,
            text=[f"{share:.0%}" if share >= 0.08 else "" for share in shares[behavior]],
            textfont={"size": 12, "color": "#0b0f14"},
            customdata=[[each, behavior] for each in ids],
            hovertemplate="%{fullData.name}: %{x:.1%}<extra></extra>",
        )
        figure.add_trace(bars)
    entropy_at = 1.08
    figure.add_scatter(
        x=[entropy_at] * len(ids),
        y=rows,
        mode="text",
        text=[
            "no posts" if np.isnan(value) else f"{value:.2f}" for value in entr(shares.to_numpy()).sum(axis=1)
        ],
        hoverinfo="skip",
        showlegend=False,
    )
    figure.add_annotation(
        x=entropy_at, y=1, yref="paper", yanchor="bottom", yshift=4, text="entropy", showarrow=False
    )
    figure.update_xaxes(visible=False, range=[0, 1.16])
    return figure.update_layout(barmode="stack", showlegend=True, legend=LEGEND_ON_TOP)


def corner_behaviors(overall: pd.Series) -> list[str]:
    """The paper's three where the data has them, else the commonest three, or two."""
    present = overall[overall > 0]
    return _PAPER_CORNERS if set(_PAPER_CORNERS) <= set(present.index) else present.nlargest(3).index.tolist()


def behavior_space(
    shares: pd.DataFrame, overall: pd.Series, posts: pd.Series, labels: Mapping[int, str], marked: int | None
) -> go.Figure:
    """Qiu's Figure 5: a triangle, or with two behaviors one's share against topic size. A click gives [topic]."""
    shares = shares.dropna()
    ids, sizes, corners = shares.index.tolist(), posts.loc[shares.index].to_numpy(), corner_behaviors(overall)
    figure = blank_figure(_SPACE_HEIGHT)
    if len(corners) == 3:
        _draw_triangle(figure, corners, overall[corners].to_numpy())
        x, y = _placed(shares[corners].to_numpy()).T
    else:
        x, y = shares[corners[1]].to_numpy(), sizes
        title = f"{plotly_text(corners[1])} (the rest is {plotly_text(corners[0])})"
        figure.update_xaxes(title=title, tickformat=".0%", range=[-0.04, 1.04], automargin=True)
        figure.update_yaxes(title="posts", rangemode="tozero", automargin=True)
        figure.add_vline(
            overall[corners[1]], line={"color": NEUTRAL, "dash": "dot"}, annotation_text="all posts"
        )
    hover = [
        f"<b>{plotly_text(topic_name(topic, labels[topic]))}</b><br>{counted(size, 'post')}<br>"
        + "<br>".join(f"{plotly_text(name)}: {percent(share)}" for name, share in row.nlargest(6).items())
        for topic, size, (_, row) in zip(ids, sizes, shares.iterrows(), strict=True)
    ]
    return figure.add_scatter(
        x=x,
        y=y,
        mode="markers+text",
        text=[f"<b>{topic}</b>" if topic == marked else str(topic) for topic in ids],
        textposition="top center",
        marker={
            "color": [topic_color(topic) for topic in ids],
            "size": 7 + 15 * np.sqrt(sizes / sizes.max()),
            "opacity": 0.85,
            "line": {"color": NEUTRAL, "width": [4 if topic == marked else 0 for topic in ids]},
        },
        customdata=[[topic] for topic in ids],
        hovertext=hover,
        hoverinfo="text",
    )


def _placed(shares: np.ndarray) -> np.ndarray:
    return shares / shares.sum(axis=-1, keepdims=True) @ _CORNERS


def _draw_triangle(figure: go.Figure, corners: list[str], overall: np.ndarray) -> None:
    for corner, name in enumerate(corners):
        here, *others = np.roll(_CORNERS, -corner, axis=0)
        for share in (0, 0.25, 0.5, 0.75):
            (x0, y0), (x1, y1) = (share * here + (1 - share) * other for other in others)
            line = {"color": FAINT if share else NEUTRAL, "width": 1}
            figure.add_shape(type="line", x0=x0, y0=y0, x1=x1, y1=y1, line=line, layer="below")
        text = f"<b>{wrap(name, 20)}</b>"
        figure.add_annotation(x=here[0], y=here[1], text=text, showarrow=False, yshift=30 if here[1] else -20)
    x, y = _placed(overall)
    figure.add_annotation(x=x, y=y, text="✚", showarrow=False, font_size=16)
    figure.update_xaxes(visible=False, range=[-0.1, 1.1])
    figure.update_yaxes(visible=False, range=[-0.08, 0.96], scaleanchor="x")


def entropy_chart(entropies: pd.DataFrame, column: str) -> go.Figure:
    """`behavior_entropy()` as a box a model and a dot a topic."""
    figure = blank_figure(400)
    for kind, topics in entropies.groupby("kind", sort=False):
        figure.add_box(
            y=topics[column],
            name=KINDS[str(kind)],
            boxpoints="all",
            boxmean=True,
            pointpos=0,
            jitter=0.6,
            line_color=NEUTRAL,
            fillcolor=FAINT,
            marker={"color": "#3f90da", "size": 7},
            text=[plotly_text(label) for label in topics["label"]],
            hoveron="points",
            hovertemplate="%{text}: %{y:.2f}<extra></extra>",
        )
    figure.update_xaxes(automargin=True)
    return figure.update_yaxes(title="behavior entropy (nats)", rangemode="tozero", automargin=True)


def split_names(group: pd.DataFrame) -> dict[int, str]:
    """What to call each row of `behavior_splits()`. The ids are another model's, so each says whose."""
    rows = zip(group.index, group["kind"], group["topic"], group["label"], strict=True)
    return {row: f"{KINDS[kind]} {topic_name(topic, label)}" for row, kind, topic, label in rows}


def split_chart(group: pd.DataFrame, shares: pd.DataFrame) -> go.Figure:
    """One group of `behavior_splits()`, and its shares under the behaviors' names. A click gives [row, behavior]."""
    figure = blank_figure(2 * ROW_HEIGHT * len(group) + 38)
    ticks = [
        f"<b>{KINDS[kind]} {topic}</b> <br>{plotly_text(words_that_fit(words, 46))} "
        for kind, topic, words in zip(group["kind"], group["topic"], group["words"], strict=True)
    ]
    label_rows(figure, ticks)
    return _stack_behaviors(figure.update_layout(margin_t=28, margin_l=300), shares, group.index.tolist())
