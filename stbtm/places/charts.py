"""What is said where: the tables that the map draws, and the bars beside it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike
from pandas.api.extensions import ExtensionArray

from stbtm.charts.colors import CLEAR, NEUTRAL, behavior_color, topic_color
from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import blank_figure, share_bars, topic_tick
from stbtm.charts.wording import counted, percent, shorten, topic_name
from stbtm.places.scales import FAINTEST, Scale
from stbtm.places.tables import STANDS_OUT


def painted_by_topic(rows: pd.DataFrame, labels: Mapping[int, str], strength: pd.Series) -> pd.DataFrame:
    """One row a place, in its topic's colour if that stands out, more solid where `strength` is higher."""
    stands_out = rows["lift"] >= STANDS_OUT
    colors = rows["topic"].map({topic: topic_color(topic) for topic in labels})
    return rows.assign(
        color=colors.where(stands_out, NEUTRAL),
        opacity=_opacity(strength).where(stands_out, FAINTEST),
        tooltip=_share_tooltips(rows, labels).where(stands_out, _headings(rows) + "No topic stands out"),
    )


def painted_by_scale(
    rows: pd.DataFrame, labels: Mapping[int, str], scale: Scale, column: str
) -> pd.DataFrame:
    """`topic_places()`, coloured by `share` or `lift`."""
    return scale.paint(rows, column).assign(tooltip=_share_tooltips(rows, labels))


def painted_by_authors(places: pd.DataFrame, step: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    """All `places`, so that the view holds still, coloured by their `writers` in a step of `topic_spread()`."""
    writers = step.set_index("place")["authors"].reindex(places["place"], fill_value=0).to_numpy()
    tooltips = _headings(places) + _each(writers, lambda number: counted(number, "author"))
    rows = places.assign(
        writers=writers, essential=writers > 0, tooltip=tooltips + " on the topic at this time"
    )
    return scale.paint(rows, "writers")


def _each(values: ArrayLike, write: Callable[[Any], str]) -> ExtensionArray:
    """Text for each value. Many places share a value, which is then written once."""
    distinct, position = np.unique(values, return_inverse=True)
    return pd.array([write(value) for value in distinct.tolist()], "str").take(position)


def _headings(rows: pd.DataFrame) -> pd.Series:
    posts = _each(rows["posts"], lambda number: f" ({counted(number, 'post')} by ")
    return rows["name"] + posts + _each(rows["authors"], lambda number: f"{counted(number, 'author')})\n")


def _share_tooltips(rows: pd.DataFrame, labels: Mapping[int, str]) -> pd.Series:
    return (
        _headings(rows)
        + _each(rows["topic"], lambda topic: topic_name(topic, labels[topic]) + "\n")
        + _each(rows["share"].round(4), percent)
        + _each(rows["lift"].round(1), " here, {} times the overall share".format)
    )


def _opacity(strength: pd.Series) -> pd.Series:
    return (0.2 + 0.8 * strength / strength.max()).fillna(0.5)


def place_topic_chart(rows: pd.DataFrame, labels: Mapping[int, str]) -> go.Figure:
    """The largest topics of one place. A click gives [topic]."""
    largest = rows.nlargest(7, "share")
    figure = share_bars(
        [topic_tick(topic, labels[topic]) for topic in largest["topic"]],
        largest["share"].tolist(),
        [plotly_text(f"{percent(row.share)} · {row.lift:.1f}×") for row in largest.itertuples()],
        [topic_color(topic) for topic in largest["topic"]],
    )
    figure.update_xaxes(range=[0, largest["share"].max() * 1.45])
    return figure.update_traces(customdata=[[topic] for topic in largest["topic"].tolist()])


def named_bars(
    names: Sequence[str], values: pd.Series, texts: Sequence[str], colors: Sequence[str], ids: Sequence[str]
) -> go.Figure:
    """Bars whose names and texts are plain text. A click gives [id]."""
    ticks = [plotly_text(shorten(name, 32)) + " " for name in names]
    figure = share_bars(ticks, values.tolist(), [plotly_text(text) for text in texts], colors)
    figure.update_xaxes(range=[0, values.max() * 1.7])
    return figure.update_traces(customdata=[[each] for each in ids])


def place_word_chart(words: pd.DataFrame) -> go.Figure:
    """`place_words()`. A click gives [word]."""
    names = words["word"].tolist()
    texts = [f"{counted(row.authors, 'author')} · {row.lift:.1f}×" for row in words.itertuples()]
    return named_bars(names, words["authors"], texts, [NEUTRAL] * len(names), names)


def place_behavior_chart(behaviors: pd.DataFrame) -> go.Figure:
    """`place_behaviors()`. A click gives [behavior]."""
    names = behaviors["behavior"].tolist()
    texts = [f"{percent(row.share)} (all places: {percent(row.overall)})" for row in behaviors.itertuples()]
    return named_bars(names, behaviors["share"], texts, [behavior_color(name) for name in names], names)


def place_ranking(rows: pd.DataFrame, column: str, labels: Mapping[int, str]) -> go.Figure:
    """Painted rows, in order, with bars of `posts`, `share`, `lift` or `writers`. A click gives [place]."""

    def text(row: Any) -> str:
        if column == "writers":
            return counted(row.writers, "author")
        if column != "posts":
            return f"{percent(row.share)} · {row.lift:.1f}× · {counted(row.authors, 'author')}"
        leading = (
            shorten(topic_name(row.topic, labels[row.topic]), 28)
            if row.lift >= STANDS_OUT
            else "no topic stands out"
        )
        return f"{counted(row.posts, 'post')}: {leading}"

    texts = [text(row) for row in rows.itertuples()]
    return named_bars(
        rows["name"].tolist(), rows[column], texts, rows["color"].tolist(), rows["place"].tolist()
    )


def reach_chart(reach: np.ndarray, names: Sequence[str], chosen: int, color: str) -> go.Figure:
    """The number of places that a topic reaches in each step. A click gives [step]."""
    steps = list(range(len(reach)))
    figure = blank_figure(44)
    figure.add_bar(
        x=steps,
        y=reach,
        marker={"color": color, "opacity": [1 if step == chosen else 0.4 for step in steps]},
        hoverinfo="skip",
    )
    figure.add_bar(  # unseen and of full height, so that a low bar is as easy to click as a high one
        x=steps,
        y=[reach.max()] * len(steps),
        width=1,
        marker_color=CLEAR,
        customdata=[[step] for step in steps],
        hovertext=[f"{name}: {counted(places, 'place')}" for name, places in zip(names, reach, strict=True)],
        hoverinfo="text",
    )
    return figure.update_layout(barmode="overlay", xaxis_visible=False, yaxis_visible=False)
