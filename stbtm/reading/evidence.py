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

from stbtm.reading.behavior import act_votes
from stbtm.reading.cells import as_text
from stbtm.reading.column_values import Column
from stbtm.reading.containers import Container
from stbtm.reading.coordinates import lon_first_votes
from stbtm.reading.fields import Match, find_column, match_fields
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
        self._first_names = cache(_first_names)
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
        """Without the choices of columns that only files of another layout have."""

        def is_for_others(column: str | None) -> bool:
            def has(each: Container) -> bool:
                return find_column(str(column), self._first_names(each)) is not None

            if not column or find_column(str(column), records.schema.names) or has(container):
                return False
            return any(map(has, self._containers))

        shared = self._options.columns or {}
        fitting = {field: column for field, column in shared.items() if not is_for_others(column)}
        options = self._options if fitting == shared else replace(self._options, columns=fitting)
        return options.for_file(container.name)

    def _sample(self, names: tuple[str, ...], fixed_columns: bool) -> list[Column]:
        """The first rows of all files of this layout, so that a folder of small files is read in one way."""
        tables = []
        wanted, unseen = _SAMPLE_ROWS, {*names}
        for container in self._containers:
            own = self._first_names(container)
            # JSON records leave out keys, so their files are alike if they share most.
            is_alike = (
                own == names if fixed_columns else 2 * len({*own} & {*names}) > min(len(own), len(names))
            )
            if is_alike and container.fixed_columns == fixed_columns and (wanted > 0 or unseen & {*own}):
                start = self._start_of(container)
                tables.append(start if unseen & {*own} else start.slice(0, wanted))
                wanted, unseen = wanted - len(start), unseen - {*own}
            if wanted <= 0 and not unseen:
                break
        if not tables:
            return []
        rows = pa.concat_tables(tables, promote_options="default")
        return [Column(name, rows[name].combine_chunks()) for name in names if name in rows.schema.names]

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


def _first_names(container: Container) -> tuple[str, ...]:
    names = container.stated_columns or next((batch.schema.names for batch in container.batches()), ())
    return tuple(name for name in names if name != LINE)


def _start_of(container: Container) -> pa.Table:
    """The first rows, as text."""
    tables, wanted = [pa.table({})], _SAMPLE_ROWS
    for batch in container.batches():
        start = batch.drop_columns(LINE).slice(0, wanted)
        tables.append(pa.table([*map(_cut_short, start.columns)], start.schema.names))
        if (wanted := wanted - len(start)) == 0:
            break
    return pa.concat_tables(tables, promote_options="default")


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
