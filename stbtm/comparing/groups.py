"""The groups that posts are compared by, and the topics and themes that are compared."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stbtm.bursts.activity import periods_by, units_spanned
from stbtm.charts.wording import moment as written
from stbtm.corpus.periods import UNIT_SECONDS, moment, on_clock
from stbtm.corpus.place_names import number_repeats
from stbtm.corpus.places import Places
from stbtm.corpus.regions import LEVELS
from stbtm.errors import InputError, advice
from stbtm.model.filters import own_column, own_columns, value_numbers
from stbtm.model.posts import Posts
from stbtm.model.regions import places_at
from stbtm.model.selection import Selection
from stbtm.reading.numbers import are_whole, as_numbers
from stbtm.roles import Role, with_roles
from stbtm.themes.theme import theme_of

Cuts = Sequence[str] | Mapping[str, str | None] | None

TIME_UNITS = (*UNIT_SECONDS, "year")
BUILT_IN = " (built-in)"  # follows the name of a grouping where a column of the user's own has taken it
MOST_VALUES = 5_000  # of a column
MOST_NUMBERS = 12  # a numeric column with more values is put in bins
_BINS = 11
_KINDS = {
    **dict.fromkeys((*TIME_UNITS, "phase"), "time"),
    **dict.fromkeys(("place", *LEVELS), "region"),
    "behavior": "behavior",
}
_GIVE_CUTS = advice(
    'Give them as in cuts=["2012-10-26", "2012-11-01"].',
    command="Give each as in --cuts 2012-10-26.",
    page="Choose them under “Stretches of time”.",
)


class Groups(NamedTuple):
    codes: np.ndarray  # for each post, its position in `values`, or -1
    values: pd.Index  # those with posts, and empty periods between them. Phases go by their names
    kind: str  # "time", "region", "behavior" or "column"
    role: Role
    is_ordered: bool = False  # as times and numbers are


def subject_keys(model: Selection, of: Any) -> list[int | str]:
    """Topics' ids and themes' names, from one or a list of them. By default, every topic."""
    if of is None:
        return model.topic_ids.tolist()
    keys = [
        theme_of(model, each).name if isinstance(each, str) else model.check_topic(each)
        for each in (of if pd.api.types.is_list_like(of) else [of])
    ]
    if not keys:
        raise InputError("No topic or theme is named. Give a topic's id or a theme's name.")
    return list(dict.fromkeys(keys))


def group_by(model: Selection, name: str, cuts: Cuts = None, posts: Posts | None = None) -> Groups:
    """For the counted posts, unless others are given. A column of the user's own wins its name."""
    posts = model.counted if posts is None else posts
    way = built_in(model, name)
    if way is None:
        groups = _by_column(model, name, posts)
        if len(groups.values) > MOST_VALUES:
            raise InputError(
                f"The column {name!r} has {len(groups.values):,} different values, and at most "
                f"{MOST_VALUES:,} can be compared. Choose another column, or filter the posts."
            )
        return groups
    if way == "phase":
        return _by_phase(model, cuts, posts)
    if way in TIME_UNITS:
        return _by_period(model, way, posts)
    if way == "behavior":
        return _used(Groups(posts.behavior, pd.Index(model.fit.corpus.behaviors), "behavior", Role.BEHAVIOR))
    places = named_places(model, way)
    return _used(Groups(posts.of(places.of_post), pd.Index(places.table["name"]), "region", Role.PLACE))


def named_places(model: Selection, way: str) -> Places:
    """No two have one name, not even towns of one state."""
    places = places_at(model.fit, None if way == "place" else way)
    if places.table.empty:
        raise InputError(f"No post lies in a known {way}. Group the posts by something else.")
    return replace(places, table=places.table.assign(name=number_repeats(places.table["name"])))


def built_in(model: Selection, name: str) -> str | None:
    """The grouping that a name stands for, such as "month"; None for a column of the user's own."""
    if name in own_columns(model.fit):
        return None
    if not isinstance(name, str) or (way := name.removesuffix(BUILT_IN)) not in _KINDS:
        known = ", ".join(map(repr, [*_offered(model), *own_columns(model.fit)]))
        raise InputError(f"The posts cannot be grouped by {name!r}. Use one of: {known}.")
    if (_KINDS[way] == "time" and not model.has_times) or (_KINDS[way] == "region" and not model.has_places):
        lacking = "times" if _KINDS[way] == "time" else "places"
        raise InputError(f"These posts have no {lacking}, so they cannot be grouped by {way}.")
    return way


def ways(model: Selection) -> pd.DataFrame:
    """`by, kind, groups, numeric`: what the posts can be grouped by. Phases have 0 groups until they are cut."""
    rows, posts = [], model.counted
    for name, way in _offered(model).items():
        if way == "phase":
            rows.append((name, "time", 0, False))
        elif way not in LEVELS or len(places_at(model.fit, way).table):
            rows.append((name, _KINDS[way], len(group_by(model, name).values), False))
    for name in own_columns(model.fit):
        if _is_free_text(model, name):
            continue
        groups = _by_column(model, name, posts)
        if 0 < len(groups.values) <= MOST_VALUES:
            rows.append((name, "column", len(groups.values), groups.is_ordered))
    table = pd.DataFrame(rows, columns=["by", "kind", "groups", "numeric"])
    return with_roles(table, by=Role.TEXT, kind=Role.PLAIN)


def _is_free_text(model: Selection, name: str) -> bool:
    """Whether the first posts already have too many values, as in links or ids, which are slow to read and sort."""
    if name not in model.fit.store.columns:
        return False
    values = pd.Index(model.counted.where(slice(2 * MOST_VALUES)).read([name])[name].dropna().unique())
    return len(values) > MOST_VALUES and as_numbers(name, values) is None


def _offered(model: Selection) -> dict[str, str]:
    offered = []
    if model.has_times:
        starts = model.fit.corpus.periods.starts
        units = [*units_spanned(model.fit, 1, MOST_VALUES), *["year"] * (starts[0].year < starts[-1].year)]
        offered += [*(unit for unit in units if _knows(model, unit)), "phase"]
    if model.has_places:
        offered += ["place", *LEVELS]
    own = own_columns(model.fit)
    return {way + BUILT_IN * (way in own): way for way in [*offered, "behavior"]}


def _used(groups: Groups) -> Groups:
    """Without the values that no post has."""
    return _only(groups, _is_used(groups.codes, len(groups.values)))


def _is_used(codes: np.ndarray, values: int) -> np.ndarray:
    is_used = np.zeros(values + 1, bool)
    is_used[codes] = True
    return is_used[:-1]


def _only(groups: Groups, keep: np.ndarray) -> Groups:
    codes = groups.codes if keep.all() else np.append(np.cumsum(keep) - 1, -1).astype(np.int32)[groups.codes]
    return groups._replace(codes=codes.astype(np.int32, copy=False), values=groups.values[keep].rename(None))


# Time.


def _knows(model: Selection, unit: str) -> bool:
    """A shared copy has only each post's period, and a week may lie in two months."""
    own = model.fit.corpus.periods.unit
    is_longer = own != "week" and TIME_UNITS.index(unit) > TIME_UNITS.index(own)
    return not model.is_shared or unit == own or is_longer


def _by_period(model: Selection, unit: str, posts: Posts) -> Groups:
    if not _knows(model, unit):
        raise InputError(
            f"This shared copy knows only the {model.fit.corpus.periods.unit} of each post. "
            f"Open the whole model for {unit}s."
        )
    periods = periods_by(model.fit, "month" if unit == "year" else unit)
    codes, starts = posts.of(periods.of_post), periods.starts
    if unit == "year":
        year, years = pd.factorize(starts.year)
        codes = np.append(year, -1)[codes]
        starts = on_clock(pd.to_datetime(years.astype("str"), format="%Y"), periods.timezone)
    position, dated = np.arange(len(starts)), np.flatnonzero(_is_used(codes, len(starts)))
    within = (position >= dated.min(initial=len(starts))) & (position <= dated.max(initial=-1))
    return _only(Groups(codes, starts, "time", Role.PLAIN, True), within)


def _by_phase(model: Selection, cuts: Cuts, posts: Posts) -> Groups:
    given = list(cuts.values()) if isinstance(cuts, Mapping) else as_list(cuts)
    is_open = not isinstance(cuts, Mapping) or given[:1] == [None]
    dates = given[1:] if isinstance(cuts, Mapping) and is_open else given
    if not dates or any(pd.isna(date) or not str(date).strip() for date in dates):
        raise InputError(
            f"Phases need the dates on which they begin. {_GIVE_CUTS} "
            "Only the first of named phases may have none."
        )
    timezone = model.fit.corpus.periods.timezone
    starts = [moment(str(date).strip(), timezone).tz_convert(timezone) for date in dates]
    if any(later <= earlier for earlier, later in pairwise(starts)):
        raise InputError("Each phase must begin after the one before it. Put the dates in order.")
    if model.is_shared:
        periods = model.fit.corpus.periods
        if any(
            periods.starts[0] < start < periods.starts[-1] and start not in periods.starts for start in starts
        ):
            raise InputError(
                f"This shared copy knows only the {periods.unit} of each post. Cut where one begins."
            )
    bounds = np.array([start.to_datetime64() for start in starts], posts.time.dtype)
    codes = np.where(posts.period >= 0, np.searchsorted(bounds, posts.time, "right") - (not is_open), -1)
    if isinstance(cuts, Mapping):
        return Groups(codes, pd.Index([*map(str, cuts)]), "time", Role.TEXT, True)
    return Groups(codes, pd.Index(_phase_names(starts)), "time", Role.PLAIN, True)


def _phase_names(starts: list[pd.Timestamp]) -> list[str]:
    whole_days = all(start == start.normalize() for start in starts)
    between = [
        dict.fromkeys(written(time, whole_days) for time in (start, end - pd.Timedelta(1, "us")))
        for start, end in pairwise(starts)
    ]
    first, last = (written(start, whole_days) for start in (starts[0], starts[-1]))
    return [f"before {first}", *map(" to ".join, between), f"from {last}"]


def as_list(values: Any) -> list[Any]:
    return [] if values is None else list(values) if pd.api.types.is_list_like(values) else [values]


# Columns of the user's own.


def _by_column(model: Selection, name: str, posts: Posts) -> Groups:
    column = own_column(model.fit, name)
    codes, numbers = posts.of(column.codes), value_numbers(model.fit, name)
    if numbers is None:
        return _used(Groups(codes, column.categories, "column", Role.UNKNOWN))
    # All posts decide on the bins, so that a filter does not move them.
    position, distinct = pd.factorize(numbers, sort=True)
    is_whole = are_whole(distinct)
    if len(distinct) <= MOST_NUMBERS:
        values = pd.Index(distinct.astype(np.int64) if is_whole else distinct)
    else:
        uses = np.bincount(column.codes.astype(np.int64) + 1, minlength=len(numbers) + 1)[1:]
        edges = _round_edges(distinct, np.bincount(position + 1, uses)[1:], is_whole)
        position = np.where(position >= 0, np.searchsorted(edges[1:-1], numbers, "right"), -1)
        values = pd.Index([_bin_name(*pair, is_whole, distinct[-1]) for pair in pairwise(edges)])
    return _used(Groups(np.append(position, -1)[codes], values, "column", Role.UNKNOWN, True))


def round_steps(least: float, most: float, steps: int) -> np.ndarray:
    """At most about so many even steps, of 1, 2 or 5 times a power of ten, that reach from one to the other."""
    span = most - least or abs(most) or 1
    power = int(np.floor(np.log10(span / steps)))
    step = next(times * 10.0**power for times in (1, 2, 5, 10, 20) if times * 10.0**power * steps >= span)
    first = np.floor(round(least / step, 9))
    last = max(np.ceil(round(most / step, 9)), first + 1)
    return np.round(np.arange(first, last + 1) * step, max(-power, 0)) + 0.0  # which turns -0 into 0


def _round_edges(distinct: np.ndarray, uses: np.ndarray, is_whole: bool) -> np.ndarray:
    """Even steps; or powers of ten, where the first step would hold nearly all posts, as of likes."""
    least, most = distinct[0], distinct[-1]
    edges = round_steps(least, most + is_whole, _BINS)
    if edges[0] == 0 and most >= 100 and uses[distinct < edges[1]].sum() > 0.8 * uses.sum():
        return np.append(0, 10.0 ** np.arange(np.floor(np.log10(most)) + 2))
    return edges


def _bin_name(low: float, high: float, is_whole: bool, most: float) -> str:
    def number(value: float) -> str:
        return f"{value:{',' if most >= 10_000 else ''}.15g}"  # a year takes no comma

    if is_whole:
        return " to ".join(dict.fromkeys((number(low), number(high - 1))))
    return f"{number(low)} to {'' if high >= most else 'under '}{number(high)}"
