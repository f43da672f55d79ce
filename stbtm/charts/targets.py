"""What can be chosen in a chart, so that a page can offer it to the keyboard and behind a row's name."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import plotly.graph_objects as go

from stbtm.charts.escaping import plotly_text


class Target(NamedTuple):
    name: str  # escaped, and on one line
    values: tuple[Any, ...]  # the point's customdata
    row: int | None = None  # of the named row that it stands for


def chart_targets(figure: go.Figure) -> list[Target]:
    """One for each distinct click, from the top row down. A row's name means its first point."""
    ticks = figure.layout.yaxis.ticktext
    ticks = () if ticks is None else ticks
    found: dict[tuple[Any, ...], Target] = {}
    for trace in figure.data:
        for values, y, said in _points(trace):
            row = round(y) if len(ticks) and 0 <= round(y) < len(ticks) else None
            tick, said = _one_line("" if row is None else ticks[row]), _one_line(said)
            name = said if tick in said else f"{tick}: {said}" if said else tick
            found.setdefault(values, Target(name or plotly_text(values[0]), values, row))
    return sorted(found.values(), key=lambda target: target.row or 0)


def row_positions(figure: go.Figure, targets: list[Target]) -> list[int | None]:
    """For each named row, which of `targets` a click on its name means."""
    ticks = figure.layout.yaxis.ticktext
    first = {target.row: position for position, target in reversed(list(enumerate(targets)))}
    return [first.get(row) for row in range(0 if ticks is None else len(ticks))]


def _points(trace: Any) -> Iterator[tuple[tuple[Any, ...], Any, str]]:
    if trace.customdata is None or trace.hoverinfo == "skip":
        return
    texts = next((each for each in (trace.hovertext, trace.text) if each is not None), trace.name or "")
    texts = [texts] * len(trace.customdata) if isinstance(texts, str) else texts
    yield from zip(map(tuple, trace.customdata), trace.y, texts, strict=True)


def _one_line(markup: str) -> str:
    lines = (re.sub("<[^>]*>|●", "", line) for line in re.sub(" <br>", " ", markup).split("<br>"))
    return " · ".join(filter(None, (" ".join(line.split()) for line in lines)))
