"""What a table's columns hold, and by that what to make of a row that does not fit its header."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from stbtm.reading.cells import MISSING_VALUES
from stbtm.reading.ledger import Fate

_NUMBER_OR_TIME = re.compile(r"[-+−]?\d[\d.,eE+]*$|.{0,20}\d:\d\d.{0,20}$|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}$")
# Chinese, Japanese and Thai have no spaces.
_PHRASE = re.compile(r"\S\s+\S|[\u0e00-\U0010ffff]{8}")
_SAMPLE_ROWS, _LONGEST_TIME = 20, 40


class Shape(NamedTuple):
    """A table's columns, by position."""

    width: int
    numeric: set[int]  # numbers or times
    phrases: list[int]  # several words; the longest first
    padded: set[int]  # a space follows the separator


def shape_of(rows: Sequence[Sequence[str]], width: int) -> Shape:
    """Judged by the first rows."""
    lengths: Counter[int] = Counter()
    spaces: Counter[int] = Counter()
    for row in rows[:_SAMPLE_ROWS]:
        for column, cell in enumerate(row[:width]):
            lengths[column] += len(cell) if _PHRASE.search(cell) else 0
            spaces[column] += 1 if cell.startswith(" ") else -1
    numeric = {column for column in numeric_columns(rows) if column < width}
    phrases = [column for column, _ in (+lengths).most_common() if column not in numeric]
    return Shape(width, numeric, phrases, set(+spaces))


def numeric_columns(rows: Sequence[Sequence[str]]) -> set[int]:
    lead: Counter[int] = Counter()
    for row in rows[:_SAMPLE_ROWS]:
        for column, cell in filled(row).items():
            lead[column] += 1 if _NUMBER_OR_TIME.match(cell) else -2
    return set(+lead)


def filled(row: Sequence[str]) -> dict[int, str]:
    cells = enumerate(cell.strip() for cell in row)
    return {column: cell for column, cell in cells if cell.lower() not in MISSING_VALUES}


def fit_row(cells: list[str], shape: Shape, separator: str) -> tuple[Fate | None, list[str]]:
    """What is odd about the row, if anything, and its cells, one for each column unless it is left out."""
    if not any(map(str.strip, cells)):
        return Fate.EMPTY, cells
    if len(cells) < shape.width:
        # The second half of a text with a bare line break is short too, but its cells are out of place.
        numbers, words = _weigh(cells, shape)
        if words or not (numbers or len(cells) > next(iter(shape.phrases), 0)):
            return Fate.BROKEN, cells
        return Fate.SHORT, cells + [""] * (shape.width - len(cells))
    if not any(map(str.strip, cells[shape.width :])):
        # Either the surplus cells are empty, or an empty last cell was pushed out by a comma in the text.
        is_shifted = len(cells) > shape.width and not _is_in_place(cells[: shape.width], shape)
        if not (is_shifted and rejoined(cells, shape, separator)):
            return None, cells[: shape.width]
    whole = rejoined(cells, shape, separator)
    return (Fate.REJOINED, whole) if whole else (Fate.BROKEN, cells)


def rejoined(cells: list[str], shape: Shape, separator: str) -> list[str] | None:
    """A text without quotes falls apart at its commas. The row, if just one column can take the surplus cells."""
    surplus, found = len(cells) - shape.width, []
    for column in shape.phrases:
        pieces = cells[column : column + surplus + 1]
        row = [*cells[:column], separator.join(pieces), *cells[column + surplus + 1 :]]
        # A later number is back in its place, or a space follows a comma as it does in prose.
        is_borne_out = any(later > column for later in shape.numeric & filled(row).keys())
        if (is_borne_out or any(piece.startswith(" ") for piece in pieces[1:])) and _is_in_place(row, shape):
            found.append(row)
            if len(found) > 1:
                return None
    return found[0] if found else None


def _is_in_place(row: list[str], shape: Shape) -> bool:
    for column, cell in enumerate(row):
        if column and cell.startswith(" ") and column not in shape.padded:
            return False
        if column not in shape.numeric and " " in cell.strip() and column not in shape.phrases:
            return False
    return not _weigh(row, shape)[1]


def as_several_rows(lines: list[list[str]], shape: Shape, cells: int) -> Fate | None:
    """Of a row of several lines, each cut at every separator: BROKEN if the lines are rows themselves, which
    two stray quotes have merged, and MAYBE_MERGED if they could be.
    """
    lengths = []
    for line in lines:
        numbers, words = _weigh(line, shape)
        if words >= max(len(numbers), 1) or (len(line) != shape.width and (words or len(numbers) < 2)):
            return None
        lengths.append(max(map(len, numbers), default=0))
    # Two stray quotes stand in the same column, so the last line has as many cells as the whole.
    if len(lines) < 2 or len(lines[-1]) != cells:
        return None
    shortest, longest = min(lengths), max(lengths)
    # Ids and times are about as long in every row, unlike the pieces of "3,000,000".
    if shortest and longest - shortest <= 1 and shape.width > 2:
        return Fate.BROKEN
    is_prose = any(cell.startswith(" ") for line in lines for cell in line)
    if is_prose or (shortest and longest > 3 * shortest + 3):
        return None
    return Fate.BROKEN if len(lines) > 2 and (len(lines) - 1) * (shape.width - 1) >= 6 else Fate.MAYBE_MERGED


def _weigh(row: Sequence[str], shape: Shape) -> tuple[list[str], int]:
    """The numbers and times in the numeric columns, and how many of those columns hold words instead."""
    numbers, words = [], 0
    for column in shape.numeric:
        if column < len(row) and (cell := row[column].strip(' "\r')).lower() not in MISSING_VALUES:
            if 4 * sum(map(str.isdigit, start := cell[:_LONGEST_TIME])) < len(start):
                words += 1
            elif column in shape.padded or not row[column].startswith(" "):
                numbers.append(cell)
    return numbers, words
