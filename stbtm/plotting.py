"""`Model.plot`: every figure of the dashboard, for paper."""

import inspect
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Any

import plotly.graph_objects as go

from stbtm.charts.drawing import FIGURES, Figure, draw
from stbtm.charts.paper import for_paper
from stbtm.model.selection import Selection
from stbtm.privacy.answers import Answers
from stbtm.privacy.policy import Policy

_FEATURES = (
    "topics",
    "behavior",
    "bursts",
    "places",
    "locate",
    "people",
    "themes",
    "comparing",
    "evaluation",
)


class Plot:
    """Each method gives a plotly figure."""

    def __init__(self, model: Selection) -> None:
        self._source = Answers(model, Policy(model))


def _as_method(figure: Figure) -> Callable[..., go.Figure]:
    signature = inspect.signature(figure)

    @wraps(figure)
    def method(plot: Plot, *args: Any, **kwargs: Any) -> go.Figure:
        _, *arguments = signature.bind(plot, *args, **kwargs).arguments.items()
        return for_paper(draw(plot._source, figure, **dict(arguments)))

    return method


for _feature in _FEATURES:
    import_module(f"stbtm.{_feature}.figures")
for _name, _figure in FIGURES.items():
    setattr(Plot, _name, _as_method(_figure))
