"""Cut delimited text into rows, and set aside those that do not fit the header.

Arrow parses the cells afterwards. By itself it gives no line numbers, and lets a stray quote swallow rows.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from stbtm.jit import compiled

# The rows of the first three verdicts are kept.
FITS, SHORT, MAYBE_MERGED, EMPTY, RAGGED, STRAY_QUOTE, _UNFINISHED = range(7)
_QUOTE, _SPACE, _LF, _CR, _ZERO, _NINE = b'" \n\r09'
_LONGEST_MISSING_VALUE, _MISSING_INITIALS = 4, tuple(b"nN#-?.<\\")  # NA, null, #N/A, -


class Shape(NamedTuple):
    separator: int
    newline: int
    quoted: bool
    numeric: np.ndarray  # for each column, whether it holds numbers or times
    cells_to_text: int  # how many cells a row needs to reach the text


@compiled
def split_rows(
    data: np.ndarray, shape: Shape, longest: int, is_last: bool
) -> tuple[np.ndarray, np.ndarray, int, int]:
    """`data` ends with a newline. Returns the rows that are kept, as clean text with all their cells;
    (verdict, line, first byte, cells) for every row; and how many bytes and lines were used.

    A row that does not fit costs only its first line. Stops early once the added cells fill the room.
    """
    width = len(shape.numeric)
    rows = np.empty((np.count_nonzero(data == shape.newline), 4), np.int64)
    clean = np.empty(2 * len(data) + width, np.uint8)
    start = line = written = count = 0
    while start < len(data) and written <= len(data):
        verdict, end, lines, cells, size = _copy_row(
            data[start:], clean[written:], shape.separator, shape.newline, shape.quoted, width
        )
        if verdict == _UNFINISHED and not is_last and end <= longest:
            break
        if verdict == SHORT:
            # The second half of a text with a bare line break is short too, but its cells are out of place.
            _, numbers, words, _, _ = _weigh(data[start : start + end], shape, shape.quoted)
            if words or (numbers == 0 and cells < shape.cells_to_text):
                verdict = RAGGED
        if verdict <= SHORT and lines > 1:
            verdict = max(verdict, _as_several_rows(data[start : start + end], shape, cells))
        if verdict < EMPTY:
            written += size
            for _ in range(cells, width):
                clean[written] = shape.separator
                written += 1
            clean[written] = _LF
            written += 1
        elif lines > 1 or verdict == _UNFINISHED:
            verdict, end, lines = STRAY_QUOTE, _line_end(data[start:], shape.newline), 1
        rows[count, 0], rows[count, 1], rows[count, 2], rows[count, 3] = verdict, line, start, cells
        start, line, count = start + end, line + lines, count + 1
    return clean[:written], rows[:count], start, line


@compiled
def _copy_row(
    data: np.ndarray, clean: np.ndarray, separator: int, newline: int, quoted: bool, width: int
) -> tuple[int, int, int, int, int]:
    """The first row's verdict, bytes, lines and cells, and the bytes written to `clean`, without a line end."""
    lines = cells = 1
    size = last_filled = 0
    at_cell_start, in_quotes, just_closed, misquoted = True, False, False, False
    for position in range(len(data)):
        byte = data[position]
        if in_quotes:
            if byte == _QUOTE:
                in_quotes, just_closed = False, True
            elif byte == newline:
                lines += 1
        elif byte == newline:
            verdict = RAGGED if last_filled > width else SHORT if cells < width else FITS
            return verdict if last_filled else EMPTY, position + 1, lines, cells, size
        elif byte == separator:
            cells += 1
            at_cell_start, just_closed = True, False
        elif byte == _QUOTE and quoted and (at_cell_start or just_closed):
            at_cell_start, in_quotes, last_filled = False, True, cells
        elif byte in (_CR, _LF):
            # The other kind of line break ends no row in this file, but Arrow would think so.
            if data[position + 1] == newline:
                continue
            byte, at_cell_start, just_closed = np.uint8(_SPACE), False, False
        else:
            if byte != _SPACE:
                last_filled, misquoted = cells, misquoted or just_closed
            at_cell_start = just_closed = False
        if lines > 1 and (misquoted or last_filled > width):
            return STRAY_QUOTE, position + 1, lines, cells, size
        if cells <= width:
            clean[size] = byte
            size += 1
    return _UNFINISHED, len(data), lines, cells, size


@compiled
def _as_several_rows(row: np.ndarray, shape: Shape, row_cells: int) -> int:
    """STRAY_QUOTE if the lines of this row are rows themselves, MAYBE_MERGED if they could be, else FITS."""
    width = len(shape.numeric)
    start = lines = cells = longest = 0
    shortest, is_prose = len(row), False
    while start < len(row):
        end = start + _line_end(row[start:], shape.newline)
        if row[start:end].max() > _SPACE:
            cells, numbers, words, length, spaced = _weigh(row[start:end], shape, False)
            if words >= max(numbers, 1) or (cells != width and (words > 0 or numbers < 2)):
                return FITS
            shortest, longest = min(shortest, length), max(longest, length)
            lines, is_prose = lines + 1, is_prose or spaced
        start = end
    # Two stray quotes stand in the same column, so the last line has as many cells as the whole.
    if lines < 2 or cells != row_cells:
        return FITS
    # Ids and times are about as long in every row, unlike the pieces of "3,000,000".
    if shortest > 0 and longest - shortest <= 1 and width > 2:
        return STRAY_QUOTE
    if is_prose or (shortest > 0 and longest > 3 * shortest + 3):
        return FITS
    return STRAY_QUOTE if lines > 2 and (lines - 1) * (width - 1) >= 6 else MAYBE_MERGED


@compiled
def _weigh(row: np.ndarray, shape: Shape, quoted: bool) -> tuple[int, int, int, int, bool]:
    """The row's cells; in the numeric columns, how many hold a number and how many words; the length of the
    longest number; and whether a cell starts with a space, as prose does after a comma.
    """
    cells = numbers = words = longest = length = digits = initial = 0
    in_quotes = was_quoted = spaced = any_spaced = False
    for position, byte in enumerate(row):
        if byte == _QUOTE and quoted and (length == 0 or was_quoted):
            in_quotes, was_quoted = not in_quotes, True
        elif position == len(row) - 1 or (byte == shape.separator and not in_quotes):
            if cells < len(shape.numeric) and shape.numeric[cells]:
                if 4 * digits < length:
                    words += length > _LONGEST_MISSING_VALUE or initial not in _MISSING_INITIALS
                elif length and not spaced:
                    numbers, longest = numbers + 1, max(longest, length)
            cells, length, digits, was_quoted, spaced = cells + 1, 0, 0, False, False
        elif length == 0 and byte == _SPACE:
            spaced = any_spaced = True
        elif byte != _CR:
            initial = initial if length else byte
            length, digits = length + 1, digits + (_ZERO <= byte <= _NINE)
    return cells, numbers, words, longest, any_spaced


@njit(inline="always")
def _line_end(data: np.ndarray, newline: int) -> int:
    end = 1
    while data[end - 1] != newline:
        end += 1
    return end
