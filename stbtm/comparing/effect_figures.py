"""The figures of effects and of wording."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.drawing import Drawing, Source, figure
from stbtm.charts.wording import counted, posts_by
from stbtm.comparing.effect_charts import MOST_SERIES, effect_dots, effect_lines, subject_names, word_bars
from stbtm.comparing.effects import effects as effect_table
from stbtm.comparing.groups import Cuts, as_list
from stbtm.comparing.terms import named, term_names
from stbtm.comparing.wording import wording as wording_table
from stbtm.errors import InputError
from stbtm.model.filters import Filter
from stbtm.model.selection import Selection

_LINES_BY_DEFAULT, _MOST_LINES, _MOST_ROWS = 4, 12, 120
_MOST_NAMED, _MOST_UNRANKED = 3, 12
_SLIVER = 0.02


@figure
def effects(
    source: Source,
    of: str,
    controls: str | Sequence[str] = (),
    reference: str | None = None,
    topics: int | str | Sequence[int | str] | None = None,
    categories: str | Sequence[str] = (),
    cuts: Cuts = None,
    events: Mapping[str, str] | None = None,
) -> Drawing:
    """Each topic's effect as a dot with its interval; for an interaction with time, the gap over time.

    Parameters
    ----------
    of, controls, reference, categories, cuts
        As for `effects`.
    topics
        Topics' ids or themes' names. By default every topic, or the clearest effects where all would not fit.
    events
        Dates to mark on a chart over time, as {"2022-02-24": "invasion"}.

    Example
    -------
    >>> model.plot.effects("behavior", controls=["week"])
    """
    whole = source.ask(effect_table, of, controls, reference, topics, categories, cuts)
    timed = "within" in whole and pd.api.types.is_datetime64_any_dtype(whole["within"])
    if events and not timed:
        raise InputError('Events can be marked only on a chart over time, as of "party*month".')
    table, subject, term = _named(whole, timed)
    # A term without an interval would draw the eye to the least certain figure.
    is_drawn = table["low" if table["low"].notna().any() else "estimate"].notna()
    notes, terms = _notes(table, as_list(controls), timed), term[is_drawn].nunique()
    if len(thin := term[~term.isin(term[is_drawn])].unique()):
        names = "; ".join(thin) if len(thin) <= _MOST_NAMED else counted(len(thin), "comparison")
        notes.append(f"Not drawn, for too few authors or a control that decides it: {names}.")
    if timed:
        table, is_drawn = table.assign(estimate=table["estimate"].where(is_drawn)), term.isin(term[is_drawn])
        # A collection often ends a few hours into a period, whose wide band would flatten all the others.
        is_sliver = table["posts"] < _SLIVER * table["posts"].groupby(term).transform("median")
        if slivers := table.loc[is_sliver & table["estimate"].notna(), "within"].nunique():
            notes.append(
                f"Not drawn, for under {_SLIVER:.0%} of the usual posts: {counted(slivers, 'period')}."
            )
        table.loc[is_sliver, ["estimate", "low", "high"]] = np.nan  # it stays, as a gap in the line
    table = table[is_drawn]

    room = max(_LINES_BY_DEFAULT // terms, 1) if timed else _MOST_ROWS if terms <= MOST_SERIES else 1
    if topics is None and (subjects := subject.nunique()) > room:
        table = _clearest(table, room)
        notes.append(f"Shown: {room} of {subjects} topics, with the clearest difference.")
    if not timed:
        table = _in_order(table)
    subject, term = subject[table.index], term[table.index]

    chart = _lines(table, subject, term, events) if timed else _dots(table, subject, term)
    what = f"the share of “{table['label'].iloc[0]}” differs" if subject.nunique() == 1 else "topics differ"
    title = f"How {what} by {' and '.join(source.ask(named, of))}" + f": {term.iloc[0]}" * (terms == 1)
    unit = "Difference in share (percentage points)"
    if table["group"].nunique() == 1 and table["reference"].notna().all():
        unit = (
            f"Share of posts, {table['group'].iloc[0]} minus {table['reference'].iloc[0]} (percentage points)"
        )
    axes = ("", unit) if timed else (unit, "")
    return Drawing(chart, table.reset_index(drop=True), title, " ".join(notes), *axes)


def _clearest(table: pd.DataFrame, topics: int) -> pd.DataFrame:
    strength = table["estimate"].abs().fillna(0) / (table["high"] - table["low"]).fillna(1)
    best = strength.groupby(table["topic"], sort=False).max().nlargest(topics)
    return table[table["topic"].isin(best.index)]


def _in_order(table: pd.DataFrame) -> pd.DataFrame:
    """Topics by their first term, the largest on top. The many terms of a lone topic, such as states, likewise."""
    ranks_terms = table["topic"].nunique() == 1 and len(table) > _MOST_UNRANKED and "within" not in table
    size = (
        table["estimate"]
        if ranks_terms
        else table.groupby("topic", sort=False)["estimate"].transform("first")
    )
    return table.loc[size.sort_values(ascending=False, kind="stable").index]


def _lines(
    table: pd.DataFrame, subject: pd.Series, term: pd.Series, events: Mapping[str, str] | None
) -> go.Figure:
    series = subject if term.nunique() == 1 else term if subject.nunique() == 1 else subject + ": " + term
    if series.nunique() > _MOST_LINES:
        raise InputError(
            f"That makes {series.nunique()} lines, and at most {_MOST_LINES} can be told apart. "
            "Choose fewer topics, or filter the posts to fewer groups."
        )
    return effect_lines(table, series, events)


def _dots(table: pd.DataFrame, subject: pd.Series, term: pd.Series) -> go.Figure:
    if term.nunique() <= MOST_SERIES and subject.nunique() > 1:
        return effect_dots(table, subject, term)
    if subject.nunique() > MOST_SERIES:
        raise InputError(
            f"{term.nunique()} comparisons for each of {subject.nunique()} topics cannot be told apart. "
            f"Choose at most {MOST_SERIES} topics."
        )
    return effect_dots(table, term, subject)


def _named(table: pd.DataFrame, timed: bool) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """The table, and each row's topic and term by name. A line over time is one term."""
    hidden = [name for name in ("group", "reference") if name not in table]
    table = table.assign(**dict.fromkeys(hidden, "•••"))
    term = term_names(table, None if timed else table.get("within"))
    # Masked names are all alike, so they are numbered.
    number = table.groupby(["topic", term, *["within"] * timed], sort=False).cumcount()
    return (
        table,
        subject_names(table),
        term + " (" + (number + 1).astype("str") + ")" if number.any() else term,
    )


def _notes(table: pd.DataFrame, controls: Sequence[str], timed: bool) -> list[str]:
    sizes = table.loc[table["all_posts"].idxmax()]
    notes = [
        f"Regression on {posts_by(sizes['all_posts'], sizes['all_authors'])}"
        + f", controlling for {' and '.join(controls)}" * bool(controls)
        + "."
    ]
    if table["reference"].notna().any():
        notes.append("A difference above zero is a larger share in the group named first.")
    if sizes["posts_left_out"]:
        notes.append(f"Left out for a missing value: {counted(sizes['posts_left_out'], 'post')}.")
    if table["low"].isna().all():
        return [*notes, "There are no intervals, as too few authors are known."]
    notes.append(
        f"{'Bands' if timed else 'Lines'} are 95% intervals, which allow for an author's posts being alike."
    )
    if not timed:
        notes.append(
            "A filled dot marks a difference that is unlikely to be chance, allowing for the number of tests."
        )
    return notes


@figure
def wording(
    source: Source,
    first: Mapping[str, Any],
    second: Mapping[str, Any] | None = None,
    topic: int | str | None = None,
    n: int = 12,
) -> Drawing:
    """The words that tell two groups apart when they write about the same topic.

    Parameters
    ----------
    first, second, topic, n
        As for `wording`.

    Example
    -------
    >>> model.plot.wording({"behaviors": "reply"}, topic=0)
    """
    table = source.ask(wording_table, first, second, topic, n)
    if table.empty:
        raise InputError(
            "No word is used by enough authors to compare. Choose wider groups or a larger topic."
        )
    groups = source.ask(_filters, first, second)
    names = [f"posts {group.describe(source.labels)}".strip() for group in groups] + ["all other posts"]
    sizes = [
        posts_by(table[f"{side}_all_posts"].iloc[0], table[f"{side}_all_authors"].iloc[0])
        for side in ("first", "second")
    ]
    note = (
        f"Right: {sizes[0]}. Left: {sizes[1]}. Numbers are uses in 1,000 words, right vs left. "
        "A filled bar marks a difference that is unlikely to be chance, allowing for the number of words."
    )
    about = "" if topic is None else f" on “{source.labels[int(topic)]}”"
    return Drawing(
        word_bars(table, names[:2]),
        table,
        f"Words that tell two groups apart{about}",
        note,
        "Difference in use of the word (standard errors)",
    )


def _filters(model: Selection, first: Mapping[str, Any], second: Mapping[str, Any] | None) -> list[Filter]:
    """Asked of the source, so that what they name passes the privacy policy."""
    return [Filter.of(group) for group in (first, second) if group is not None]
