"""The sheets of an xlsx workbook as rows of text."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from stbtm.errors import InputError
from stbtm.reading import limits
from stbtm.reading.cells import matches
from stbtm.reading.headers import SAMPLE_ROWS, Header, Row, find_header, note_units, without_repeated_headers
from stbtm.reading.ledger import LINE, Ledger
from stbtm.reading.options import ReadOptions

_CLOCKS_TO_A_MIDNIGHT = 12
_BATCH_CELLS = 500_000
_FILLED_CELL = re.compile(rb"""c\s[^<>]{0,99}?\br=["']([A-Z]{1,9})(\d{1,12})["'][^<>]{0,200}(?<!/)>""")
_SHARED_TEXT_END = re.compile(rb"</(?:\w+:)?si\s*>|<(?:\w+:)?si\s*/>")
_SHARED_CELL = re.compile(rb"""\st=["']s["'][^<>]{0,200}>\s{0,99}<(?:\w+:)?v>(\d{1,12})<""")
_LEAST_CELL_BYTES = 20


def find_sheets(path: Path, name: str, options: ReadOptions) -> dict[str, Header]:
    """The sheet in which most columns are recognised, and any other with the same columns."""
    _check_size(path, name)
    headers = {}
    with _opened(path, name) as book:
        for sheet in book.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet:
                filled = (Row(cells, line, line) for line, cells in _rows(book, sheet.name) if any(cells))
                if sample := list(islice(filled, SAMPLE_ROWS)):
                    headers[sheet.name] = find_header(sample, options)
    best = max(headers.values(), key=lambda header: (header.recognised, len(header.names)), default=None)
    return {sheet: header for sheet, header in headers.items() if best and header.names == best.names}


def read_sheet(path: Path, sheet: str, header: Header, name: str, ledger: Ledger) -> Iterator[pa.RecordBatch]:
    note_units(header, name, ledger)
    with _opened(path, name) as book:
        rows = (row for row in _rows(book, sheet) if row[0] > header.lines_before_data)
        while chunk := list(islice(rows, _BATCH_CELLS // len(header.names))):
            lines, cells = zip(*chunk, strict=True)
            columns = [_with_midnights(pa.array(column, pa.string())) for column in zip(*cells, strict=True)]
            batch = pa.record_batch([*columns, np.array(lines, np.int64)], [*header.names, LINE])
            yield without_repeated_headers(batch, name, ledger)


def _with_midnights(column: pa.Array) -> pa.Array:
    """A cell at midnight arrives as a date. It had a clock if such cells are as rare as midnight is."""
    dates = matches(column, r"^\d{4}-\d\d-\d\d$")
    if (
        not dates.any()
        or dates.sum() * _CLOCKS_TO_A_MIDNIGHT > matches(column, r"^[\d-]{10} [\d:.]{8,}$").sum()
    ):
        return column
    return pc.if_else(dates, pc.binary_join_element_wise(column, "00:00:00", " "), column)


def _rows(book: CalamineWorkbook, sheet: str) -> Iterator[tuple[int, list[str]]]:
    table = book.get_sheet_by_name(sheet, load_merged_cells=False)
    if table.start is not None:
        yield from enumerate(([_spell(cell) for cell in row] for row in table.iter_rows()), 1)


def _spell(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        # By way of repr, a long id ends in the zeros that show it was rounded.
        return str(int(Decimal(repr(cell))))
    return str(cell)


@contextmanager
def _opened(path: Path, name: str) -> Iterator[CalamineWorkbook]:
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            yield book
    except BaseException as error:
        # A panic in the library's Rust code is no Exception, and its class cannot be imported.
        if isinstance(error, CalamineError) or type(error).__name__ == "PanicException":
            raise InputError(f"{name} is a damaged workbook ({error}). Save the sheet as CSV.") from None
        raise


def _check_size(path: Path, name: str) -> None:
    """Before it is opened: the library holds a sheet whole, and ends the process if it cannot."""
    with zipfile.ZipFile(path) as archive:
        parts = [info for info in archive.infolist() if info.filename.endswith(".xml")]
        unpacked = sum(info.file_size for info in parts)
        limits.check_unpacked(unpacked, path.stat().st_size, name)
        _check_unpacked(unpacked, name)
        for info in parts:
            if info.flag_bits & 1:
                raise InputError(f"{name} is locked with a password. Save the sheet as CSV.")
        sheets = [info for info in parts if "sheets/" in info.filename]
        for sheet in sheets:
            rows, columns = _extent(archive, sheet)
            limits.check_columns(columns, name)
            if rows * columns > limits.WORKBOOK_CELLS:
                raise InputError(
                    f"{name} has a sheet of more than {limits.WORKBOOK_CELLS:,} cells. Save it as CSV."
                )
        for info in parts:
            if info.filename.lower().endswith("sharedstrings.xml"):
                lengths = np.diff([0, *(end.end() for end in _SHARED_TEXT_END.finditer(archive.read(info)))])
                spelled_out, cells = _shared_texts(archive, sheets, lengths)
                limits.check_repeats(spelled_out, cells, path.stat().st_size, name)
                _check_unpacked(spelled_out, name)


def _check_unpacked(size: int, name: str) -> None:
    if size > limits.WORKBOOK_BYTES:
        raise InputError(f"{name} unpacks to more than {limits.WORKBOOK_BYTES >> 30} GB. Save it as CSV.")


def _shared_texts(
    archive: zipfile.ZipFile, sheets: list[zipfile.ZipInfo], lengths: np.ndarray
) -> tuple[int, int]:
    """The bytes and the cells of the texts that are stored once, but that the library copies into each cell."""
    size = cells = 0
    for sheet in sheets:
        if lengths.max(initial=0) * (sheet.file_size // _LEAST_CELL_BYTES) > limits.BATCH_BYTES:
            for block in _blocks(archive, sheet):
                used = np.fromiter(map(int, _SHARED_CELL.findall(block)), np.int64)
                size, cells = size + int(lengths.take(used, mode="clip").sum()), cells + len(used)
    return size, cells


def _extent(archive: zipfile.ZipFile, sheet: zipfile.ZipInfo) -> tuple[int, int]:
    """The library makes room for every cell up to the farthest."""
    rows, last_column = 0, b""
    for block in _blocks(archive, sheet):
        if cells := _FILLED_CELL.findall(block):
            letters, numbers = map(set, zip(*cells, strict=True))
            rows = max(rows, *map(int, numbers))
            last_column = max(last_column, *letters, key=lambda column: (len(column), column))
    return rows, sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(last_column[::-1]))


def _blocks(archive: zipfile.ZipFile, sheet: zipfile.ZipInfo) -> Iterator[bytes]:
    """They overlap, so that every cell is whole in one of them."""
    overlap = b""
    with archive.open(sheet) as stream:
        while block := stream.read(1 << 20):
            yield overlap + block
            overlap = block[-400:]
