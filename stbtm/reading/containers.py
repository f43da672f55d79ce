"""Sources → containers, each of which yields batches of raw records. Files are told apart by content."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias

import chardet
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from stbtm.errors import InputError
from stbtm.reading.cells import from_objects, unique_names
from stbtm.reading.delimited import find_layout, read_delimited
from stbtm.reading.json_lines import read_json_lines
from stbtm.reading.options import ReadOptions

Source: TypeAlias = pd.DataFrame | str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

BATCH_ROWS = 100_000
_HEAD_BYTES = 1 << 18
_ENCODINGS = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "cp1251",
    "cp932",
)
_SUFFIXES = (".csv", ".tsv", ".tab", ".parquet", ".pq", ".jsonl", ".ndjson", ".json")
_READABLE = "CSV, TSV, Parquet or JSON Lines"


@dataclass(frozen=True)
class Container:
    name: str
    format: str
    read: Callable[[], Iterator[pa.RecordBatch]]
    is_file: bool = True
    fixed_columns: bool = True

    def batches(self) -> Iterator[pa.RecordBatch]:
        """The records from the start, each time it is called."""
        with _explained(self.name):
            for batch in self.read():
                for start in range(0, max(len(batch), 1), BATCH_ROWS):
                    yield batch.slice(start, BATCH_ROWS)


def open_containers(source: Source, options: ReadOptions) -> Iterator[Container]:
    if isinstance(source, pd.DataFrame):
        yield Container("The table", "DataFrame", partial(_read_frame, source), is_file=False)
        return
    for path in _list_files(source):
        with _explained(path.name):
            container = _open_file(path, options)
        yield container


def _list_files(source: Source) -> list[Path]:
    named = source if isinstance(source, Sequence) and not isinstance(source, str) else [source]
    if not named:
        raise InputError("No file was given. Name at least one file of posts.")
    files = []
    for item in named:
        if not isinstance(item, str | os.PathLike):
            raise InputError(
                f"Posts cannot be read from a value of type {type(item).__name__}. "
                "Give a path, a folder, a list of paths or a DataFrame."
            )
        path = Path(item).expanduser()
        with _explained(str(item)):
            files += _files_in(path) if path.is_dir() else [path]
    return files


def _files_in(folder: Path) -> list[Path]:
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.name.lower().removesuffix(".gz").endswith(_SUFFIXES)
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and path.is_file()
    ]
    if not files:
        raise InputError(f"The folder {folder} holds no {_READABLE} file. Choose the folder with the posts.")
    return files


def _open_file(path: Path, options: ReadOptions) -> Container:
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"PAR1":
        return Container(path.name, "Parquet", partial(_read_parquet, path))
    if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path.name} is a zip archive or a workbook. Unpack it, or save the sheet as CSV.")

    open_bytes = partial(pa.input_stream, path, compression="gzip" if magic[:2] == b"\x1f\x8b" else None)
    with open_bytes() as stream:
        start = stream.read(_HEAD_BYTES)
    encoding = options.encoding or _detect_encoding(start)
    head = start.decode(encoding or "utf-8", errors="replace").removeprefix("\ufeff")
    if not head.strip():
        raise InputError(f"{path.name} is empty. Choose a file that holds posts.")
    if encoding is None:
        raise InputError(f"{path.name} is not a text file. Save the posts as {_READABLE}.")

    if head.lstrip().startswith(("{", "[{", "[\n", "[\r", "[ ", "[]")):
        read = partial(read_json_lines, open_bytes, encoding, path.name)
        return Container(path.name, "JSON Lines", read, fixed_columns=False)
    layout = find_layout(head, options)
    read = partial(read_delimited, open_bytes, encoding, path.name, layout)
    return Container(path.name, "TSV" if layout.separator == "\t" else "CSV", read)


def _detect_encoding(start: bytes) -> str | None:
    encoding = chardet.detect(start, include_encodings=_ENCODINGS, no_match_encoding="utf-8")["encoding"]
    # Only the start was seen, and an emoji may come later.
    return "utf-8" if encoding == "ascii" else encoding


def _read_parquet(path: Path) -> Iterator[pa.RecordBatch]:
    with pq.ParquetFile(path) as file:
        for batch in file.iter_batches(BATCH_ROWS):
            table = pa.Table.from_batches([batch])
            while any(pa.types.is_struct(kind) for kind in table.schema.types):
                table = table.flatten()
            yield from table.rename_columns(unique_names(table.column_names)).to_batches()


def _read_frame(frame: pd.DataFrame) -> Iterator[pa.RecordBatch]:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = unique_names(frame.columns)
    for start in range(0, max(len(frame), 1), BATCH_ROWS):
        columns = [from_objects(column) for _, column in frame.iloc[start : start + BATCH_ROWS].items()]
        whole = [part.combine_chunks() if isinstance(part, pa.ChunkedArray) else part for part in columns]
        yield pa.RecordBatch.from_arrays(whole, names)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """Turn the libraries' errors into messages that name the file and the mend."""
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(f"There is no file {error.filename or name}. Check the path.") from None
    except PermissionError:
        raise InputError(f"{name} may not be read. Check its permissions.") from None
    except (UnicodeError, OSError, pa.ArrowException) as error:
        if isinstance(error, UnicodeError) or "invalid UTF8" in str(error):
            raise InputError(
                f"{name} holds bytes that do not fit its encoding. "
                "Save it as UTF-8, or set the `encoding` option, for example to 'cp1252'."
            ) from None
        raise InputError(f"{name} is damaged or cut off ({error}). Export or download it again.") from None
