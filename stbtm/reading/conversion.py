"""One pass over a source: raw records → posts, with each record's fate entered in the ledger."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.errors import AmbiguousInput, InputError
from stbtm.reading import containers, limits
from stbtm.reading.cells import as_text, flags, matches
from stbtm.reading.containers import Container
from stbtm.reading.duplicates import Duplicates
from stbtm.reading.evidence import DAY_FIRST, LON_FIRST, Evidence, Question
from stbtm.reading.fields import Match
from stbtm.reading.ledger import LINE, Fate, Ledger
from stbtm.reading.normalise import empty_rows, normalise
from stbtm.reading.options import ReadOptions

# Converting has a fixed cost, so small files are converted together, up to this size.
_GATHERED_BYTES = 4 << 20
_TOTALS = r"(?i)^\s*((grand |sub)?totals?|sum):?\s*$"

_Batch = TypeVar("_Batch")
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
        evidence: Evidence,
        duplicates: Duplicates | None = None,
    ) -> None:
        self._sources, self._options, self._kept, self._ledger = sources, options, kept, ledger
        self._evidence, self._duplicates = evidence, duplicates or Duplicates()
        self._begun: set[int] = set()

    def batches(self) -> Iterator[pd.DataFrame]:
        for pieces in self._gathered():
            yield from (
                posts for posts in self.convert(pieces) if len(posts) or not pieces[0].container.is_file
            )

    def _gathered(self) -> Iterator[list[Piece]]:
        pieces: list[Piece] = []
        rows = size = 0
        for number, container in enumerate(self._sources):
            for batch in self._batches_of(container):
                piece = Piece.of(container, number, batch)
                rows, size = rows + len(batch), size + batch.get_total_buffer_size()
                is_full = rows > containers.BATCH_ROWS or size > _GATHERED_BYTES
                if pieces and (is_full or not self._are_alike(piece, pieces[-1])):
                    yield pieces
                    pieces, rows, size = [], len(batch), batch.get_total_buffer_size()
                pieces.append(piece)
        if pieces:
            yield pieces

    def _batches_of(self, container: Container) -> Iterator[pa.RecordBatch]:
        """Arrow parses a table's next batch on another core, with a ledger of its own, while this one is converted."""
        own = Ledger()
        batches = container.batches(own)
        try:
            yield from read_ahead(batches) if container.stated_columns else batches
        finally:
            batches.close()
            self._ledger.absorb(own)

    def _are_alike(self, one: Piece, other: Piece) -> bool:
        if self._options.for_file(one.container.name) != self._options.for_file(other.container.name):
            return False
        if one.container.fixed_columns or other.container.fixed_columns:
            return bool(one.records.schema == other.records.schema)
        return self._kind(one) == self._kind(other)

    def _kind(self, piece: Piece) -> Hashable:
        """JSON files of one format differ in their keys, but can still be converted together."""
        match = self._evidence.match(piece.records, piece.container)
        return match.table.name or tuple(match.mapping.items())

    def convert(self, pieces: list[Piece]) -> Iterator[pd.DataFrame]:
        try:
            records = _joined(pieces)
            match = self._evidence.match(records, pieces[0].container)
            if any(piece.number not in self._begun for piece in pieces):
                self._evidence.check(records, pieces[0].container)
            posts, notes = self._normalise(records, match, pieces)
        except (InputError, pa.ArrowInvalid):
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
        self._ledger.reasons = self._ledger.reasons or match.reasons
        self._ledger.zone = self._options.source_timezone
        yield self._entered(posts, notes, records, match, pieces)

    def _normalise(
        self, records: pa.RecordBatch, match: Match, pieces: list[Piece]
    ) -> tuple[pd.DataFrame, _Notes]:
        notes: _Notes = {}

        def note(fate: Fate, mask: np.ndarray, values: pa.Array | None = None) -> None:
            notes[fate] = (mask | notes[fate][0] if fate in notes else mask), values

        def answer(question: Question, given: bool | None) -> bool | None:
            alone = pieces[0].container if pieces[0].number == pieces[-1].number else None
            return self._evidence.answer(question, alone) if given is None else given

        for column in match.columns["text"]:
            too_long = flags(pc.greater(pc.utf8_length(as_text(records[column])), limits.TEXT_CHARACTERS))
            for file, line, _ in islice(_places(pieces, too_long), 1):
                raise InputError(
                    f"{file}, line {line}: the text is longer than {limits.TEXT_CHARACTERS:,} characters, "
                    "which no post is. Shorten or remove it, or choose another text column."
                )
        name = pieces[0].container.name
        options = self._evidence.options_for(records, pieces[0].container)
        day_first = partial(answer, DAY_FIRST, options.day_first)
        lon_first = partial(answer, LON_FIRST, options.lon_first)
        try:
            return normalise(records, match, self._kept, options, day_first, lon_first, note), notes
        except AmbiguousInput as error:
            raise AmbiguousInput(f"{name}: {error}", error.option, file=name) from None

    def _entered(
        self, posts: pd.DataFrame, notes: _Notes, records: pa.RecordBatch, match: Match, pieces: list[Piece]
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
            empty, totals = empty_rows(records), _totals_rows(posts, records, match, no_text)
            enter(Fate.EMPTY, empty)
            enter(Fate.NOTICE, totals, records[0])
            stays = ~(empty | totals)
            repeated = self._duplicates.find(posts, stays)
            enter(Fate.DUPLICATE, repeated)
            stays &= ~repeated
        notes[Fate.NO_TEXT] = no_text, None
        no_time, no_place = posts["time"].isna(), posts["lat"].isna() & posts["place"].isna()
        for fate, lacking, causes in (
            (Fate.NO_TIME, no_time.to_numpy(), [Fate.UNREADABLE_TIME]),
            (Fate.NO_PLACE, no_place.to_numpy(), [Fate.UNREADABLE_PLACE, Fate.SWAPPED, Fate.BOX_TOO_LARGE]),
        ):
            explained = np.any([notes[cause][0] for cause in causes if cause in notes], axis=0)
            notes[fate] = lacking & ~explained, None
        for fate, (mask, values) in notes.items():
            enter(fate, mask & stays, values)
        posts = posts if stays.all() else posts[stays].reset_index(drop=True)
        self._ledger.add_posts(posts)
        return posts


def read_ahead(batches: Iterable[_Batch]) -> Iterator[_Batch]:
    """Each is made in another thread while the one before it is used."""
    source = iter(batches)
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, source, None)
        while (batch := coming.result()) is not None:
            coming = reader.submit(next, source, None)
            yield batch


def _totals_rows(
    posts: pd.DataFrame, records: pa.RecordBatch, match: Match, no_text: np.ndarray
) -> np.ndarray:
    """Where the first column is the text, the word "Total" is a post if it has an author or a time."""
    totals = no_text.copy()
    if match.columns["user"] or match.columns["time"]:
        totals |= (posts["user"].isna() & posts["time"].isna()).to_numpy()
    totals[totals] = matches(as_text(records[0].filter(totals)), _TOTALS)
    return totals


def _joined(pieces: list[Piece]) -> pa.RecordBatch:
    if len(pieces) == 1:
        return pieces[0].records
    # A key of JSON may hold numbers in one file and words in the next.
    kinds = {(field.name, field.type) for piece in pieces for field in piece.records.schema}
    mixed = Counter(name for name, _ in kinds)
    tables = [
        pa.table({n: as_text(each[n]) if mixed[n] > 1 else each[n] for n in each.schema.names})
        for each in (piece.records for piece in pieces)
    ]
    return pa.concat_tables(tables, promote_options="default").combine_chunks().to_batches()[0]


def _places(pieces: list[Piece], mask: np.ndarray) -> Iterator[tuple[str, int, int]]:
    """The file, line and row of each record where the mask holds."""
    ends = np.cumsum([len(piece.lines) for piece in pieces])
    for row in np.flatnonzero(mask):
        position = int(np.searchsorted(ends, row, side="right"))
        yield pieces[position].container.name, pieces[position].lines[row - ends[position]], int(row)
