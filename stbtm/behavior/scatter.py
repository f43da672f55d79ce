"""The topics as dots among the behaviors, with labels that keep clear of each other."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.colors import FAINT, NEUTRAL, topic_color
from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import LETTER_WIDTH, LINE_HEIGHT, blank_figure, wrap
from stbtm.charts.wording import counted, percent, topic_name

_PAPER_CORNERS = ["post", "retweet", "reply"]
_CORNERS = np.array([[0, 0], [0.5, np.sqrt(0.75)], [1, 0]])
_HEIGHT = 480
# In pixels, on a phone, and how many times as wide and as high a large window makes that.
_SMALLEST_PLOT, _SMALLEST_TRIANGLE = np.array([280, 400]), np.array([320, 320 * 1.04 / 1.2])
GROWTH = np.array([5, 2.5])
# Where a label may stand on the square around its dot, the best first: the sides, between, and the corners.
_WAYS = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), *product((0.5, -0.5, 1, -1), (1, -1))])
_GAPS = (1, 14, 28, 44, 62, 82)  # between a dot and its label
_NAMED = 6
_LEAST_SPAN = 0.01  # of an axis, where all topics have one share


class Label(NamedTuple):
    dot: int
    text: str
    offset: np.ndarray  # of its middle from the dot
    half: np.ndarray  # of its width and height
    is_apart: bool  # from its dot, so that it needs a line


def corner_behaviors(overall: pd.Series) -> list[str]:
    """The paper's three where the data has them, else the commonest three, or two."""
    present = overall[overall > 0]
    return _PAPER_CORNERS if set(_PAPER_CORNERS) <= set(present.index) else present.nlargest(3).index.tolist()


def axis_behaviors(overall: pd.Series) -> list[str]:
    """The commonest two, or one. The first corner is what they leave, and so tells little more."""
    _, *others = corner_behaviors(overall)
    return overall[others].nlargest(2).index.tolist()


def axis_titles(overall: pd.Series) -> tuple[str, str]:
    across, *up = (f"Share of “{behavior}”" for behavior in axis_behaviors(overall))
    return across, up[0] if up else "Posts"


def behavior_scatter(
    shares: pd.DataFrame,
    overall: pd.Series,
    posts: pd.Series,
    labels: Mapping[int, str],
    marked: int | None,
    triangle: bool,
) -> go.Figure:
    """On axes, or in the triangle of Qiu's Figure 5. A click gives [topic]."""
    shares, corners = shares.dropna(), corner_behaviors(overall)
    if triangle:
        shares = shares[shares[corners].sum(axis=1) > 0]
    ids, sizes, figure = shares.index.tolist(), posts.loc[shares.index].to_numpy(), blank_figure(_HEIGHT)
    if triangle:
        dots, pixels = _in_triangle(shares[corners].to_numpy()), _SMALLEST_TRIANGLE
        _draw_triangle(figure, corners, overall[corners].to_numpy())
    else:
        dots = np.column_stack([shares[axis_behaviors(overall)], sizes])[:, :2]
        pixels = _SMALLEST_PLOT
        _draw_axes(figure, dots, overall)
    low, high = np.transpose([figure.layout.xaxis.range, figure.layout.yaxis.range])
    scale, widths = pixels / (high - low), 7 + 15 * np.sqrt(sizes / sizes.max())
    texts = [(topic_name(topic, labels[topic]), str(topic)) for topic in ids]
    placed = place_labels((dots - low) * scale, widths / 2, texts, pixels)
    figure.layout.annotations += tuple(_annotation(label, dots[label.dot]) for label in placed)
    hover = [
        f"<b>{plotly_text(topic_name(topic, labels[topic]))}</b><br>{counted(size, 'post')}<br>"
        + "<br>".join(f"{plotly_text(name)}: {percent(share)}" for name, share in row.nlargest(6).items())
        for topic, size, (_, row) in zip(ids, sizes, shares.iterrows(), strict=True)
    ]
    return figure.add_scatter(
        x=dots[:, 0],
        y=dots[:, 1],
        mode="markers",
        marker={
            "color": [topic_color(topic) for topic in ids],
            "size": widths,
            "opacity": 0.85,
            "line": {"color": NEUTRAL, "width": [4 if topic == marked else 0 for topic in ids]},
        },
        customdata=[[topic] for topic in ids],
        hovertext=hover,
        hoverinfo="text",
    )


def place_labels(
    dots: np.ndarray, radii: np.ndarray, texts: Sequence[tuple[str, str]], plot: np.ndarray
) -> list[Label]:
    """Labels that cover no dot and no other label, in pixels, however far the `plot` grows.

    A dot in a crowd may get none. Each dot has a long text and a short one. The dots farthest
    from the rest choose last, and get the long one if there is room.
    """
    # What is drawn so far: the dot that each box belongs to, its offset from that, and half its size.
    owners, offsets, halves = dots, np.zeros_like(dots), np.column_stack([radii, radii])
    labels = []
    outermost = np.argsort(-np.hypot(*(dots - np.median(dots, axis=0)).T)).tolist()
    named = outermost[:_NAMED]
    for dot in outermost[_NAMED:] + named:
        for text, gap in _tries(texts[dot], dot in named):
            half = np.array([LETTER_WIDTH * len(text) + 4, LINE_HEIGHT - 2]) / 2
            ways = _WAYS * (half + radii[dot] + gap)
            # Dots move apart as the plot grows, but offsets stay. A box is clear if it keeps to one side throughout.
            apart = np.array([(dots[dot] - owners) * each + ways[:, None] - offsets for each in (1, GROWTH)])
            is_clear = (apart >= half + halves).all(axis=0) | (apart <= -half - halves).all(axis=0)
            is_inside = (dots[dot] + ways >= half) & (dots[dot] + ways <= plot - half)
            if (is_free := is_clear.any(axis=2).all(axis=1) & is_inside.all(axis=1)).any():
                labels.append(Label(dot, text, ways[is_free.argmax()], half, gap > _GAPS[0]))
                owners, halves = np.vstack([owners, dots[dot]]), np.vstack([halves, half])
                offsets = np.vstack([offsets, labels[-1].offset])
                break
    return labels


def _tries(texts: tuple[str, str], is_named: bool) -> Iterator[tuple[str, int]]:
    long, short = texts
    if is_named:
        yield long, _GAPS[0]
    yield from ((short, gap) for gap in _GAPS)


def _annotation(label: Label, dot: np.ndarray) -> dict[str, Any]:
    text = {"x": dot[0], "y": dot[1], "text": plotly_text(label.text), "font": {"size": 12}, "borderpad": 0}
    across, up = label.offset
    if label.is_apart:
        return text | {"ax": across, "ay": -up, "arrowhead": 0, "arrowwidth": 0.6, "arrowcolor": NEUTRAL}
    return text | {"xshift": across, "yshift": up, "showarrow": False}


def _draw_axes(figure: go.Figure, dots: np.ndarray, overall: pd.Series) -> None:
    behaviors, line = axis_behaviors(overall), {"color": NEUTRAL, "dash": "dot", "width": 1}
    axes = zip((figure.update_xaxes, figure.update_yaxes), axis_titles(overall), dots.T, strict=True)
    for update, title, values in axes:
        least, most = values.min(), values.max()
        room = 0.12 * max(most - least, _LEAST_SPAN)
        update(title=wrap(title, 36), range=[least - room, most + room], automargin=True)
    for behavior, update, add_line in zip(
        behaviors,
        (figure.update_xaxes, figure.update_yaxes),
        (figure.add_vline, figure.add_hline),
        strict=False,
    ):
        update(tickformat=".1~%", tickangle=0)
        add_line(overall[behavior], line=line, layer="below")


def _in_triangle(shares: np.ndarray) -> np.ndarray:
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
    x, y = _in_triangle(overall)
    figure.add_annotation(x=x, y=y, text="✚", showarrow=False, font_size=16)
    figure.update_xaxes(visible=False, range=[-0.1, 1.1])
    figure.update_yaxes(visible=False, range=[-0.08, 0.96], scaleanchor="x")
