"""Sources → containers, each of which yields batches of raw records. Files are told apart by content."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias

import chardet
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from stbtm.errors import InputError
from stbtm.reading import limits
from stbtm.reading.cells import from_objects, unique_names
from stbtm.reading.delimited import Layout, find_layout, read_delimited
from stbtm.reading.fields import Match
from stbtm.reading.files import READABLE, File, explained, list_files
from stbtm.reading.json_records import looks_like_json, read_json
from stbtm.reading.ledger import LINE, Fate, Ledger
from stbtm.reading.options import ReadOptions
from stbtm.reading.workbooks import find_sheets, read_sheet

Source: TypeAlias = pd.DataFrame | str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

BATCH_ROWS = 100_000
_HEAD_BYTES = 1 << 18
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1251 cp932"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
# With this many broken lines, a file is judged without waiting for its end.
_ENOUGH_BROKEN = 10_000


@dataclass(frozen=True, eq=False)
class Container:
    name: str
    format: str
    read: Callable[[Ledger], Iterator[pa.RecordBatch]]
    is_file: bool = True
    fixed_columns: bool = True

    def format_of(self, match: Match) -> str:
        return (self.is_file and match.table.name) or self.format

    def batches(self, ledger: Ledger | None = None) -> Iterator[pa.RecordBatch]:
        """The records from the start, each time it is called. Only a pass that is given the ledger counts."""
        skipped, records = Ledger(), 0
        try:
            with explained(self.name):
                for batch in self.read(skipped):
                    limits.check_columns(batch.num_columns - 1, self.name)
                    records += len(batch)
                    if skipped.counts[Fate.BROKEN] >= _ENOUGH_BROKEN:
                        self._refuse_if_mostly_broken(skipped, records)
                    for start in range(0, max(len(batch), not self.is_file), BATCH_ROWS):
                        yield batch.slice(start, BATCH_ROWS)
            self._refuse_if_mostly_broken(skipped, records)
        finally:
            if ledger is not None:
                ledger.absorb(skipped)

    def _refuse_if_mostly_broken(self, skipped: Ledger, records: int) -> None:
        broken, whole = skipped.counts[Fate.BROKEN], records + skipped.counts[Fate.NOTICE]
        if broken > whole:
            mend = "Put double quotes around each text, or export" if self.fixed_columns else "Export"
            raise InputError(
                f"{self.name} is mostly broken: {broken:,} of {broken + whole:,} records cannot be read. "
                f"The first is {skipped.examples[Fate.BROKEN][0]}. {mend} the posts again."
            )


@contextmanager
def open_containers(source: Source, options: ReadOptions) -> Iterator[Iterator[Container]]:
    """Each file is looked at when its turn comes, and can be read until the block ends."""
    if isinstance(source, pd.DataFrame):
        yield iter([Container("The table", "DataFrame", lambda _: _read_frame(source), is_file=False)])
        return
    with ExitStack() as held:
        yield containers_of(list_files(source_paths(source), held), options)


def no_posts(name: str) -> InputError:
    return InputError(f"{name} is empty: it has no posts. Choose a file that holds posts.")


def source_paths(source: Source) -> list[Path]:
    named = source if isinstance(source, Sequence) and not isinstance(source, str) else [source]
    if not named:
        raise InputError("No file was given. Name at least one file of posts.")
    paths = []
    for item in named:
        if not isinstance(item, str | os.PathLike):
            raise InputError(
                f"Posts cannot be read from a value of type {type(item).__name__}. "
                "Give a path, a folder, a list of paths or a DataFrame."
            )
        paths.append(Path(item).expanduser())
    return paths


def containers_of(files: Iterator[File], options: ReadOptions) -> Iterator[Container]:
    layouts: list[Layout] = []
    for file in files:
        with explained(file.name):
            if file.path and file.kind == "Parquet":
                found = [Container(file.name, file.kind, partial(_read_parquet, file.path, file.name))]
            elif file.path and file.kind == "xlsx":
                found = _open_workbook(file.path, file.name, options)
            else:
                found = [_open_text(file, options, layouts)]
        yield from found


def _open_workbook(path: Path, name: str, options: ReadOptions) -> list[Container]:
    sheets = find_sheets(path, name, options)
    if not sheets:
        raise no_posts(name)
    labels = {sheet: f"{name} ({sheet})" if len(sheets) > 1 else name for sheet in sheets}
    return [
        Container(labels[sheet], "xlsx", partial(read_sheet, path, sheet, header, labels[sheet]))
        for sheet, header in sheets.items()
    ]


def _open_text(file: File, options: ReadOptions, layouts: list[Layout]) -> Container:
    """`layouts` are those of earlier files: the files of a folder mostly share one, and finding it is slow."""
    with file.open() as stream:
        start = stream.read(_HEAD_BYTES)
    if start.startswith(_OLD_OFFICE):
        raise InputError(f"{file.name} is an old or locked workbook. Save the sheet as CSV or xlsx.")
    encoding = options.encoding or _detect_encoding(start)
    head = start.decode(encoding or "utf-8", errors="replace").removeprefix("\ufeff")
    if not head.strip() and len(start) < _HEAD_BYTES:
        return Container(file.name, "empty", lambda _: iter(()))
    if encoding is None:
        raise InputError(f"{file.name} is not a text file. Save the posts as {READABLE}.")

    def open_bytes() -> pa.NativeFile:
        return pa.PythonFile(file.open(), "r")

    if looks_like_json(head):
        kept = [options.keep] if isinstance(options.keep, str) else options.keep or []
        wanted = [str(name) for name in (*(options.columns or {}).values(), *kept) if name]
        read = partial(read_json, open_bytes, encoding, file.name, sibling=file.sibling, wanted=wanted)
        return Container(file.name, "JSON", read, fixed_columns=False)

    layout = next((known for known in layouts if head.startswith(known.opening)), None)
    if layout is None:
        layout = find_layout(head, options)
        # Whether a TSV file quotes its cells does not show in its header.
        if layout.header.recognised and layout.separator != "\t":
            layouts[:] = [layout, *layouts[:9]]
    read = partial(read_delimited, open_bytes, encoding, file.name, layout)
    return Container(file.name, "TSV" if layout.separator == "\t" else "CSV", read)


def _detect_encoding(start: bytes) -> str | None:
    found = chardet.detect(start, include_encodings=_ENCODINGS.split(), no_match_encoding="utf-8")["encoding"]
    # Only the start was seen, and an emoji may come later.
    return "utf-8" if found == "ascii" else found


def _read_parquet(path: Path, name: str, _: Ledger) -> Iterator[pa.RecordBatch]:
    with pq.ParquetFile(path) as file:
        limits.check_columns(file.metadata.num_columns, name)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        limits.check_unpacked(sum(group.total_byte_size for group in groups), path.stat().st_size, name)
        rows_before = 0
        for batch in file.iter_batches(BATCH_ROWS):
            batch.validate(full=True)
            table = pa.Table.from_batches([batch])
            while any(pa.types.is_struct(kind) for kind in table.schema.types):
                table = table.flatten()
            yield _numbered(table.columns, unique_names(table.column_names), rows_before, len(batch))
            rows_before += len(batch)


def _read_frame(frame: pd.DataFrame) -> Iterator[pa.RecordBatch]:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = unique_names(frame.columns)
    for start in range(0, max(len(frame), 1), BATCH_ROWS):
        part = frame.iloc[start : start + BATCH_ROWS]
        yield _numbered([from_objects(column) for _, column in part.items()], names, start, len(part))


def _numbered(columns: list[pa.Array], names: list[str], rows_before: int, rows: int) -> pa.RecordBatch:
    whole = [part.combine_chunks() if isinstance(part, pa.ChunkedArray) else part for part in columns]
    return pa.record_batch([*whole, np.arange(rows, dtype=np.int64) + rows_before + 1], [*names, LINE])
