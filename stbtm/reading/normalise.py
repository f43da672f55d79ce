"""A batch of raw records → posts."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.reading.behavior import find_behaviors, find_targets, is_set
from stbtm.reading.cells import (
    Bytes,
    as_names,
    as_text,
    flags,
    folded,
    is_rounded,
    matches,
    null_where,
    trimmed,
)
from stbtm.reading.coordinates import find_locations
from stbtm.reading.fields import Match, find_column
from stbtm.reading.formats.known import POST_COLUMNS
from stbtm.reading.formats.table import FieldTable
from stbtm.reading.ledger import Note
from stbtm.reading.options import ReadOptions
from stbtm.reading.repairs import repaired, without_entities
from stbtm.reading.times import at_midnight, from_parts, parse_times, with_dates

# Since November 2010 a tweet's id holds the milliseconds since then, above its lowest 22 bits.
_ID_EPOCH_MILLISECONDS = 1_288_834_974_657
_DRESSED_NUMBER = r"""^(?:[=b]?["'])?(\d+)(?:["']|[.,]0+)?$"""
# What platforms and tools put in the place of an author or a text that is gone.
_NO_AUTHOR = ("[deleted]", "[removed]", "Deleted Account", "REDACTED")
_NO_TEXT = (
    "",
    "[deleted]",
    "[removed]",
    "[deleted by user]",
    "[ Removed by Reddit ]",
    "[ Removed by moderator ]",
)
_NO_TITLE = "Comment"  # in tables that mix Reddit's submissions and comments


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
        return [*_filled_columns(records, match, options, role).values()]

    def best(role: str, clean: Callable[[pa.Array], pa.Array] = as_names) -> pa.Array:
        """For each post, the first of the role's columns that is filled."""
        columns = every(role) or [nothing]
        return pc.coalesce(*map(clean, columns)) if len(columns) > 1 else clean(columns[0])

    def mended(column: pa.Array) -> pa.Array:
        # In a platform's own JSON, an escape is something that the author typed.
        return column if table.finished else repaired(as_text(column), escapes=not match.is_declared)

    def words(role: str) -> pa.Array:
        return _plain_text(best(role, lambda column: _filled(trimmed(mended(column)), _NO_TEXT)), table)

    def author(column: pa.Array) -> pa.Array:
        return _filled(_as_ids(mended(column)), _NO_AUTHOR)

    def written_id(role: str) -> pa.Array:
        return _without_prefix(best(role, _as_ids), table)

    replies = every("reply")
    if every("thread"):
        replies.append(pc.not_equal(written_id("thread"), written_id("id")))
    if table.finished:
        own_text = text = best("text", trimmed).fill_null("")
        targets = best("targets", as_text).fill_null("")
    else:
        own_text = text = words("text").fill_null("")
        addressees = [*map(mended, every("addressees"))]
        if every("title"):
            text = _with_title(words("title"), text, replies)
            own_text = pc.coalesce(_filled(own_text, [""]), text)
        if every("original"):
            # A retweet's own text is cut off, but names the author even where no column does.
            text = pc.coalesce(words("original"), text)
            addressees.insert(0, pc.struct_field(pc.extract_regex(own_text, r"^RT @(?P<of>\w+):"), "of"))
        targets = find_targets(text, addressees, table.handle)

    ids = _true_ids(written_id("id"), every("url"))
    handle = as_names(pc.utf8_ltrim(best("user", author), "@"))
    times = best("time") if len(every("time")) > 1 else (every("time") or [nothing])[0]
    if match.columns["time_parts"]:
        times = from_parts([records[name] for name in match.columns["time_parts"]])
    elif match.columns["date"] and match.columns["date"][:1] != match.columns["time"][:1]:
        times = with_dates(times, best("date"))
    if table.time_from_id and "time" not in (options.columns or {}):
        times = pc.coalesce(_times_in(ids), as_text(times))
    zone = None if options.source_timezone == "UTC" else options.source_timezone
    times, date_only = parse_times(times, zone, day_first, note)
    for stated in every("date_only"):
        date_only = matches(as_text(stated), "(?i)^(true|1)$") & at_midnight(times)
    lat, lon = find_locations(
        partial(_filled_columns, records, match, options), len(records), lon_first, note
    )

    posts = {
        "id": ids.to_pandas(),
        "user": folded(pc.coalesce(handle, _without_prefix(best("account", author), table))).to_pandas(),
        "time": times.to_pandas(),
        "text": text.to_pandas(),
        "behavior": find_behaviors(own_text, targets, best("behavior"), every("retweet"), replies),
        "lat": lat,
        "lon": lon,
        "place": as_names(mended(best("place"))).to_pandas(),
        "targets": targets.to_pandas(),
        "date_only": date_only,
    }
    for name in kept:
        column = find_column(name, records.schema.names)
        values = as_text(records[column]) if column else nothing
        label = f"{name} (original)" if name in POST_COLUMNS else name
        posts[label] = null_where(values, pc.equal(values, "")).to_pandas()
    return pd.DataFrame(posts, copy=False)


def _filled_columns(
    records: pa.RecordBatch, match: Match, options: ReadOptions, role: str
) -> dict[str, pa.Array]:
    """The role's columns that hold anything, without the cells that the format means otherwise."""
    columns = {name: records[name] for name in match.columns[role] if records[name].null_count < len(records)}
    pattern = match.table.only.get(role)
    if pattern is None or (role == "lon_lat" and (options.columns or {}).get("coordinates")):
        return columns
    return {name: null_where(cells, ~matches(as_text(cells), pattern)) for name, cells in columns.items()}


def _filled(text: pa.Array, placeholders: Sequence[str]) -> pa.Array:
    return null_where(text, pc.is_in(text, pa.array(placeholders)))


def _with_title(title: pa.Array, body: pa.Array, replies: Sequence[pa.Array]) -> pa.Array:
    """A reply's title is its thread's, and a post that has none is often given its own first words."""
    title = as_names(title)
    starts = pc.utf8_rtrim(title, ".… ").fill_null("").to_pylist()
    is_start = np.array([*map(str.startswith, body.to_pylist(), starts)], bool)
    borrowed = np.any([is_start, flags(pc.equal(title, _NO_TITLE)), *map(is_set, replies)], axis=0)
    return pc.utf8_trim_whitespace(
        pc.binary_join_element_wise(null_where(title, borrowed).fill_null(""), body, "\n")
    )


def _plain_text(text: pa.Array, table: FieldTable) -> pa.Array:
    for pattern, replacement in table.rewrites:
        text = pc.replace_substring_regex(text, pattern, replacement)
    text = without_entities(text)
    if len(Bytes.of(text).find("\r")):
        text = pc.replace_substring(text, "\r\n", "\n")
    return pc.utf8_trim_whitespace(text)


def _as_ids(column: pa.Array) -> pa.Array:
    """Quotes keep a spreadsheet from rounding an id, and pandas writes 123 as 123.0 if its column has a gap."""
    ids = as_names(column)
    if not matches(ids, _DRESSED_NUMBER, ~flags(pc.ascii_is_decimal(ids))).any():
        return ids
    return pc.replace_substring_regex(ids, _DRESSED_NUMBER, r"\1")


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


def empty_rows(records: pa.RecordBatch) -> np.ndarray:
    empty = np.ones(len(records), bool)
    for column in records.columns:
        empty &= ~flags(pc.not_equal(trimmed(column), ""))
        if not empty.any():
            break
    return empty
