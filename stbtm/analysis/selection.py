"""Choosing posts by date, place, behavior, or a column of the user's own."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from stbtm.analysis.posts import behavior_id, place_id
from stbtm.analysis.queries import moment
from stbtm.errors import InputError
from stbtm.model.edits import AnyModel
from stbtm.model.fitted import Fitted
from stbtm.model.post_store import PostStore
from stbtm.model.remembered import share_results
from stbtm.reading import POST_COLUMNS
from stbtm.reading.side_tables import read_authors

_DATE_ALONE = re.compile(r"\d{4}(\D\d\d?){0,2}|\d{8}")
_COLUMNS_KEPT = 3  # a filter's, and those of two compared groups
_read_columns: WeakKeyDictionary[PostStore, dict[str, pd.Categorical]] = WeakKeyDictionary()


class Filter(NamedTuple):
    """A post must meet every part that is given, and any one of a part's values. `end` includes its day or month."""

    start: str | None = None
    end: str | None = None
    places: tuple[str, ...] = ()
    behaviors: tuple[str, ...] = ()
    columns: tuple[tuple[str, tuple[str, ...]], ...] = ()


def as_filter(
    start: Any = None,
    end: Any = None,
    places: str | Iterable[str] = (),
    behaviors: str | Iterable[str] = (),
    columns: Mapping[str, Any] | None = None,
) -> Filter:
    times = (None if time is None else str(time) for time in (start, end))
    by_column = tuple((name, _texts(values)) for name, values in (columns or {}).items())
    return Filter(next(times), next(times), _texts(places), _texts(behaviors), by_column)


def where(model: AnyModel, **parts: Any) -> AnyModel:
    """The model with tables that count only some posts: `start=, end=, places=, behaviors=, columns={name: values}`.

    Topics and their words stay as fitted, and `save` still writes every post.
    """
    return filtered(model, named_filter(parts))


def named_filter(parts: Mapping[str, Any]) -> Filter:
    if unknown := parts.keys() - Filter._fields:
        raise InputError(f"There is no filter {min(unknown)!r}. Use {', '.join(Filter._fields)}.")
    return as_filter(**parts)


def filtered(model: AnyModel, chosen: Filter) -> AnyModel:
    if chosen == Filter():
        return model
    selected = select(model, chosen) & (True if model.selected is None else model.selected)
    topic = np.where(selected, model.post_topic, -1)
    return replace(model, original=model.unedited, selected=selected, post_topic=topic)


def select(model: Fitted, chosen: Filter) -> np.ndarray:
    """Which posts pass."""
    corpus = model.corpus
    passes = np.ones(corpus.posts, bool)
    start = None if chosen.start is None else moment(chosen.start.strip(), corpus.periods.timezone)
    end = None if chosen.end is None else _last_moment(chosen.end.strip(), corpus.periods.timezone)
    if start and end and start > end:
        raise InputError(f"The start, {chosen.start}, is after the end, {chosen.end}. Swap them.")
    if start:
        passes &= corpus.time >= start.to_datetime64()
    if end:
        passes &= corpus.time <= end.to_datetime64()
    if chosen.places:
        passes &= np.isin(corpus.places.of_post, [place_id(model, place) for place in chosen.places])
    if chosen.behaviors:
        passes &= np.isin(corpus.behavior, [behavior_id(model, behavior) for behavior in chosen.behaviors])
    for name, values in chosen.columns:
        column = _column(model, name)
        wanted = column.categories.get_indexer(list(values))
        if (wanted < 0).any():
            raise InputError(
                f"No post has {values[wanted.argmin()]!r} in the column {name!r}. Check its spelling."
            )
        passes &= np.isin(column.codes, wanted)
    return passes


def filter_columns(model: Fitted) -> list[str]:
    """The file's own columns, and those of the table of authors."""
    own = [name for name in model.posts.columns if name not in POST_COLUMNS]
    return own if model.author_table is None else [*own, *model.author_table.columns]


def column_values(model: Fitted, name: str) -> pd.DataFrame:
    """`value, posts`, the commonest first."""
    column = _column(model, name)
    posts = np.bincount(column.codes.astype(np.int64) + 1, minlength=len(column.categories) + 1)[1:]
    table = pd.DataFrame({"value": column.categories, "posts": posts})
    return table.sort_values("posts", ascending=False, kind="stable", ignore_index=True)


def with_authors(model: AnyModel, authors: Any) -> AnyModel:
    """The model with a table of authors (a column of handles, and any others), to filter and compare by."""
    table = read_authors(authors).reindex(model.corpus.author_names).reset_index(drop=True)
    if table.isna().all(axis=None):
        raise InputError("The table says nothing of any author of the posts. Name authors as the posts do.")
    taken = set(model.posts.columns)
    table = table.rename(columns=lambda name: f"{name} (author)" if name in taken else name)
    described = replace(model, author_table=table)
    share_results(model, described)
    return described


def _last_moment(end: str, timezone: str) -> pd.Timestamp:
    """A day, a month or a year is meant whole."""
    first = moment(end, timezone)
    if not _DATE_ALONE.fullmatch(end):
        return first
    following = pd.Period(re.sub(r"\D", "-", end)) + 1
    return moment(following.start_time, timezone) - pd.Timedelta(1, "us")


def _column(model: Fitted, name: str) -> pd.Categorical:
    if name not in filter_columns(model):
        known = ", ".join(map(repr, filter_columns(model))) or "none"
        raise InputError(f"The model has no column {name!r}. Its own columns are: {known}.")
    if model.author_table is not None and name in model.author_table:
        return pd.Categorical(model.author_table[name]).take(model.corpus.author, allow_fill=True)
    read = _read_columns.setdefault(model.posts, {})
    if name not in read:
        latest = dict(list(read.items())[1 - _COLUMNS_KEPT :])
        read = _read_columns[model.posts] = latest | {name: pd.Categorical(model.posts.read([name])[name])}
    return read[name]


def _texts(values: Any) -> tuple[str, ...]:
    return tuple(map(str, values if pd.api.types.is_list_like(values) else [values]))
