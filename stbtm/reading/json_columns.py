"""JSON objects → columns, with nested keys as dotted names."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from typing import Any, TypeAlias, TypedDict

import msgspec
import pyarrow as pa

from stbtm.reading.cells import from_objects
from stbtm.reading.formats.table import Record, dig

_Tree: TypeAlias = dict[str, "_Tree"]
_NOTHING: Record = {}


def _tree(paths: Iterable[str]) -> _Tree:
    """The keys below each key. The empty key marks where a path ends."""
    root: _Tree = {}
    for path in paths:
        node = root
        for key in [*path.split("."), ""]:
            node = node.setdefault(key, {})
    return root


@cache
def sparse_decoder(paths: tuple[str, ...]) -> msgspec.json.Decoder:
    """A decoder that builds only these paths of a record, which is several times faster than all of it."""

    def shape(tree: _Tree) -> Any:
        return TypedDict("Shape", {key: value(below) for key, below in tree.items()}, total=False)  # type: ignore[operator]

    def value(tree: _Tree) -> Any:
        if "" in tree:
            return Any
        inner = shape(tree)
        return inner | list[inner] | None  # type: ignore[valid-type]

    return msgspec.json.Decoder(shape(_tree(path.replace("[]", "") for path in paths)))


def declared_columns(records: list[Record], paths: Iterable[str]) -> dict[str, pa.Array]:
    """One column for each path, whether or not any record has it."""
    columns: dict[str, pa.Array] = {}

    def descend(parents: list[Record], tree: _Tree, prefix: str) -> None:
        for key, below in tree.items():
            if key.endswith("[]"):
                lists = [parent.get(key[:-2]) for parent in parents]
                for inner in below:
                    columns[f"{prefix}{key}.{inner}".rstrip(".")] = _column(
                        [_joined(v, inner) for v in lists]
                    )
            elif key:
                values = [parent.get(key) for parent in parents]
                if "" in below:
                    columns[prefix + key] = _column(values)
                if below.keys() - {""}:
                    children = [value if type(value) is dict else _NOTHING for value in values]
                    descend(children if any(children) else [], below, f"{prefix}{key}.")

    descend(records, _tree(paths), "")
    return {name: c if len(c) else pa.nulls(len(records), pa.string()) for name, c in columns.items()}


def _joined(items: object, key: str) -> str | None:
    if not isinstance(items, list):
        return None
    values = [dig(item, key) for item in items] if key else items
    return " ".join(value for value in values if isinstance(value, str))


def all_columns(records: list[Record], prefix: str = "") -> Iterator[tuple[str, pa.Array]]:
    for key in dict.fromkeys(chain.from_iterable(records)):
        name = prefix + key.encode(errors="replace").decode().replace("\0", "")
        values = [record.get(key) for record in records]
        kinds = set(map(type, values))
        if dict in kinds:
            yield from all_columns([v if isinstance(v, dict) else _NOTHING for v in values], f"{name}.")
            if kinds <= {dict, type(None)}:
                continue
            values = [None if isinstance(value, dict) else value for value in values]
        yield name, _column(values)


def _column(values: list[Any]) -> pa.Array:
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str}:
        try:
            return pa.array(values, pa.string())
        except UnicodeError:
            return from_objects(values)
    if list in kinds or dict in kinds:
        values = [_spelt(value) if isinstance(value, list | dict) else value for value in values]
    return from_objects(values)


def _spelt(value: list | dict) -> str:
    try:
        return msgspec.json.encode(value).decode()
    except UnicodeError:
        return ascii(value)
