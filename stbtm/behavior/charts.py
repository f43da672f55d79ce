"""How each topic is posted."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, cast

import pandas as pd
import plotly.graph_objects as go
from scipy.special import entr

from stbtm.charts.colors import behavior_color
from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import LEGEND_ON_TOP, row_targets, topic_rows
from stbtm.charts.wording import counted, percent, shorten
from stbtm.reading import BEHAVIORS

# Light enough for dark figures to be read on them.
_OWN_COLORS = ("#56b4e9", "#ee8866", "#bbcc33", "#b39ddb", "#eedd88", "#44bb99", "#ffaabb", "#c7a98b")
_LEADERS_WIDTH = 3.5  # in shares: what a bar leaves is for the topic's words


def behavior_palette(behaviors: Sequence[str]) -> dict[str, str]:
    """The usual four keep their colours, and a user's own kinds each get another."""
    own = (behavior for behavior in behaviors if behavior not in BEHAVIORS)
    return {behavior: behavior_color(behavior) for behavior in behaviors} | dict(zip(own, cycle(_OWN_COLORS)))


def behavior_chart(shares: pd.DataFrame, labels: Mapping[int, str]) -> go.Figure:
    """`behavior_shares()` as stacked bars with the entropy beside them. A click gives [topic, behavior]."""
    figure = topic_rows(shares.index.tolist(), labels, header=28)
    return stack_behaviors(figure, shares, shares.index.tolist())


def leaders_chart(leaders: pd.DataFrame, color: str) -> go.Figure:
    """One behavior's rows of `behavior_topics()`, with their words. A click gives [topic, behavior]."""
    figure = topic_rows(leaders["topic"], dict(zip(leaders["topic"], leaders["label"], strict=True)))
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
            f"<b>{percent(share)}</b>  {plotly_text(shorten(', '.join(words), 48))}"
            for share, words in zip(leaders["share"], leaders["words"], strict=True)
        ],
        hoverinfo="skip",
    )
    targets = row_targets(leaders["topic"].tolist(), hover)
    figure.add_trace(targets.update(x=[_LEADERS_WIDTH] * len(rows), customdata=clicks))
    return figure.update_xaxes(visible=False, range=[0, _LEADERS_WIDTH])


def stack_behaviors(figure: go.Figure, shares: pd.DataFrame, ids: Sequence[int]) -> go.Figure:
    """Fills a figure's rows with those of `shares`. A click gives [id, behavior]."""
    rows = list(range(len(ids)))
    for behavior, color in behavior_palette(shares.columns.tolist()).items():
        figure.add_bar(
            x=shares[behavior],
            y=rows,
            orientation="h",
            width=0.72,
            name=plotly_text(behavior),
            marker_color=color,
            text=[f"{share:.0%}" if share >= 0.08 else "" for share in shares[behavior]],
            textposition="inside",
            insidetextanchor="middle",
            textangle=0,
            textfont={"size": 12, "color": "#0b0f14"},
            customdata=[[each, behavior] for each in ids],
            hovertemplate="%{fullData.name}: %{x:.1%}<extra></extra>",
        )
    entropy_at = 1.08
    figure.add_scatter(
        x=[entropy_at] * len(ids),
        y=rows,
        mode="text",
        text=[f"{value:.2f}" for value in entr(shares.to_numpy()).sum(axis=1)],
        hoverinfo="skip",
        showlegend=False,
    )
    figure.add_annotation(
        x=entropy_at, y=1, yref="paper", yanchor="bottom", yshift=4, text="entropy", showarrow=False
    )
    figure.update_xaxes(visible=False, range=[0, 1.16])
    return figure.update_layout(barmode="stack", showlegend=True, legend=LEGEND_ON_TOP)
