"""The figures of effects and of wording."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from stbtm.charts.drawing import Drawing, Source, figure
from stbtm.charts.wording import counted, posts_by
from stbtm.comparing.effect_charts import MOST_SERIES, effect_dots, effect_lines, subject_names, word_bars
from stbtm.comparing.effects import effects as effect_table
from stbtm.comparing.groups import Cuts, as_list
from stbtm.comparing.wording import wording as wording_table
from stbtm.errors import InputError
from stbtm.model.filters import Filter
from stbtm.model.selection import Selection
from stbtm.topics.comparison import LEAST_AUTHORS

_LINES_BY_DEFAULT, _MOST_LINES, _MOST_ROWS = 4, 12, 120
_UNIT = "Difference in share of posts (percentage points)"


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
    # A term without an interval would draw the eye to the least certain figure.
    table = whole.dropna(subset="low" if whole["low"].notna().any() else "estimate")
    notes = []
    if thin := whole["term"].nunique() - table["term"].nunique():
        notes.append(
            f"Not drawn: {counted(thin, 'comparison')} with under {LEAST_AUTHORS} authors on a side, or fixed by a control."
        )
    table, subject, term = _named(table, timed)
    terms, subjects = term.nunique(), subject.nunique()

    room = max(_LINES_BY_DEFAULT // terms, 1) if timed else _MOST_ROWS if terms <= MOST_SERIES else 1
    if topics is None and subjects > room:
        strength = table["estimate"].abs() / (table["high"] - table["low"]).fillna(1)
        table = table[subject.isin(strength.groupby(subject).max().nlargest(room).index)]
        notes.append(
            f"Of {subjects} topics, the {'one' if room == 1 else room} with the clearest difference."
        )
    if not timed:
        order = table.groupby("topic", sort=False)["estimate"].transform("first")
        table = table.loc[order.sort_values(ascending=False, kind="stable").index]
    subject, term = subject[table.index], term[table.index]
    subjects = subject.nunique()

    if timed:
        if subjects * terms > _MOST_LINES:
            raise InputError(
                f"That makes {subjects * terms} lines, and {_MOST_LINES} can be told apart. Choose fewer topics, or filter the posts to fewer groups."
            )
        chart = effect_lines(
            table, subject if terms == 1 else term if subjects == 1 else subject + ": " + term, events
        )
    elif terms <= MOST_SERIES and subjects > 1:
        chart = effect_dots(table, subject, term)
    elif subjects <= MOST_SERIES:
        chart = effect_dots(table, term, subject)
    else:
        raise InputError(
            f"{terms} comparisons for each of {subjects} topics cannot be told apart. Choose at most {MOST_SERIES} topics."
        )

    title = f"How {f'the share of “{subject.iloc[0]}” differs' if subjects == 1 else 'topics differ'} by {of.replace('*', ' and ')}"
    title += f": {term.iloc[0]}" * (terms == 1)
    note = " ".join([*_effect_notes(table, as_list(controls), timed), *notes])
    return Drawing(chart, table.reset_index(drop=True), title, note, *(("", _UNIT) if timed else (_UNIT, "")))


def _named(table: pd.DataFrame, timed: bool) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """The table, and each row's topic and term by name. A line over time is one term."""
    hidden = {name: "•••" for name in ("term", "group", "reference") if name not in table}
    table = table.assign(**hidden)
    term = table["group"] + (" vs " + table["reference"]).fillna("") if timed else table["term"]
    # Masked names are all alike, so they are numbered.
    number = table.groupby(["topic", term, *["within"] * timed], sort=False).cumcount()
    return (
        table,
        subject_names(table),
        term + " (" + (number + 1).astype("str") + ")" if number.any() else term,
    )


def _effect_notes(table: pd.DataFrame, controls: Sequence[str], timed: bool) -> list[str]:
    sizes = table.loc[table["all_posts"].idxmax()]
    notes = [
        f"Regression on {posts_by(sizes['all_posts'], sizes['all_authors'])}"
        + f", controlling for {' and '.join(controls)}" * bool(controls)
        + "."
    ]
    if sizes["posts_left_out"]:
        notes.append(f"Left out for a missing value: {counted(sizes['posts_left_out'], 'post')}.")
    if table["low"].isna().all():
        return [*notes, "There are no intervals, as too few authors are known."]
    notes.append(f"{'Bands' if timed else 'Lines'} are 95% intervals, clustered by author.")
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
        f"Right: {sizes[0]}. Left: {sizes[1]}. Numbers count the authors who use the word, right vs left. "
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
