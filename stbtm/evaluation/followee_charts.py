"""How high each method ranks a hidden followee."""

import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.colors import NEUTRAL, topic_color
from stbtm.charts.layout import blank_figure, score_bars

METHOD_NAMES = {
    "best": "Ours",
    "ease": "The graph alone (EASE)",
    "popularity": "Popularity",
    "combined": "The paper's combined method",
    "blda": "B-LDA",
    "lda": "LDA",
    "tlda": "Twitter-LDA",
    "random": "Random",
}
_COLORS = {name: topic_color(number) for number, name in enumerate(METHOD_NAMES)} | {"random": NEUTRAL}
_HEIGHT = 270


def method_chart(methods: pd.DataFrame) -> go.Figure:
    names, scores = methods["method"].tolist(), methods["mrr"].tolist()
    return score_bars(
        [METHOD_NAMES[name] for name in names], scores, [_COLORS[name] for name in names], _HEIGHT
    )


def cdr_chart(curves: pd.DataFrame) -> go.Figure:
    """Qiu's Figures 7 and 8, in the colours of `method_chart`."""
    figure = blank_figure(_HEIGHT)
    for method, curve in curves.groupby("method"):
        figure.add_scatter(
            x=curve["rank"],
            y=curve["share"],
            mode="lines",
            name=METHOD_NAMES[method],
            line_color=_COLORS[method],
            hovertemplate="%{y:.0%} within rank %{x}",
        )
    figure.update_xaxes(title="Mean rank of the hidden followee", automargin=True)
    return figure.update_yaxes(title="Users", tickformat=".0%", automargin=True)
