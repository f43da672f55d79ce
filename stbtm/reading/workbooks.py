"""The sheets of an xlsx workbook as rows of text."""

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
from stbtm.reading.cells import matches
from stbtm.reading.headers import SAMPLE_ROWS, Header, Row, find_header, note_units, without_repeated_headers
from stbtm.reading.ledger import LINE, Ledger
from stbtm.reading.options import ReadOptions
from stbtm.reading.workbook_size import check_size

_CLOCKS_TO_A_MIDNIGHT = 12
_BATCH_CELLS = 500_000


def find_sheets(path: Path, name: str, options: ReadOptions) -> dict[str, Header]:
    """The sheet in which most columns are recognised, and any other with the same columns."""
    check_size(path, name)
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
