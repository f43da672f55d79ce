"""Cut delimited text into rows, and set aside those that do not fit the header.

Arrow parses the cells afterwards. By itself it gives no line numbers, and lets a stray quote swallow rows.
"""

import numpy as np

from stbtm.jit import compiled

FITS, EMPTY, RAGGED, STRAY_QUOTE, _UNFINISHED = range(5)
_QUOTE, _SPACE, _LF, _CR = b'" \n\r'


@compiled
def split_rows(
    data: np.ndarray, separator: int, newline: int, quoted: bool, width: int, longest: int, is_last: bool
) -> tuple[np.ndarray, np.ndarray, int, int]:
    """`data` ends with a newline. Returns the rows that fit as clean text; (verdict, line, first byte, cells)
    for every row; and how many bytes and lines were used. A row that does not fit costs only its first line.
    """
    most_rows = np.count_nonzero(data == newline)
    clean, rows = np.empty(len(data), np.uint8), np.empty((most_rows, 4), np.int64)
    start = line = written = count = 0
    while start < len(data):
        verdict, end, lines, cells, size = _copy_row(
            data[start:], clean[written:], separator, newline, quoted, width
        )
        if verdict == _UNFINISHED and not is_last and end <= longest:
            break
        if verdict == FITS and _are_rows(data[start : start + end], separator, newline, width, lines):
            verdict = STRAY_QUOTE
        if verdict == FITS:
            written += size
        elif lines > 1 or verdict == _UNFINISHED:
            verdict, end, lines = STRAY_QUOTE, 1, 1
            while data[start + end - 1] != newline:
                end += 1
        rows[count, 0], rows[count, 1], rows[count, 2], rows[count, 3] = verdict, line, start, cells
        start, line, count = start + end, line + lines, count + 1
    return clean[:written], rows[:count], start, line


@compiled
def _copy_row(
    data: np.ndarray, clean: np.ndarray, separator: int, newline: int, quoted: bool, width: int
) -> tuple[int, int, int, int, int]:
    """The first row's verdict, bytes, lines and cells, and the bytes written to `clean`."""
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
            verdict = EMPTY if not last_filled else FITS if last_filled <= width <= cells else RAGGED
            clean[size] = _LF
            return verdict, position + 1, lines, cells, size + 1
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
def _are_rows(data: np.ndarray, separator: int, newline: int, width: int, lines: int) -> bool:
    """Whether two stray quotes enclose whole rows. Among few lines or cells that could be chance."""
    if lines < 3 or (lines - 1) * (width - 1) < 6:
        return False
    cells = 1
    for byte in data:
        if byte == newline and cells != width:
            return False
        cells = 1 if byte == newline else cells + int(byte == separator)
    return True
