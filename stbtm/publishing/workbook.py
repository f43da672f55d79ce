"""Tables as xlsx. Every cell is written as text or as a number, so none is a formula or a link."""

import math
from collections.abc import Iterable
from typing import Any, BinaryIO

import pandas as pd
import xlsxwriter

from stbtm.analysis.spreadsheets import with_lists_joined, with_zoned_times
from stbtm.errors import InputError

MOST_ROWS = 1_048_575  # under the heading
MOST_COLUMNS = 16_384
LONGEST_TEXT = 32_767
_LARGEST_EXACT = 10**15  # a spreadsheet keeps 15 digits, and would round an id
_MEND = "Export as .csv or .parquet."


def check_rows(rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"An xlsx sheet holds {MOST_ROWS:,} rows, and this table has more. {_MEND}")


def write_workbook(batches: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    with xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as workbook:
        sheet, written = workbook.add_worksheet(), 0
        sheet.freeze_panes(1, 0)
        for batch in batches:
            check_rows(written + len(batch))
            if batch.shape[1] > MOST_COLUMNS:
                raise InputError(f"An xlsx sheet holds {MOST_COLUMNS:,} columns, and this has more. {_MEND}")
            if written == 0:
                _write_row(sheet, 0, batch.columns)
            cells = with_lists_joined(with_zoned_times(batch)).astype(object)
            for values in cells.where(cells.notna(), None).to_numpy():
                written += 1
                _write_row(sheet, written, values)


def _write_row(sheet: Any, row: int, values: Iterable[Any]) -> None:
    for column, value in enumerate(values):
        if isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif isinstance(value, int | float) and math.fabs(value) < _LARGEST_EXACT:
            sheet.write_number(row, column, value)
        elif value is not None:
            _write_text(sheet, row, column, str(value))


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if len(text) > LONGEST_TEXT:
        raise InputError(
            f"An xlsx cell holds {LONGEST_TEXT:,} characters, and one in row {row:,} has {len(text):,}. {_MEND}"
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup and copy it unescaped. In pieces it stays text.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
