"""JSON Lines: one object a line, with nested keys as dotted column names."""

import io
import json
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import pyarrow as pa

from stbtm.errors import InputError
from stbtm.reading.cells import from_objects, unique_names

_BATCH_CHARACTERS = 4 << 20


def read_json_lines(
    open_bytes: Callable[[], pa.NativeFile], encoding: str, name: str
) -> Iterator[pa.RecordBatch]:
    lines_read = 0
    with io.TextIOWrapper(open_bytes(), encoding) as file:
        while lines := file.readlines(_BATCH_CHARACTERS):
            numbered = enumerate(lines, lines_read + 1)
            columns = list(_flatten([_parse(line, n, name) for n, line in numbered if not line.isspace()]))
            lines_read += len(lines)
            if columns:
                names, arrays = zip(*columns, strict=True)
                yield pa.RecordBatch.from_arrays(list(arrays), unique_names(names))


def _parse(line: str, number: int, name: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise InputError(
            f"{name}, line {number}: {line.strip()[:80]!r} is not one whole JSON object. "
            "Mend or remove that line, or save the file as JSON Lines, with one post a line."
        )
    return record


def _flatten(records: list[dict[str, Any]], prefix: str = "") -> Iterator[tuple[str, pa.Array]]:
    for key in dict.fromkeys(chain.from_iterable(records)):
        values = [record.get(key) for record in records]
        kinds = set(map(type, values))
        if dict in kinds:
            yield from _flatten([v if isinstance(v, dict) else {} for v in values], f"{prefix}{key}.")
            if kinds <= {dict, type(None)}:
                continue
            values = [None if isinstance(value, dict) else value for value in values]
        yield prefix + key, from_objects(values)
