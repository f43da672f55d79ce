"""JSON bytes → the bytes of each record, a chunk at a time.

A record is an object at the top, in a list at the top, or in the list under a wrapper's key. So JSON Lines,
one huge array and pretty-printed objects are read alike, and a broken record costs only itself.
"""

from collections.abc import Iterator
from typing import IO, NamedTuple

import numba
import numpy as np

from stbtm.errors import InputError
from stbtm.jit import compiled
from stbtm.reading import limits

CHUNK_BYTES = 2 << 20

_QUOTE, _BACKSLASH, _NEWLINE, _SPACE, _COMMA, _SEMICOLON = b'"\\\n ,;'
_OPEN_OBJECT, _CLOSE_OBJECT, _OPEN_LIST, _CLOSE_LIST = b"{}[]"
# How a record ended.
_WHOLE, _UNFINISHED, _TOO_DEEP, _WRAPPER = range(4)


class Chunk(NamedTuple):
    lines: list[int]
    records: list[memoryview]


def split_records(
    stream: IO[bytes], start: bytes, wrapper: str, one_a_line: bool, name: str
) -> Iterator[Chunk]:
    """`start` is what was read from the stream already. Whatever is no object is a record too."""
    key = np.frombuffer(f'"{wrapper}"'.encode(errors="replace") if wrapper else b"", np.uint8)
    pending, line, lists, wrapped, at_end = start, 1, 0, False, False
    while not at_end:
        # An unfinished record is scanned anew, so the steps grow with it.
        more = stream.read(max(CHUNK_BYTES, len(pending)))
        data, at_end = pending + more, not more
        spans, used, line, lists, wrapped, too_deep = _scan(
            np.frombuffer(data, np.uint8), key, one_a_line, at_end, limits.NESTING, line, lists, wrapped
        )
        if too_deep:
            raise InputError(
                f"{name}, line {line}: the JSON is nested more than {limits.NESTING} levels deep, "
                "which no export of posts is. Remove that record, or choose another file."
            )
        view, pending = memoryview(data), data[used:]
        for first, last, number in [*spans, (used, len(data), line)]:
            if last - first > limits.LINE_BYTES:
                raise InputError(
                    f"{name}, line {number}: one JSON record is longer than {limits.LINE_BYTES >> 20} MiB. "
                    "Save the posts as JSON Lines, with one post a line."
                )
        chunk = Chunk([span[2] for span in spans], [view[first:last] for first, last, _ in spans])
        if at_end and lists:
            chunk.lines.append(line)
            chunk.records.append(memoryview(b"(the file ends before its list of posts is closed)"))
        if chunk.records:
            yield chunk


@compiled
def _scan(
    data: np.ndarray,
    key: np.ndarray,
    one_a_line: bool,
    at_end: bool,
    nesting: int,
    line: int,
    lists: int,
    wrapped: bool,
) -> tuple[list[tuple[int, int, int]], int, int, int, bool, bool]:
    """The records as (start, stop, line), the bytes used up, the state there, and whether it is too deep."""
    spans = [(0, 0, 0)][:0]
    at = 0
    while at < len(data) and lists <= nesting:
        byte = data[at]
        after_list = wrapped and lists == 0
        if not after_list and (byte <= _SPACE or byte in (_COMMA, _SEMICOLON, _OPEN_LIST, _CLOSE_LIST)):
            line += byte == _NEWLINE
            lists = max(0, lists + (byte == _OPEN_LIST) - (byte == _CLOSE_LIST))
            if one_a_line and byte == _NEWLINE:
                lists, wrapped = 0, False
            at += 1
            continue
        wanted = key[:0] if wrapped or lists else key
        stop, breaks, ending = _record_end(data, at, int(after_list), lists, wanted, one_a_line, nesting)
        if ending == _TOO_DEEP:
            return spans, at, line, lists, wrapped, True
        if ending == _UNFINISHED:
            if not at_end:
                break
            lists = 0  # the cut record is report enough
        if ending == _WRAPPER:
            lists, wrapped = 1, True
        elif after_list:
            wrapped = False
        else:
            spans.append((at, stop, line))
        at, line = stop, line + breaks
    return spans, at, line, lists, wrapped, lists > nesting


@compiled
def _record_end(
    data: np.ndarray, at: int, depth: int, lists: int, key: np.ndarray, one_a_line: bool, nesting: int
) -> tuple[int, int, int]:
    """Where the record that starts here stops, the line breaks in it, and how it ended."""
    is_object = depth > 0 or data[at] == _OPEN_OBJECT
    size, breaks, string_start, string_stop = len(data), 0, 0, 0
    while at < size:
        byte = data[at]
        if byte == _QUOTE:
            string_start, at = at, _string_end(data, at + 1)
            string_stop = at + 1
            if at < size and data[at] == _NEWLINE:
                if at + 1 < size and data[at + 1] == _OPEN_OBJECT:
                    return at, breaks, _WHOLE
                continue
        elif byte == _NEWLINE:
            if one_a_line or not is_object:
                return at, breaks, _WHOLE
            breaks += 1
        elif not is_object:
            if lists and byte in (_COMMA, _CLOSE_LIST):
                return at, breaks, _WHOLE
        elif byte in (_OPEN_OBJECT, _OPEN_LIST):
            may_wrap = byte == _OPEN_LIST and depth == 1 and len(key) > 0
            if may_wrap and np.array_equal(data[string_start:string_stop], key):
                return at + 1, breaks, _WRAPPER
            depth += 1
            if depth > nesting:
                return at, breaks, _TOO_DEEP
        elif byte in (_CLOSE_OBJECT, _CLOSE_LIST):
            depth -= 1
            if depth == 0:
                return at + 1, breaks, _WHOLE
        at += 1
    return size, breaks, _UNFINISHED


@numba.njit(inline="always")
def _string_end(data: np.ndarray, at: int) -> int:
    """The closing quote, or the line break that cut the string off."""
    while at < len(data):
        byte = data[np.uint64(at)]  # unsigned, which spares the check for a negative index
        if byte == _QUOTE or byte == _NEWLINE:  # noqa: SIM109
            break
        if byte == _BACKSLASH and at + 1 < len(data) and data[at + 1] != _NEWLINE:
            at += 1
        at += 1
    return at
