"""The period of each post: an hour, a day, a week or a month in the data's own time zone."""

import zoneinfo
from collections import Counter
from dataclasses import dataclass
from datetime import tzinfo
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import tzfpy
from numpy.typing import ArrayLike

from stbtm.corpus.columns import by_runs, join_column, rows_where, runs, stored
from stbtm.corpus.globe import is_located
from stbtm.errors import InputError, advice

HOUR = 3600
DAY = 24 * HOUR
UNIT_SECONDS = {"hour": HOUR, "day": DAY, "week": 7 * DAY, "month": 31 * DAY}
LONGEST_SPAN_IN_HOURS = 5 * DAY
LONGEST_SPAN_IN_DAYS = 550 * DAY
MOST_PERIODS = 20_000
# Among more periods than this, a gap keeps only its first few, and the last of those lasts to its end.
MOST_WITH_WHOLE_GAPS = 2_000
LONG_GAP = 15  # periods
ZONE_SAMPLE_SIZE = 2_000
_NO_TIME = np.iinfo(np.int64).min
# What a zero becomes in spreadsheets and in Unix time, where seconds taken for milliseconds fill January.
_PLACEHOLDERS = (("1899-12-29", "1900-01-03"), ("1903-12-31", "1904-01-03"), ("1969-12-31", "1970-02-01"))
_LONGER_PERIOD = advice(
    'Choose a longer period, or "auto".',
    command="Choose a longer --period, or leave it out.",
    page="Under “Fitting options”, choose longer “Periods” or “Automatic”.",
)


@dataclass(frozen=True)
class Periods:
    starts: pd.DatetimeIndex  # from the first period to the last, with empty ones in every gap
    of_post: np.ndarray  # int32 positions in starts; -1 where a post has no time, or an impossible one
    unit: str  # "hour", "day", "week" (from Monday), "month" or "none"
    timezone: str


def check_period_setting(unit: str) -> None:
    if unit not in ("auto", *UNIT_SECONDS):
        raise InputError(f'The period cannot be "{unit}". Use "auto", "hour", "day", "week" or "month".')


def choose_timezone(lat: ArrayLike, lon: ArrayLike, setting: str = "auto") -> str:
    """The zone that the setting names; for "auto", the one in which most posts lie, else UTC."""
    if setting != "auto":
        return _known_zone(setting)
    lat, lon = np.asarray(lat, float), np.asarray(lon, float)
    rows = rows_where(by_runs(is_located, lat, lon))
    rows = np.random.default_rng(0).choice(rows, min(len(rows), ZONE_SAMPLE_SIZE), replace=False)
    votes = Counter(map(tzfpy.get_tz, lon[rows], lat[rows]))
    return next((zone for zone, _ in votes.most_common() if zone and zone.lower() in _zones()), "UTC")


def in_utc(times: np.ndarray) -> pd.Series:
    """A column on the same memory as these times, which are of UTC."""
    return pd.Series(times.view(np.int64), dtype=pd.DatetimeTZDtype("us", "UTC"), copy=False)


def is_date_only(posts: pd.DataFrame) -> np.ndarray:
    """Which posts have a date but no clock. The posts of older models do not say."""
    if "date_only" not in posts:
        return np.zeros(len(posts), bool)
    return posts["date_only"].isin([True]).to_numpy() & (_seconds(posts["time"]) % DAY == 0)


def local_times(posts: pd.DataFrame, timezone: str) -> pd.Series:
    """The posts' times on a zone's clock. A date without a clock is the start of that day there."""
    times, date_only = posts["time"].dt.tz_convert(timezone), is_date_only(posts)
    if date_only.any():
        times[date_only] = on_clock(pd.DatetimeIndex(posts["time"][date_only]).tz_convert(None), timezone)
    return times


def written_times(posts: pd.DataFrame, timezone: str) -> pd.Series:
    """The posts' times as text on a zone's clock, with no clock where a post has none."""
    times = local_times(posts, timezone).dt
    return times.strftime("%Y-%m-%d %H:%M %Z").mask(is_date_only(posts), times.strftime("%Y-%m-%d"))


def on_clock(readings: pd.DatetimeIndex, timezone: str | tzinfo | None) -> pd.DatetimeIndex:
    """A reading that a clock change repeats is its first time, and one that it skips is the change itself."""
    return readings.tz_localize(timezone, ambiguous=np.ones(len(readings), bool), nonexistent="shift_forward")


def build_periods(
    times: pd.Series, unit: str = "auto", timezone: str = "UTC", has_dates: bool = False
) -> Periods:
    """Cut the posts' span into periods. `has_dates` says that some of the times are dates without a clock."""
    check_period_setting(unit)
    timezone = _known_zone(timezone)
    if unit == "hour" and has_dates:
        raise InputError(f"Posts with a date but no clock cannot be grouped by hour. {_LONGER_PERIOD}")
    moments = join_column(_plausible_seconds(times.iloc[run]) for run in runs(len(times)))
    seconds = stored(np.sort(moments))[np.count_nonzero(moments == _NO_TIME) :]
    if not len(seconds):
        starts = pd.DatetimeIndex([], dtype=pd.DatetimeTZDtype("us", timezone))
        return Periods(starts, np.full(len(times), -1, np.int32), "none", timezone)

    if unit == "auto":
        unit = _choose_unit(seconds, has_dates)
    count = max(_period_count(seconds, unit), _span_of_the_bulk(seconds) // UNIT_SECONDS[unit])
    if unit in ("hour", "day") and count > MOST_PERIODS:
        raise InputError(
            f"The posts span {count:,} {unit}s, and a model holds at most {MOST_PERIODS:,} periods. "
            f"{_LONGER_PERIOD}"
        )
    first, last = pd.to_datetime(seconds[[0, -1]], unit="s", utc=True).tz_convert(timezone)
    starts = _starts(first, last, unit)
    if len(starts) > MOST_WITH_WHOLE_GAPS:
        has_posts = np.diff(np.searchsorted(seconds, _seconds(starts)), append=len(seconds)) > 0
        starts = starts[pd.Series(has_posts).rolling(LONG_GAP + 1, min_periods=1).max().to_numpy(bool)]
    return Periods(starts, _positions(starts, unit, moments), unit, timezone)


def periods_spanned(starts: pd.DatetimeIndex, unit: str) -> int:
    """From the first of these periods to the last, with all of every gap."""
    return len(_starts(starts[0], starts[-1], unit)) if len(starts) else 0


def period_bounds(starts: pd.DatetimeIndex, unit: str) -> pd.DatetimeIndex:
    """These starts, and that of the period after the last."""
    within_next = starts[-1] + pd.Timedelta(seconds=1.5 * UNIT_SECONDS[unit])
    return starts.append(_starts(starts[-1], within_next, unit)[-1:])


def assign_periods(periods: Periods, times: pd.Series) -> np.ndarray:
    """The period of each new time, or -1 outside them all."""
    if periods.unit == "none":
        return np.full(len(times), -1, np.int32)
    return _positions(periods.starts, periods.unit, _seconds(times))


@cache
def _zones() -> dict[str, str]:
    return {zone.lower(): zone for zone in zoneinfo.available_timezones()}


def _known_zone(name: str) -> str:
    zone = _zones().get(str(name).strip().lower())
    if zone is None:
        raise InputError(
            f'The time zone "{name}" is unknown. Use "auto", "UTC" or a name such as "America/New_York".'
        )
    return zone


def _seconds(times: pd.Series | pd.DatetimeIndex) -> np.ndarray:
    """Seconds since 1970 UTC. A missing time is `_NO_TIME`."""
    return pd.DatetimeIndex(times).tz_convert(None).to_numpy().astype("datetime64[s]").view(np.int64)


def _central_span(seconds: np.ndarray, tail: float) -> int:
    """The span of sorted times, less a share at each end."""
    cut = int(tail * len(seconds))
    return int(seconds[-1 - cut] - seconds[cut])


def _plausible_seconds(times: pd.Series) -> np.ndarray:
    """A placeholder, or a time more than a year ahead, counts as missing."""
    seconds = _seconds(times)
    plausible = (seconds >= pd.Timestamp("1700").timestamp()) & (
        seconds < pd.Timestamp.now("UTC").timestamp() + 366 * DAY
    )
    for first, end in _PLACEHOLDERS:
        plausible &= (seconds < pd.Timestamp(first).timestamp()) | (seconds >= pd.Timestamp(end).timestamp())
    return np.where(plausible, seconds, _NO_TIME)


def _span_of_the_bulk(seconds: np.ndarray) -> int:
    """The span of sorted times, less their outermost hundredths, their long silences and any thin tail."""
    cut = len(seconds) // 100
    steps = np.diff(seconds[cut : len(seconds) - cut])
    span = steps.sum(where=steps <= max(30 * DAY, _central_span(seconds, 0.2)))
    return int(min(span, 10 * max(_central_span(seconds, 0.1), DAY)))


def _period_count(seconds: np.ndarray, unit: str) -> int:
    """With long gaps shortened."""
    steps = np.diff(seconds // UNIT_SECONDS[unit])
    return int(np.minimum(steps, LONG_GAP + 1, out=steps).sum()) + 1


def _choose_unit(seconds: np.ndarray, has_dates: bool) -> str:
    span = _span_of_the_bulk(seconds)
    whole_days = has_dates or not ((seconds - seconds[0]) % DAY).any()
    if span <= LONGEST_SPAN_IN_HOURS and not whole_days and _period_count(seconds, "hour") <= MOST_PERIODS:
        return "hour"
    if span <= LONGEST_SPAN_IN_DAYS and _period_count(seconds, "day") <= MOST_PERIODS:
        return "day"
    return "week"


def _starts(first: pd.Timestamp, last: pd.Timestamp, unit: str) -> pd.DatetimeIndex:
    """The starts of the periods that cover two local times and all between."""
    clock = first.tz_localize(None)
    if unit == "hour":
        return pd.date_range(first - (clock - clock.floor("h")), last, freq="h", unit="us")
    # Days follow the wall clock, so they last 23 or 25 hours when it changes.
    days_in, step = {"day": (0, "D"), "week": (clock.day_of_week, "7D"), "month": (clock.day - 1, "MS")}[unit]
    midnight = clock.normalize() - pd.Timedelta(days=days_in)
    days = pd.date_range(midnight, last.tz_localize(None), freq=step, unit="us")
    return on_clock(days, first.tz).unique()


def _positions(starts: pd.DatetimeIndex, unit: str, seconds: np.ndarray) -> np.ndarray:
    bounds, position = _seconds(period_bounds(starts, unit)), np.r_[-1, : len(starts), -1].astype(np.int32)
    return by_runs(lambda some: position[np.searchsorted(bounds, some, side="right")], seconds)


def moment(time: Any, timezone: str) -> pd.Timestamp:
    """A time given by a user, in UTC. One without a zone is on the model's clock."""
    try:
        parsed = pd.to_datetime(time, format="ISO8601")
    except (ValueError, TypeError) as error:
        raise InputError(
            f"The time {time!r} cannot be read. Write it as 2024-03-31 or 2024-03-31 18:30."
        ) from error
    if parsed.tzinfo is None:
        parsed = parsed.tz_localize(timezone, ambiguous=True, nonexistent="shift_forward")
    return parsed.tz_convert("UTC").as_unit("us")
