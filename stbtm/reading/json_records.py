"""JSON in any layout → batches of raw records."""

import codecs
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import Any

import msgspec
import pyarrow as pa

from stbtm.errors import InputError
from stbtm.reading import limits
from stbtm.reading.cells import unique_names
from stbtm.reading.decoding import Utf8File
from stbtm.reading.fields import column_key
from stbtm.reading.formats.known import GENERIC
from stbtm.reading.formats.table import HOLDER, JsonFormat, Record, Sibling, has
from stbtm.reading.formats.x_archive import ASSIGNMENT, POST_FILES, X_ARCHIVE
from stbtm.reading.json_columns import all_columns, declared_columns, sparse_decoder
from stbtm.reading.json_split import Run, Splitter, too_deep
from stbtm.reading.json_wrapper import TEXT_KEYS, find_wrapper, recognise
from stbtm.reading.ledger import LINE, Fate, Ledger

_HEAD_BYTES = 1 << 18
_SAMPLE_RECORDS = 200
_BATCH_BYTES = 2 << 20
_WHOLE = msgspec.json.Decoder()
_COMMENTS = r"(?:\s*+(?:#|//|```).*+\n)*+"
# One list of texts. A table with a list of words in each row begins in the same way.
_TEXTS = r'\s*\[\s*"(?:[^"\\\n]|\\.)*+"\s*,\s*"(?!.*"\].*\n\s*\S)'
# A notice may be a private message, so its example stops where its words begin.
_WORDS = re.compile(rb'"\w*(?:text|content|body|subject)"\s*:')
_AUTHOR_KEYS = {*map(column_key, GENERIC.columns["user"].split())}


def looks_like_json(head: str) -> bool:
    return bool(re.match(rf"{ASSIGNMENT}|{_TEXTS}|{_COMMENTS}\s*(\{{|\[\s*([{{\[\]]|$))", head))


def read_json(
    stream: Utf8File,
    name: str,
    ledger: Ledger,
    sibling: Sibling,
    wanted: Sequence[str] = (),
) -> Iterator[pa.RecordBatch]:
    """A named format gives the same columns in every batch: its declared paths, and those `wanted` of it."""
    with closing(stream):
        start = stream.read(_HEAD_BYTES).removeprefix(codecs.BOM_UTF8)
        if script := re.match(ASSIGNMENT.encode(), start):
            if not re.fullmatch(POST_FILES, script["part"].decode()):
                raise InputError(f"{name} is a part of an X archive without its posts. Choose tweets.js.")
            start = start[script.end() :]
        start = re.sub(_COMMENTS.encode(), lambda lines: b"\n" * lines[0].count(b"\n"), start, count=1)
        wrapper, required = find_wrapper(start.decode(errors="replace"))
        runs = Splitter(stream, start, name).runs(wrapper)
        if re.match(_TEXTS.encode(), start):
            runs = (run._replace(records=[b'{"1":%b}' % raw for raw in run.records]) for run in runs)
        chunks = _gathered(runs)
        first = next(chunks, [])
        raws = islice((raw for run in first for raw in run.records), _SAMPLE_RECORDS)
        sample = [record for raw in raws if (record := _decode(_WHOLE, raw))]
        known = X_ARCHIVE if script else recognise(sample)
        try:
            reader = _Reader(known, required, wanted, sample, name, ledger, sibling)
            for chunk in chain([first], chunks):
                lines, posts = reader.posts(chunk)
                if posts:
                    yield reader.batch(lines, posts)
        except RecursionError:
            raise too_deep(name) from None


def _gathered(runs: Iterator[Run]) -> Iterator[list[Run]]:
    chunk, size = [], 0
    for run in runs:
        chunk.append(run)
        if (size := size + sum(map(len, run.records))) >= _BATCH_BYTES:
            yield chunk
            chunk, size = [], 0
    yield chunk


def _is_too_deep(raw: bytes, record: Record) -> bool:
    may_be = len(raw) > 2 * limits.NESTING and raw.count(b"{") + raw.count(b"[") > limits.NESTING
    return may_be and _is_deeper(record, limits.NESTING)


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, list | dict):
        return False
    return not levels or any(
        _is_deeper(v, levels - 1) for v in (value.values() if type(value) is dict else value)
    )


def _unpack_free(record: Record) -> list[Record]:
    """A record of no named format is one post, unless it is a whole table, as pandas and R write one."""
    if holder := record.pop(HOLDER, None):
        # The author may be named once, above the list of their posts.
        return [{key: value for key, value in holder.items() if column_key(key) in _AUTHOR_KEYS} | record]
    rows: Any = next(iter(record.values()), None)
    is_column = type(rows) is dict and rows and all(map(str.isdigit, rows))
    if is_column and all(type(column) is dict and column.keys() == rows.keys() for column in record.values()):
        return [{name: column[row] for name, column in record.items()} for row in rows]
    is_list = type(rows) is list and len(rows) > 1 and any(column_key(key) in TEXT_KEYS for key in record)
    if is_list and all(type(column) is list and len(column) == len(rows) for column in record.values()):
        return [dict(zip(record, row, strict=True)) for row in zip(*record.values(), strict=True)]
    names, rows = record.get("columns"), record.get("data")
    if type(names) is type(rows) is list and all(
        type(row) is list and len(row) == len(names) for row in rows
    ):
        return [dict(zip(map(str, names), row, strict=True)) for row in rows]
    return [record]


def _decode(decoder: msgspec.json.Decoder, raw: bytes) -> Record | None:
    try:
        record = decoder.decode(raw)
    except (ValueError, RecursionError, msgspec.DecodeError):
        # Python's parser also takes NaN, and half an emoji at the end of a cut text.
        try:
            record = json.loads(str(raw, "utf-8"), strict=False)
        except (ValueError, RecursionError):
            return None
    return record if isinstance(record, dict) else None


class _Reader:
    """Turns one file's records into posts, and notes those that are none."""

    def __init__(
        self,
        known: JsonFormat | None,
        required: str | None,
        wanted: Sequence[str],
        sample: list[Record],
        name: str,
        ledger: Ledger,
        sibling: Sibling,
    ) -> None:
        self._name, self._ledger = name, ledger
        self._required = known.required if known else required
        self._unpack = known.unpacker(name, sibling) if known and known.unpacker else None
        if not known:
            self._unpack = _unpack_free
        self._paths: list[str] = []
        self._decoder = _WHOLE
        if known and known.extras is not None:
            posts = [post for record in sample for post in self._unpack(record)] if self._unpack else sample
            asked = [path for path in wanted if any(has(post, path) for post in posts)]
            self._paths = [*known.paths, *asked]
            if (known.raw_paths or not known.unpacker) and set(asked) <= set(known.paths):
                self._decoder = sparse_decoder((*known.paths, *known.raw_paths.split()))

    def posts(self, chunk: list[Run]) -> tuple[list[int], list[Record]]:
        lines, posts = [], []
        for run in chunk:
            holder = run.holder and _decode(_WHOLE, run.holder)
            for line, raw in zip(run.lines, run.records, strict=True):
                if (record := _decode(self._decoder, raw)) is None:
                    self._note(Fate.BROKEN, line, raw)
                    continue
                # A named format's other paths are never followed, so their depth does no harm.
                if not self._paths and _is_too_deep(raw, record):
                    raise too_deep(f"{self._name}, line {line}")
                if holder:
                    record[HOLDER] = holder
                for post in (list(self._unpack(record)) or [{}]) if self._unpack else (record,):
                    if self._required and post.get(self._required) is None:
                        self._note(Fate.NOTICE, line, _WORDS.split(raw[:400], 1)[0])
                    else:
                        lines.append(line)
                        posts.append(post)
        return lines, posts

    def _note(self, fate: Fate, line: int, raw: bytes) -> None:
        self._ledger.add(fate, 1, self._name, [(line, " ".join(str(raw[:400], "utf-8", "replace").split()))])

    def batch(self, lines: list[int], posts: list[Record]) -> pa.RecordBatch:
        found = declared_columns(posts, self._paths).items() if self._paths else all_columns(posts)
        columns = list(islice(found, limits.COLUMNS + 1))
        if len(columns) > limits.COLUMNS:
            raise InputError(
                f"{self._name} has more than {limits.COLUMNS:,} different keys. "
                "Save the posts as a list of objects that have the same keys."
            )
        names = [*unique_names(name for name, _ in columns), LINE]
        return pa.RecordBatch.from_arrays([*(c for _, c in columns), pa.array(lines, pa.int64())], names)
