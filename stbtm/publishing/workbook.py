"""Tables as xlsx. Every cell is written as text, a number or a time, so none is a formula or a link."""

import io
import math
import tempfile
from collections.abc import Iterable
from datetime import date, datetime
from typing import Any, BinaryIO

import pandas as pd
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from stbtm.errors import InputError
from stbtm.publishing.spreadsheets import utc_offsets, with_lists_joined

MOST_ROWS = 1_048_575  # under the heading
MOST_COLUMNS = 16_384
LONGEST_TEXT = 32_767
_LARGEST_EXACT = 10**15  # a spreadsheet keeps 15 digits, and would round an id
_FIRST_YEAR = 1901  # spreadsheets count days from 1900, and disagree about that year
_MEND = "Export as .csv or .parquet."


def check_rows(rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"An xlsx sheet holds {MOST_ROWS:,} rows, and this table has more. {_MEND}")


def write_workbook(batches: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    # After a failure XlsxWriter leaves its temporary files, and a zip that still writes when it is collected.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        packed = _Buffer()
        try:
            with xlsxwriter.Workbook(
                packed, {"constant_memory": True, "use_zip64": True, "tmpdir": folder}
            ) as workbook:
                _write_sheet(workbook, batches)
        except FileCreateError as error:
            raise error.args[0] from None
    file.write(packed.getvalue())


class _Buffer(io.BytesIO):
    def close(self) -> None:
        """Stays open, as it may be collected before the zip in it."""


def _write_sheet(workbook: Any, batches: Iterable[pd.DataFrame]) -> None:
    sheet, written = workbook.add_worksheet(), 0
    sheet.freeze_panes(1, 0)
    day, moment = (
        workbook.add_format({"num_format": each}) for each in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss")
    )
    for batch in map(_with_clock_times, batches):
        check_rows(written + len(batch))
        if batch.shape[1] > MOST_COLUMNS:
            raise InputError(f"An xlsx sheet holds {MOST_COLUMNS:,} columns, and this has more. {_MEND}")
        if written == 0:
            sheet.set_column(0, batch.shape[1] - 1, 19)  # a time in a narrower column shows as ####
            _write_row(sheet, 0, batch.columns, day, moment)
        cells = with_lists_joined(batch).astype(object)
        for values in cells.where(cells.notna(), None).to_numpy():
            written += 1
            _write_row(sheet, written, values, day, moment)


def _with_clock_times(table: pd.DataFrame) -> pd.DataFrame:
    """A spreadsheet's times have no zone, so each gets its offset in a further column."""
    for name, times in table.select_dtypes("datetimetz").items():
        free = f"{name}_utc_offset"
        while free in table:
            free += "_"
        table = table.assign(**{str(name): times.dt.tz_localize(None), free: utc_offsets(times)})
    return table


def _write_row(sheet: Any, row: int, values: Iterable[Any], day: Any, moment: Any) -> None:
    for column, value in enumerate(values):
        if isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif isinstance(value, int | float) and math.fabs(value) < _LARGEST_EXACT:
            sheet.write_number(row, column, value)
        elif isinstance(value, date) and value.year >= _FIRST_YEAR and not getattr(value, "tzinfo", None):
            sheet.write_datetime(row, column, value, moment if isinstance(value, datetime) else day)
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
