"""The period of each post: an hour, a day or a week in the data's own time zone."""

import zoneinfo
from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import tzfpy
from numpy.typing import ArrayLike

from stbtm.corpus.globe import is_located
from stbtm.errors import InputError

HOUR = 3600
DAY = 24 * HOUR
UNIT_SECONDS = {"hour": HOUR, "day": DAY, "week": 7 * DAY}
LONGEST_SPAN_IN_HOURS = 5 * DAY
LONGEST_SPAN_IN_DAYS = 550 * DAY
MOST_PERIODS = 20_000
ZONE_SAMPLE_SIZE = 2_000


@dataclass(frozen=True)
class Periods:
    starts: pd.DatetimeIndex  # every period from the first to the last, empty ones too
    of_post: np.ndarray  # int32 positions in starts; -1 where a post has no time, or a stray one
    unit: str  # "hour", "day", "week" (from Monday) or "none"
    timezone: str


def check_period_setting(unit: str) -> None:
    if unit not in ("auto", *UNIT_SECONDS):
        raise InputError(f'The period cannot be "{unit}". Use "auto", "hour", "day" or "week".')


def choose_timezone(lat: ArrayLike, lon: ArrayLike, setting: str = "auto") -> str:
    """The zone that the setting names; for "auto", the one in which most posts lie, else UTC."""
    if setting != "auto":
        return _known_zone(setting)
    lat, lon = np.asarray(lat, float), np.asarray(lon, float)
    rows = np.flatnonzero(is_located(lat, lon))
    rows = np.random.default_rng(0).choice(rows, min(len(rows), ZONE_SAMPLE_SIZE), replace=False)
    votes = Counter(map(tzfpy.get_tz, lon[rows], lat[rows]))
    return next((zone for zone, _ in votes.most_common() if zone and zone.lower() in _zones()), "UTC")


def build_periods(times: pd.Series, unit: str = "auto", timezone: str = "UTC") -> Periods:
    """Cut the posts' span into periods. Stray dates far from the rest get no period."""
    check_period_setting(unit)
    timezone = _known_zone(timezone)
    seconds = _seconds(times)[np.asarray(pd.notna(times))]
    if not len(seconds):
        starts = pd.DatetimeIndex([], dtype=pd.DatetimeTZDtype("us", timezone))
        return Periods(starts, np.full(len(times), -1, np.int32), "none", timezone)

    seconds = _without_strays(np.sort(seconds))
    if unit == "auto":
        unit = _choose_unit(seconds)
    elif unit != "week" and (count := _period_count(seconds, unit)) > MOST_PERIODS:
        raise InputError(
            f"The posts span {count:,} {unit}s, and a model holds at most {MOST_PERIODS:,} periods. "
            'Choose a longer period, or "auto".'
        )
    first, last = pd.to_datetime(seconds[[0, -1]], unit="s", utc=True).tz_convert(timezone)
    starts = _starts(first, last, unit)
    return Periods(starts, _positions(starts, unit, times), unit, timezone)


def assign_periods(periods: Periods, times: pd.Series) -> np.ndarray:
    """The period of each new time, or -1 outside them all."""
    if periods.unit == "none":
        return np.full(len(times), -1, np.int32)
    return _positions(periods.starts, periods.unit, times)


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
    """Seconds since 1970 UTC. A missing time is the smallest integer."""
    return pd.DatetimeIndex(times).tz_convert(None).to_numpy().astype("datetime64[s]").view(np.int64)


def _central_span(seconds: np.ndarray, tail: float) -> int:
    """The span of sorted times, less a share at each end."""
    cut = int(tail * len(seconds))
    return int(seconds[-1 - cut] - seconds[cut])


def _without_strays(seconds: np.ndarray) -> np.ndarray:
    """Drop the small groups at either end of sorted times that a long silence parts from the rest."""
    silence = max(30 * DAY, _central_span(seconds, 0.2))
    bounds = np.r_[0, np.flatnonzero(np.diff(seconds) > silence) + 1, len(seconds)]
    share = np.diff(bounds) / len(seconds)
    # A placeholder such as 1 January 1970 can be common, but it is a single moment.
    one_moment = seconds[bounds[1:] - 1] - seconds[bounds[:-1]] < DAY
    real = np.flatnonzero((share >= np.where(one_moment, 0.2, 0.01)) | (share == share.max()))
    return seconds[bounds[real[0]] : bounds[real[-1] + 1]]


def _period_count(seconds: np.ndarray, unit: str) -> int:
    return int(seconds[-1] - seconds[0]) // UNIT_SECONDS[unit] + 1


def _choose_unit(seconds: np.ndarray) -> str:
    span = _central_span(seconds, 0.01)
    dates_only = not ((seconds - seconds[0]) % DAY).any()
    if span <= LONGEST_SPAN_IN_HOURS and not dates_only and _period_count(seconds, "hour") <= MOST_PERIODS:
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
    midnight = clock.normalize() - pd.Timedelta(days=clock.day_of_week if unit == "week" else 0)
    days = pd.date_range(midnight, last.tz_localize(None), freq="7D" if unit == "week" else "D", unit="us")
    return days.tz_localize(
        first.tz, ambiguous=np.ones(len(days), bool), nonexistent="shift_forward"
    ).unique()


def _positions(starts: pd.DatetimeIndex, unit: str, times: pd.Series) -> np.ndarray:
    within_next = starts[-1] + pd.Timedelta(seconds=1.5 * UNIT_SECONDS[unit])
    end = _starts(starts[-1], within_next, unit)[-1:]
    positions = np.searchsorted(_seconds(starts.append(end)), _seconds(times), side="right") - 1
    return np.where(positions < len(starts), positions, -1).astype(np.int32)
