"""Where the data of a table starts: below its title rows, its header and a row of units, if it has them."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.reading.cells import MISSING_VALUES, flags, unique_names
from stbtm.reading.fields import column_key, known_keys
from stbtm.reading.ledger import LINE, Fate, Ledger, spell_rows
from stbtm.reading.options import ReadOptions

SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 30
_NUMBER_OR_TIME = re.compile(r"[-+−]?\d[\d.,eE+]*$|.{0,20}\d:\d\d.{0,20}$|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}$")
_UNIT = re.compile(
    r"(?i)\(.*\)|\[.*\]|°.?|(decimal )?deg(rees?)?|utc|gmt|iso.?8601|[ymdhs:/. -]{6,}|m?s|%|#|units?|text|string"
)


class Row(NamedTuple):
    cells: list[str]
    first_line: int
    last_line: int


class Header(NamedTuple):
    names: list[str]
    lines_before_data: int
    units: Row | None
    recognised: int  # how many of the names are those of a field
    regular: float  # the share of rows that have the usual number of cells
    numeric: set[int]  # the columns that hold numbers or times


def find_header(rows: Sequence[Row], options: ReadOptions) -> Header:
    """`rows` are the first ones that are not empty."""
    rows = rows or [Row([""], 1, 1)]
    width, regular = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0]
    # Where most rows lack their last cells, the first row that has them all tells the width.
    widest, *wider = [len(row.cells) for row in rows if len(row.cells) >= width]
    if widest > width and max(wider) > width and max(wider) <= widest and all(_first_of(rows, widest).cells):
        width = widest
    known = {key for key in known_keys(options) if not key.isdigit()}
    top = rows[:_MOST_TITLE_ROWS]

    def is_full(row: Row) -> bool:
        return len(row.cells) == width and sum(bool(cell.strip()) for cell in row.cells) > width / 2

    def familiar(row: Row) -> int:
        return len({column_key(cell) for cell in row.cells} & known)

    first_full = next((position for position, row in enumerate(top) if is_full(row)), 0)
    numeric = _numeric_columns(
        [row for row in rows[first_full + 1 :] if 1 < len(row.cells) <= width or width == 1]
    )

    def is_data(row: Row) -> bool:
        if options.header or len(row.cells) != width or not numeric:
            return False
        # pandas names the columns of a bare table 0, 1, 2, ...
        counts_up = width > 1 and row.cells[1:] in ([*map(str, range(n, n + width - 1))] for n in (0, 1, 2))
        return not counts_up and 2 * len(_numeric_columns([row]) & numeric) >= len(numeric)

    # Below the first full row, one familiar word is more likely a value ("tweet") than a column's name.
    candidates = [
        row
        for position, row in enumerate(top)
        if familiar(row) > (position > first_full) and (familiar(row) > 2 or not is_data(row))
    ]
    header = max(candidates, key=lambda row: (familiar(row), is_full(row)), default=top[first_full])
    if options.header is False or (not candidates and is_data(header)):
        first = _first_of(rows, width)
        start = next((row for row in top[:first_full] if is_data(row)), top[first_full] if numeric else first)
        return Header(
            [str(n + 1) for n in range(width)], start.first_line - 1, None, 0, regular / len(rows), numeric
        )

    names = header.cells
    if len(names) > 1 and not any(cell.strip() for row in rows for cell in row.cells[len(names) :]):
        names = names + [""] * (width - len(names))
    below = rows[rows.index(header) + 1 :]
    if 1 < len(names) == width - 1 and [row.cells[0] for row in below[:2]] == ["1", "2"]:
        names = ["", *names]  # R's write.table gives its row numbers no name
    units = below[0] if below and _holds_units(below[0], _numeric_columns(below[1:])) else None
    last_line = (units or header).last_line
    data = [row for row in below if row is not units]
    data = [row for row in data if len(row.cells) == len(names)] or data
    return Header(
        unique_names(names), last_line, units, familiar(header), regular / len(rows), _numeric_columns(data)
    )


def _first_of(rows: Sequence[Row], width: int) -> Row:
    return next(row for row in rows if len(row.cells) == width)


def _numeric_columns(rows: Sequence[Row]) -> set[int]:
    """The columns that hold numbers or times, judged by their first values."""
    lead: Counter[int] = Counter()
    for row in rows[:20]:
        for column, cell in _filled(row).items():
            lead[column] += 1 if _NUMBER_OR_TIME.match(cell) else -2
    return {column for column, votes in lead.items() if votes > 0}


def _filled(row: Row) -> dict[int, str]:
    cells = enumerate(cell.strip() for cell in row.cells)
    return {column: cell for column, cell in cells if cell.lower() not in MISSING_VALUES}


def _holds_units(row: Row, numeric: set[int]) -> bool:
    cells = _filled(row)
    if not cells:
        return bool(numeric)  # only dashes
    if not numeric & cells.keys() or _numeric_columns([row]) or max(map(len, cells.values())) > 30:
        return False
    return len(numeric & cells.keys()) > 2 or all(map(_UNIT.fullmatch, cells.values()))


def note_units(header: Header, name: str, ledger: Ledger) -> None:
    if header.units:
        ledger.add(Fate.NOTICE, 1, name, [(header.units.first_line, ", ".join(header.units.cells))])


def without_repeated_headers(batch: pa.RecordBatch, name: str, ledger: Ledger) -> pa.RecordBatch:
    """Files that were joined end to end repeat their header."""
    is_header = np.ones(len(batch), bool)
    for column in batch.schema.names:
        if column != LINE and not re.fullmatch(r"column \d+", column):
            is_header &= flags(pc.equal(pc.utf8_trim(batch[column], " \ufeff"), column))
            if not is_header.any():
                return batch
    repeats = batch.filter(is_header)
    ledger.add(
        Fate.NOTICE, len(repeats), name, zip(repeats[LINE].to_numpy(), spell_rows(repeats), strict=True)
    )
    return batch.filter(~is_header)
