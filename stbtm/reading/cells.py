"""Columns of any type as Arrow text, and what counts as an empty cell."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.reading.ledger import LINE

# Matched with their case, as "nan" and "null" are also handles.
_MISSING_NAMES = ("", "NA", "N/A", "#N/A", "NULL", "NaN", "None", "<NA>", "\\N")
MISSING_VALUES = (*(word.lower() for word in _MISSING_NAMES), "nat", "-", "–", "—", "?", ".")


def from_objects(values: Sequence[Any] | pd.Series) -> pa.Array:
    """Python values as one column; a mix of types becomes text."""
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeError, TypeError):
        return pa.array([_spell(value) for value in values], pa.string())


def numbered(columns: list[pa.Array], names: list[str], rows_before: int, rows: int) -> pa.RecordBatch:
    """A batch of raw records whose lines count on from `rows_before`."""
    whole = [part.combine_chunks() if isinstance(part, pa.ChunkedArray) else part for part in columns]
    plain = [column.cast(_plain(column.type)) for column in whole]
    return pa.record_batch([*plain, np.arange(rows, dtype=np.int64) + rows_before + 1], [*names, LINE])


def _plain(kind: pa.DataType) -> pa.DataType:
    """Many of Arrow's functions take no views, and a dictionary hides how large its column is."""
    if pa.types.is_dictionary(kind):
        return _plain(kind.value_type)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.large_list(_plain(kind.value_type))
    if pa.types.is_binary_view(kind):
        return pa.large_binary()
    return pa.large_string() if pa.types.is_string_view(kind) else kind


def _spell(value: Any) -> str | None:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    elif pd.isna(value) is True:
        return None
    # A text that was cut in the middle of an emoji ends in half a surrogate pair, which is not UTF-8.
    return str(value).encode(errors="replace").decode()


def as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_floating(column.type):
        # pandas turns whole numbers with gaps into floats, and an id must not become "1.2e+10".
        # Past 2^53 it has lost digits, and that spelling shows it.
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))
        digits = column.cast(pa.int64(), safe=False).cast(pa.string())
        return null_where(pc.if_else(whole, digits, column.cast(pa.string())), pc.is_nan(column))
    try:
        return column.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return pa.array([_spell(value) for value in column.to_pylist()], pa.string())


def trimmed(column: pa.Array) -> pa.Array:
    return pc.utf8_trim_whitespace(as_text(column))


def as_names(column: pa.Array) -> pa.Array:
    """Trimmed text, null where the cell is empty or says NA."""
    text = trimmed(column)
    return null_where(text, pc.is_in(text, pa.array(_MISSING_NAMES)))


def folded(names: pa.Array) -> pa.Array:
    """In lower case, and with one spelling of each accent: macOS writes "é" as two characters."""
    return (
        pc.utf8_lower(pc.utf8_normalize(names, "NFC"))
        if is_beyond_ascii(names).any()
        else pc.ascii_lower(names)
    )


def is_beyond_ascii(text: pa.Array) -> np.ndarray:
    return flags(pc.invert(pc.string_is_ascii(text)))


def as_values(column: pa.Array) -> pa.Array:
    """Like `as_names`, for numbers, times and flags, where more spellings can only mean "missing"."""
    text = trimmed(column)
    # Chinese and Japanese keyboards give full-width digits.
    if (wide := matches(text, "[０-９]", is_beyond_ascii(text))).any():
        text = pc.if_else(wide, pc.utf8_normalize(text, "NFKC"), text)
    return null_where(text, pc.is_in(pc.ascii_lower(text), pa.array(MISSING_VALUES)))


def null_where(column: pa.Array, mask: pa.Array | np.ndarray) -> pa.Array:
    return pc.if_else(mask, pa.scalar(None, column.type), column)


def flags(mask: pa.Array) -> np.ndarray:
    """An Arrow mask as a numpy one, with null as False."""
    return mask.fill_null(False).to_numpy(zero_copy_only=False)


def matches(text: pa.Array, pattern: str, among: np.ndarray | None = None) -> np.ndarray:
    if among is None:
        return flags(pc.match_substring_regex(text, pattern))
    found = among.copy()
    if among.any():
        found[among] = matches(text.filter(among), pattern)
    return found


class Bytes(NamedTuple):
    """A column's text as it lies in memory. numpy finds a character there several times as fast as Arrow does."""

    data: np.ndarray
    offsets: np.ndarray  # of each cell, and of the end

    @classmethod
    def of(cls, text: pa.Array) -> Self:
        text = (text.fill_null("") if text.null_count else text).cast(pa.large_string())
        _, offsets, data = text.buffers()
        own = np.frombuffer(offsets, np.int64)[text.offset :][: len(text) + 1]
        return cls(np.frombuffer(data, np.uint8)[own[0] : own[-1]], own - own[0])

    def find(self, character: str) -> np.ndarray:
        return np.flatnonzero(self.data == ord(character))

    def occurrences(self, character: str) -> np.ndarray:
        """For each cell."""
        return np.diff(np.searchsorted(self.find(character), self.offsets))


def is_rounded(ids: pa.Array) -> np.ndarray:
    """A spreadsheet keeps 15 digits of a number and a float 17, so posts can share what is left of an id."""
    rounded = flags(pc.or_(pc.ends_with(ids, "00"), pc.invert(pc.ascii_is_decimal(ids))))
    return matches(ids, r"^(?:\d[.,]?\d*[eE]\+?\d+|\d{14,}000|\d{17,}00)$", rounded)


def votes(yes: np.ndarray, no: np.ndarray) -> np.ndarray:
    """1, -1, or 0 where both or neither hold."""
    return yes.astype(np.int8) - no


def unique_names(names: Iterable[object]) -> list[str]:
    """Column names that are text, not empty and not repeated."""
    unique: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        candidate = str(name).strip() or f"column {position}"
        while candidate in unique:
            candidate = f"{candidate} ({position})"
        unique[candidate] = None
    return list(unique)
