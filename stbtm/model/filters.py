"""Choosing posts by date, place, behavior, search, topic, theme, account, or a column of the user's own."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from stbtm.corpus.periods import moment
from stbtm.errors import CallError, InputError
from stbtm.model.cache import cached
from stbtm.model.fit import Fit
from stbtm.model.regions import posts_in
from stbtm.model.repeats import is_automated
from stbtm.model.search import matches
from stbtm.reading import POST_COLUMNS
from stbtm.reading.numbers import as_numbers
from stbtm.reading.side_tables import as_handles

if TYPE_CHECKING:
    from stbtm.model.selection import Selection

_MOST_NAMED = 5  # values of one part, in a description
_DATE_ALONE = re.compile(r"\d{4}(\D\d\d?){0,2}|\d{8}")


class Filter(NamedTuple):
    """A post must meet every part that is given, and any one of a part's values. `end` includes its day or month."""

    start: str | None = None
    end: str | None = None
    places: tuple[str, ...] = ()
    behaviors: tuple[str, ...] = ()
    columns: tuple[tuple[str, tuple[str, ...]], ...] = ()
    automated: bool | None = None
    search: str | None = None
    topics: tuple[int, ...] = ()
    theme: str | None = None
    users: tuple[str, ...] = ()
    exclude: tuple["Filter", ...] = ()  # a post that passes any one of these is left out

    @classmethod
    def of(cls, parts: "Filter | Mapping[str, Any]") -> "Filter":
        """From the keywords of `where`."""
        if isinstance(parts, Filter):
            return parts
        if not isinstance(parts, Mapping):
            raise CallError(f"{parts!r} is no filter. Name its parts, as in {{'search': 'storm'}}.")
        if unknown := parts.keys() - cls._fields:
            raise InputError(f"There is no filter {min(unknown)!r}. Use {', '.join(cls._fields)}.")
        start, end = (None if parts.get(name) is None else str(parts[name]) for name in ("start", "end"))
        columns = tuple((name, _texts(values)) for name, values in (parts.get("columns") or {}).items())
        places, behaviors, topics, users = (
            () if parts.get(name) is None else _texts(parts[name])
            for name in ("places", "behaviors", "topics", "users")
        )
        search, theme = (_one_text(name, parts.get(name)) for name in ("search", "theme"))
        if names := [topic for topic in topics if not topic.removeprefix("-").isdecimal()]:
            if theme or len(topics) > 1:
                raise InputError(f"{names[0]!r} is no topic's id. Give topics' ids, or one theme's name.")
            topics, theme = (), names[0]
        automated = parts.get("automated")
        if not isinstance(automated, bool | np.bool_ | None):
            raise CallError(f"automated is {automated!r}. Use False to leave such accounts out, or True.")
        return cls(
            start,
            end,
            places,
            behaviors,
            columns,
            None if automated is None else bool(automated),
            search,
            tuple(map(int, topics)),
            theme,
            users,
            tuple(each for each in _excluded(parts.get("exclude")) if each != cls()),
        )

    def with_excluded(self) -> Iterator["Filter"]:
        """Itself, and every filter within it."""
        yield self
        for each in self.exclude:
            yield from each.with_excluded()

    def describe(self, labels: Mapping[int, str] | None = None) -> str:
        """In plain words, to follow "posts". Topics go by their `labels` where given, or else by their ids."""
        topics = [f"“{labels[topic]}”" if labels and topic in labels else str(topic) for topic in self.topics]
        parts = [
            self.search and f"found by the search ‹{self.search}›",
            topics and f"on the topic {_either(topics)}",
            self.theme and f"on the theme “{self.theme}”",
            self.users and f"by {_either(['@' + user.removeprefix('@') for user in self.users])}",
            self.places and f"in {_either(self.places)}",
            self.behaviors and f"of the behavior {_either(self.behaviors)}",
            *(f"whose {name} is {_either(values)}" for name, values in self.columns),
            self.automated is not None
            and f"by accounts that {'' if self.automated else 'do not '}look automated",
            " ".join(f"{word} {time}" for word, time in (("from", self.start), ("until", self.end)) if time),
        ]
        if self.exclude:
            parts.append("except those " + " and those ".join(each.describe(labels) for each in self.exclude))
        return ", ".join(part for part in parts if isinstance(part, str) and part)

    def span(self, timezone: str) -> tuple[pd.Timestamp | None, pd.Timestamp | None]:
        """Its first and its last moment, in UTC."""
        start = None if self.start is None else moment(self.start.strip(), timezone)
        end = None if self.end is None else _last_moment(self.end.strip(), timezone)
        if start and end and start > end:
            raise InputError(f"The start, {self.start}, is after the end, {self.end}. Swap them.")
        return start, end

    def passes(self, model: "Selection") -> np.ndarray:
        """For each input post, whatever the model's own filters."""
        fit, corpus = model.fit, model.fit.corpus
        passes = np.ones(corpus.posts, bool)
        start, end = self.span(corpus.periods.timezone)
        if start:
            passes &= corpus.time >= start.to_datetime64()
        if end:
            passes &= corpus.time <= end.to_datetime64()
        if self.places:
            passes &= np.logical_or.reduce([posts_in(fit, place) for place in self.places])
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
        if self.users:
            passes &= np.isin(corpus.author, _author_ids(fit, self.users))
        if self.topics:
            passes &= _on_topics(model, self.topics)
        if self.search:
            passes &= matches(fit, self.search)
        if self.theme:
            passes &= model.coding.theme(self.theme).members(fit)
        for each in self.exclude:
            passes &= ~each.passes(model)
        return passes


def _excluded(given: Any) -> Iterator[Filter]:
    """Each part and each column leaves posts out by itself. A start and an end are one stretch of time."""
    if isinstance(given, Mapping):
        parts = dict(given)
        yield Filter.of({name: parts.pop(name, None) for name in ("start", "end")})
        for name, values in (parts.pop("columns", None) or {}).items():
            yield Filter.of({"columns": {name: values}})
        for name, value in parts.items():
            yield Filter.of({name: value})
    elif type(given) in (list, tuple):
        for each in given:
            yield from _excluded(each)
    elif given is not None:
        yield Filter.of(given)


def _author_ids(fit: Fit, users: tuple[str, ...]) -> np.ndarray:
    fit.require_posts()
    ids = fit.corpus.author_names.get_indexer(as_handles(pd.Series(users, dtype="str")).fillna(""))
    if (ids < 0).any():
        raise InputError(f"No post is by {users[ids.argmin()]!r}. Check the handle's spelling.")
    return ids


def _on_topics(model: "Selection", topics: tuple[int, ...]) -> np.ndarray:
    """A filter outlasts edits: it follows a topic into a merge, and a hidden topic has no posts."""
    into, posts = model.edits.into, model.unfiltered().posts
    ids = [into[topic] if 0 <= topic < len(into) else model.check_topic(topic) for topic in topics]
    return np.isin(posts.topic, ids) & posts.has_topic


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


def own_numbers(fit: Fit, name: str) -> np.ndarray | None:
    """For each input post, NaN where it has none. None unless the column holds numbers."""
    numbers = value_numbers(fit, name)
    return None if numbers is None else np.append(numbers, np.nan)[own_column(fit, name).codes]


def value_numbers(fit: Fit, name: str) -> np.ndarray | None:
    """The number that each of `own_column`'s categories stands for."""
    if fit.author_table is not None and name in fit.author_table:
        return as_numbers(name, pd.Categorical(fit.author_table[name]).categories)
    return _stored_numbers(fit, name)


@cached
def _stored_numbers(fit: Fit, name: str) -> np.ndarray | None:
    return as_numbers(name, own_column(fit, name).categories)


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


def _either(values: Sequence[str]) -> str:
    named = (
        [*values[:_MOST_NAMED], f"{len(values) - _MOST_NAMED:,} more"]
        if values[_MOST_NAMED + 1 :]
        else values
    )
    return " or ".join(named)


def _one_text(name: str, value: Any) -> str | None:
    if not isinstance(value, str | None):
        raise InputError(f"The {name} is {value!r}. Give one text.")
    return value if value and value.strip() else None


def _texts(values: Any) -> tuple[str, ...]:
    return tuple(map(str, values if pd.api.types.is_list_like(values) else [values]))
