"""What only many values can tell: the order of day and month or of two coordinates, and what a column means.

Each answer rests on a fixed number of a file's first telling values, so that none depends on the batches.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import tee
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.errors import InputError
from stbtm.reading.behavior import act_votes
from stbtm.reading.cells import as_text
from stbtm.reading.column_values import Column
from stbtm.reading.containers import Container
from stbtm.reading.coordinates import lon_first_votes
from stbtm.reading.fields import Match, check_match, find_column, list_columns, match_fields
from stbtm.reading.ledger import LINE
from stbtm.reading.options import ReadOptions
from stbtm.reading.times import day_first_votes

_VOTES = 5_000
_SAMPLE_ROWS, _CELL_LENGTH = 2_000, 500


class Question(NamedTuple):
    roles: tuple[str, ...]  # of the columns that can tell
    votes: Callable[[pa.Array], np.ndarray]  # for each cell: 1 for yes, -1 for no, 0 if it does not tell
    margin: int  # a rare mistyped value is outvoted, but a real mix proves nothing


DAY_FIRST = Question(("time", "date"), day_first_votes, 20)
LON_FIRST = Question(("coordinates",), lon_first_votes, 10)


class Evidence:
    def __init__(self, whole: Iterable[Container], options: ReadOptions) -> None:
        """`whole` has all the containers of the source, and is gone through only if a question needs it."""
        self._whole, self._options = iter(whole), options
        self._matches: dict[Hashable, Match] = {}
        self._first_names = cache(self._names_in)
        self._layout_sample = cache(self._first_rows)
        self._start_of = lru_cache(4)(_start_of)
        self._own_answer = cache(self._answer_in)
        self._shared_answer = cache(self._answer_of_all)
        self._names_acts = cache(self._mostly_acts)

    def match(self, records: pa.RecordBatch, container: Container) -> Match:
        names = tuple(name for name in records.schema.names if name != LINE)
        options = self.options_for(records, container)
        key = names, container.fixed_columns, tuple((options.columns or {}).items())
        if key not in self._matches:
            sample = partial(self._sample, names, container.fixed_columns)
            self._matches[key] = match_fields(names, options, self._names_acts, sample)
        return self._matches[key]

    def options_for(self, records: pa.RecordBatch, container: Container) -> ReadOptions:
        """Without the choices for all files of a column that this one lacks: they are for another layout."""
        shared = self._options.columns or {}
        fitting = {
            field: column
            for field, column in shared.items()
            if not column or find_column(str(column), records.schema.names) or self._has(container, column)
        }
        options = self._options if fitting == shared else replace(self._options, columns=fitting)
        return options.for_file(container.name)

    def check(self, records: pa.RecordBatch, container: Container) -> None:
        """Raises InputError if a chosen column is in no file that it was chosen for, or the text is not found."""
        names = records.schema.names
        own = self.options_for(records, container).columns or {}
        for field, column in (self._options.for_file(container.name).columns or {}).items():
            if column and not find_column(str(column), names):
                holders = [container] if field in own else self._containers
                if not any(self._has(each, column) for each in holders):
                    raise InputError(
                        f"{container.name} has no column {column!r} for the {field}. {list_columns(names)}"
                    )
        check_match(self.match(records, container), names, container.name)

    def _has(self, container: Container, column: str) -> bool:
        return find_column(str(column), self._first_names(container)) is not None

    def _sample(self, names: tuple[str, ...], fixed_columns: bool) -> list[Column]:
        first = next(self._of_layout(names, fixed_columns), None)
        return [column for column in self._layout_sample(first) if column.name in names] if first else []

    def _first_rows(self, first: Container) -> list[Column]:
        """Of all files of this one's layout, so that a folder of small files is read in one way."""
        rows = _head(map(self._start_of, self._of_layout(self._first_names(first), first.fixed_columns)))
        return [Column(name, rows[name].combine_chunks()) for name in rows.schema.names]

    def _of_layout(self, names: tuple[str, ...], fixed_columns: bool) -> Iterator[Container]:
        for container in self._containers:
            if container.fixed_columns == fixed_columns and (own := self._first_names(container)):
                # JSON records leave out keys, so their files are alike if they share most.
                shared = len({*own} & {*names}) / min(len(own), len(names) or 1)
                if own == names if fixed_columns else shared >= 0.8:
                    yield container

    def _names_in(self, container: Container) -> tuple[str, ...]:
        return tuple(container.stated_columns or self._start_of(container).schema.names)

    def answer(self, question: Question, container: Container | None) -> bool | None:
        """The file's own answer. In a folder with a file a day only the others may tell, and must agree."""
        own = self._own_answer(question, container) if container else None
        return self._shared_answer(question) if own is None else own

    @property
    def _containers(self) -> Iterator[Container]:
        """From the first, opening no more files than are gone through."""
        self._whole, again = tee(self._whole)
        return again

    def _answer_of_all(self, question: Question) -> bool | None:
        answers = {self._own_answer(question, container) for container in self._containers} - {None}
        return answers.pop() if len(answers) == 1 else None

    def _answer_in(self, question: Question, container: Container) -> bool | None:
        def votes() -> Iterator[np.ndarray]:
            for batch in container.batches():
                found = self.match(batch, container).columns
                if names := {name for role in question.roles for name in found[role][:1]}:
                    yield np.sum([question.votes(batch[name]) for name in names], axis=0)

        return _outcome(votes(), question.margin)

    def _mostly_acts(self, column: str) -> bool:
        batches = (batch for container in self._containers for batch in container.batches())
        return bool(_outcome((act_votes(b[column]) for b in batches if column in b.schema.names), 1))


def _start_of(container: Container) -> pa.Table:
    """The first rows, as text."""
    starts = (batch.drop_columns(LINE).slice(0, _SAMPLE_ROWS) for batch in container.batches())
    return _head(pa.table([*map(_cut_short, start.columns)], start.schema.names) for start in starts)


def _head(tables: Iterable[pa.Table]) -> pa.Table:
    taken, wanted = [pa.table({})], _SAMPLE_ROWS
    for table in tables:
        taken.append(table.slice(0, wanted))
        if (wanted := wanted - len(table)) <= 0:
            break
    return pa.concat_tables(taken, promote_options="default")


def _cut_short(column: pa.Array) -> pa.Array:
    return pc.utf8_slice_codeunits(as_text(column), 0, _CELL_LENGTH)


def _outcome(batches: Iterator[np.ndarray], margin: int) -> bool | None:
    counted = np.zeros(0, np.int64)
    for votes in batches:
        counted = np.append(counted, votes[votes != 0])[:_VOTES]
        if len(counted) == _VOTES:
            break
    yes, no = (counted > 0).sum(), (counted < 0).sum()
    return bool(yes > no) if max(yes, no) > margin * min(yes, no) else None
