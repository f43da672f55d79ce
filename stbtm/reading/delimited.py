"""CSV and its relatives: find the separator and the header, then stream the rows as text."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from stbtm.errors import InputError
from stbtm.reading.cells import flags, unique_names
from stbtm.reading.fields import column_key, known_keys
from stbtm.reading.options import ReadOptions

_SEPARATORS = (",", "\t", ";", "|")
# For a file of one column, whose commas are part of the text.
_NO_SEPARATOR = "\x1f"
_SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 30
_BLOCK_BYTES = 4 << 20


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]
    lines_before_data: int
    quoted: bool


class _Row(NamedTuple):
    cells: list[str]
    last_line: int


def find_layout(head: str, options: ReadOptions) -> Layout:
    """The separator and header row under which most columns are recognised and the rows are most regular."""
    known = known_keys(options)
    return max((_try_separator(head, separator, known) for separator in _SEPARATORS), key=lambda t: t[0])[1]


def _try_separator(head: str, separator: str, known: set[str]) -> tuple[tuple[int, float], Layout]:
    quoted = separator != "\t" or _follows_quoting_rules(head)
    rows = _sample_rows(head, separator, quoted) or [_Row([""], 1)]
    width, regular = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0]

    def recognised(row: _Row) -> int:
        return len({column_key(cell) for cell in row.cells} & known)

    def is_full(row: _Row) -> bool:
        return len(row.cells) == width and sum(bool(cell.strip()) for cell in row.cells) > width / 2

    top = rows[:_MOST_TITLE_ROWS]
    first_full = next((position for position, row in enumerate(top) if is_full(row)), 0)
    # Below the first full row, one familiar word is more likely a value ("tweet") than a column's name.
    candidates = [row for position, row in enumerate(top) if recognised(row) > (position > first_full)]
    header = max(candidates, key=lambda row: (recognised(row), is_full(row)), default=top[first_full])

    names = header.cells
    if len(names) == 1:
        return (recognised(header), 0.0), Layout(_NO_SEPARATOR, unique_names(names), header.last_line, quoted)
    if not any(cell.strip() for row in rows for cell in row.cells[len(names) :]):
        names = names + [""] * (width - len(names))
    layout = Layout(separator, unique_names(names), header.last_line, quoted)
    return (recognised(header), regular / len(rows)), layout


def _sample_rows(head: str, separator: str, quoted: bool) -> list[_Row]:
    reader = csv.reader(
        io.StringIO(head, newline=""),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    rows: list[_Row] = []
    # Under a wrong separator, a stray quote can make one cell longer than the csv module allows.
    with suppress(csv.Error):
        for cells in reader:
            if any(cell.strip() for cell in cells):
                rows.append(_Row(cells, reader.line_num))
            if len(rows) == _SAMPLE_ROWS:
                break
    return rows


def _follows_quoting_rules(head: str) -> bool:
    """Many TSV writers never quote, and there a post that opens with a quote must not swallow the next."""
    cells = (cell for line in head.split("\n") for cell in line.split("\t"))
    if not any(cell.startswith('"') for cell in cells):
        return True
    reader = csv.reader(io.StringIO(head, newline=""), delimiter="\t", strict=True)
    try:
        list(reader)
    except csv.Error as error:
        # The sample may end inside a quoted cell, but a whole file does not.
        return "end of data" in str(error) and not head.endswith("\n")
    return True


def read_delimited(
    open_bytes: Callable[[], pa.NativeFile], encoding: str, name: str, layout: Layout
) -> Iterator[pa.RecordBatch]:
    ragged = []

    def on_ragged_row(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.replace(layout.separator, "").strip():
            return "skip"
        ragged.append(row)
        return "error"

    reading = pyarrow.csv.ReadOptions(
        column_names=layout.names,
        skip_rows=layout.lines_before_data,
        encoding=encoding,
        block_size=_BLOCK_BYTES,
        use_threads=False,
    )
    parsing = pyarrow.csv.ParseOptions(
        delimiter=layout.separator,
        quote_char='"' if layout.quoted else False,
        newlines_in_values=True,
        invalid_row_handler=on_ragged_row,
    )
    as_text = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(layout.names, pa.string()))
    try:
        with open_bytes() as stream, pyarrow.csv.open_csv(stream, reading, parsing, as_text) as reader:
            for batch in reader:
                _refuse_open_quote(batch, layout, name)
                yield _without_repeated_headers(batch)
    except pa.ArrowInvalid as error:
        if ragged:
            row = ragged[0]
            raise InputError(
                f"{name}, row {row.number}: {row.actual_columns} cells where the header has "
                f"{row.expected_columns}, in {row.text[:80]!r}. Mend or remove that row; "
                f"a text that holds {layout.separator!r} needs double quotes around it."
            ) from None
        # Arrow has no batch for a header with nothing under it.
        if not str(error).startswith(("Empty CSV file", "Could not skip initial")):
            raise


def _refuse_open_quote(batch: pa.RecordBatch, layout: Layout, name: str) -> None:
    """Arrow lets a quote that is never closed swallow all later rows into the last cell."""
    last_cell = batch.columns[-1][-1].as_py() if len(batch) else ""
    first_line, _, rest = last_cell.partition("\n")
    if rest.endswith("\n") and (len(layout.names) == 1 or layout.separator in rest):
        raise InputError(f"{name}: the quote before {first_line[:80]!r} is never closed. Close or remove it.")


def _without_repeated_headers(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Files that were joined end to end repeat their header."""
    is_header = np.ones(len(batch), bool)
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        is_header &= flags(pc.equal(column, name))
        if not is_header.any():
            return batch
    return batch.filter(~is_header)
