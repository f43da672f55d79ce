"""CSV and its relatives: find the separator and the header, then stream the rows as text."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.csv

from stbtm.errors import InputError
from stbtm.reading import limits
from stbtm.reading.fields import match_fields
from stbtm.reading.headers import SAMPLE_ROWS, Header, Row, find_header, note_units, without_repeated_headers
from stbtm.reading.ledger import LINE, Fate, Ledger
from stbtm.reading.options import ReadOptions

_SEPARATORS = (",", "\t", ";", "|")
# For a file of one column, whose commas are part of the text.
_NO_SEPARATOR = "\x1f"
_BLOCK_BYTES = 4 << 20


@dataclass(frozen=True)
class Layout:
    """`opening` is the text above the data. Another file that opens with it has the same layout."""

    separator: str
    newline: str
    quoted: bool
    header: Header
    opening: str
    cells_to_text: int


def find_layout(head: str, options: ReadOptions) -> Layout:
    """The separator and header row under which most columns are recognised and the rows are most regular."""
    newline = "\r" if re.match(r"[^\r\n]*+\r++[^\n]", head) else "\n"
    lines = head.split(newline)
    plain = "\n".join(line.rstrip("\r").replace("\r", " ").replace("\n", " ") for line in lines)

    def under(separator: str) -> Layout:
        quoted = separator != "\t" or _follows_quoting_rules(plain)
        header = find_header(_sample_rows(plain, separator, quoted), options)
        opening = "".join(line + newline for line in lines[: header.lines_before_data])
        texts = [header.names.index(name) + 1 for name in match_fields(header.names, options).columns["text"]]
        mark = separator if len(header.names) > 1 else _NO_SEPARATOR
        return Layout(mark, newline, quoted, header, opening, min(texts, default=1))

    def merit(layout: Layout) -> tuple[int, float]:
        return layout.header.recognised, layout.header.regular * (len(layout.header.names) > 1)

    return max(map(under, [mark for mark in _SEPARATORS if mark in head] or [","]), key=merit)


def _sample_rows(head: str, separator: str, quoted: bool) -> list[Row]:
    quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(io.StringIO(head), delimiter=separator, quoting=quoting)  # type: ignore[arg-type]
    rows: list[Row] = []
    lines_before = 0
    # Under a wrong separator, a stray quote can make one cell longer than the csv module allows.
    with suppress(csv.Error):
        for cells in reader:
            if any(cell.strip() for cell in cells):
                rows.append(Row(cells, lines_before + 1, reader.line_num))
            if len(rows) == SAMPLE_ROWS:
                break
            lines_before = reader.line_num
    return rows


def _follows_quoting_rules(head: str) -> bool:
    """Many TSV writers never quote, and there a post that opens with a quote must not swallow the next."""
    cells = (cell for line in head.split("\n") for cell in line.split("\t"))
    if not any(cell.startswith('"') for cell in cells):
        return True
    try:
        list(csv.reader(io.StringIO(head), delimiter="\t", strict=True))
    except csv.Error as error:
        # The sample may end inside a quoted cell, but a whole file does not.
        return "end of data" in str(error) and not head.endswith("\n")
    return True


def read_delimited(
    open_bytes: Callable[[], pa.NativeFile],
    encoding: str,
    name: str,
    layout: Layout,
    is_cut_off: Callable[[], bool],
    ledger: Ledger,
) -> Iterator[pa.RecordBatch]:
    # numba is slow to import, and most commands read no CSV.
    from stbtm.reading import rows

    names, newline = layout.header.names, layout.newline.encode()
    numeric = np.isin(np.arange(len(names)), [*layout.header.numeric])
    shape = rows.Shape(ord(layout.separator), ord(newline), layout.quoted, numeric, layout.cells_to_text)
    fates = {
        Fate.SHORT: [rows.SHORT],
        Fate.MAYBE_MERGED: [rows.MAYBE_MERGED],
        Fate.EMPTY: [rows.EMPTY],
        Fate.BROKEN: [rows.RAGGED, rows.STRAY_QUOTE],
    }
    limits.check_columns(len(names), name)
    note_units(layout.header, name, ledger)

    def described(text: bytes, found: np.ndarray) -> Iterator[tuple[int, str]]:
        for verdict, line, start, cells in found:
            cause = {
                rows.RAGGED: f"{cells} cells where the table has {len(names)}: ",
                rows.STRAY_QUOTE: "a stray quote: ",
            }.get(verdict, "")
            yield line, cause + text[start : start + 400].split(newline)[0].decode(errors="replace").strip()

    pending, next_line, to_skip = b"", 1, layout.header.lines_before_data
    for block, is_last in _blocks(open_bytes, encoding):
        pending += block
        if is_last and is_cut_off():
            pending = pending[: pending.rfind(newline) + 1]
        elif is_last and pending and not pending.endswith(newline):
            pending += newline
        if len(pending) > limits.LINE_BYTES and pending.find(newline, 0, limits.LINE_BYTES) < 0:
            raise InputError(
                f"{name}, line {next_line}: the line is longer than {limits.LINE_BYTES >> 20} MB. "
                "Save the table with one post a row."
            )
        while to_skip and newline in pending:
            pending, next_line, to_skip = pending.partition(newline)[2], next_line + 1, to_skip - 1
        is_full = True
        while is_full:
            whole_lines = np.frombuffer(pending, np.uint8, pending.rfind(newline) + 1)
            clean, found, used, lines = rows.split_rows(whole_lines, shape, limits.LINE_BYTES, is_last)
            found[:, 1] += next_line
            odd = found[found[:, 0] != rows.FITS]
            for fate, verdicts in fates.items() if len(odd) else ():
                chosen = odd[np.isin(odd[:, 0], verdicts)]
                ledger.add(fate, len(chosen), name, described(pending, chosen))
            pending, next_line, is_full = pending[used:], next_line + lines, len(clean) > len(whole_lines)
            batch = _parse(clean, layout).append_column(LINE, pa.array(found[found[:, 0] < rows.EMPTY, 1]))
            yield without_repeated_headers(batch, name, ledger)


def _blocks(open_bytes: Callable[[], pa.NativeFile], encoding: str) -> Iterator[tuple[bytes, bool]]:
    """The file as UTF-8, each block with whether it is the last."""
    is_utf8 = codecs.lookup(encoding).name.startswith("utf-8")
    with open_bytes() as file:
        stream = file if is_utf8 else pa.transcoding_input_stream(file, encoding, "utf-8")
        block = stream.read(_BLOCK_BYTES).removeprefix(codecs.BOM_UTF8)
        while following := stream.read(_BLOCK_BYTES):
            yield block, False
            block = following
        yield block, True


def _parse(clean: np.ndarray, layout: Layout) -> pa.RecordBatch:
    schema = pa.schema(dict.fromkeys(layout.header.names, pa.string()))
    if not len(clean):
        return pa.RecordBatch.from_pylist([], schema)
    table = pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(clean)),
        pyarrow.csv.ReadOptions(column_names=schema.names, block_size=len(clean) + 1, use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=layout.separator,
            quote_char='"' if layout.quoted else False,
            newlines_in_values=True,
            ignore_empty_lines=False,
        ),
        pyarrow.csv.ConvertOptions(column_types=schema),
    )
    return table.combine_chunks().to_batches()[0]
