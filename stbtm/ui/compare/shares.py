"""Shares of topics and themes, and averages of a column, by one or two groupings."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from stbtm.charts.wording import counted, percent, period_name
from stbtm.comparing import figures
from stbtm.comparing.groups import BUILT_IN
from stbtm.comparing.share_plans import plan
from stbtm.comparing.shares import headings, means, shares
from stbtm.ui.compare.controls import (
    NONE,
    control_row,
    given,
    pick,
    pick_cuts,
    pick_events,
    pick_subjects,
    words,
)
from stbtm.ui.compare.groupings import (
    grouping_names,
    is_period,
    is_phase,
    lacks_columns,
    names_beside,
    offered,
    usual_period,
)
from stbtm.ui.compare.results import show_explained, show_table, subject_mention
from stbtm.ui.open_model import OpenModel
from stbtm.ui.text import note, sentence, strong

_CHARTS = {"auto": "Best chart", "lines": "Lines", "dots": "Dots", "heatmap": "Heat map", "map": "Map"}
_BEFORE_A_NAME: dict[str | None, str] = {"hour": " on ", "day": " on ", "week": " in the "}
_FEW_AUTHORS = 30


class Question(NamedTuple):
    by: list[str]
    units: list[str | None]  # of each grouping that is a period
    of: list[int | str]
    cuts: dict[str, str | None] | None
    chart: str | None
    events: dict[str, str]

    def arguments(self) -> dict[str, Any]:
        return given(by=self.by, of=self.of, cuts=self.cuts, chart=self.chart, events=self.events)

    def drawn(self, model: OpenModel, column: str | None = None) -> pd.DataFrame:
        """The rows that the figure draws, which leaves out groups that are too small."""
        planned = model.ask(plan, column, self.by, self.of or None, self.cuts, self.chart or "auto")
        return planned.table[planned.cells["is_drawn"]]

    def subjects(self, drawn: pd.DataFrame) -> list[int | str]:
        """Where none was chosen, the figure has picked them."""
        return self.of or drawn["topic"].unique().tolist()


def shares_view(model: OpenModel) -> None:
    ways = offered(model)
    if ways.empty:
        lacks_columns(model, "These posts do not differ in time, place or behavior.")
    headline = st.container()
    with control_row():
        question = _ask(model, ways, usual_period(ways) or ways.index[0])
    show_explained(model, figures.shares, question.arguments(), grows=1)
    drawn = question.drawn(model)
    with headline:
        _finding(model, drawn, question, "share", percent, " is ", " of the counted posts")
    show_table(model.ask(shares, question.by, question.subjects(drawn), question.cuts), "shares")


def averages_view(model: OpenModel) -> None:
    ways = offered(model)
    if not (columns := ways.index[ways["numeric"]].tolist()):
        lacks_columns(model, "There is no column of numbers to average, such as likes or a sentiment score.")
    headline = st.container()
    with control_row():
        column = pick("column", {name: f"Average of {name}" for name in columns})
        words("in")
        question = _ask(model, ways.drop(index=column), NONE, "averages-")
    show_explained(model, figures.means, {"column": column} | question.arguments(), grows=1)
    drawn = question.drawn(model, column)
    with headline:
        _finding(model, drawn, question, "mean", _number, " averages ", f" for {column}")
    show_table(model.ask(means, column, question.by, question.subjects(drawn), question.cuts), "averages")


def _ask(model: OpenModel, ways: pd.DataFrame, default: str, prefix: str = "") -> Question:
    names, subjects = grouping_names(ways), st.container()
    words("by")
    first = pick(f"{prefix}grouping", ({NONE: "Topic alone"} if default == NONE else {}) | names, default)
    second = NONE
    if first != NONE:
        words("and")
        second = pick(f"{prefix}second-grouping", {NONE: "Nothing else"} | names_beside(ways, first))
    by = [name for name in (first, second) if name != NONE]
    units = [name.removesuffix(BUILT_IN) if is_period(ways, name) else None for name in by]
    with subjects:
        of = pick_subjects(model, "Most different" if by else "All topics")
    cuts = pick_cuts(model) if any(is_phase(ways, name) for name in by) else None
    kinds = ways["kind"][by].tolist()
    possible = {
        "lines": "time" in kinds or ways["numeric"][by].any(),
        "heatmap": by,
        "map": kinds == ["region"],
    }
    chart = pick("chart", {name: label for name, label in _CHARTS.items() if possible.get(name, True)})
    events = pick_events(model) if any(units) and chart != "dots" else {}
    return Question(by, units, of, cuts, None if chart == "auto" else chart, events)


def _bounds(table: pd.DataFrame, value: str) -> pd.DataFrame:
    """A tiny group has the most extreme value, so groups are ranked by the near end of their intervals."""
    known = table.dropna(subset=value)
    if known["low"].notna().any():
        return known.dropna(subset=["low", "high"])
    return known.assign(low=known[value], high=known[value])


def _widest_gap(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows of that topic or theme."""
    topics = rows.groupby("topic", sort=False)
    gap = topics["low"].transform("max") - topics["high"].transform("min")
    return rows[rows["topic"] == rows["topic"][gap.idxmax()]]


def _finding(
    model: OpenModel,
    table: pd.DataFrame,
    question: Question,
    value: str,
    written: Callable[[float], str],
    verb: str,
    unit: str,
) -> None:
    rows = _bounds(table, value)
    if rows.empty:
        note("No post falls in these groups. Widen the filter, or choose other groups.")
        return
    if question.by:
        rows = _widest_gap(rows)
    top = table.loc[rows["low"].idxmax()]

    def estimate(row: pd.Series, unit: str = "") -> list[str]:
        few = f"; only {counted(int(row['authors']), 'author')}" if row["authors"] < _FEW_AUTHORS else ""
        interval = f" (95% interval {written(row['low'])} to {written(row['high'])}{few})"
        return [
            written(row[value]) + unit,
            *_in_group(row, question),
            "" if pd.isna(row["low"]) else interval,
        ]

    parts = [subject_mention(model, top), verb, *estimate(top, unit)]
    if len(rows) > 1:
        bottom = table.loc[rows["high"].drop(top.name).idxmin()]
        parts += [", against ", *estimate(bottom)]
        parts += [] if question.by else [" for ", subject_mention(model, bottom)]
        if pd.isna(top["low"]):
            parts.append(". There are no intervals to tell that from chance")
        elif top["low"] <= bottom["high"]:
            parts.append(". Even these intervals overlap, so no group stands out")
        elif len(table) > 2:
            parts.append(": the clearest gap here")
    sentence(*parts, ".")


def _in_group(row: pd.Series, question: Question) -> list[str]:
    parts = []
    for heading, unit in zip(headings(question.by), question.units, strict=True):
        name = _period(row[heading], unit) if unit else row[heading]
        parts += [_BEFORE_A_NAME.get(unit, " in "), strong(name)]
    return parts


def _period(start: pd.Timestamp, unit: str) -> str:
    return str(start.year) if unit == "year" else period_name(start, unit)


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
