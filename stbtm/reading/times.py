"""Times in their many spellings → UTC. A date without a clock is in no zone, and is held as its midnight in UTC."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from stbtm.errors import AmbiguousInput, InputError, advice
from stbtm.reading.cells import as_values, flags, is_beyond_ascii, matches, null_where, votes
from stbtm.reading.ledger import Fate, Note

UTC = pa.timestamp("us", "UTC")
_LOCAL = pa.timestamp("us")
_SECOND = 1_000_000
_DAY = 86_400 * _SECOND
_EPOCH = datetime(1970, 1, 1)
# Outside these years a value is a placeholder, such as 0001-01-01, or no time at all.
_EARLIEST, _LATEST = ((datetime(year, 1, 1) - _EPOCH).days * _DAY for year in (1700, 2200))

_CLOCK = (
    r"(?i)^(?P<before>|\d\d[a-z]{3}\d{4}:|.*?[\pZT_日])(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?[\s\pZ]*(?P<half>[ap]\.? ?m\b\.?)?(?P<after>.*)$"
)
# Only abbreviations with one common meaning: CST is also China's, and IST India's, Ireland's and Israel's.
_ZONES = (
    "HST-10 AKST-9 PST-8 AKDT-8 MST-7 PDT-7 MDT-6 EST-5 CDT-5 COT-5 PET-5 EDT-4 CLT-4 BRT-3 ART-3 ADT-3 CLST-3 "
    "UYT-3 BRST-2 UTC+0 GMT+0 UT+0 Z+0 WET+0 CET+1 BST+1 WEST+1 WAT+1 CEST+2 EET+2 SAST+2 CAT+2 EEST+3 MSK+3 "
    "EAT+3 TRT+3 IDT+3 PKT+5 ICT+7 WIB+7 HKT+8 SGT+8 MYT+8 PHT+8 AWST+8 WITA+8 JST+9 KST+9 WIT+9 ACST+9.5 "
    "AEST+10 ACDT+10.5 AEDT+11 NZST+12 NZDT+13"
)
_ZONE_SECONDS = {name: int(float(hours) * 3600) for name, hours in re.findall(r"([A-Z]+)(\S+)", _ZONES)}
# What dateutil would misread or refuse. It takes GMT+1 for an hour behind, as POSIX does.
_RESPELLINGS = (
    (r"(\d{4}) ?[年년.] ?(\d\d?) ?[月월.] ?(\d\d?)[日일.]?", r"\1-\2-\3 "),
    (r"\(.*\)|\[.*\]|\s-\s|[\pZ·_]|\b(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*|\bUHR\b", " "),
    (r"(\d)T ", r"\1 "),
    (r"^(\d\d)([A-Z]{3})(\d{4}):?", r"\1 \2 \3 "),  # of Stata and SAS
    (r"00:00 +(?:[A-Z]{3,4} ?)?([+-]\d[\d:]*)(?: ?[A-Z]{1,4}\s*$)?", r"00:00 \1"),
)
_MIDNIGHT = " 00:00 "
_LONGEST = 100
_LANGUAGES = ("en", "de", "es", "fr", "id", "it", "nl", "pl", "pt", "ru", "tr")
_NUMERIC_DATE = r"(?:^|[^\d./:-])(?P<first>\d\d?)[./_ -] ?(?P<second>\d\d?)(?:[./_-] ?\d\d| \d{4})"
_SAY_ZONE = advice(
    "Say which with source_timezone=.",
    command="Say which with --source-timezone.",
    page="Under “Reading options”, say which in “Times written without a zone are in”.",
)
_SAY_ORDER = advice(
    "Set day_first=True (day first) or day_first=False (month first).",
    command="Add --day-first or --month-first.",
    page="Under “Reading options”, say what “01/02/2024 means”.",
)


class _Written(NamedTuple):
    """Times before any zone is assumed."""

    times: pa.Array  # as written where `no_zone` holds, else in UTC
    no_zone: np.ndarray
    no_clock: np.ndarray


def parse_times(
    column: pa.Array, zone: str | None, day_first: Callable[[], bool | None], note: Note
) -> tuple[pa.Array, np.ndarray]:
    """The times, and which are dates without a clock. A cell that holds no time becomes null and is noted.

    `zone` is for clock times without one. None reads them as UTC, but refuses an abbreviation such as CST.
    `day_first` is asked only if a date like 01/02/2024 turns up.
    """
    times, no_zone, no_clock = _parse(column, zone, day_first)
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
    return pc.if_else(assumed, _from_local(times, zone or "UTC"), times.cast(UTC)), date_only


def at_midnight(times: pa.Array) -> np.ndarray:
    return times.cast(pa.int64()).fill_null(1).to_numpy() % _DAY == 0


def _parse(column: pa.Array, zone: str | None, day_first: Callable[[], bool | None]) -> _Written:
    every, none = np.ones(len(column), bool), np.zeros(len(column), bool)
    if pa.types.is_timestamp(column.type) and column.type.tz:
        return _Written(column.cast(UTC, safe=False).cast(_LOCAL), none, none)
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        return _Written(column.cast(_LOCAL, safe=False), every, none)
    text = as_values(column)
    if not matches(text.drop_null()[:1], r"^\d{4}-").any():
        return _parse_spellings(text, zone, day_first)
    with suppress(pa.ArrowInvalid):
        return _Written(text.cast(UTC).cast(_LOCAL), none, none)
    with suppress(pa.ArrowInvalid):
        return _Written(text.cast(_LOCAL), every, flags(pc.equal(pc.binary_length(text), len("2024-01-31"))))
    return _parse_spellings(text, zone, day_first)


def with_dates(times: pa.Array, dates: pa.Array) -> pa.Array:
    """Put the date before each time that is only a clock reading."""
    text = as_values(times)
    only_clock = matches(text, r"^\d\d?:\d\d[\d:.]*\s*[A-Za-z.]*$")
    if not only_clock.any():
        return times
    days = pc.replace_substring_regex(as_values(dates), r"[ T]\d\d?:.*", "")
    return pc.if_else(only_clock, pc.binary_join_element_wise(days, text, " "), text)


def from_parts(columns: list[pa.Array]) -> pa.Array:
    """The year, month and day, and as much of the clock as there are columns, as one text."""
    parts = [pc.utf8_lpad(pc.replace_substring_regex(as_values(c), r"\.0$", ""), 2, "0") for c in columns]
    date, clock = pc.binary_join_element_wise(*parts[:3], "-"), parts[3:]
    if not clock:
        return date
    return pc.binary_join_element_wise(date, pc.binary_join_element_wise(*[*clock, "00", "00"][:3], ":"), " ")


def day_first_votes(column: pa.Array) -> np.ndarray:
    """Yes for a date such as 13/01/2024, and no for 01/13/2024."""
    parts = pc.extract_regex(as_values(column), _NUMERIC_DATE)
    return votes(*(flags(pc.greater(part.cast(pa.int8()), 12)) for part in parts.flatten()))


def _from_local(times: pa.Array, zone: str) -> pa.Array:
    if zone != "UTC":
        times = pc.assume_timezone(times, zone, ambiguous="earliest", nonexistent="latest")
    return times.cast(UTC)


def _parse_spellings(text: pa.Array, zone: str | None, day_first: Callable[[], bool | None]) -> _Written:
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
    # Posts are many but their dates are few, so each date is worked out once.
    days = days.dictionary_encode()
    spellings, day_of_row = pc.ascii_upper(days.dictionary), days.indices.to_numpy()
    is_dated = matches(spellings, rf"^(?s:.{{0,{_LONGEST}}})$") & matches(spellings, r"\d\d")
    is_dated &= ~matches(spellings, r"^\d{6}$")  # far more often a count than a date
    for pattern, replacement in _RESPELLINGS:
        spellings = pc.replace_substring_regex(spellings, pattern, replacement)
    starts, no_zone = np.zeros(len(spellings), np.int64), np.zeros(len(spellings), bool)
    for code in np.flatnonzero(is_dated):
        try:
            day = _parse_day(spellings[code].as_py(), zone, day_first)
            since = day.replace(tzinfo=None) - _EPOCH - (day.utcoffset() or timedelta())
            starts[code], no_zone[code] = since // timedelta(microseconds=1), day.tzinfo is None
        except InputError as error:
            error.args = (f"the time {text[written[np.argmax(day_of_row == code)]].as_py()[:80]!r} {error}",)
            raise
        except (ValueError, ArithmeticError):
            is_dated[code] = False
    missing[written] = ~is_dated[day_of_row]
    micros[written] = starts[day_of_row] + clock
    local[written] = no_zone[day_of_row]
    no_clock = np.zeros(len(text), bool)
    no_clock[written] = ((starts % _DAY == 0) & ~matches(spellings, r"\d:\d"))[day_of_row]
    return _Written(null_where(pa.array(micros, _LOCAL), missing), local, no_clock & local)


def _numbers(text: pa.Array) -> np.ndarray:
    digits = pc.replace_substring(text, ",", ".")
    return pc.if_else(pc.equal(digits, ""), "0", digits).cast(pa.float64()).to_numpy()


def _from_unix(numbers: np.ndarray) -> np.ndarray:
    """Seconds, milliseconds, microseconds or nanoseconds, told apart by size."""
    scale = np.select([numbers < 1e11, numbers < 1e14, numbers < 1e17], [1e6, 1e3, 1], 1e-3)
    return np.round(numbers * scale)


def _split_clock(text: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Each time with its clock set to midnight, and the clock in microseconds."""
    if matches(text, r"^\d{8}T?\d{4}").any():
        text = pc.replace_substring_regex(text, r"^(\d{8})T?(\d\d)(\d\d)(\d\d)", r"\1 \2:\3:\4")
    if is_beyond_ascii(text).any():
        for words, half in (("上午|午前|오전", "am"), ("下午|午後|오후", "pm")):
            text = pc.replace_substring_regex(text, rf"(?:{words}) ?([\d:]+)", rf" \1 {half}")
    parts = pc.extract_regex(text, _CLOCK)
    before, hour, minute, second, half, after = parts.flatten()
    hours, minutes, seconds = (_numbers(part.fill_null("")) for part in (hour, minute, second))
    hours = np.select([matches(half, "^[aA]"), matches(half, "^[pP]")], [hours % 12, hours % 12 + 12], hours)
    clock = np.round((hours * 3600 + minutes * 60 + seconds) * _SECOND).astype(np.int64)
    return pc.coalesce(pc.binary_join_element_wise(before, after, _MIDNIGHT), text), clock


def _parse_day(text: str, zone: str | None, day_first: Callable[[], bool | None]) -> datetime:
    def offset(name: str | None, seconds: int | None) -> int | None:
        if seconds is not None or name is None:
            return seconds
        if name not in _ZONE_SECONDS and not name.endswith("T"):
            raise ValueError(name)
        if name not in _ZONE_SECONDS and zone is None:
            raise InputError(f"is in {name}, which may mean several time zones. {_SAY_ZONE}")
        return _ZONE_SECONDS.get(name)

    numbers = re.search(_NUMERIC_DATE, text)
    starts_with_day = (int(numbers["first"]) == int(numbers["second"]) or day_first()) if numbers else False
    # dateutil fills in what is not written, and swaps day and month where only that makes a date.
    day = _parser().parse(text, default=_EPOCH, dayfirst=bool(starts_with_day), ignoretz=True)
    other = _parser().parse(
        text, default=datetime(1972, 3, 3), dayfirst=bool(starts_with_day), tzinfos=offset
    )
    if starts_with_day is None:
        raise AmbiguousInput(
            f"may give the day or the month first, and the other dates do not tell which. {_SAY_ORDER}",
            "day_first",
        )
    if day.date() != other.date() or (
        numbers and day.day != int(numbers["first" if starts_with_day else "second"])
    ):
        raise ValueError(text)
    return other


@cache
def _parser() -> parser.parser:
    """dateutil knows only English months."""
    from icu4py.messageformat import MessageFormat

    formats = [MessageFormat("{day,date,MMMM} {day,date,MMM}", language) for language in _LANGUAGES]

    class Words(parser.parserinfo):
        JUMP = [*parser.parserinfo.JUMP, "de", "à", "às", "um", "om", "г"]  # noqa: RUF012
        MONTHS = [  # noqa: RUF012
            tuple(name.rstrip(".") for each in formats for name in each.format({"day": day}).split())
            for day in (datetime(2000, month, 15) for month in range(1, 13))
        ]

    return parser.parser(Words())
