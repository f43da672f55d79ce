"""Topics at a glance, and one topic's words."""

import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.colors import topic_color
from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import row_targets, share_bars, topic_rows
from stbtm.charts.wording import counted, percent, shorten, topic_name

_LONGEST_BAR = 0.2
_WORDS_START = 0.31


def topic_overview(topics: pd.DataFrame) -> go.Figure:
    """A row for each of `Model.topics()`: its share as a bar, then the words that its label leaves out."""
    ids = topics["topic"].tolist()
    rows = list(range(len(ids)))
    figure = topic_rows(ids, dict(zip(ids, topics["label"], strict=True)))
    figure.add_bar(
        x=topics["share"] / topics["share"].max() * _LONGEST_BAR,
        y=rows,
        orientation="h",
        width=0.62,
        marker={"color": [topic_color(topic) for topic in ids], "cornerradius": 3},
        text=[plotly_text(percent(share)) for share in topics["share"]],
        textposition="outside",
        textfont_size=12,
        constraintext="none",
        hoverinfo="skip",
    )
    figure.add_scatter(
        x=[_WORDS_START] * len(ids),
        y=rows,
        mode="text",
        text=[_further_words(row.label, row.words) for row in topics.itertuples()],
        textposition="middle right",
        textfont_size=13,
        hoverinfo="skip",
    )
    hover = [
        f"<b>{plotly_text(topic_name(row.topic, row.label))}</b><br>{counted(row.posts, 'post')}<br>"
        + plotly_text(", ".join(row.words))
        for row in topics.itertuples()
    ]
    figure.add_trace(row_targets(ids, hover))
    return figure.update_xaxes(visible=False, range=[0, 1])


def _further_words(label: str, words: list[str]) -> str:
    in_label = set(label.replace(",", " ").split())
    return plotly_text(shorten(", ".join(word for word in words if word not in in_label), 56))


def word_chart(words: pd.DataFrame, topic: int) -> go.Figure:
    """`Model.top_words()` as bars."""
    return share_bars(
        [plotly_text(shorten(word, 24)) + " " for word in words["word"]],
        words["probability"].tolist(),
        [plotly_text(percent(probability)) for probability in words["probability"]],
        [topic_color(topic)] * len(words),
        row_height=19,
    )
