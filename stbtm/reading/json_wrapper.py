"""The start of a JSON file → the keys under which its posts are."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeAlias

import ijson

from stbtm.reading.fields import column_key
from stbtm.reading.formats.known import GENERIC, JSON_FORMATS
from stbtm.reading.formats.table import JsonFormat, Record, objects

ANY_KEY = "*"
# The keys that lead to the records, each with those below it. Empty if the objects at the top are records.
Wrapper: TypeAlias = dict[str, "Wrapper"]

_USUAL = "features posts feed statuses tweets results data items records messages".split()  # noqa: SIM905
TEXT_KEYS = {*map(column_key, GENERIC.columns["text"].split())}
_CHATS: Wrapper = {"list": {"messages": {}}}
_DEEPEST = 3


def recognise(sample: list[Record]) -> JsonFormat | None:
    return next((known for record in sample for known in JSON_FORMATS if known.fits(record)), None)


def find_wrapper(head: str) -> tuple[Wrapper, str | None]:
    """The wrapper and, where it takes any key, the key that tells its posts from the rest."""
    first, is_alone = _first_object(head)
    if recognise([first]):
        return {}, None
    if "ancestors" in first and not _text_key(first):  # a thread of Mastodon
        return {"ancestors": {}, "descendants": {}}, None
    if "about" in first and first.keys() & {"personal_information", "contacts", "chats"}:  # all of a Telegram
        return {"chats": _CHATS, "left_chats": _CHATS}, None

    is_post, ranked = bool(_text_key(first)), []
    for path, parent, items in _groups(first, []):
        is_named, has_text = bool(recognise(items[:20])), any(map(_text_key, items[:20]))
        is_usual = path[-1] in _USUAL and (is_alone or 2 * _words(items) >= _words(first))
        is_likely = is_named or is_usual or (is_alone and items and path[-1] != "errors")
        if (is_usual and has_text) if is_post else is_likely:
            ranked.append(((is_named, has_text, is_usual, _words(items)), path, parent, items))
    if not ranked:
        return {}, None
    _, path, parent, items = max(ranked, key=lambda group: group[0])
    # Posts may be filed by their author, day or id, and then most keys are yet to come.
    text_key = max(items[0], key=lambda key: _words(items[0][key]), default=None) if items else None
    is_filed = path[-1] == ANY_KEY or (path[-1] not in _USUAL and _all_have(parent, text_key, list))
    wrapper: Wrapper = {}
    for key in reversed([*path[:-1], ANY_KEY] if is_filed else path):
        wrapper = {key: wrapper}
    return wrapper, (_text_key(items[0]) or text_key) if is_filed else None


def _first_object(head: str) -> tuple[Record, bool]:
    """As much of it as the head holds, and whether no other follows."""
    builder, depth, is_done = ijson.ObjectBuilder(), 0, False
    strict = re.sub(r"\bNaN\b|-?\bInfinity\b", "null", head).encode()
    with suppress(ijson.JSONError, ValueError, ArithmeticError):
        for event, value in ijson.basic_parse(strict, multiple_values=True, buf_size=4096):
            if is_done and event == "start_map":
                return builder.value, False
            depth += event == "start_map"
            if depth:
                builder.event(event, value)
                depth -= event == "end_map"
                is_done = not depth
    return builder.value or {}, True


def _groups(parent: Record, path: list[str]) -> Iterator[tuple[list[str], Record, list[Record]]]:
    """Each list of objects, and each object of posts, with the keys that lead to it and what holds it."""
    filed = objects(list(parent.values()))
    if len(filed) > 1 and _all_have(parent, _text_key(filed[0]), dict):
        yield [*path, ANY_KEY], parent, filed
        return
    for key, value in parent.items():
        items = objects(value)
        if isinstance(value, list) and (items or not value):
            yield [*path, key], parent, items
        if items and len(path) < _DEEPEST and not _text_key(items[0]) and not recognise(items[:1]):
            yield from _groups(items[0], [*path, key])


def _all_have(parent: Record, key: str | None, kind: type) -> bool:
    """The last object is excused, as the head may end inside it."""
    inner = [item for value in parent.values() for item in objects(value)[:1]]
    is_even = all(isinstance(value, kind) for value in parent.values())
    return is_even and all(key in item for item in inner[:-1] or inner)


def _text_key(record: Record) -> str | None:
    return next((k for k, v in record.items() if isinstance(v, str) and column_key(k) in TEXT_KEYS), None)


def _words(value: Any, depth: int = 0) -> int:
    """Roughly how much prose there is."""
    if isinstance(value, list | dict) and depth <= 2 * _DEEPEST:
        return sum(_words(inner, depth + 1) for inner in (value.values() if type(value) is dict else value))
    return len(re.findall(r" |[^\x00-\u2e7f]", value)) if isinstance(value, str) else 0
