"""A batch of raw records → posts."""

import html
import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.reading.behavior import find_behaviors, find_targets
from stbtm.reading.cells import as_names, as_text, flags, folded, is_rounded, matches, null_where, trimmed
from stbtm.reading.fields import Match, find_column
from stbtm.reading.formats.known import POST_COLUMNS
from stbtm.reading.formats.table import FieldTable
from stbtm.reading.ledger import Note
from stbtm.reading.locations import find_locations
from stbtm.reading.options import ReadOptions
from stbtm.reading.times import at_midnight, parse_times, with_dates

# Since November 2010 a tweet's id holds the milliseconds since then, above its lowest 22 bits.
_ID_EPOCH_MILLISECONDS = 1_288_834_974_657
# The semicolon is required, or "?a=1&copy=2" in a link would gain a ©.
_ENTITY = r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
# &amp; comes last, so that "&amp;lt;" is undone only once.
_TWITTER_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}


def normalise(
    records: pa.RecordBatch,
    match: Match,
    kept: Sequence[str],
    options: ReadOptions,
    day_first: Callable[[], bool | None],
    lon_first: Callable[[], bool | None],
    note: Note,
) -> pd.DataFrame:
    table, nothing = match.table, pa.nulls(len(records), pa.string())

    def every(role: str) -> list[pa.Array]:
        return [records[name] for name in match.columns[role] if records[name].null_count < len(records)]

    def best(role: str, clean: Callable[[pa.Array], pa.Array] = as_names) -> pa.Array:
        """For each post, the first of the role's columns that is filled."""
        columns = every(role) or [nothing]
        return pc.coalesce(*map(clean, columns)) if len(columns) > 1 else clean(columns[0])

    own_text = text = best("text", _filled_text).fill_null("")
    if table.finished:
        targets = best("targets", as_text).fill_null("")
    else:
        own_text = text = _plain_text(text, table)
        if every("title"):
            text = _with_title(_plain_text(best("title", _filled_text), table), text)
        addressees = every("addressees")
        if match.columns["original"]:
            # A retweet's own text is cut off, but names the author even where no column does.
            text = pc.coalesce(_plain_text(best("original"), table), own_text)
            addressees.insert(0, pc.struct_field(pc.extract_regex(own_text, r"^RT @(?P<of>\w+):"), "of"))
        targets = find_targets(text, addressees, table.handle)

    ids = _true_ids(_without_prefix(best("id", _as_ids), table), every("url"))
    handle = as_names(pc.utf8_ltrim(best("user", _as_ids), "@"))
    times = best("time") if len(every("time")) > 1 else (every("time") or [nothing])[0]
    if match.columns["date"] and match.columns["date"][:1] != match.columns["time"][:1]:
        times = with_dates(times, best("date"))
    if table.time_from_id and "time" not in (options.columns or {}):
        times = pc.coalesce(_times_in(ids), as_text(times))
    times, date_only = parse_times(times, options.source_timezone, day_first, note)
    for stated in every("date_only"):
        date_only = matches(as_text(stated), "(?i)^(true|1)$") & at_midnight(times)
    lat, lon = find_locations(records, match, lon_first, note)

    posts = {
        "id": ids.to_pandas(),
        "user": folded(pc.coalesce(handle, _without_prefix(best("account", _as_ids), table))).to_pandas(),
        "time": times.to_pandas(),
        "text": text.to_pandas(),
        "behavior": find_behaviors(own_text, targets, best("behavior"), every("retweet"), every("reply")),
        "lat": lat,
        "lon": lon,
        "place": best("place").to_pandas(),
        "targets": targets.to_pandas(),
        "date_only": date_only,
    }
    for name in kept:
        column = find_column(name, records.schema.names)
        values = as_text(records[column]) if column else nothing
        label = f"{name} (original)" if name in POST_COLUMNS else name
        posts[label] = null_where(values, pc.equal(values, "")).to_pandas()
    return pd.DataFrame(posts, copy=False)


def _filled_text(column: pa.Array) -> pa.Array:
    text = trimmed(column)
    return null_where(text, pc.equal(text, ""))


def _with_title(title: pa.Array, body: pa.Array) -> pa.Array:
    return pc.utf8_trim_whitespace(pc.binary_join_element_wise(title.fill_null(""), body, "\n"))


def _plain_text(text: pa.Array, table: FieldTable) -> pa.Array:
    for pattern, replacement in table.rewrites:
        text = pc.replace_substring_regex(text, pattern, replacement)
    return pc.utf8_trim_whitespace(pc.replace_substring(_unescape(text), "\r\n", "\n"))


def _as_ids(column: pa.Array) -> pa.Array:
    """pandas writes the id 123 as 123.0 if its column has a gap."""
    ids = as_names(column)
    if not matches(ids.filter(pc.ends_with(ids, "0")), r"[.,]0+$").any():
        return ids
    return pc.replace_substring_regex(ids, r"^(\d+)[.,]0+$", r"\1")


def _without_prefix(ids: pa.Array, table: FieldTable) -> pa.Array:
    return pc.utf8_ltrim(ids, table.id_prefix) if table.id_prefix else ids


def _true_ids(ids: pa.Array, urls: Sequence[pa.Array]) -> pa.Array:
    """A missing or rounded id is taken from the post's address."""
    if not urls or not (lost := flags(ids.is_null()) | is_rounded(ids)).any():
        return ids
    in_url = pc.extract_regex(null_where(as_text(urls[0]), ~lost), r"/status(?:es)?/(?P<id>\d+)")
    found = pc.struct_field(in_url, "id")
    # A true id may end in zeros too, and a retweet's address may be the original's.
    digits = [null_where(each, ~matches(each, r"^\d+$")).cast(pa.float64()) for each in (ids, found)]
    is_another = flags(pc.greater(pc.abs(pc.subtract(pc.divide(digits[1], pc.add(digits[0], 1)), 1)), 1e-13))
    return pc.coalesce(null_where(found, is_another), ids)


def _times_in(ids: pa.Array) -> pa.Array:
    """Unix milliseconds as text, null for ids that hold no time."""
    numbers = null_where(ids, ~matches(ids, r"^\d{16,19}$")).cast(pa.uint64())
    since = pc.shift_right(numbers, pa.scalar(22, pa.uint64())).cast(pa.int64())
    return pc.add(since, _ID_EPOCH_MILLISECONDS).cast(pa.string())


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
