"""Two groups of posts, compared topic by topic."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd
import streamlit as st

from stbtm import InputError, Model
from stbtm.behavior.tables import overall_shares
from stbtm.charts.wording import counted, percent, period_name
from stbtm.model.filters import Filter, own_columns
from stbtm.places.tables import place_sizes
from stbtm.topics.comparison import LEAST_AUTHORS, compare, compared_posts
from stbtm.topics.reading_charts import comparison_chart, in_points, is_clear
from stbtm.ui.choices import chosen, chosen_topic, picker
from stbtm.ui.figures import show_topic_rows
from stbtm.ui.open_model import OpenModel
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.text import note, problem, sentence, strong, topic_mention
from stbtm.ui.topics.parts import topic_controls

_MOST_OPTIONS = 500
_FEW_AUTHORS = 30
_REST = "*"


class Side(NamedTuple):
    name: str
    group: Filter | None  # None for all other posts


def comparison_view(model: OpenModel) -> None:
    if not (ways := _ways(model)):
        note("There are no groups to compare: these posts have no times, places, behaviors or other columns.")
        return
    headline = st.container()
    overview, detail = st.columns([3, 2], gap="medium")
    with overview, st.container(gap="xsmall"):
        try:
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                by = chosen("by", ways, next(iter(ways)))
                picker("by", ways, by)
                first, second = _periods(model) if by == "period" else _values(model, by)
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
            f" is {percent(shares['first'])} of the posts of ",
            strong(first.name),
            f" and {percent(shares['second'])} of ",
            strong(second.name),
            f": {in_points(row)}.",
        )
    with detail, st.container(gap="xsmall"):
        topic_controls(model, topic)
        both = model.ask(compared_posts, first.group, second.group, topic, POSTS_SHOWN // 2)
        for which, side, posts in zip(("first", "second"), (first, second), both, strict=True):
            authors = counted(table[f"{which}_authors"][0], "author")
            total = counted(table[f"{which}_posts"].sum(), "post")
            title = f"{which.capitalize()}, {side.name}: {shares[f'{which}_posts']:,} of {total} ({authors} in all)"
            post_list(model, title, posts, height=205, marked=True)


def _caveat(table: pd.DataFrame) -> str:
    fewest = min(table["first_authors"][0], table["second_authors"][0])
    if fewest < LEAST_AUTHORS:
        return f"One group has only {counted(fewest, 'author')}: too few for intervals."
    few = f" With {fewest} authors in a group they may be too narrow." if fewest < _FEW_AUTHORS else ""
    return (
        f"Lines are 95% intervals from resampling authors.{few} Filled dots leave out zero: "
        f"{is_clear(table).sum()} of {len(table)}. About 1 in 20 would by chance."
    )


def _ways(model: OpenModel) -> dict[str, str]:
    ways = {
        "period": len(model.fit.corpus.periods.starts) > 1,
        "place": len(model.fit.corpus.places.table) > 1,
        "behavior": len(model.behaviors) > 1,
    }
    own = {f"column:{name}": f"By column: {name}" for name in own_columns(model.fit)}
    return {way: f"By {way}" for way, offered in ways.items() if offered} | own


def _periods(model: OpenModel) -> tuple[Side, Side]:
    """Each group is a run of periods. They open on the earlier and the later half."""
    starts, unit = model.fit.corpus.periods.starts, model.fit.corpus.periods.unit
    last, half = len(starts) - 1, len(starts) // 2
    names = [period_name(start, unit) for start in starts]
    sides = []
    with st.popover("Choose the periods", icon=":material/date_range:"):
        for which, default in (("first", (0, half - 1)), ("second", (half, last))):
            ends = []
            note(f"The {which} group, from and to")
            with st.container(horizontal=True, width=460):
                for end, position in zip(("from", "to"), default, strict=True):
                    ends.append(chosen(f"{which}-{end}", range(len(starts)), position))
                    picker(f"{which}-{end}", dict(enumerate(names)), ends[-1])
            begin, finish = sorted(ends)
            until = (
                None if finish == last else (starts[finish + 1] - pd.Timedelta(microseconds=1)).isoformat()
            )
            name = " to ".join(dict.fromkeys([names[begin], names[finish]]))
            sides.append(Side(name, Filter(starts[begin].isoformat(), until)))
    return sides[0], sides[1]


def _values(model: OpenModel, by: str) -> tuple[Side, Side]:
    values, group_of = _options(model, by)
    if not values:
        raise InputError("This column is empty. Choose another.")
    first = chosen("first", values, next(iter(values)))
    picker("first", values, first)
    st.html("against", width="content")
    others = {_REST: "all other posts"} | {value: name for value, name in values.items() if value != first}
    second = chosen("second", others, _REST)
    picker("second", others, second)
    return Side(values[first], group_of(first)), Side(
        others[second], None if second == _REST else group_of(second)
    )


def _options(model: OpenModel, by: str) -> tuple[dict[str, str], Callable[[str], Filter]]:
    """The commonest values with their names, and how a value becomes a group."""
    if by == "place":
        places = place_sizes(model).nlargest(_MOST_OPTIONS, "posts")
        return dict(zip(places["place"], places["name"], strict=True)), lambda place: Filter(places=(place,))
    if by == "behavior":
        names = model.ask(overall_shares).nlargest(_MOST_OPTIONS).index
        return {name: name for name in names}, lambda name: Filter(behaviors=(name,))
    column = by.removeprefix("column:")
    values = model.ask(Model.column_values, column)["value"][:_MOST_OPTIONS]
    return {value: value for value in values}, lambda value: Filter(columns=((column, (value,)),))
