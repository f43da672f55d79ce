"""A batch of raw records → posts."""

import html
import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.reading.behavior import find_behaviors, find_targets
from stbtm.reading.cells import as_names, as_text, flags, matches, null_where, trimmed
from stbtm.reading.coordinates import parse_coordinates
from stbtm.reading.fields import POST_COLUMNS, Match, find_column
from stbtm.reading.times import parse_times, with_dates

# The semicolon is required, or "?a=1&copy=2" in a link would gain a ©.
_ENTITY = r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
# &amp; comes last, so that "&amp;lt;" is undone only once.
_TWITTER_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}


def normalise(
    records: pa.RecordBatch,
    match: Match,
    kept: Sequence[str],
    zone: str,
    day_first: Callable[[], bool | None],
) -> pd.DataFrame:
    nothing = pa.nulls(len(records), pa.string())

    def every(role: str) -> list[pa.Array]:
        return [records[name] for name in match.columns[role]]

    def best(role: str) -> pa.Array:
        return (every(role) or [nothing])[0]

    texts = [null_where(text, pc.equal(text, "")) for text in map(trimmed, every("text"))]
    text = pc.coalesce(*texts, nothing).fill_null("")
    if match.table.finished:
        targets = as_text(best("targets")).fill_null("")
    else:
        text = pc.utf8_trim_whitespace(pc.replace_substring(_unescape(text), "\r\n", "\n"))
        targets = find_targets(text, every("addressees"))
    handle = as_names(pc.utf8_lower(pc.utf8_ltrim(as_names(best("user")), "@")))
    times = best("time")
    if match.columns["date"] and match.columns["date"][:1] != match.columns["time"][:1]:
        times = with_dates(times, best("date"))
    lat, lon = parse_coordinates(best("lat"), best("lon"))

    posts = {
        "id": as_names(best("id")).to_pandas(),
        "user": pc.coalesce(handle, pc.utf8_lower(as_names(best("account")))).to_pandas(),
        "time": parse_times(times, zone, day_first).to_pandas(),
        "text": text.to_pandas(),
        "behavior": find_behaviors(text, targets, best("behavior"), every("retweet"), every("reply")),
        "lat": lat,
        "lon": lon,
        "place": as_names(best("place")).to_pandas(),
        "targets": targets.to_pandas(),
    }
    for name in kept:
        column = find_column(name, records.schema.names)
        values = as_text(records[column]) if column else nothing
        label = f"{name} (original)" if name in POST_COLUMNS else name
        posts[label] = null_where(values, pc.equal(values, "")).to_pandas()
    return pd.DataFrame(posts, copy=False)


def _unescape(text: pa.Array) -> pa.Array:
    escaped = matches(text, _ENTITY)
    originals = undone = text.filter(escaped)
    for entity, character in _TWITTER_ENTITIES.items():
        undone = pc.replace_substring(undone, entity, character)
    # Any other entity is rare enough for Python.
    rare = matches(undone, _ENTITY)
    by_python = [
        re.sub(_ENTITY, lambda m: html.unescape(m[0]), t) for t in originals.filter(rare).to_pylist()
    ]
    undone = pc.replace_with_mask(undone, pa.array(rare), pa.array(by_python, pa.string()))
    return pc.replace_with_mask(text, pa.array(escaped), undone)


def empty_rows(records: pa.RecordBatch) -> np.ndarray:
    empty = np.ones(len(records), bool)
    for column in records.columns:
        empty &= ~flags(pc.not_equal(trimmed(column), ""))
        if not empty.any():
            break
    return empty
