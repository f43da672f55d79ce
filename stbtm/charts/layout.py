"""What the figures share: margins, and the layout of one row a topic."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.colors import CLEAR, topic_color
from stbtm.charts.escaping import plotly_text
from stbtm.charts.wording import topic_name

ROW_HEIGHT = 26
LINE_HEIGHT, LETTER_WIDTH = 16, 7  # of a label, in pixels
LEGEND_ON_TOP = {
    "orientation": "h",
    "x": 0,
    "y": 1,
    "yanchor": "bottom",
    "traceorder": "normal",
    "itemclick": False,
    "itemdoubleclick": False,
}
_NAME_WIDTH, _NAME_LETTERS = 225, 38
_NUMBER_WIDTH = 6  # of a letter at a bar's end


def blank_figure(height: int) -> go.Figure:
    # To hide labels that overflow, plotly would measure each one, which takes longer than all the drawing.
    fixed = {"fixedrange": True, "zeroline": False, "ticklabeloverflow": "allow"}
    return go.Figure(
        layout={
            "height": height,
            "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
            "showlegend": False,
            "dragmode": False,
            "xaxis": fixed,
            "yaxis": fixed,
            "hoverlabel": {"align": "left"},
        }
    )


def wrap(text: str, letters: int) -> str:
    """Plain text for plotly, whole, in lines of at most so many letters."""
    return "<br>".join(map(plotly_text, textwrap.wrap(text, letters, break_on_hyphens=False)))


def words_that_fit(words: Iterable[str], letters: int) -> str:
    """As many of a list's first words as fit in so many letters, each whole."""
    words = list(words)
    lengths = accumulate(len(word) + 2 for word in words)
    return ", ".join(word for word, length in zip(words, lengths, strict=True) if length <= letters + 2)


def name_tick(name: str, length: int) -> str:
    return wrap(name, length).replace("<br>", " <br>") + " "


def topic_tick(topic: int, label: str, length: int = 31) -> str:
    return name_tick(topic_name(topic, label), length) + f'<span style="color:{topic_color(topic)}">●</span> '


def label_rows(figure: go.Figure, ticks: Sequence[str]) -> None:
    """Rows are numbered, not categories, so that equal or number-like names keep rows of their own.

    The figure grows until its rows hold the tick with most lines.
    """
    layout, lines = figure.layout, max((tick.count("<br>") + 1 for tick in ticks), default=1)
    axis = layout.yaxis
    axis.tickvals, axis.ticktext, axis.range = list(range(len(ticks))), ticks, [len(ticks) - 0.5, -0.5]
    axis.showgrid, axis.automargin, axis.tickfont = False, True, {"size": 13 if lines == 1 else 12}
    layout.height = max(layout.height, (LINE_HEIGHT * lines + 1) * len(ticks) + layout.margin.t + 10)


def topic_rows(topics: Iterable[int], labels: Mapping[int, str], header: int = 0) -> go.Figure:
    """An empty figure whose y is the position in `topics`, which its `meta` keeps.

    Each row has an unseen grid line as thick as itself, so that a style sheet can shade it without a redraw.
    """
    order = [int(topic) for topic in topics]
    figure = blank_figure(ROW_HEIGHT * len(order) + header + 10).update_layout(margin_t=header)
    label_rows(figure, [topic_tick(topic, labels[topic], _NAME_LETTERS) for topic in order])
    row_height = (figure.layout.height - header - 10) / max(len(order), 1)
    return figure.update_layout(
        margin_l=_NAME_WIDTH,
        barmode="overlay",
        meta=order,
        yaxis={"showgrid": True, "gridwidth": row_height, "gridcolor": CLEAR},
    )


def labelled_rows(table: pd.DataFrame, header: int = 0) -> go.Figure:
    """`topic_rows` for a table with `topic, label`."""
    return topic_rows(table["topic"], dict(zip(table["topic"], table["label"], strict=True)), header)


def row_bars(lengths: pd.Series, **looks: Any) -> go.Bar:
    """A bar a row, with its `text` at its end."""
    return go.Bar(
        x=lengths.tolist(),
        y=list(range(len(lengths))),
        orientation="h",
        textposition="outside",
        textfont_size=12,
        constraintext="none",
        hoverinfo="skip",
    ).update(**looks)


def stacked_bars(shares: pd.Series, rows: Sequence[int], **looks: Any) -> go.Bar:
    """Parts of the bars in `rows`, with their `text` inside."""
    return go.Bar(
        x=shares,
        y=rows,
        orientation="h",
        width=0.72,
        textposition="inside",
        insidetextanchor="middle",
        textangle=0,
        **looks,
    )


def row_targets(topics: Sequence[int], hover: Sequence[str]) -> go.Bar:
    """Unseen bars from 0 to 1 that make each whole row answer to the pointer. A click gives [topic]."""
    return go.Bar(
        x=[1] * len(topics),
        y=list(range(len(topics))),
        orientation="h",
        width=1,
        marker_color=CLEAR,
        customdata=[[topic] for topic in topics],
        hovertext=hover,
        hoverinfo="text",
    )


def share_bars(
    ticks: Sequence[str],
    values: pd.Series,
    texts: Iterable[str],
    colors: str | Sequence[str],
    *,
    ids: Iterable[object] | None = None,
    row_height: int = 22,
) -> go.Figure:
    """Horizontal bars, each with plain text at its end. `ticks` are already escaped. A click gives [id]."""
    texts = list(texts)
    figure = blank_figure(row_height * len(ticks) + 10).add_trace(
        row_bars(
            values,
            marker_color=colors,
            text=list(map(plotly_text, texts)),
            customdata=None if ids is None else [[each] for each in ids],
            cliponaxis=False,
            hoverinfo="none",
        )
    )
    label_rows(figure, ticks)
    figure.update_xaxes(visible=False, range=[0, max(values, default=0) or 1])
    # In pixels, so that the texts fit however narrow the chart is, clear of a page's Export button.
    room = _NUMBER_WIDTH * max(map(len, texts), default=0) + 28
    return figure.update_layout(bargap=0.3, barcornerradius=3, margin_r=room)
