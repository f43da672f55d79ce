"""The public verbs: read a source whole, in batches, or only its first rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from stbtm.errors import InputError
from stbtm.reading.behavior import behavior_categories
from stbtm.reading.cells import BadCell, as_text
from stbtm.reading.containers import Container, Source, open_containers
from stbtm.reading.duplicates import Duplicates
from stbtm.reading.fields import check_match, find_column, list_columns, match_fields
from stbtm.reading.normalise import empty_rows, normalise
from stbtm.reading.options import Columns, Keep, ReadOptions
from stbtm.reading.times import proven_day_first

_PREVIEW_ROWS = 100
# A preview looks this far for a date that tells day from month.
_PREVIEW_BATCHES = 5


@dataclass(frozen=True)
class Preview:
    """A source's first rows as they are and as posts. `problem` says why `posts` is None."""

    format: str
    available: list[str]
    mapping: dict[str, str]
    raw: pd.DataFrame
    posts: pd.DataFrame | None
    problem: str | None


def read_posts(
    source: Source, columns: Columns | None = None, keep: Keep | None = None, **options: Any
) -> pd.DataFrame:
    """Read a file, a folder, a list of paths or a DataFrame. ReadOptions describes the options.

    The columns are id, user, time (UTC), text, behavior, lat, lon, place and targets, then those in `keep`.
    Files lose their empty rows and repeated posts; a DataFrame keeps every row, in order.
    """
    batches = list(read_batches(source, columns, keep, **options))
    categories = behavior_categories([name for batch in batches for name in batch["behavior"].cat.categories])
    for batch in batches:
        batch["behavior"] = batch["behavior"].cat.set_categories(categories)
    return pd.concat(batches, ignore_index=True)


def read_batches(
    source: Source, columns: Columns | None = None, keep: Keep | None = None, **options: Any
) -> Iterator[pd.DataFrame]:
    """The rows of `read_posts`, at most 100,000 at a time, without holding the source whole."""
    settings = ReadOptions.from_keywords(columns=columns, keep=keep, **options)
    containers = list(open_containers(source, settings))
    kept = _kept_columns(containers, settings)
    duplicates = Duplicates()
    found_posts = False
    for container in containers:
        duplicates.start_file()
        for posts in _posts_of(container, container.batches(), settings, kept):
            if container.is_file and (repeated := duplicates.find(posts)).any():
                posts = posts[~repeated].reset_index(drop=True)
            if len(posts) or not container.is_file:
                found_posts = True
                yield posts
    if not found_posts:
        raise _no_posts(containers[0])


def preview(
    source: Source, columns: Columns | None = None, keep: Keep | None = None, **options: Any
) -> Preview:
    """The first rows of a source's first file. Raises InputError only if there are no rows to show."""
    settings = ReadOptions.from_keywords(columns=columns, keep=keep, **options)
    container = next(open_containers(source, settings))
    first = next((batch for batch in container.batches() if len(batch)), None)
    if first is None:
        raise _no_posts(container)
    start = replace(container, read=lambda: islice(container.batches(), _PREVIEW_BATCHES))
    records = first.slice(0, _PREVIEW_ROWS)
    try:
        [posts] = _posts_of(start, [records], settings, _kept_columns([start], settings))
        problem = None
    except InputError as error:
        posts, problem = None, str(error)
    names = records.schema.names
    raw = pa.table([as_text(column) for column in records.columns], names).to_pandas()
    return Preview(container.format, names, match_fields(first, settings).mapping, raw, posts, problem)


def _no_posts(container: Container) -> InputError:
    return InputError(f"{container.name} is empty: it has no rows of posts. Choose a file that holds posts.")


def _posts_of(
    container: Container, batches: Iterable[pa.RecordBatch], options: ReadOptions, kept: list[str]
) -> Iterator[pd.DataFrame]:
    @cache
    def day_first() -> bool | None:
        if options.day_first is not None:
            return options.day_first
        # The first date above the 12th may come many batches later.
        for batch in container.batches():
            found = match_fields(batch, options).columns
            for name in found["time"][:1] + found["date"][:1]:
                if (proof := proven_day_first(batch[name])) is not None:
                    return proof
        return None

    match, records_before = None, 0
    for records in batches:
        if match is None:
            match = match_fields(records, options)
            check_match(match, records.schema.names, options, container.name)
        elif not container.fixed_columns:
            match = match_fields(records, options)
        try:
            posts = normalise(records, match, kept, options.source_timezone, day_first)
        except BadCell as error:
            raise InputError(
                f"{container.name}, record {records_before + error.position + 1}: {error}"
            ) from None
        records_before += len(records)
        empty = empty_rows(records) if container.is_file else np.False_
        yield posts[~empty].reset_index(drop=True) if empty.any() else posts


def _kept_columns(containers: list[Container], options: ReadOptions) -> list[str]:
    """The extra columns, settled before reading so that every batch has the same ones."""
    if options.keep is None and containers[0].is_file:
        return []
    available: dict[str, None] = {}
    unused: dict[str, None] = {}
    finished = False
    for container in containers:
        for batch in islice(container.batches(), 1 if container.fixed_columns else None):
            match = match_fields(batch, options)
            used = {*match.mapping.values(), *match.columns["targets"]}
            available |= dict.fromkeys(batch.schema.names)
            unused |= {name: None for name in batch.schema.names if name not in used}
            finished = match.table.finished
    if options.keep is None:
        return list(unused) if finished else []
    if options.keep == "all":
        return list(unused)
    wanted = [options.keep] if isinstance(options.keep, str) else list(options.keep)
    for name in wanted:
        if find_column(name, list(available)) is None:
            raise InputError(
                f"{containers[0].name} has no column {name!r} to keep. {list_columns(list(available))}"
            )
    return wanted
