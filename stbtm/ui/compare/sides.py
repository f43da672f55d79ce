"""Choosing two groups of posts: two runs of periods, places, behaviors or values of a column."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from stbtm import InputError, Model
from stbtm.charts.wording import period_name
from stbtm.privacy.masker import MASK
from stbtm.topics.comparison import Group, Groupings, groupings
from stbtm.ui.choices import chosen, picker
from stbtm.ui.compare.controls import pick, words
from stbtm.ui.open_model import OpenModel
from stbtm.ui.text import note

_MOST_OPTIONS = 500
_REST = "*"


class Side(NamedTuple):
    name: str
    group: Group | None  # None for all other posts


def pick_sides(model: OpenModel, column: str | None = None) -> tuple[Side, Side]:
    """They open on `column`, if it can be offered."""
    groups = model.ask(groupings)
    if not (ways := _ways(groups)):
        raise InputError(
            "There are no groups to compare: these posts do not differ in time, place or behavior."
        )
    by = pick("by", ways, f"column:{column}" if f"column:{column}" in ways else None)
    return _periods(groups.periods, model.info["period"]) if by == "period" else _values(model, groups, by)


def _ways(groups: Groupings) -> dict[str, str]:
    ways = {"period": groups.periods, "place": groups.places, "behavior": groups.behaviors}
    own = {f"column:{name}": f"By column: {name}" for name in groups.columns["column"] if name != MASK}
    return {way: f"By {way}" for way, values in ways.items() if len(values) > 1} | own


def _periods(periods: pd.DataFrame, unit: str) -> tuple[Side, Side]:
    """Each group is a run of periods. They open on the earlier and the later half."""
    names = {
        position: period_name(start, unit)
        for position, start in zip(periods.index, periods["start"], strict=True)
    }
    sides = []
    with st.popover("Choose the periods", icon=":material/date_range:"):
        for which, half in zip(
            ("first", "second"), np.split(periods.index.to_numpy(), [len(periods) // 2]), strict=True
        ):
            ends = []
            note(f"The {which} group, from and to")
            with st.container(horizontal=True, width=460):
                for end, position in (("from", half[0]), ("to", half[-1])):
                    ends.append(chosen(f"{which}-{end}", names, int(position)))
                    picker(f"{which}-{end}", names, ends[-1])
            first, last = sorted(ends)
            span = (
                None if pd.isna(time) else time.isoformat()
                for time in (periods["start"][first], periods["end"][last])
            )
            name = " to ".join(dict.fromkeys([names[first], names[last]]))
            sides.append(Side(name, dict(zip(("start", "end"), span, strict=True))))
    return sides[0], sides[1]


def _values(model: OpenModel, groups: Groupings, by: str) -> tuple[Side, Side]:
    column = by.removeprefix("column:")
    if by == "place":
        keys, names = groups.places["place"], groups.places["name"]
    else:
        keys = names = (
            groups.behaviors[by] if by == "behavior" else model.ask(Model.column_values, column)["value"]
        )
    values = {key: name for key, name in zip(keys[:_MOST_OPTIONS], names, strict=False) if key != MASK}
    if not values:
        raise InputError("These posts have no value to show in this column. Choose another.")

    def side(key: str) -> Side:
        if by == column:
            return Side(values[key], {f"{by}s": [key]})
        is_name = any(map(str.isalpha, key))  # a bare number would say nothing in a sentence
        return Side(key if is_name else f"{column} {key}", {"columns": {column: key}})

    first = chosen("first", values, next(iter(values)))
    picker("first", values, first)
    words("against")
    others = {_REST: "all other posts"} | {key: name for key, name in values.items() if key != first}
    second = chosen("second", others, _REST)
    picker("second", others, second)
    return side(first), Side(others[_REST], None) if second == _REST else side(second)
