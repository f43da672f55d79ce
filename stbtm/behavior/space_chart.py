"""Topics placed by their behaviors (Qiu's Figure 5)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.colors import FAINT, NEUTRAL, topic_color
from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import blank_figure
from stbtm.charts.wording import counted, percent, shorten, topic_name

_PAPER_CORNERS = ["post", "retweet", "reply"]
_CORNERS = np.array([[0, 0], [0.5, np.sqrt(0.75)], [1, 0]])
_HEIGHT = 480


def corner_behaviors(overall: pd.Series) -> list[str]:
    """The paper's three where the data has them, else the commonest three, or two."""
    if set(_PAPER_CORNERS) <= set(overall.index):
        return list(_PAPER_CORNERS)
    return overall.nlargest(3).index.tolist()


def behavior_space(
    shares: pd.DataFrame, overall: pd.Series, posts: np.ndarray, labels: Mapping[int, str], chosen: int
) -> go.Figure:
    """A triangle, or with two behaviors one's share against topic size. `posts` is by id. A click gives [topic]."""
    shares = shares[posts[shares.index] > 0]
    ids, sizes, corners = shares.index.tolist(), posts[shares.index], corner_behaviors(overall)
    figure = blank_figure(_HEIGHT)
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
        text=[f"<b>{topic}</b>" if topic == chosen else str(topic) for topic in ids],
        textposition="top center",
        marker={
            "color": [topic_color(topic) for topic in ids],
            "size": 7 + 15 * np.sqrt(sizes / sizes.max()),
            "opacity": 0.85,
            "line": {"color": NEUTRAL, "width": [4 if topic == chosen else 0 for topic in ids]},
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
        text = f"<b>{plotly_text(shorten(name, 20))}</b>"
        figure.add_annotation(x=here[0], y=here[1], text=text, showarrow=False, yshift=30 if here[1] else -20)
    x, y = _placed(overall)
    figure.add_annotation(x=x, y=y, text="✚", showarrow=False, font_size=16)
    figure.update_xaxes(visible=False, range=[-0.1, 1.1])
    figure.update_yaxes(visible=False, range=[-0.08, 0.96], scaleanchor="x")
