"""How each topic is posted: its shares, and Qiu's comparisons of models."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, cast

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.special import entr

from stbtm.charts.colors import FAINT, NEUTRAL, behavior_color
from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import (
    LEGEND_ON_TOP,
    ROW_HEIGHT,
    blank_figure,
    label_rows,
    name_tick,
    share_bars,
    stacked_bars,
    topic_rows,
    topic_tick,
    words_that_fit,
    wrap,
)
from stbtm.charts.wording import counted, percent, topic_name
from stbtm.reading import BEHAVIORS
from stbtm.sampling.kinds import KINDS

# Light enough for dark figures to be read on them.
_OWN_COLORS = ("#56b4e9", "#ee8866", "#bbcc33", "#b39ddb", "#eedd88", "#44bb99", "#ffaabb", "#c7a98b")
ENTROPY_TITLE = "Mix of behaviors (entropy)"
_PLURALS = {"post": "plain posts", "retweet": "retweets", "reply": "replies", "mention": "mentions"}


def behavior_plural(behavior: str) -> str:
    """What to call such posts in a sentence."""
    return _PLURALS.get(behavior, f"“{behavior}” posts")


def behavior_palette(behaviors: Sequence[str]) -> dict[str, str]:
    """The usual four keep their colours, and a user's own kinds each get another."""
    own = (behavior for behavior in behaviors if behavior not in BEHAVIORS)
    return {behavior: behavior_color(behavior) for behavior in behaviors} | dict(zip(own, cycle(_OWN_COLORS)))


def behavior_chart(shares: pd.DataFrame, labels: Mapping[int, str], entropy: bool) -> go.Figure:
    """`behavior_shares()` as stacked bars. A click gives [topic, behavior]."""
    figure = _stack_behaviors(topic_rows(shares.index.tolist(), labels, header=28), shares)
    return _with_entropy(figure, shares) if entropy else figure


def behavior_bars(shares: pd.DataFrame, behaviors: Sequence[str]) -> go.Figure:
    """`behavior, share`, for some of `behaviors`."""
    names, palette = shares["behavior"].tolist(), behavior_palette(behaviors)
    ticks, colors = [name_tick(name, 32) for name in names], [palette[name] for name in names]
    return share_bars(ticks, shares["share"], map(percent, shares["share"]), colors)


def leaders_chart(leaders: pd.DataFrame, color: str) -> go.Figure:
    """One behavior's rows of `behavior_topics()`. A click gives [topic, behavior]."""
    rows = list(cast(Any, leaders).itertuples())
    ticks = [topic_tick(row.topic, row.label) for row in rows]
    figure = share_bars(ticks, leaders["share"], map(percent, leaders["share"]), color)
    hover = [
        f"{counted(row.posts, 'post')}, {row.lift:.1f} times the usual share<br>{wrap(', '.join(row.words), 44)}"
        for row in rows
    ]
    clicks = leaders[["topic", "behavior"]].to_numpy().tolist()
    return figure.update_traces(customdata=clicks, hovertext=hover, hoverinfo="text")


def _stack_behaviors(figure: go.Figure, shares: pd.DataFrame) -> go.Figure:
    """Fills a figure's rows with those of `shares`. A click gives [the row's index, behavior]."""
    rows = list(range(len(shares)))
    for behavior, color in behavior_palette(shares.columns.tolist()).items():
        bars = stacked_bars(
            shares[behavior],
            rows,
            name=plotly_text(behavior),
            marker_color=color,
            text=[f"{share:.0%}" if share >= 0.08 else "" for share in shares[behavior]],
            textfont={"size": 12, "color": "#0b0f14"},
            customdata=[[each, behavior] for each in shares.index.tolist()],
            hovertext=[f"{plotly_text(behavior)}: {percent(share)}" for share in shares[behavior]],
            hoverinfo="text",
        )
        figure.add_trace(bars.update(width=0.84))
    for row in np.flatnonzero(shares.isna().all(axis=1)):
        figure.add_annotation(x=0, y=row, xanchor="left", text="no posts", showarrow=False)
    figure.update_xaxes(visible=False, range=[0, 1])
    return figure.update_layout(
        barmode="stack", showlegend=True, legend=LEGEND_ON_TOP, uniformtext={"minsize": 9, "mode": "hide"}
    )


def _with_entropy(figure: go.Figure, shares: pd.DataFrame) -> go.Figure:
    """In the margin, which is as wide on a phone as anywhere."""
    figure.add_scatter(
        x=[1] * len(shares),
        y=list(range(len(shares))),
        mode="text",
        text=["" if np.isnan(value) else f"  {value:.2f}" for value in entr(shares.to_numpy()).sum(axis=1)],
        textposition="middle right",
        cliponaxis=False,
        hoverinfo="skip",
        showlegend=False,
    )
    figure.add_annotation(
        x=1, y=1, yref="paper", xanchor="left", yanchor="bottom", xshift=4, text="mix", showarrow=False
    )
    return figure.update_layout(margin_r=40)


def entropy_chart(entropies: pd.DataFrame, column: str) -> go.Figure:
    """`behavior_entropy()` as a box a model and a dot a topic."""
    figure = blank_figure(400)
    for kind, topics in entropies.groupby("kind", sort=False):
        figure.add_box(
            y=topics[column],
            name=wrap(KINDS[str(kind)], 12),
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
    figure.update_xaxes(automargin=True, tickangle=0)
    return figure.update_yaxes(title=ENTROPY_TITLE, rangemode="tozero", automargin=True)


def split_names(group: pd.DataFrame) -> dict[int, str]:
    """What to call each row of `behavior_splits()`. The ids are another model's, so each says whose."""
    rows = zip(group.index, group["kind"], group["topic"], group["label"], strict=True)
    return {row: f"{KINDS[kind]} {topic_name(topic, label)}" for row, kind, topic, label in rows}


def split_chart(group: pd.DataFrame, shares: pd.DataFrame) -> go.Figure:
    """One group of `behavior_splits()`, and its shares under the behaviors' names. A click gives [row, behavior]."""
    figure = blank_figure(2 * ROW_HEIGHT * len(group) + 38).update_layout(margin_t=28)
    ticks = [
        f"<b>{KINDS[kind]} {topic}</b> <br>{name_tick(words_that_fit(words, 46), 26)}"
        for kind, topic, words in zip(group["kind"], group["topic"], group["words"], strict=True)
    ]
    label_rows(figure, ticks)
    return _with_entropy(_stack_behaviors(figure, shares), shares)
