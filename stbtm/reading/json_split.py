"""JSON bytes → the bytes of each record, a chunk at a time.

A record is an object at the top, in a list, or under a wrapper's keys. So JSON Lines, one huge array and
pretty-printed objects are read alike, and a broken record costs only itself. msgspec splits sound records
many at a time. Where it cannot, Python's parser, which also takes NaN and half an emoji, finds one record's end.
"""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from stbtm.errors import InputError
from stbtm.reading import limits
from stbtm.reading.decoding import Utf8File
from stbtm.reading.json_wrapper import ANY_KEY, Wrapper

CHUNK_BYTES = 1 << 20
_HOLDER_BYTES, _INDENT_BYTES = 2000, 100

_LENIENT = json.JSONDecoder(strict=False)
_LINES, _ITEMS = msgspec.json.Decoder(msgspec.Raw), msgspec.json.Decoder(list[msgspec.Raw])
_BETWEEN = re.compile(r"[\0- ,:;\xef\xbb\xbf]*")  # with the byte order mark of a file that was appended
_OPENING = re.compile(r'\{\s*"[^"]{0,99}"')


class Run(NamedTuple):
    """Records that follow one another. `holder` has the keys that come before their list in its object."""

    lines: list[int]
    records: list[bytes]
    holder: bytes


class _CutOff(Exception):
    """The open lists and objects end here, with their line or their file."""


def too_deep(where: str) -> InputError:
    return InputError(
        f"{where}: the JSON is nested more than {limits.NESTING} levels deep, "
        "which no export of posts is. Remove that record, or choose another file."
    )


class Splitter:
    """`start` is what was read from the stream already. Whatever is no object is a record too."""

    def __init__(self, stream: Utf8File, start: bytes, name: str) -> None:
        self._stream, self._name = stream, name
        # The same bytes twice: as Latin-1, a position in the text is that in the data.
        self._data, self._text = start, start.decode("latin-1")
        self._at, self._line, self._slow_until = 0, 1, 0

    def runs(self, wrapper: Wrapper) -> Iterator[Run]:
        while self._peek():
            try:
                yield from self._value(wrapper, [], b"", 0)
            except _CutOff:
                continue
            except RecursionError:
                raise too_deep(f"{self._name}, line {self._line}") from None

    def _value(self, wrapper: Wrapper, path: list[str], holder: bytes, depth: int) -> Iterator[Run]:
        if depth > limits.NESTING:
            raise RecursionError
        first = self._peek()
        if first == "[":
            self._at += 1
            while (following := self._peek()) != "]":
                if not following:
                    yield Run([self._line], [b"(the file ends before its list of posts is closed)"], b"")
                    raise _CutOff
                yield from self._value(wrapper, path, holder, depth + 1)
            self._at += 1
        elif first == "{" and wrapper:
            yield from self._members(wrapper, path, depth)
        else:
            line, (record, is_cut) = self._line, self._take(depth)
            yield Run([line], [record], holder)
            if is_cut:
                raise _CutOff
            if not wrapper:
                yield from self._alike(holder, depth)

    def _members(self, wrapper: Wrapper, path: list[str], depth: int) -> Iterator[Run]:
        """The records inside an object, or else the object itself."""
        line, others, short, is_record = self._line, bytearray(), b"", not path
        self._at += 1
        while (following := self._peek()) != "}":
            key, is_cut = self._take(depth + 1) if following == '"' else (b"", True)
            name, is_open = key[1:-1].decode(errors="replace"), self._peek() in ("[", "{")
            if not is_cut and is_open and (below := wrapper.get(name, wrapper.get(ANY_KEY))) is not None:
                holder = b'{%b"path":%b}' % (short, json.dumps([*path, name]).encode())
                yield from self._value(below, [*path, name], holder, depth + 1)
                is_record = False
                continue
            value, is_cut = (b"", True) if is_cut else self._take(depth + 1)
            others += (member := b"%b:%b," % (key, value))
            short += member if len(short) + len(member) < _HOLDER_BYTES else b""
            self._check_length(len(others))
            if is_cut:
                yield Run([line], [b"{" + others], b"")
                raise _CutOff
        self._at += 1
        if is_record:
            yield Run([line], [b"{" + others[:-1] + b"}"], b"")

    def _alike(self, holder: bytes, depth: int) -> Iterator[Run]:
        """The records up to the last one in the chunk that begins as the next does. msgspec proves the guess."""
        end, start = self._at, self._after_gap()
        if end < self._slow_until or not (opening := _OPENING.match(self._text, start)):
            return
        gap = self._text[end - 1 : start]
        # Records that share a line are mostly a page, which ends with that line.
        line_end = -1 if "\n" in gap else self._text.find("\n", start, start + CHUNK_BYTES)
        bound = line_end if line_end >= 0 else start + CHUNK_BYTES
        stop = self._text.rfind(gap + (opening[0] if depth else "{"), start, bound) + 1
        run, self._slow_until = self._data[start : stop or start], stop or bound
        try:
            records = [*map(bytes, _ITEMS.decode(b"[%b]" % run) if "," in gap else _LINES.decode_lines(run))]
        except (ValueError, RecursionError, msgspec.DecodeError):
            return
        if not records or any(record[0] != ord("{") for record in records):
            return
        self._advance(start)
        if b"\n" not in run:
            lines, self._at = [self._line] * len(records), stop
        else:
            lines = []
            for record in records:
                self._advance(self._data.find(b"{", self._at))
                lines.append(self._line)
                self._line += record.count(b"\n") if b"\n" in record else 0  # finding is faster than counting
                self._at += len(record)
        yield Run(lines, records, holder)

    def _take(self, depth: int) -> tuple[bytes, bool]:
        """The next value, or what is broken in its place, and whether what holds it ends there too."""
        if len(self._text) - self._at < CHUNK_BYTES // 16:
            self._read_more()  # ahead of need, as running into the chunk's end is slow
        while True:
            stop, fault = self._parse(depth)
            # A fault is the record's own, and not the chunk's, if another record begins after it.
            is_settled = self._resumption(depth).search(self._text, stop) if fault else stop < len(self._text)
            if is_settled or not self._read_more():
                break
        is_cut = False
        if fault:
            found = self._resumption(depth).search(self._text, self._at)
            stop, is_cut = (found.start(), bool(found["line"])) if found else (len(self._text), True)
        self._check_length(stop - self._at)
        value = self._data[self._at : stop]
        self._advance(stop)
        return value, is_cut

    def _parse(self, depth: int) -> tuple[int, bool]:
        """How far the next value parses, and whether a fault stops it there."""
        try:
            if depth or self._text[self._at] == "{":  # a line of a log may begin as a number does
                return _LENIENT.raw_decode(self._text, self._at)[1], False
        except json.JSONDecodeError as error:
            return len(self._text) if error.msg.startswith("Unterminated") else error.pos, True
        except ValueError:  # a number of thousands of digits
            pass
        return self._at, True

    def _resumption(self, depth: int) -> re.Pattern[str]:
        """Where reading goes on after a broken record: at one indented or begun like it, or on a new line."""
        before = self._text[max(0, self._at - _INDENT_BYTES) : self._at].rpartition("\n")
        alike = []
        if depth and before[1] and not before[2].strip():
            alike.append(rf"\n{before[2]}(?=\{{)")
        elif depth and (opening := _OPENING.match(self._text, self._at)):
            alike.append(rf"(?<=\}}),\s*(?={re.escape(opening[0])})")
        return re.compile("|".join([*alike, r"(?P<line>\n)(?=[^\s}\]])"]))

    def _peek(self) -> str:
        """The next character that is no separator, or "" at the end."""
        while True:
            self._advance(self._after_gap())
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _after_gap(self) -> int:
        return _BETWEEN.match(self._text, self._at).end()  # type: ignore[union-attr]

    def _advance(self, to: int) -> None:
        self._line += self._data.count(b"\n", self._at, to)
        self._at = to

    def _read_more(self) -> bool:
        unread = len(self._data) - self._at
        self._check_length(unread)
        # An unfinished record is parsed anew, so the steps grow with it.
        if more := self._stream.read(max(CHUNK_BYTES, unread)):
            kept = min(self._at, _INDENT_BYTES)
            self._data = self._data[self._at - kept :] + more
            self._text, self._at, self._slow_until = self._data.decode("latin-1"), kept, 0
        return bool(more)

    def _check_length(self, size: int) -> None:
        if size > limits.LINE_BYTES:
            raise InputError(
                f"{self._name}, line {self._line}: one JSON record is longer than {limits.LINE_BYTES >> 20} MiB. "
                "Save the posts as JSON Lines, with one post a line."
            )
