"""Where the data of a table starts: below its title rows, its header and a row of units, if it has them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.reading.cells import flags, unique_names
from stbtm.reading.fields import column_key, known_keys
from stbtm.reading.ledger import LINE, Fate, Ledger, spell_rows
from stbtm.reading.options import ReadOptions
from stbtm.reading.rows import Shape, filled, numeric_columns, rejoined, shape_of

SAMPLE_ROWS = 200
_MOST_TITLE_ROWS, _MOST_WIDE_TITLES = 30, 6
_TITLE = re.compile(r"#\s|.{1,40}[:：]\s*$")
_NO_NAME = re.compile(r"(\S+\s+){3}\S|[\u0e00-\U0010ffff]{12}|https?://|@\w|[!。！]")
_NO_LONE_NAME = re.compile(r"\w\s+\w|[^\w\s.]|\w{8}[\u0e00-\U0010ffff]")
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
    units: list[Row]  # below the names: their units, or the questions of a survey
    recognised: int  # how many of the names are those of a field
    regular: float  # the share of rows that have the usual number of cells
    shape: Shape


def find_header(rows: Sequence[Row], options: ReadOptions, separator: str = "") -> Header:
    """`rows` are the first ones that are not empty."""
    rows = rows or [Row([""], 1, 1)]
    width, regular = _usual_width([row.cells for row in rows], separator)
    known = {key for key in known_keys(options) if not key.isdigit()}
    top = rows[:_MOST_TITLE_ROWS]

    def is_full(row: Row) -> bool:
        return len(row.cells) == width and sum(bool(cell.strip()) for cell in row.cells) > width / 2

    def familiar(row: Row) -> int:
        return len({column_key(cell) for cell in {*row.cells}} & known)

    first = next((n for n, row in enumerate(top) if is_full(row) and not _TITLE.match(row.cells[0])), 0)
    body = [
        row.cells for row in rows[first + 1 :] or rows[:first] if 1 < len(row.cells) <= width or width == 1
    ]
    shape = shape_of(body[len(body) > 4 :], width)  # the first of them may be the header

    def is_data(row: Row) -> bool:
        cells = rejoined(row.cells, shape, separator) if len(row.cells) > width else row.cells
        if options.header or cells is None or len(cells) != width:
            return False
        return _is_data(cells, shape, body, known)

    # A title may be as wide as the table. Then a gap or a fuller row of names follows it.
    for position, (above, row) in enumerate(pairwise(top[first : first + _MOST_WIDE_TITLES]), first + 1):
        if is_data(row) and is_data(above):
            break
        is_apart = row.first_line > above.last_line + 1 or len(filled(above.cells)) < len(filled(row.cells))
        has_names = familiar(row) or (shape.numeric and shape.numeric <= filled(row.cells).keys())
        is_other = numeric_columns([row.cells]) or is_data(row) or _holds_units(row, shape.numeric)
        if is_apart and has_names and is_full(row) and not is_other and familiar(row) >= familiar(top[first]):
            first = position
            break

    # Outside the first full row, one familiar word is more likely a value ("tweet") than a column's name.
    candidates = [
        row
        for position, row in enumerate(top)
        if familiar(row) > (position > first or (position < first and bool(_TITLE.match(row.cells[0]))))
        and (familiar(row) > 2 or not is_data(row))
    ]
    header = max(candidates, key=lambda row: (familiar(row), is_full(row)), default=top[first])
    if options.header is False or (not candidates and is_data(header)):
        # Only numbers tell a title from a row.
        start = next((row for row in top[:first] if is_data(row) or not shape.numeric), top[first])
        names = [str(n + 1) for n in range(width)]
        return Header(names, start.first_line - 1, [], 0, regular, _shape(rows[rows.index(start) :], width))

    names = header.cells
    if len(names) > 1 and not any(cell.strip() for row in rows for cell in row.cells[len(names) :]):
        names = names + [""] * (width - len(names))
    below = rows[rows.index(header) + 1 :]
    if 1 < len(names) == width - 1 and [row.cells[0] for row in below[:2]] == ["1", "2"]:
        names = ["", *names]  # R's write.table gives its row numbers no name
    numeric = _shape(below[1:], len(names)).numeric
    units = [*takewhile(lambda row: _holds_units(row, numeric), below[:2])]
    shape = _shape([row for row in below[len(units) :] if row.cells != header.cells], len(names))
    return Header(
        unique_names(names), [header, *units][-1].last_line, units, familiar(header), regular, shape
    )


def _usual_width(rows: list[list[str]], separator: str) -> tuple[int, float]:
    """How many cells a row has, and the share of rows that bear it out."""
    counts = Counter(map(len, reversed(rows)))
    usual, regular = counts.most_common(1)[0]
    # Where most rows lack their last cells, the first row that has them all tells the width.
    widest, *wider = [row for row in rows if len(row) >= usual]
    if len(widest) > usual and usual < max(map(len, wider)) <= len(widest) and all(widest):
        usual = len(widest) if not numeric_columns([widest]) and not _NO_NAME.search(widest[0]) else usual
    # Texts without quotes fall apart at their commas, and it may be most of them.
    numeric = numeric_columns([row for row in rows if len(row) == usual][1:])
    for width in sorted(width for width in counts if width <= usual and counts[width] >= len(rows) / 10):
        shape = shape_of([row for row in rows if len(row) == width], width)
        whole = sum(
            len(row) == width or (len(row) > width and bool(rejoined(row, shape, separator))) for row in rows
        )
        if width == usual or (whole > max(regular, 0.8 * len(rows)) and len(shape.numeric) >= len(numeric)):
            return width, max(whole, regular) / len(rows)
    return usual, regular / len(rows)


def _shape(rows: Sequence[Row], width: int) -> Shape:
    whole = [row.cells for row in rows if len(row.cells) == width]
    return shape_of(whole or [row.cells for row in rows if len(row.cells) < width], width)


def _is_data(cells: list[str], shape: Shape, body: list[list[str]], known: set[str]) -> bool:
    """Whether a row is like those of the body, and so no header."""
    if numeric := shape.numeric & filled(cells).keys():
        # pandas names the columns of a bare table 0, 1, 2, ...
        counting = ([*map(str, range(n, n + len(cells) - 1))] for n in (0, 1, 2))
        counts_up = len(cells) > 1 and cells[1:] in counting
        return not counts_up and 2 * len(numeric_columns([cells]) & numeric) >= len(numeric)
    # A lone name that is taken for a post does less harm than a post that is lost.
    prose = _NO_NAME if shape.width > 1 else _NO_LONE_NAME
    if any(prose.search(cells[n]) and column_key(cells[n]) not in known for n in shape.phrases):
        return True
    others = [row for row in body if row != cells and len(row) == len(cells)]
    is_repeated = any(row[column].strip() == cell for column, cell in filled(cells).items() for row in others)
    return is_repeated and bool(shape.phrases)


def _holds_units(row: Row, numeric: set[int]) -> bool:
    cells = filled(row.cells)
    if not cells:
        return bool(numeric)  # only dashes
    if numeric_columns([row.cells]):
        return False
    named = numeric & cells.keys()
    if len(named) > 2:
        return len(named) == len(numeric) or max(map(len, cells.values())) <= 30
    is_surveymonkey = "Open-Ended Response" in cells.values()
    return is_surveymonkey or (bool(named) and all(map(_UNIT.fullmatch, cells.values())))


def note_units(header: Header, name: str, ledger: Ledger) -> None:
    for row in header.units:
        ledger.add(Fate.NOTICE, 1, name, [(row.first_line, ", ".join(row.cells))])


def without_repeated_headers(batch: pa.RecordBatch, name: str, ledger: Ledger) -> pa.RecordBatch:
    """Files that were joined end to end repeat their header."""
    is_header = np.ones(len(batch), bool)
    for column in batch.schema.names:
        if column != LINE and not re.fullmatch(r"column \d+", column):
            is_header &= flags(pc.equal(pc.utf8_trim_whitespace(batch[column]), column))
            if not is_header.any():
                return batch
    repeats = batch.filter(is_header)
    ledger.add(
        Fate.NOTICE, len(repeats), name, zip(repeats[LINE].to_numpy(), spell_rows(repeats), strict=True)
    )
    return batch.filter(~is_header)
