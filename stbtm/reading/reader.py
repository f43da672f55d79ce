"""The public verbs: read a source whole, in batches, or only its first rows."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa

from stbtm.errors import AmbiguousInput, InputError
from stbtm.reading.behavior import behavior_categories
from stbtm.reading.cells import as_text
from stbtm.reading.containers import Container, Source, no_posts, open_containers
from stbtm.reading.conversion import Conversion, Piece
from stbtm.reading.fields import match_fields
from stbtm.reading.kept_columns import kept_columns
from stbtm.reading.ledger import LINE, Fate, Ledger
from stbtm.reading.options import Columns, Keep, ReadOptions

_PREVIEW_ROWS = 100
# A preview looks this far for a date that tells day from month.
_PREVIEW_BATCHES, _PREVIEW_FILES = 5, 40


@dataclass(frozen=True)
class Preview:
    """A source's first rows as they are and as posts.

    `problem` says why `posts` is None, and `question` names the option that would settle it, if one does.
    """

    format: str
    available: list[str]
    mapping: dict[str, str]
    raw: pd.DataFrame
    posts: pd.DataFrame | None
    problem: str | None
    question: str | None = None


def read_posts(
    source: Source,
    columns: Columns | None = None,
    keep: Keep | None = None,
    *,
    ledger: Ledger | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Read a file, a folder, a list of paths or a DataFrame. ReadOptions describes the options.

    The columns are id, user, time (UTC), text, behavior, lat, lon, place and targets, then those in `keep`.
    Files lose their empty rows, broken lines and repeated posts; a DataFrame keeps every row, in order.
    `attrs["ledger"]` counts what became of the records. A `ledger` gets examples too, in place of a warning.
    """
    filled = ledger or Ledger()
    batches = list(read_batches(source, columns, keep, ledger=filled, **options))
    if ledger is None:
        _warn_of_broken_lines(filled)
    categories = behavior_categories([name for batch in batches for name in batch["behavior"].cat.categories])
    for batch in batches:
        batch["behavior"] = batch["behavior"].cat.set_categories(categories)
    posts = pd.concat(batches, ignore_index=True)
    posts.attrs["ledger"] = filled.totals()
    return posts


def read_batches(
    source: Source,
    columns: Columns | None = None,
    keep: Keep | None = None,
    *,
    ledger: Ledger | None = None,
    **options: Any,
) -> Iterator[pd.DataFrame]:
    """The rows of `read_posts`, at most 100,000 at a time, without holding the source whole."""
    settings = ReadOptions.from_keywords(columns=columns, keep=keep, **options)
    filled = ledger or Ledger()
    posts_before = filled.posts
    with open_containers(source, settings) as opened:
        containers = list(opened)
        yield from Conversion(containers, settings, kept_columns(containers, settings), filled).batches()
    if filled.posts == posts_before and containers[0].is_file:
        raise _nothing_in(containers)
    if ledger is None:
        _warn_of_broken_lines(filled)


def preview(
    source: Source, columns: Columns | None = None, keep: Keep | None = None, **options: Any
) -> Preview:
    """The first rows of the first file that has any. Raises InputError only if there are no rows to show."""
    settings = ReadOptions.from_keywords(columns=columns, keep=keep, **options)
    with open_containers(source, settings) as opened:
        passed = []
        for container in opened:
            passed.append(container)
            if first := next(filter(len, container.batches()), None):
                break
        else:
            raise _nothing_in(passed)
        shown = Piece.of(container, 0, first.slice(0, _PREVIEW_ROWS))
        match = match_fields(first.drop_columns(LINE), settings)
        posts = problem = question = None
        try:
            starts = [_start_of(each) for each in (container, *islice(opened, _PREVIEW_FILES))]
            conversion = Conversion(starts, settings, kept_columns(starts, settings), Ledger())
            # The whole batch, as a later row may tell latitude from longitude.
            posts = pd.concat(conversion.convert([Piece.of(starts[0], 0, first)])).head(_PREVIEW_ROWS)
        except InputError as error:
            problem, question = str(error), error.option if isinstance(error, AmbiguousInput) else None
    names = shown.records.schema.names
    raw = pa.table([as_text(column) for column in shown.records.columns], names).to_pandas()
    return Preview(container.format_of(match), names, match.mapping, raw, posts, problem, question)


def _start_of(container: Container) -> Container:
    return replace(container, read=lambda ledger: islice(container.read(ledger), _PREVIEW_BATCHES))


def _nothing_in(containers: Sequence[Container]) -> InputError:
    return no_posts(containers[0].name if len(containers) == 1 else f"Each of the {len(containers):,} files")


def _warn_of_broken_lines(ledger: Ledger) -> None:
    if broken := ledger.counts[Fate.BROKEN]:
        first = ledger.examples[Fate.BROKEN][0]
        warnings.warn(f"Broken lines were skipped: {broken:,}. The first is {first}", stacklevel=3)
