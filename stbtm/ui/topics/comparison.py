"""Two groups of posts, compared topic by topic."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from stbtm import InputError, Model
from stbtm.charts.wording import counted, percent, period_name, posts_with_a_topic
from stbtm.privacy.masker import MASK
from stbtm.topics.charts import comparison_chart, in_points, is_clear
from stbtm.topics.comparison import (
    DIFFERENT_AUTHORS,
    IN_BOTH,
    LEAST_AUTHORS,
    Group,
    Groupings,
    compare,
    compared_posts,
    groupings,
)
from stbtm.ui.choices import chosen, chosen_topic, picker
from stbtm.ui.figures import show_topic_rows
from stbtm.ui.open_model import OpenModel
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.shaping import topic_controls
from stbtm.ui.text import note, problem, sentence, strong, topic_mention

_MOST_OPTIONS = 500
_FEW_AUTHORS = 30
_REST = "*"


class Side(NamedTuple):
    name: str
    group: Group | None  # None for all other posts


def comparison_view(model: OpenModel) -> None:
    groups = model.ask(groupings)
    if not (ways := _ways(groups)):
        note("There are no groups to compare: these posts do not differ in time, place or behavior.")
        return
    headline = st.container()
    overview, detail = st.columns([3, 2], gap="medium")
    with overview, st.container(gap="xsmall"):
        try:
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                by = chosen("by", ways, next(iter(ways)))
                picker("by", ways, by)
                first, second = (
                    _periods(groups.periods, model.info["period"])
                    if by == "period"
                    else _values(model, groups, by)
                )
            table = model.ask(compare, first.group, second.group)
        except InputError as error:
            problem(error)
            return
        topic = chosen_topic(model, default=table["topic"][table["difference"].abs().idxmax()])
        note(_caveat(table))
        show_topic_rows(comparison_chart(table), "The difference in each topic's share", topic, data=table)
    row = next(table[table["topic"] == topic].itertuples())
    with headline:
        shares = table.set_index("topic").loc[topic]
        sentence(
            topic_mention(model, topic),
            f" is {percent(shares['first'])} of the counted posts in ",
            strong(first.name),
            f" and {percent(shares['second'])} in ",
            strong(second.name),
            f": {in_points(row)}.",
            _who_was_compared(row),
        )
    with detail, st.container(gap="xsmall"):
        topic_controls(model, topic)
        both = model.ask(compared_posts, first.group, second.group, topic, POSTS_SHOWN // 2)
        for which, side, posts in zip(("first", "second"), (first, second), both, strict=True):
            size = posts_with_a_topic(table[f"{which}_all_posts"][0], table[f"{which}_posts"].sum())
            authors = counted(table[f"{which}_authors"][0], "author")
            title = (
                f"{which.capitalize()}, {side.name} ({size}; {authors}): {shares[f'{which}_posts']:,} on it"
            )
            post_list(model, title, posts, height=205, marked=True)


def _who_was_compared(row: Any) -> str:
    if row.compared == DIFFERENT_AUTHORS:
        return " Almost nobody wrote in both periods, so this may only show that the authors changed."
    if row.compared != IN_BOTH:
        return ""
    first, second = (
        row.first_authors + row.first_authors_left_out,
        row.second_authors + row.second_authors_left_out,
    )
    return (
        f" The authors changed much ({first:,} in the first period, {second:,} in the second), so only the "
        f"{row.first_authors:,} who wrote in both are compared."
    )


def _caveat(table: pd.DataFrame) -> str:
    fewest = min(table["first_authors"][0], table["second_authors"][0])
    if pd.isna(fewest):
        return "A shared copy does not know who wrote its posts, so it has no intervals."
    if fewest < LEAST_AUTHORS:
        return f"One group has only {counted(fewest, 'author')}: too few for intervals."
    few = f" With {fewest} authors in a group they may be too narrow." if fewest < _FEW_AUTHORS else ""
    return (
        f"Lines are 95% intervals from resampling authors.{few} A filled dot marks a difference that is unlikely "
        f"to be chance: {is_clear(table).sum()} of {len(table)}. About 1 in 20 would be marked by chance."
    )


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
        return Side(values[key], {f"{by}s": [key]} if by == column else {"columns": {column: key}})

    first = chosen("first", values, next(iter(values)))
    picker("first", values, first)
    st.html("against", width="content")
    others = {_REST: "all other posts"} | {key: name for key, name in values.items() if key != first}
    second = chosen("second", others, _REST)
    picker("second", others, second)
    return side(first), Side(others[_REST], None) if second == _REST else side(second)
