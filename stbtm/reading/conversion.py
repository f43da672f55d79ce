"""One pass over a source: raw records → posts, with each record's fate entered in the ledger."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.errors import AmbiguousInput, InputError
from stbtm.reading import containers, limits
from stbtm.reading.cells import as_text, flags, matches
from stbtm.reading.containers import Container
from stbtm.reading.duplicates import Duplicates
from stbtm.reading.fields import Match, check_match, match_fields
from stbtm.reading.ledger import LINE, Fate, Ledger
from stbtm.reading.normalise import empty_rows, normalise
from stbtm.reading.options import ReadOptions
from stbtm.reading.times import proven_day_first

# Converting has a fixed cost, so small files are converted together, up to this size.
_GATHERED_BYTES = 4 << 20
_TOTALS = r"(?i)^\s*((grand |sub)?totals?|sum):?\s*$"

_Notes = dict[Fate, tuple[np.ndarray, pa.Array | None]]


class Piece(NamedTuple):
    """A batch of one container's records. `number` is the container's position in the source."""

    container: Container
    number: int
    records: pa.RecordBatch
    lines: np.ndarray

    @classmethod
    def of(cls, container: Container, number: int, batch: pa.RecordBatch) -> Self:
        return cls(container, number, batch.drop_columns(LINE), batch[LINE].to_numpy())


class Conversion:
    def __init__(
        self,
        sources: Sequence[Container],
        options: ReadOptions,
        kept: list[str],
        ledger: Ledger,
        duplicates: Duplicates | None = None,
        whole: Iterable[Container] | None = None,
    ) -> None:
        """Where `sources` are only a part of the source, `whole` has all its containers."""
        self._sources, self._options, self._kept, self._ledger = sources, options, kept, ledger
        self._duplicates, self._whole = duplicates or Duplicates(), whole or sources
        self._begun: set[int] = set()
        self._last_match: tuple[int, Match] | None = None
        self._kinds: dict[tuple[str, ...], Hashable] = {}
        self._proof_in = cache(self._find_proof)

    def batches(self) -> Iterator[pd.DataFrame]:
        for pieces in self._gathered():
            yield from (
                posts for posts in self.convert(pieces) if len(posts) or not pieces[0].container.is_file
            )

    def _gathered(self) -> Iterator[list[Piece]]:
        pieces: list[Piece] = []
        rows = size = 0
        for number, container in enumerate(self._sources):
            for batch in container.batches(self._ledger):
                piece = Piece.of(container, number, batch)
                rows, size = rows + len(batch), size + batch.get_total_buffer_size()
                is_full = rows > containers.BATCH_ROWS or size > _GATHERED_BYTES
                if pieces and (is_full or not self._are_alike(piece, pieces[-1])):
                    yield pieces
                    pieces, rows, size = [], len(batch), batch.get_total_buffer_size()
                pieces.append(piece)
        if pieces:
            yield pieces

    def _are_alike(self, one: Piece, other: Piece) -> bool:
        if one.container.fixed_columns or other.container.fixed_columns:
            return bool(one.records.schema == other.records.schema)
        return self._kind(one.records) == self._kind(other.records)

    def _kind(self, records: pa.RecordBatch) -> Hashable:
        """JSON files of one format differ in their keys, but can still be converted together."""
        names = tuple(records.schema.names)
        if names not in self._kinds:
            match = match_fields(records, self._options)
            self._kinds[names] = match.table.name or tuple(match.mapping.items())
        return self._kinds[names]

    def convert(self, pieces: list[Piece]) -> Iterator[pd.DataFrame]:
        try:
            records = _joined(pieces)
            match = self._match(records, pieces)
            posts, notes = self._normalise(records, match, pieces)
        except (InputError, pa.ArrowTypeError, pa.ArrowInvalid):
            if len(pieces) == 1:
                raise
            # Taken singly, files may agree within themselves, and an error names the right one.
            for piece in pieces:
                yield from self.convert([piece])
            return
        for piece in pieces:
            if piece.number not in self._begun:
                self._begun.add(piece.number)
                self._ledger.formats[piece.container.format_of(match)] += 1
        self._ledger.mapping = self._ledger.mapping or match.mapping
        yield self._entered(posts, notes, records, pieces)

    def _match(self, records: pa.RecordBatch, pieces: list[Piece]) -> Match:
        container, number = pieces[0][:2]
        if container.fixed_columns and self._last_match and self._last_match[0] == number:
            match = self._last_match[1]
        else:
            match = match_fields(records, self._options)
        if any(piece.number not in self._begun for piece in pieces):
            check_match(match, records.schema.names, self._options, container.name)
        self._last_match = pieces[-1].number, match
        return match

    def _normalise(
        self, records: pa.RecordBatch, match: Match, pieces: list[Piece]
    ) -> tuple[pd.DataFrame, _Notes]:
        notes: _Notes = {}

        def note(fate: Fate, mask: np.ndarray, values: pa.Array | None = None) -> None:
            notes[fate] = (mask | notes[fate][0] if fate in notes else mask), values

        def day_first() -> bool | None:
            if self._options.day_first is not None:
                return self._options.day_first
            alone = pieces[0].number == pieces[-1].number
            own = self._proof_in(pieces[0].container) if alone else None
            return self._shared_proof if own is None else own

        for column in match.columns["text"]:
            too_long = flags(pc.greater(pc.utf8_length(as_text(records[column])), limits.TEXT_CHARACTERS))
            for file, line, _ in islice(_places(pieces, too_long), 1):
                raise InputError(
                    f"{file}, line {line}: the text is longer than {limits.TEXT_CHARACTERS:,} characters, "
                    "which no post is. Shorten or remove it, or choose another text column."
                )
        name, records = pieces[0].container.name, _with_whole_ids(records, match)
        try:
            return normalise(records, match, self._kept, self._options, day_first, note), notes
        except AmbiguousInput as error:
            raise AmbiguousInput(f"{name}: {error}", error.option) from None
        except InputError as error:
            raise InputError(f"{name}: {error}") from None

    def _find_proof(self, container: Container) -> bool | None:
        """The first date above the 12th may come many batches later."""
        for batch in container.batches():
            found = match_fields(batch.drop_columns(LINE), self._options).columns
            for name in found["time"][:1] + found["date"][:1]:
                if (proof := proven_day_first(batch[name])) is not None:
                    return proof
        return None

    @cached_property
    def _shared_proof(self) -> bool | None:
        """In a folder with a file a day, only other files can tell day from month. They must agree."""
        proofs = {self._proof_in(container) for container in self._whole} - {None}
        return proofs.pop() if len(proofs) == 1 else None

    def _entered(
        self, posts: pd.DataFrame, notes: _Notes, records: pa.RecordBatch, pieces: list[Piece]
    ) -> pd.DataFrame:
        """The posts that stay, once every fate is in the ledger."""
        stays, no_text = np.ones(len(posts), bool), (posts["text"] == "").to_numpy()

        def enter(fate: Fate, mask: np.ndarray, values: pa.Array | None = None) -> None:
            self._ledger.counts[fate] += int(mask.sum())
            for file, line, row in islice(_places(pieces, mask), self._ledger.wanted(fate)):
                self._ledger.add(
                    fate, 0, file, [(line, posts["text"].iloc[row] if values is None else values[row])]
                )

        if pieces[0].container.is_file:
            empty, totals = empty_rows(records), no_text.copy()
            totals[no_text] = matches(as_text(records[0].filter(no_text)), _TOTALS)
            enter(Fate.EMPTY, empty)
            enter(Fate.NOTICE, totals, records[0])
            stays = ~(empty | totals)
            files = np.repeat([piece.number for piece in pieces], [len(piece.lines) for piece in pieces])
            repeated = self._duplicates.find(posts, files, stays)
            enter(Fate.DUPLICATE, repeated)
            stays &= ~repeated
        notes[Fate.NO_TEXT] = no_text, None
        no_time, no_place = posts["time"].isna(), posts["lat"].isna() & posts["place"].isna()
        for fate, lacking, causes in (
            (Fate.NO_TIME, no_time.to_numpy(), [Fate.UNREADABLE_TIME]),
            (Fate.NO_PLACE, no_place.to_numpy(), [Fate.UNREADABLE_PLACE, Fate.BOX_TOO_LARGE]),
        ):
            explained = np.any([notes[cause][0] for cause in causes if cause in notes], axis=0)
            notes[fate] = lacking & ~explained, None
        for fate, (mask, values) in notes.items():
            enter(fate, mask & stays, values)
        self._ledger.posts += int(stays.sum())
        return posts if stays.all() else posts[stays].reset_index(drop=True)


def _joined(pieces: list[Piece]) -> pa.RecordBatch:
    if len(pieces) == 1:
        return pieces[0].records
    tables = [pa.Table.from_batches([piece.records]) for piece in pieces]
    return pa.concat_tables(tables, promote_options="default").combine_chunks().to_batches()[0]


def _places(pieces: list[Piece], mask: np.ndarray) -> Iterator[tuple[str, int, int]]:
    """The file, line and row of each record where the mask holds."""
    ends = np.cumsum([len(piece.lines) for piece in pieces])
    for row in np.flatnonzero(mask):
        position = int(np.searchsorted(ends, row, side="right"))
        yield pieces[position].container.name, pieces[position].lines[row - ends[position]], int(row)


def _with_whole_ids(records: pa.RecordBatch, match: Match) -> pa.RecordBatch:
    """pandas writes the id 123 as 123.0 if its column has a gap."""
    for name in match.columns["id"] + match.columns["account"] + match.columns["user"]:
        column = records[name]
        if column.type in (pa.string(), pa.large_string()) and matches(column, r"[.,]0+$").any():
            whole = pc.replace_substring_regex(column, r"^(\d+)[.,]0+$", r"\1")
            records = records.set_column(records.schema.get_field_index(name), name, whole)
    return records
