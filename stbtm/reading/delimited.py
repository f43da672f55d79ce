"""CSV and its relatives: find the separator and the header, then stream the rows as text.

Arrow parses them. The rows that it rejects, or that a stray quote may have merged, are read again one by one.
"""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from stbtm.errors import InputError
from stbtm.reading import limits
from stbtm.reading.cells import Bytes, matches
from stbtm.reading.decoding import Utf8File
from stbtm.reading.headers import SAMPLE_ROWS, Header, Row, find_header, note_units, without_repeated_headers
from stbtm.reading.ledger import LEFT_OUT, LINE, Fate, Ledger
from stbtm.reading.options import ReadOptions
from stbtm.reading.rows import as_several_rows, fit_row, rejoined

_SEPARATORS = (",", "\t", ";", "|")
# For a file of one column, whose commas are part of the text.
_NO_SEPARATOR = "\x1f"
# Stands in for the kind of line break that ends no row in this file. Unicode keeps it free for such uses.
_INNER_BREAK = "\ufdd0".encode()
# A table that was copied from a chat or a web page.
_FENCE, _FENCE_LINE = "```", rb"(?m)^```\w*(?=\r?$)"
_BLOCK_BYTES, _BATCH_CELLS = 4 << 20, 4_000_000
# A quote that is still open after so many bytes is a stray one.
_LONGEST_QUOTE = 8 << 20

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))


class Dialect(NamedTuple):
    separator: str
    quoted: bool = True
    escape: str | None = None  # Spark, MySQL and R's write.table put a backslash before a quote

    def reader(self, lines: Any, strict: bool = False) -> Any:
        quoting: Any = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        return csv.reader(
            lines, delimiter=self.separator, quoting=quoting, escapechar=self.escape, strict=strict
        )

    def fits(self, text: str) -> bool:
        """Whether the text follows the rules of quoting. A sample may end in a quoted cell, unlike a file."""
        try:
            list(self.reader(io.StringIO(text), strict=True))
        except csv.Error as error:
            return "end of data" in str(error) and not text.endswith("\n")
        return True


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    newline: str
    header: Header
    opening: str  # the text above the data

    def is_shared_by(self, head: str) -> bool:
        """Whether another file, with this start, has the same layout. How it quotes does not show in its header."""
        is_usual = self.dialect == Dialect(self.dialect.separator) and self.dialect.separator != "\t"
        return is_usual and self.header.recognised > 0 and head.startswith(self.opening) and '\\"' not in head


def find_layout(head: str, options: ReadOptions) -> Layout:
    """The separator and header row under which most columns are recognised and the rows are most regular."""
    newline = "\r" if re.match(r"[^\r\n]*+\r++[^\n]", head) else "\n"
    plain = _with_plain_breaks(head.encode(), newline.encode()).replace(_INNER_BREAK, b" ").decode()
    if head.startswith(_FENCE):
        plain = re.sub(_FENCE_LINE.decode(), "", plain)

    def under(separator: str) -> Layout:
        dialect = Dialect(separator)
        if (
            '\\"' in plain
            and not dialect.fits(plain)
            and (escaped := Dialect(separator, escape="\\")).fits(plain)
        ):
            dialect = escaped
        rows = _sample_rows(plain, dialect)
        header = find_header(rows, options, separator)
        if '"' in plain and _never_quotes(plain, dialect, rows, header):
            dialect = Dialect(separator, quoted=False)
            header = find_header(_sample_rows(plain, dialect), options, separator)
        if len(header.names) == 1:
            dialect = dialect._replace(separator=_NO_SEPARATOR)
        above = head.split(newline, header.lines_before_data)[: header.lines_before_data]
        return Layout(dialect, newline, header, newline.join([*above, ""]))

    def merit(layout: Layout) -> tuple[int, float, int]:
        header = layout.header
        return header.recognised, header.regular * (len(header.names) > 1), len(header.shape.numeric)

    first, *others = [mark for mark in _SEPARATORS if mark in head] or [","]
    if (layout := under(first)).header.recognised > 1 and layout.header.regular == 1:
        return layout
    return max([layout, *map(under, others)], key=merit)


def _never_quotes(head: str, dialect: Dialect, rows: list[Row], header: Header) -> bool:
    """Many scripts join the cells as they are. There a post that opens with a quote must not swallow the next."""
    separator, shape = dialect.separator, header.shape
    if separator == "\t" or shape.width == 1:
        return not dialect.fits(head)
    bare = sum(len(row.cells) > shape.width and bool(rejoined(row.cells, shape, separator)) for row in rows)
    quoted = sum(
        any(separator in cell for cell in row.cells) for row in rows if row.first_line == row.last_line
    )
    return bare > 3 * quoted + 1


def _sample_rows(head: str, dialect: Dialect) -> list[Row]:
    reader = dialect.reader(io.StringIO(head))
    rows: list[Row] = []
    lines_before = 0
    for cells in reader:
        if any(map(str.strip, cells)):
            rows.append(Row(cells, lines_before + 1, reader.line_num))
        if len(rows) == SAMPLE_ROWS:
            break
        lines_before = reader.line_num
    return rows


def _with_plain_breaks(text: bytes, newline: bytes) -> bytes:
    """Both parsers end a row at either kind of line break, but a file uses only one for that."""
    if newline == b"\r":
        return text.replace(b"\n", _INNER_BREAK).replace(b"\r", b"\n")
    if not re.search(rb"\r[^\n]", text):
        return text
    return re.sub(rb"\r++(\n?)", lambda run: b"\r\n" if run[1] else _INNER_BREAK * len(run[0]), text)


def read_delimited(
    open_utf8: Callable[[], Utf8File],
    name: str,
    layout: Layout,
    is_cut_off: Callable[[], bool],
    ledger: Ledger,
) -> Iterator[pa.RecordBatch]:
    limits.check_columns(len(layout.header.names), name)
    note_units(layout.header, name, ledger)
    newline, inner = (b"\r", b"\n") if layout.newline == "\r" else (b"\n", b"\r")
    held, rest, first_line, has_inner_breaks = b"", b"", 1, False  # unread lines, and the start of the next
    for block in _blocks(open_utf8):
        rest += block
        if len(rest) > limits.LINE_BYTES and rest.find(newline, 0, limits.LINE_BYTES) < 0:
            line = first_line + held.count(b"\n")
            raise InputError(
                f"{name}, line {line}: the line is longer than {limits.LINE_BYTES >> 20} MB. "
                "Save the table with one post a row."
            )
        if rest and not block and not is_cut_off():
            rest += newline
        end = rest.rfind(newline) + 1
        whole, rest = rest[:end], rest[end:]
        if newline == b"\r" or inner in whole:
            whole = _with_plain_breaks(whole, newline)
            has_inner_breaks |= _INNER_BREAK in whole
        if layout.opening.startswith(_FENCE):
            whole = re.sub(_FENCE_LINE, b"", whole)
        # Files that were joined end to end bring their byte order marks.
        whole = whole.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")
        rows = _Rows(held + whole, first_line, layout, not block or len(held) > _LONGEST_QUOTE, name, ledger)
        while (batch := rows.next_batch()) is not None:
            if has_inner_breaks:
                cells = [pc.replace_substring(column, _INNER_BREAK, inner) for column in batch.columns[:-1]]
                batch = pa.record_batch([*cells, batch[LINE]], batch.schema.names)
            yield without_repeated_headers(batch, name, ledger)
        held, first_line = bytes(rows.lines(rows.used, rows.count)), first_line + rows.used


def _blocks(open_utf8: Callable[[], Utf8File]) -> Iterator[bytes]:
    """An empty one marks the end."""
    with closing(open_utf8()) as stream:
        while block := stream.read(_BLOCK_BYTES):
            yield block
    yield b""


class _Rows:
    """The rows in some lines of a file. Unless they are the last, a row whose quote is still open is left."""

    def __init__(
        self, text: bytes, first_line: int, layout: Layout, is_last: bool, name: str, ledger: Ledger
    ) -> None:
        self._text = memoryview(text)
        self._starts = np.append(0, np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")) + 1)
        self.count = len(self._starts) - 1
        self.used = min(self.count, max(0, layout.header.lines_before_data + 1 - first_line))
        self._first_line, self._is_last, self._is_waiting = first_line, is_last, False
        self._dialect, self._shape = layout.dialect, layout.header.shape
        self._schema = pa.schema(dict.fromkeys(layout.header.names, pa.string()))
        self._name, self._ledger = name, ledger

    def lines(self, start: int, end: int) -> memoryview:
        return self._text[self._starts[start] : self._starts[end]]

    def _line(self, number: int) -> str:
        return str(self.lines(number, number + 1), "utf-8")

    def next_batch(self) -> pa.RecordBatch | None:
        if self._is_waiting or self.used == self.count:
            return None
        start, end = self.used, min(self.count, self.used + _BATCH_CELLS // self._shape.width)
        table, starts, is_sound = self._parse(start, end)
        # Arrow's rows are right from any line on at which a row does start.
        resumes, is_kept = np.zeros(end, bool), np.ones(end, bool)
        resumes[starts[is_sound]] = True
        mended: dict[int, list[str]] = {}
        for doubtful in starts[~is_sound].tolist():
            if doubtful >= self.used and not self._is_waiting:
                self.used = doubtful
                while self.used < end and not resumes[self.used] and not self._is_waiting:
                    self._read_row(mended)
                is_kept[doubtful : end if self._is_waiting else self.used] = False
        table = table.filter(is_kept[table[LINE].to_numpy()])
        if mended:
            columns = [*zip(*mended.values(), strict=True), list(mended)]
            table = pa.concat_tables([table, pa.table(columns, schema=table.schema)]).sort_by(LINE)
        cells = [column.combine_chunks() for column in table.columns]
        return pa.record_batch([*cells[:-1], pc.add(cells[-1], self._first_line)], table.column_names)

    def _parse(self, start: int, end: int) -> tuple[pa.Table, np.ndarray, np.ndarray]:
        """The rows that Arrow accepts; and of all rows, their first line and whether they are beyond doubt."""
        rejected: dict[int, int] = {}  # row → its lines

        def reject(row: pyarrow.csv.InvalidRow) -> str:
            rejected[row.number - 1] = row.text.count("\n") + 1
            return "skip"

        separator, quoted, escape = self._dialect
        text = self.lines(start, end)
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text),
            pyarrow.csv.ReadOptions(
                column_names=self._schema.names, block_size=len(text) + 1, use_threads=False
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                quote_char='"' if quoted else False,
                escape_char=escape or False,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=reject,
            ),
            pyarrow.csv.ConvertOptions(column_types=self._schema, check_utf8=False),
        )
        breaks, is_empty, may_be_merged = np.zeros(len(table), int), *np.zeros((2, len(table)), bool)
        is_empty[:] = True
        for column in (column.combine_chunks() for column in table.columns):
            if is_empty.any():
                is_empty[is_empty] = ~matches(column.filter(is_empty), r"[^\s\pZ]")
            if len(table) + len(rejected) < end - start:
                breaks += (found := Bytes.of(column).occurrences("\n"))
                if found.any():
                    separators = Bytes.of(column.filter(found > 0)).occurrences(separator)
                    may_be_merged[found > 0] |= separators >= self._shape.width - 1
        is_sound, lengths = (
            np.ones(len(table) + len(rejected), bool),
            np.ones(len(table) + len(rejected), int),
        )
        is_sound[list(rejected)], lengths[list(rejected)] = False, list(rejected.values())
        lengths[is_sound] += breaks
        starts = start + np.cumsum(lengths) - lengths
        table = table.append_column(LINE, pa.array(starts[is_sound], pa.int64()))
        is_sound[is_sound.copy()] = ~(is_empty | may_be_merged)
        is_sound[-1] = False  # its quote may be open
        return table, starts, is_sound

    def _read_row(self, kept: dict[int, list[str]]) -> None:
        """A row that does not fit costs only its first line."""
        start, separator, width = self.used, self._dialect.separator, self._shape.width
        reader = self._dialect.reader(self._lines_from(start))
        try:
            cells = next(reader)
        except EOFError:
            self._is_waiting = start + reader.line_num == self.count and not self._is_last
            if self._is_waiting:
                return
            lines, cells = 0, []
        else:
            lines = reader.line_num
        fate, row = fit_row(cells, self._shape, separator) if lines else (Fate.BROKEN, [])
        in_one_cell = (cell.count(separator) for cell in cells if "\n" in cell)
        if lines > 1 and fate not in LEFT_OUT and (fate or max(in_one_cell, default=0) >= width - 1):
            own = [self._line(number)[:-1] for number in range(start, start + lines)]
            if fate is Fate.REJOINED or not self._dialect.fits("\n".join(line.rstrip() for line in own)):
                fate = Fate.BROKEN
            else:
                pieces = [line.split(separator) for line in own if line.strip()]
                fate = as_several_rows(pieces, self._shape, len(cells)) or fate
        cause = ""
        if fate is Fate.BROKEN:
            cause = f"{len(cells)} cells where the table has {width}: " if lines == 1 else "a stray quote: "
            lines = 1
        if fate:
            shown = self._line(start).replace(_INNER_BREAK.decode(), " ").strip()
            self._ledger.add(fate, 1, self._name, [(self._first_line + start, cause + shown)])
        if fate not in LEFT_OUT:
            kept[start] = row
        self.used += lines

    def _lines_from(self, start: int) -> Iterator[str]:
        """Raises EOFError at their end, or once more quotes were closed than a row has cells."""
        quotes = 0
        for position in range(start, self.count):
            yield (line := self._line(position))
            quotes += '"' in line.replace('\\"', "").replace('""', "")
            if quotes > self._shape.width:
                break
        raise EOFError
