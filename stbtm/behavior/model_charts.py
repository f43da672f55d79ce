"""Behavior across models: entropy (Qiu's Figure 4) and split topics (Table 3)."""

import pandas as pd
import plotly.graph_objects as go

from stbtm.behavior.charts import stack_behaviors
from stbtm.charts.colors import FAINT, NEUTRAL
from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import ROW_HEIGHT, blank_figure, label_rows
from stbtm.charts.wording import shorten, topic_name
from stbtm.sampling.kinds import KINDS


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
        f"<b>{KINDS[kind]} {topic}</b> <br>{plotly_text(shorten(', '.join(words), 46))} "
        for kind, topic, words in zip(group["kind"], group["topic"], group["words"], strict=True)
    ]
    label_rows(figure, ticks)
    return stack_behaviors(figure.update_layout(margin_t=28, margin_l=300), shares, group.index.tolist())
