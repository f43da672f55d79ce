"""How well each method locates held-out posts."""

import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.colors import NEUTRAL
from stbtm.charts.layout import blank_figure, score_bars

METHOD_NAMES = {
    "random": "Random",
    "majority": "Busiest places first",
    "clustering": "Jaccard clustering",
    "equation_40": "The paper's equation 40",
    "equation_40_tuned": "Equation 40, tuned priors",
    "naive_bayes": "Naive Bayes",
    "naive_bayes_handles": "Naive Bayes with handles",
    "ours_text": "Ours, from the text alone",
    "ours": "Ours, with behavior and time",
    "ours_author": "Ours, with the author too",
}
_OURS = "#3f90da"
_HEIGHT = 270


def method_chart(methods: pd.DataFrame) -> go.Figure:
    """The MRR of one subset's rows of `LocationScores.methods`."""
    names, scores = methods["method"].tolist(), methods["mrr"].tolist()
    colors = [_OURS if name.startswith("ours") else NEUTRAL for name in names]
    return score_bars([METHOD_NAMES[name] for name in names], scores, colors, _HEIGHT)


def calibration_chart(bins: pd.DataFrame) -> go.Figure:
    """One method's and subset's rows of `LocationScores.calibration`. A larger dot holds more posts."""
    figure = blank_figure(_HEIGHT)
    figure.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line={"color": NEUTRAL, "dash": "dot", "width": 1})
    figure.add_scatter(
        x=bins["probability"],
        y=bins["right"],
        mode="lines+markers",
        line_color=_OURS,
        marker_size=6 + 14 * (bins["posts"] / bins["posts"].max()) ** 0.5,
        customdata=bins["posts"],
        hovertemplate="Stated %{x:.0%}, right %{y:.0%}<br>%{customdata:,} posts<extra></extra>",
    )
    axis = {"range": [-0.03, 1.05], "tickformat": ".0%", "automargin": True}
    figure.update_xaxes(title="Stated probability", **axis)
    return figure.update_yaxes(title="Right", **axis)
