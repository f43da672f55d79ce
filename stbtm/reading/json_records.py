"""JSON in any layout → batches of raw records."""

import codecs
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import PurePath
from typing import IO, TYPE_CHECKING, Any

import msgspec
import pyarrow as pa

from stbtm.errors import InputError
from stbtm.reading import limits
from stbtm.reading.cells import unique_names
from stbtm.reading.fields import column_key
from stbtm.reading.formats.known import GENERIC, JSON_FORMATS
from stbtm.reading.formats.table import JsonFormat, Record, Sibling, objects
from stbtm.reading.formats.x_archive import ASSIGNMENT, POST_FILES, X_ARCHIVE
from stbtm.reading.json_columns import all_columns, declared_columns, sparse_decoder
from stbtm.reading.ledger import LINE, Fate, Ledger

if TYPE_CHECKING:
    from stbtm.reading.json_scan import Chunk

_HEAD_BYTES = 1 << 18
_SAMPLE_RECORDS = 200
_WHOLE = msgspec.json.Decoder()
_COMMENTS = r"(?:\s*+(?:#|//|```).*+\n)*+"
_KEY = re.compile(r'\s*[{,]\s*"((?:[^"\\]|\\.)*)"\s*:\s*')
_LIST_OF_OBJECTS = re.compile(r"\[\s*(?=[{\]])")
_NEXT_OBJECT = re.compile(r"\s*\}[\s,]*\{")
_USUAL_WRAPPERS = ("features", "posts", "feed", "statuses", "tweets", "results", "data", "items", "records")
_POST_KEYS = {*map(column_key, GENERIC.columns["text"].split()), "record", "restid", "geometry"}


def looks_like_json(head: str) -> bool:
    return bool(re.match(rf"{ASSIGNMENT}|{_COMMENTS}\s*(\{{|\[\s*([{{\[\]]|$))", head))


def is_companion(file_name: str) -> bool:
    """Whether a file in a folder or an X archive holds something other than posts."""
    name = PurePath(file_name).name.lower()
    if name.endswith(".js"):
        return not re.fullmatch(rf"{POST_FILES}\.js", name)
    return bool(re.fullmatch(r"(users|errors)_\d+\.json", name))


def read_json(
    open_bytes: Callable[[], IO[bytes]],
    encoding: str,
    name: str,
    ledger: Ledger,
    sibling: Sibling,
    wanted: Sequence[str] = (),
) -> Iterator[pa.RecordBatch]:
    """A named format gives the same columns in every batch: its declared paths, and those `wanted` of it."""
    with open_bytes() as raw:
        is_utf8 = codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
        stream = raw if is_utf8 else pa.transcoding_input_stream(pa.input_stream(raw), encoding, "utf-8")
        start = stream.read(_HEAD_BYTES).removeprefix(codecs.BOM_UTF8)
        if script := re.match(ASSIGNMENT.encode(), start):
            if not re.fullmatch(POST_FILES, script["part"].decode()):
                raise InputError(f"{name} is a part of an X archive without its posts. Choose tweets.js.")
            start = start[script.end() :]
        start = re.sub(_COMMENTS.encode(), lambda lines: b"\n" * lines[0].count(b"\n"), start, count=1)
        head = start.decode(errors="replace")
        from stbtm.reading.json_scan import split_records  # numba is slow to import

        chunks = split_records(stream, start, _find_wrapper(head), _is_one_a_line(head), name)
        if (first := next(chunks, None)) is None:
            return
        sample = [r for r in (_decode(_WHOLE, raw) for raw in first.records[:_SAMPLE_RECORDS]) if r]
        known = X_ARCHIVE if script else _recognise(sample)
        reader = _Reader(known, wanted, sample, name, ledger, sibling)
        for chunk in chain([first], chunks):
            lines, posts = reader.posts(chunk)
            if posts:
                yield reader.batch(lines, posts)


def _is_one_a_line(head: str) -> bool:
    lines = [line.rstrip() for line in head.split("\n", 200)[:200] if line.strip()]
    whole = sum(line.startswith("{") and line.endswith("}") for line in lines)
    return head.lstrip().startswith("{") and 2 * whole >= len(lines)


def _find_wrapper(head: str) -> str:
    """The key under which the first object lists the posts, or "" if it is a record itself."""
    keys: set[str] = set()
    first_items: dict[str, Record] = {}
    at, decoder = 0, json.JSONDecoder()
    # The head may end anywhere in the object.
    with suppress(ValueError, RecursionError):
        while found := _KEY.match(head, at):
            key, at = found[1], found.end()
            if opening := _LIST_OF_OBJECTS.match(head, at):
                first_items[key] = {}
                if head.startswith("{", opening.end()):
                    first_items[key] = decoder.raw_decode(head, opening.end())[0]
            else:
                keys.add(column_key(key))
            at = decoder.raw_decode(head, at)[1]
    if "includes" in keys or first_items.get("data", {}).keys() & {"author_id", "edit_history_tweet_ids"}:
        return ""  # a page of API v2, whose posts need the rest of it
    is_post = bool(keys & _POST_KEYS)
    for key, item in first_items.items():
        if key in _USUAL_WRAPPERS and (not is_post or _POST_KEYS & set(map(column_key, item))):
            return key
    if is_post or _NEXT_OBJECT.match(head, at):
        return ""
    return next((key for key, item in first_items.items() if item and key != "errors"), "")


def _has(record: Any, path: str) -> bool:
    for key in path.split("."):
        record = (objects(record) or [{}])[0]
        if key not in record:
            return False
        record = record[key]
    return True


def _recognise(sample: list[Record]) -> JsonFormat | None:
    for record in sample:
        for known in JSON_FORMATS:
            if any(all(_has(record, path) for path in sign.split()) for sign in known.signs):
                return known
    return None


def _decode(decoder: msgspec.json.Decoder, raw: memoryview) -> Record | None:
    try:
        record = decoder.decode(raw)
    except (ValueError, msgspec.DecodeError):
        # Python's parser also takes NaN, and half an emoji at the end of a cut text.
        try:
            record = json.loads(str(raw, "utf-8"), strict=False)
        except ValueError:
            return None
    return record if isinstance(record, dict) else None


class _Reader:
    """Turns one file's records into posts, and notes those that are none."""

    def __init__(
        self,
        known: JsonFormat | None,
        wanted: Sequence[str],
        sample: list[Record],
        name: str,
        ledger: Ledger,
        sibling: Sibling,
    ) -> None:
        self._name, self._ledger = name, ledger
        self._required = known.required if known else None
        self._unpack = known.unpacker(name, sibling) if known and known.unpacker else None
        self._paths: list[str] = []
        self._decoder = _WHOLE
        if known and known.extras is not None:
            posts = [post for record in sample for post in self._unpack(record)] if self._unpack else sample
            asked = [path for path in wanted if any(_has(post, path) for post in posts)]
            self._paths = [*known.paths, *asked]
            raw_paths = known.raw_paths.split() if known.unpacker else known.paths
            if raw_paths and set(asked) <= set(known.paths):
                self._decoder = sparse_decoder(tuple(raw_paths))

    def posts(self, chunk: "Chunk") -> tuple[list[int], list[Record]]:
        lines, posts = [], []
        for line, raw in zip(*chunk, strict=True):
            record = _decode(self._decoder, raw)
            if record is None:
                self._note(Fate.BROKEN, line, raw)
                continue
            for post in (list(self._unpack(record)) or [{}]) if self._unpack else (record,):
                if self._required and post.get(self._required) is None:
                    self._note(Fate.NOTICE, line, raw)
                else:
                    lines.append(line)
                    posts.append(post)
        return lines, posts

    def _note(self, fate: Fate, line: int, raw: memoryview) -> None:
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
