"""Sources → containers, each of which yields batches of raw records. Files are told apart by content."""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

import pandas as pd
import pyarrow as pa

from stbtm.errors import CallError, InputError
from stbtm.reading import limits
from stbtm.reading.cells import from_objects, numbered, unique_names
from stbtm.reading.decoding import SAMPLE_BYTES, Utf8File, find_encoding
from stbtm.reading.delimited import Layout, find_layout, read_delimited
from stbtm.reading.fields import Match
from stbtm.reading.files import READABLE, File, explained, files_at, is_parquet, list_files
from stbtm.reading.json_records import looks_like_json, read_json
from stbtm.reading.ledger import LINE, Fate, Ledger
from stbtm.reading.options import ReadOptions
from stbtm.reading.parquet import count_rows, read_parquet
from stbtm.reading.verdicts import refuse_if_mostly_broken
from stbtm.reading.workbooks import find_sheets, read_sheet

Source: TypeAlias = pd.DataFrame | str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

BATCH_ROWS = 100_000
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
# With this many broken lines a file is judged by itself, and with so many more, without waiting for its end.
_MANY_BROKEN, _ENOUGH_BROKEN = 100, 10_000


@dataclass(frozen=True, eq=False)
class Container:
    name: str
    format: str
    read: Callable[[Ledger], Iterator[pa.RecordBatch]]
    is_file: bool = True
    fixed_columns: bool = True
    stated_columns: Sequence[str] = ()  # where they are known without reading a record
    is_cut_off: Callable[[], bool] = bool  # known once it has been read
    encoding: str = "utf-8"

    def format_of(self, match: Match) -> str:
        """A detected encoding may be wrong, so it is named unless it is Unicode."""
        name = (self.is_file and match.table.name) or self.format
        return name if self.encoding.lower().startswith("utf") else f"{name} in {self.encoding}"

    def batches(self, ledger: Ledger | None = None) -> Generator[pa.RecordBatch, None, None]:
        """The records from the start, each time it is called. Only a pass that is given the ledger counts."""
        skipped, records, last_line = Ledger(), 0, 0
        try:
            with explained(self.name, self.is_cut_off):
                for batch in self.read(skipped):
                    limits.check_columns(batch.num_columns - 1, self.name)
                    records, last_line = records + len(batch), batch[LINE][-1].as_py() if batch else last_line
                    if skipped.counts[Fate.BROKEN] >= _ENOUGH_BROKEN:
                        refuse_if_mostly_broken(skipped, records, self.name)
                    step = max(1, min(BATCH_ROWS, len(batch) * limits.BATCH_BYTES // max(1, batch.nbytes)))
                    for start in range(0, max(len(batch), not self.is_file), step):
                        yield batch.slice(start, step)
            if skipped.counts[Fate.BROKEN] >= _MANY_BROKEN:
                refuse_if_mostly_broken(skipped, records, self.name)
            if self.is_cut_off():
                skipped.add(Fate.CUT_OFF, 1, self.name, [(last_line, "the last whole record before the cut")])
        finally:
            if ledger is not None:
                ledger.absorb(skipped)


@contextmanager
def open_containers(source: Source, options: ReadOptions) -> Iterator[Iterator[Container]]:
    """Each file is looked at when its turn comes, and can be read until the block ends."""
    if isinstance(source, pd.DataFrame):
        yield iter([Container("The table", "DataFrame", lambda _: _read_frame(source), is_file=False)])
        return
    with ExitStack() as held:
        yield containers_of(list_files(source_files(source), held), options)


def stated_rows(source: Source) -> int:
    """The rows that a DataFrame has or Parquet files state, without reading any. Other files count as none."""
    if isinstance(source, pd.DataFrame):
        return len(source)
    rows = 0
    for path, name in source_files(source):
        with explained(name):
            rows += count_rows(path) if is_parquet(path) else 0
    return rows


def no_posts(name: str) -> InputError:
    return InputError(f"{name} is empty: it has no posts. Choose a file that holds posts.")


def source_files(source: Source) -> list[tuple[Path, str]]:
    """Each file on disk, with the name that messages give it."""
    named = source if isinstance(source, Sequence) and not isinstance(source, str) else [source]
    if not named:
        raise InputError("No file was given. Name at least one file of posts.")
    files = []
    for item in named:
        if not isinstance(item, str | os.PathLike):
            raise CallError(
                f"Posts cannot be read from a value of type {type(item).__name__}. "
                "Give a path, a folder, a list of paths or a DataFrame."
            )
        # "~posts.csv" is a file's name, not a user's.
        files += files_at(Path(item).expanduser() if Path(item).parts[:1] == ("~",) else Path(item))
    return files


def containers_of(files: Iterator[File], options: ReadOptions) -> Iterator[Container]:
    layouts: list[Layout] = []
    for file in files:
        own = options.for_file(file.name)
        with explained(file.name):
            if file.path and file.kind == "Parquet":
                found = [
                    Container(file.name, file.kind, partial(read_parquet, file.path, file.name, BATCH_ROWS))
                ]
            elif file.path and file.kind == "xlsx":
                found = _open_workbook(file.path, file.name, own)
            else:
                found = [replace(_open_text(file, own, layouts), is_cut_off=file.cut_off.is_set)]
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
        start = stream.read(SAMPLE_BYTES)
        encoding = options.encoding or find_encoding(start, stream)
    if start.startswith(_OLD_OFFICE):
        raise InputError(f"{file.name} is an old or locked workbook. Save the sheet as CSV or xlsx.")
    head = start.decode(encoding or "utf-8", errors="replace").removeprefix("\ufeff")
    if not head.strip() and len(start) < SAMPLE_BYTES:
        return Container(file.name, "empty", lambda _: iter(()))
    if encoding is None:
        raise InputError(f"{file.name} is not a text file. Save the posts as {READABLE}.")

    text = partial(Utf8File, file.open, encoding, file.name)
    if looks_like_json(head):
        wanted = [str(name) for name in (*(options.columns or {}).values(), *options.named_to_keep) if name]

        def read(ledger: Ledger) -> Iterator[pa.RecordBatch]:
            return read_json(text(ledger), file.name, ledger, file.sibling, wanted)

        return Container(file.name, "JSON", read, fixed_columns=False, encoding=encoding)

    layout = next((known for known in layouts if known.is_shared_by(head)), None)
    if layout is None:
        layouts[:] = [layout := find_layout(head, options), *layouts[:9]]
    return Container(
        file.name,
        "TSV" if layout.dialect.separator == "\t" else "CSV",
        lambda ledger: read_delimited(partial(text, ledger), file.name, layout, file.cut_off.is_set, ledger),
        stated_columns=layout.header.names,
        encoding=encoding,
    )


def _read_frame(frame: pd.DataFrame) -> Iterator[pa.RecordBatch]:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = unique_names(frame.columns)
    for start in range(0, max(len(frame), 1), BATCH_ROWS):
        part = frame.iloc[start : start + BATCH_ROWS]
        yield numbered([from_objects(column) for _, column in part.items()], names, start, len(part))
