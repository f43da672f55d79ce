"""A figure with its table and its words, and how one is asked for by name.

A feature's `figures.py` has a function for each figure. Pages, `Model.plot` and the report all draw through it.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, Self, TypeVar

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stbtm.model.filters import Filter

Answer = TypeVar("Answer")


class Source(Protocol):
    """What a figure may know of a model. `stbtm.privacy.answers` has the class."""

    theme: str | None
    dark: bool
    filters: tuple[Filter, ...]
    topic_ids: np.ndarray
    behaviors: Any
    has_authors: bool
    has_times: bool
    has_places: bool
    has_coordinates: bool
    is_shared: bool

    @property
    def labels(self) -> dict[int, str]: ...

    @property
    def info(self) -> dict[str, Any]: ...

    def ask(self, analysis: Callable[..., Answer], *args: Any, **kwargs: Any) -> Answer: ...

    def as_topic(self, theme: str) -> Self: ...


class Legend(NamedTuple):
    title: str
    names: Sequence[str]
    paints: Sequence[tuple[str, float]]  # colour and opacity


class Map(NamedTuple):
    """`places` and `options` are those of `place_map`. A page draws it with deck.gl, and paper with plotly."""

    places: pd.DataFrame
    legend: Legend | None = None
    options: Mapping[str, Any] = {}


class Drawing(NamedTuple):
    """Its words are plain text. A page has headings of its own, so only paper shows them."""

    chart: go.Figure | Map
    table: pd.DataFrame
    title: str
    note: str  # how many posts and authors, what a share is of, and what lines and bands mean
    x_title: str = ""  # with the unit
    y_title: str = ""
    scope: str = ""  # which posts these are; `draw` fills it in


Figure = Callable[..., Drawing]
AnyFigure = TypeVar("AnyFigure", bound=Figure)
FIGURES: dict[str, Figure] = {}


def figure(function: AnyFigure) -> AnyFigure:
    """Makes `function(source, ...)` a method of `Model.plot`. Its arguments are plain values, which JSON can hold."""
    if FIGURES.setdefault(function.__name__, function).__module__ != function.__module__:
        raise TypeError(f"Two figures are called {function.__name__}.")
    return function


def draw(source: Source, figure: Figure, /, **arguments: Any) -> Drawing:
    """The argument `topic` may be a theme's name."""
    if isinstance(theme := arguments.get("topic"), str):
        source = source.as_topic(theme)
        arguments["topic"] = int(source.topic_ids[0])
    return figure(source, **arguments)._replace(scope=_scope(source))


def _scope(source: Source) -> str:
    labels = None if source.theme or not source.filters else source.labels  # a theme has topics of its own
    chosen = ", and ".join(each.describe(labels) for each in source.filters)
    sentences: list[Any] = [
        chosen and f"Filter: posts {chosen}.",
        source.info["counting"] == "all" and "Repeats count in full.",
        source.info["synthetic"] and "Synthetic data.",
    ]
    return " ".join(filter(None, sentences))
