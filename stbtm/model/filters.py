"""Choosing posts by date, place, behavior, kind of account, or a column of the user's own."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stbtm.corpus.periods import moment
from stbtm.errors import InputError
from stbtm.model.cache import cached
from stbtm.model.fit import Fit
from stbtm.model.repeats import is_automated
from stbtm.reading import POST_COLUMNS

_DATE_ALONE = re.compile(r"\d{4}(\D\d\d?){0,2}|\d{8}")


class Filter(NamedTuple):
    """A post must meet every part that is given, and any one of a part's values. `end` includes its day or month."""

    start: str | None = None
    end: str | None = None
    places: tuple[str, ...] = ()
    behaviors: tuple[str, ...] = ()
    columns: tuple[tuple[str, tuple[str, ...]], ...] = ()
    automated: bool | None = None

    @classmethod
    def of(cls, parts: "Filter | Mapping[str, Any]") -> "Filter":
        """From the keywords of `where`."""
        if isinstance(parts, Filter):
            return parts
        if unknown := parts.keys() - cls._fields:
            raise InputError(f"There is no filter {min(unknown)!r}. Use {', '.join(cls._fields)}.")
        start, end = (None if parts.get(name) is None else str(parts[name]) for name in ("start", "end"))
        columns = tuple((name, _texts(values)) for name, values in (parts.get("columns") or {}).items())
        places, behaviors = (_texts(parts.get(name, ())) for name in ("places", "behaviors"))
        automated = parts.get("automated")
        if not isinstance(automated, bool | np.bool_ | None):
            raise InputError(f"automated is {automated!r}. Use False to leave such accounts out, or True.")
        return cls(start, end, places, behaviors, columns, None if automated is None else bool(automated))

    def span(self, timezone: str) -> tuple[pd.Timestamp | None, pd.Timestamp | None]:
        """Its first and its last moment, in UTC."""
        start = None if self.start is None else moment(self.start.strip(), timezone)
        end = None if self.end is None else _last_moment(self.end.strip(), timezone)
        if start and end and start > end:
            raise InputError(f"The start, {self.start}, is after the end, {self.end}. Swap them.")
        return start, end

    def passes(self, fit: Fit) -> np.ndarray:
        """For each input post."""
        corpus = fit.corpus
        passes = np.ones(corpus.posts, bool)
        start, end = self.span(corpus.periods.timezone)
        if start:
            passes &= corpus.time >= start.to_datetime64()
        if end:
            passes &= corpus.time <= end.to_datetime64()
        if self.places:
            passes &= np.isin(corpus.places.of_post, [*map(corpus.place_id, self.places)])
        if self.behaviors:
            passes &= np.isin(corpus.behavior, [*map(corpus.behavior_id, self.behaviors)])
        if self.automated is not None:
            passes &= np.append(is_automated(fit), False)[corpus.author] == self.automated
        for name, values in self.columns:
            column = own_column(fit, name)
            wanted = column.categories.get_indexer(list(values))
            if (wanted < 0).any():
                raise InputError(
                    f"No post has {values[wanted.argmin()]!r} in the column {name!r}. Check its spelling."
                )
            passes &= np.isin(column.codes, wanted)
        return passes


def own_columns(fit: Fit) -> list[str]:
    """The file's own columns, and those of the table of authors."""
    own = [name for name in fit.store.columns if name not in POST_COLUMNS]
    return own if fit.author_table is None else [*own, *fit.author_table.columns]


def own_column(fit: Fit, name: str) -> pd.Categorical:
    """For each input post."""
    if name not in own_columns(fit):
        known = ", ".join(map(repr, own_columns(fit))) or "none"
        raise InputError(f"The model has no column {name!r}. Its own columns are: {known}.")
    if fit.author_table is not None and name in fit.author_table:
        return pd.Categorical(fit.author_table[name]).take(fit.corpus.author, allow_fill=True)
    return _stored_column(fit, name)


@cached
def _stored_column(fit: Fit, name: str) -> pd.Categorical:
    return pd.Categorical(fit.store.read([name])[name])


def _last_moment(end: str, timezone: str) -> pd.Timestamp:
    """A day, a month or a year is meant whole."""
    first = moment(end, timezone)
    if not _DATE_ALONE.fullmatch(end):
        return first
    following = pd.Period(re.sub(r"\D", "-", end)) + 1
    return moment(following.start_time, timezone) - pd.Timedelta(1, "us")


def _texts(values: Any) -> tuple[str, ...]:
    return tuple(map(str, values if pd.api.types.is_list_like(values) else [values]))
