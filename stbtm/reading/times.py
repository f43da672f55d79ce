"""Times in their many spellings → UTC. A date without a clock is in no zone, and is held as its midnight in UTC."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.errors import AmbiguousInput, InputError
from stbtm.reading.cells import as_values, flags, matches, null_where, votes
from stbtm.reading.ledger import Fate, Note

UTC = pa.timestamp("us", "UTC")
_LOCAL = pa.timestamp("us")
_SECOND = 1_000_000
_DAY = 86_400 * _SECOND
_EPOCH = date(1970, 1, 1)
# Outside these years a value is a placeholder, such as 0001-01-01, or no time at all.
_EARLIEST, _LATEST = ((date(year, 1, 1) - _EPOCH).days * _DAY for year in (1700, 2200))

_CLOCK = (
    r"(?i)^(?P<before>|.*?[ T_])(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?[\s\pZ]*(?P<half>[ap]\.?m\b\.?)?(?P<after>.*)$"
)
_OFFSET = re.compile(r"\s*(?:utc|gmt|[a-z]{3,4} (?=[+-]))?\s*([+-])(\d\d?):?(\d\d)?z?\b")
# Only abbreviations with one common meaning: IST, CST and BST each name several zones.
_ZONE_HOURS = {
    **{"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9, "aest": 10},
    **{"aedt": 11, "est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7},
}
_MONTHS = "january february march april may june july august september october november december"
_FILLERS = "monday tuesday wednesday thursday friday saturday sunday at of st nd rd th"
_NUMERIC_DATE = r"(?:^|\s)(?P<first>\d\d?)[./-] ?(?P<second>\d\d?)[./-] ?(?:\d{4}|\d\d)\b"


class _AmbiguousDate(Exception):
    pass


class _Written(NamedTuple):
    """Times before any zone is assumed."""

    times: pa.Array  # as written where `no_zone` holds, else in UTC
    no_zone: np.ndarray
    no_clock: np.ndarray


def parse_times(
    column: pa.Array, zone: str, day_first: Callable[[], bool | None], note: Note
) -> tuple[pa.Array, np.ndarray]:
    """The times, and which are dates without a clock. A cell that holds no time becomes null and is noted.

    `zone` is for clock times without one. `day_first` is asked only if a date like 01/02/2024 turns up.
    """
    times, no_zone, no_clock = _parse(column, day_first)
    micros = times.cast(pa.int64()).fill_null(0).to_numpy()
    unreadable, missing = (micros < _EARLIEST) | (micros > _LATEST), flags(times.is_null())
    if times.null_count > column.null_count:
        unreadable[missing] = flags(as_values(column.filter(missing)).is_valid())
    if unreadable.any():
        note(Fate.UNREADABLE_TIME, unreadable, column)
        times = null_where(times, unreadable)
    known = ~(missing | unreadable)
    # Spreadsheets, databases and pandas write a column of dates as midnights.
    date_only = known & (no_clock | at_midnight(times)[known].all())
    assumed = known & no_zone & ~date_only
    note(Fate.NO_ZONE, assumed, column)
    return pc.if_else(assumed, _from_local(times, zone), times.cast(UTC)), date_only


def at_midnight(times: pa.Array) -> np.ndarray:
    return times.cast(pa.int64()).fill_null(1).to_numpy() % _DAY == 0


def _parse(column: pa.Array, day_first: Callable[[], bool | None]) -> _Written:
    every, none = np.ones(len(column), bool), np.zeros(len(column), bool)
    if pa.types.is_timestamp(column.type) and column.type.tz:
        return _Written(column.cast(UTC, safe=False).cast(_LOCAL), none, none)
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        return _Written(column.cast(_LOCAL, safe=False), every, none)
    text = as_values(column)
    if not matches(text.drop_null()[:1], r"^\d{4}-").any():
        return _parse_spellings(text, day_first)
    with suppress(pa.ArrowInvalid):
        return _Written(text.cast(UTC).cast(_LOCAL), none, none)
    with suppress(pa.ArrowInvalid):
        return _Written(text.cast(_LOCAL), every, flags(pc.equal(pc.binary_length(text), len("2024-01-31"))))
    return _parse_spellings(text, day_first)


def with_dates(times: pa.Array, dates: pa.Array) -> pa.Array:
    """Put the date before each time that is only a clock reading."""
    text = as_values(times)
    only_clock = matches(text, r"^\d\d?:\d\d[\d:.]*\s*[A-Za-z.]*$")
    if not only_clock.any():
        return times
    days = pc.replace_substring_regex(as_values(dates), r"[ T]\d\d?:.*", "")
    return pc.if_else(only_clock, pc.binary_join_element_wise(days, text, " "), text)


def day_first_votes(column: pa.Array) -> np.ndarray:
    """Yes for a date such as 13/01/2024, and no for 01/13/2024."""
    parts = pc.extract_regex(as_values(column), _NUMERIC_DATE)
    return votes(*(flags(pc.greater(part.cast(pa.int8()), 12)) for part in parts.flatten()))


def _from_local(times: pa.Array, zone: str) -> pa.Array:
    if zone != "UTC":
        times = pc.assume_timezone(times, zone, ambiguous="earliest", nonexistent="latest")
    return times.cast(UTC)


def _parse_spellings(text: pa.Array, day_first: Callable[[], bool | None]) -> _Written:
    micros, local = np.zeros(len(text), np.int64), np.zeros(len(text), bool)
    missing = flags(text.is_null())
    is_unix = matches(text, r"^\d{9,19}([.,]\d*)?$|^\d([.,]\d+)?[eE]\+?(0?9|1[0-8])$")
    is_unix &= ~matches(text, r"^20\d{10}(\d\d)?$")
    is_serial = matches(text, r"^[3-6]\d{4}([.,]\d*)?$")
    micros[is_unix] = _from_unix(_numbers(text.filter(is_unix)))
    # Spreadsheets count days from 30 December 1899.
    micros[is_serial] = np.round((_numbers(text.filter(is_serial)) - 25_569) * 86_400) * _SECOND
    local[is_serial] = True

    written = np.flatnonzero(~(missing | is_unix | is_serial))
    days, clock = _split_clock(text.take(written))
    no_clock = np.zeros(len(text), bool)
    no_clock[written] = ~flags(pc.match_substring(days, "|"))
    # Posts are many but their dates are few, so each date is worked out once.
    days = days.dictionary_encode()
    day_of_row = days.indices.to_numpy()
    midnights = np.zeros((len(days.dictionary), 2), np.int64)
    unreadable = np.zeros(len(days.dictionary), bool)
    for code, day in enumerate(days.dictionary.to_pylist()):
        try:
            midnights[code] = _parse_day(day, day_first)
        except _AmbiguousDate:
            raise AmbiguousInput(
                f"the time {text[written[np.argmax(day_of_row == code)]].as_py()[:80]!r} may give the day or "
                "the month first, and the other dates do not tell which. "
                "Set the `day_first` option to True (day first) or False (month first).",
                "day_first",
            ) from None
        except InputError:
            raise
        except (ValueError, OverflowError):
            unreadable[code] = True
    missing[written] = unreadable[day_of_row]
    micros[written] = midnights[day_of_row, 0] + clock
    local[written] = midnights[day_of_row, 1]

    return _Written(null_where(pa.array(micros, _LOCAL), missing), local, no_clock & local)


def _numbers(text: pa.Array) -> np.ndarray:
    digits = pc.replace_substring(text, ",", ".")
    return pc.if_else(pc.equal(digits, ""), "0", digits).cast(pa.float64()).to_numpy()


def _from_unix(numbers: np.ndarray) -> np.ndarray:
    """Seconds, milliseconds, microseconds or nanoseconds, told apart by size."""
    scale = np.select([numbers < 1e11, numbers < 1e14, numbers < 1e17], [1e6, 1e3, 1], 1e-3)
    return np.round(numbers * scale)


def _split_clock(text: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Each time as "what precedes the clock|what follows it", and the clock in microseconds."""
    if matches(text, r"^\d{8}T?\d{4}").any():
        text = pc.replace_substring_regex(text, r"^(\d{8})T?(\d\d)(\d\d)(\d\d)", r"\1 \2:\3:\4")
    parts = pc.extract_regex(text, _CLOCK)
    before, hour, minute, second, half, after = parts.flatten()
    hours, minutes, seconds = (_numbers(part.fill_null("")) for part in (hour, minute, second))
    hours = np.select([matches(half, "^[aA]"), matches(half, "^[pP]")], [hours % 12, hours % 12 + 12], hours)
    clock = np.round((hours * 3600 + minutes * 60 + seconds) * _SECOND).astype(np.int64)
    return pc.coalesce(pc.binary_join_element_wise(before, after, "|"), text), clock


def _parse_day(text: str, day_first: Callable[[], bool | None]) -> tuple[int, bool]:
    """The day's midnight in microseconds, and whether that is local time because no zone is given."""
    before, _, after = text.lower().partition("|")
    minutes = None
    # In "6:30 PM - 2 Jan 2024" the dash is followed by a space, so it is no offset.
    if offset := _OFFSET.match(after):
        minutes = int(f"{offset[1]}1") * (int(offset[2]) * 60 + int(offset[3] or 0))
        after = re.sub(r"\(.*\)", "", after[offset.end() :])
    month, numbers = None, []
    for word in re.findall(r"\d+|[^\W\d_]+", f"{before} {after}"):
        months = [n for n, name in enumerate(_MONTHS.split(), 1) if len(word) > 2 and name.startswith(word)]
        if word.isdigit():
            numbers.append(word)
        elif months:
            month = months[0]
        elif word in _ZONE_HOURS:
            minutes = _ZONE_HOURS[word] * 60 if minutes is None else minutes
        elif not any(filler.startswith(word) for filler in _FILLERS.split()):
            raise ValueError(word)
    days = (_calendar_day(numbers, month, day_first) - _EPOCH).days
    return days * _DAY - (minutes or 0) * 60 * _SECOND, minutes is None


def _calendar_day(numbers: list[str], month: int | None, day_first: Callable[[], bool | None]) -> date:
    if len(numbers) == 1 and len(numbers[0]) == 8:
        return date.fromisoformat(numbers[0])
    if month:
        day, year = sorted(numbers, key=lambda number: len(number) == 4)
        return date(_full_year(year), month, int(day))
    first, second, last = numbers
    if len(first) == 4:
        return date(int(first), int(second), int(last))
    starts_with_day = int(first) == int(second) or day_first()
    if starts_with_day is None:
        raise _AmbiguousDate
    day, month_number = (first, second) if starts_with_day else (second, first)
    return date(_full_year(last), int(month_number), int(day))


def _full_year(digits: str) -> int:
    if len(digits) not in (2, 4):
        raise ValueError(digits)
    year = int(digits)
    return year if len(digits) == 4 else year + (2000 if year < 70 else 1900)
