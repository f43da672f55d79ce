"""How sound each topic is, what more topics buy, and how well each method locates posts and ranks followees."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.colors import NEUTRAL, topic_color
from stbtm.charts.layout import blank_figure, row_bars, row_targets, share_bars, topic_rows
from stbtm.charts.lines import banded_lines

# Each measure's heading and format.
_MEASURES = {
    "capped_npmi": ("Coherence", "{:.2f}"),
    "exclusivity": ("Exclusivity", "{:.0%}"),
    "largest_account": ("One account", "{:.0%}"),
    "stability": ("Stability", "{:.2f}"),
}
_BLUE = topic_color(0)
_SOUND, _WEAK = "rgba(125, 134, 148, 0.35)", "rgba(231, 99, 0, 0.5)"  # pale, as numbers stand on them
_ROOM_FOR_A_BAR = 0.9  # of a measure's column
METHOD_NAMES = {
    "random": "Random",
    "majority": "Busiest places first",
    "clustering": "Similar posts",
    "equation_40": "Topics alone",
    "equation_40_tuned": "Topics alone, tuned",
    "naive_bayes": "Word counts",
    "naive_bayes_handles": "Word and handle counts",
    "ours_text": "This model, text alone",
    "ours": "With behavior and time",
    "ours_author": "With the author too",
}
FOLLOWEE_NAMES = {
    "best": "This model",
    "ease": "Who follows whom",
    "popularity": "Most followed first",
    "combined": "Behaviors for some users",
    "blda": "Topics with behaviors",
    "lda": "Topics of words",
    "tlda": "Topics of posts",
    "random": "Random",
}
# What the literature calls the methods above, for captions and tables.
_CITED_AS = {
    "clustering": "Jaccard clustering",
    "equation_40": "Qu et al.'s equation 40",
    "equation_40_tuned": "equation 40 with tuned priors",
    "naive_bayes": "naive Bayes",
    "naive_bayes_handles": "naive Bayes with handles",
    "ease": "EASE",
    "combined": "Qiu et al.'s combined method",
    "blda": "B-LDA",
    "lda": "LDA",
    "tlda": "Twitter-LDA",
}
_FOLLOWEE_COLORS = {name: topic_color(number) for number, name in enumerate(FOLLOWEE_NAMES)} | {
    "random": NEUTRAL
}
_HEIGHT = 270


def full_names(methods: pd.Series, names: Mapping[str, str]) -> pd.Series:
    """The plain name of each, and in brackets the literature's."""
    return methods.map(lambda each: names[each] + (f" ({_CITED_AS[each]})" if each in _CITED_AS else ""))


def measures_chart(scores: pd.DataFrame, weak: pd.DataFrame, labels: Mapping[int, str]) -> go.Figure:
    """A row a topic, and a column of bars for each column of `weak`. Rows have a `warning`."""
    topics, width = scores["topic"].tolist(), 1 / len(weak.columns)
    figure = topic_rows(topics, labels, header=36)
    for column, measure in enumerate(weak.columns):
        heading, style = _MEASURES[measure]
        values, left = scores[measure], column * width
        texts = values.map(style.format).where(values.notna(), "")
        lengths = values.fillna(0).clip(lower=0.01) * width * _ROOM_FOR_A_BAR
        colors = [_WEAK if is_weak else _SOUND for is_weak in weak[measure]]
        marked = texts.mask(weak[measure], "<b>" + texts + "⚠</b>")
        figure.add_trace(row_bars(lengths, base=left, width=0.6, marker_color=colors))
        # On its bar, as a number after the bar would run into the next column on a phone.
        figure.add_scatter(
            x=[left] * len(topics),
            y=list(range(len(topics))),
            mode="text",
            text=" " + marked,
            textposition="middle right",
            textfont_size=12,
            cliponaxis=False,
            hoverinfo="skip",
        )
        figure.add_annotation(
            text=heading.replace(" ", "<br>"),
            align="left",
            x=left,
            xanchor="left",
            y=1,
            yref="paper",
            yanchor="bottom",
            showarrow=False,
        )
    figure.add_trace(
        row_targets(topics, [text.replace(". ", ".<br>") or "No warning" for text in scores["warning"]])
    )
    return figure.update_xaxes(visible=False, range=[0, 1])


def trace_chart(trace: pd.DataFrame) -> go.Figure:
    figure = blank_figure(260).add_scatter(
        x=trace["sweep"],
        y=trace["log_likelihood"],
        mode="lines+markers",
        marker_size=4,
        line_color=_BLUE,
        hovertemplate="Pass %{x}: %{y:.3f}<extra></extra>",
    )
    figure.update_xaxes(title="Pass over the posts", automargin=True)
    return figure.update_yaxes(title="Fit to the words", automargin=True)


def count_chart(table: pd.DataFrame, measure: str, style: str) -> go.Figure:
    """One column of `choose_topics` against the count. `style` is a d3 format. The range is shaded."""
    figure = blank_figure(230).add_scatter(
        x=table["topics"],
        y=table[measure],
        mode="lines+markers",
        line_color=_BLUE,
        marker_size=[15 if recommended else 7 for recommended in table["recommended"]],
        marker_symbol=["diamond" if recommended else "circle" for recommended in table["recommended"]],
        marker_opacity=1,
        hovertemplate=f"%{{x}} topics: %{{y:{style}}}<extra></extra>",
    )
    suited, pad = table.loc[table["in_range"], "topics"], table["topics"].diff().min() / 3
    figure.add_vrect(suited.min() - pad, suited.max() + pad, fillcolor=_BLUE, opacity=0.12, line_width=0)
    figure.update_xaxes(title="Topics", tickvals=table["topics"], automargin=True)
    # Values that lie close together need more digits on the axis.
    return figure.update_yaxes(tickformat="~%" if style.endswith("%") else "~r", automargin=True)


def method_chart(methods: pd.DataFrame) -> go.Figure:
    """The MRR of one subset's rows of `LocationScores.methods`."""
    colors = [_BLUE if method.startswith("ours") else NEUTRAL for method in methods["method"]]
    return _mrr_bars(methods, METHOD_NAMES, colors)


def calibration_chart(bins: pd.DataFrame) -> go.Figure:
    """One method's and subset's rows of `LocationScores.calibration`. A larger dot holds more posts."""
    figure = blank_figure(_HEIGHT)
    figure.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line={"color": NEUTRAL, "dash": "dot", "width": 1})
    figure.add_scatter(
        x=bins["probability"],
        y=bins["right"],
        mode="lines+markers",
        line_color=_BLUE,
        marker_size=6 + 14 * (bins["posts"] / bins["posts"].max()) ** 0.5,
        customdata=bins["posts"],
        hovertemplate="Stated %{x:.0%}, right %{y:.0%}<br>%{customdata:,} posts<extra></extra>",
    )
    axis = {"range": [-0.03, 1.05], "tickformat": ".0%", "automargin": True}
    figure.update_xaxes(title="How sure it says it is", **axis)
    return figure.update_yaxes(title="How often it is right", **axis)


def followee_chart(methods: pd.DataFrame) -> go.Figure:
    """The MRR of `FolloweeScores.methods`."""
    return _mrr_bars(methods, FOLLOWEE_NAMES, [_FOLLOWEE_COLORS[method] for method in methods["method"]])


def cdr_chart(curves: pd.DataFrame) -> go.Figure:
    """Qiu's Figures 7 and 8, in the colours of `followee_chart`."""
    named = curves.assign(method=curves["method"].map(FOLLOWEE_NAMES))
    colors = {FOLLOWEE_NAMES[method]: color for method, color in _FOLLOWEE_COLORS.items()}
    figure = banded_lines(named, "rank", "share", "method", None, None, colors, height=300)
    figure.update_xaxes(title="Rank of the hidden account")
    return figure.update_yaxes(title="Users")


def _mrr_bars(methods: pd.DataFrame, names: Mapping[str, str], colors: list[str]) -> go.Figure:
    ticks, scores = [f"{names[method]} " for method in methods["method"]], methods["mrr"]
    return share_bars(ticks, scores, map("{:.3f}".format, scores), colors, row_height=_HEIGHT // len(ticks))
