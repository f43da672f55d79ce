"""`Model.plot`: every figure of the dashboard, for paper."""

import inspect
import os
from collections.abc import Callable
from difflib import get_close_matches
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.drawing import FIGURES, Drawing, Figure, Map, draw
from stbtm.charts.escaping import html_text
from stbtm.charts.paper import PRINT_SCALE, for_paper
from stbtm.errors import CallError, InputError
from stbtm.model.selection import Selection
from stbtm.privacy.answers import Answers
from stbtm.privacy.policy import Door, Policy

_PACKAGE = Path(__file__).parent
_DOWNLOAD = Policy(None, door=Door.DOWNLOAD)
_PIXEL_FORMATS, _VECTOR_FORMATS = ("png", "jpg", "jpeg", "webp"), ("svg", "pdf")


class PaperFigure(go.Figure):
    """A plotly figure at print size, with the table that it was drawn from."""

    _table: pd.DataFrame

    @property
    def table(self) -> pd.DataFrame:
        return self._table

    def __reduce__(self) -> tuple[Any, ...]:
        return *super().__reduce__(), {"_table": self._table}

    def to_image(
        self,
        format: str = "png",
        width: int | None = None,
        height: int | None = None,
        scale: float | None = None,
    ) -> bytes:
        """As plotly's, but at 300 dots an inch unless `scale` is given, and with nothing fetched."""
        if format not in (formats := _PIXEL_FORMATS + _VECTOR_FORMATS):
            raise InputError(f"An image cannot be written as {format!r}. Use {', '.join(formats)}.")
        try:
            import kaleido
            from kaleido.errors import ChromeNotFoundError
        except ImportError as error:
            raise CallError('Images need an extra. Install it with: pip install "stbtm[images]"') from error
        options = {
            "format": format,
            "width": width or self.layout.width,
            "height": height or self.layout.height,
            "scale": scale or (PRINT_SCALE if format in _PIXEL_FORMATS else 1),
        }
        try:
            # Kaleido would load MathJax from the internet.
            return bytes(kaleido.calc_fig_sync(self.to_dict(), opts=options, kopts={"mathjax": False}))
        except ChromeNotFoundError as error:
            raise CallError(
                "Images are drawn by Chrome or Chromium, and neither was found. Install one, or run "
                "plotly_get_chrome. The dashboard's downloads need neither."
            ) from error

    def write_image(self, file: str | os.PathLike | BinaryIO, format: str | None = None, **size: Any) -> None:
        """Writes `to_image`. A path's ending sets the format: .svg, .pdf, .png, .jpg or .webp."""
        if isinstance(file, str | os.PathLike):
            path = Path(file).expanduser()
            path.write_bytes(self.to_image(format or path.suffix[1:].lower(), **size))
        else:
            file.write(self.to_image(format or "png", **size))


def paper_figure(drawing: Drawing) -> PaperFigure:
    """It is made to be handed on, so neither its map nor its table has exact coordinates."""
    if isinstance(drawing.chart, Map):
        drawing = drawing._replace(chart=_at_centres(drawing.chart))
    figure = PaperFigure(for_paper(drawing))
    figure._table = _DOWNLOAD.redact(drawing.table)
    return figure


def _at_centres(chart: Map) -> Map:
    """The points that it labels or frames move with their places."""
    point = ["lat", "lon"]
    places = chart.places[["place", *point]].dropna().drop_duplicates(point)
    points = {
        name: _DOWNLOAD.redact(table.drop(columns="place", errors="ignore").merge(places, "left", point))
        for name, table in chart.options.items()
        if isinstance(table, pd.DataFrame)
    }
    return Map(_DOWNLOAD.redact(chart.places), chart.legend, {**chart.options, **points})


class Plot:
    """Each method gives a plotly figure, whose `table` is what it shows and whose `write_image` saves it."""

    def __init__(self, model: Selection) -> None:
        self._source = Answers(model, Policy(model))

    def __call__(self, *_: Any, **__: Any) -> NoReturn:
        raise CallError(f"Name a figure, as in model.plot.topics(). There are: {', '.join(sorted(FIGURES))}.")

    def __getattr__(self, name: str) -> Callable[..., PaperFigure]:
        near = get_close_matches(name, FIGURES, 1)
        hint = f"Did you mean {near[0]}?" if near else f"There are: {', '.join(sorted(FIGURES))}."
        raise AttributeError(f"There is no figure {name!r}. {hint}")

    def __repr__(self) -> str:
        return "\n".join(f"{call}\n    {summary}" for call, summary in _contents())

    def _repr_html_(self) -> str:
        cell = '<td style="text-align:left">'
        rows = (
            f"<tr>{cell}<code>{html_text(call)}</code></td>{cell}{html_text(summary)}</td></tr>"
            for call, summary in _contents()
        )
        return f"<table>{''.join(rows)}</table>"


def _contents() -> list[tuple[str, str]]:
    return [
        (_usage(figure), " ".join((inspect.getdoc(figure) or "").split("\n\n")[0].split()))
        for _, figure in sorted(FIGURES.items())
    ]


def _usage(figure: Figure) -> str:
    _, *parameters = inspect.signature(figure).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters]
    return f"plot.{figure.__name__}{inspect.Signature(bare)}"


def _as_method(figure: Figure) -> Callable[..., PaperFigure]:
    signature = inspect.signature(figure)

    @wraps(figure)
    def method(plot: Plot, /, *args: Any, **kwargs: Any) -> PaperFigure:
        try:
            _, *arguments = signature.bind(plot, *args, **kwargs).arguments.items()
        except TypeError as error:
            raise InputError(f"{figure.__name__}: {error}. Call it as {_usage(figure)}.") from None
        return paper_figure(draw(plot._source, figure, **dict(arguments)))

    method.__signature__ = signature.replace(return_annotation=PaperFigure)  # type: ignore[attr-defined]
    return method


for _file in sorted(_PACKAGE.glob("*/*figures.py")):
    if _file.parent.name != "ui":
        import_module(f"stbtm.{_file.parent.name}.{_file.stem}")
for _name, _figure in FIGURES.items():
    setattr(Plot, _name, _as_method(_figure))
