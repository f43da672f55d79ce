import numpy as np
import pandas as pd
import pytest

from stbtm.corpus.periods import assign_periods, build_periods, choose_timezone
from stbtm.errors import InputError

NEW_YORK = "America/New_York"


def times(*texts):
    return pd.Series(pd.to_datetime(list(texts), utc=True, format="ISO8601")).dt.as_unit("us")


def spread(start, days, posts=500):
    seconds = np.random.default_rng(0).integers(0, days * 86_400, posts)
    return pd.Series(pd.Timestamp(start, tz="UTC") + pd.to_timedelta(seconds, "s")).dt.as_unit("us")


@pytest.mark.parametrize("zone", [NEW_YORK, "America/Sao_Paulo", "America/Havana", "Asia/Kathmandu"])
def test_days_are_local_dates_across_clock_changes(zone):
    posted = spread("2012-01-01", 365, 20_000)
    periods = build_periods(posted, "day", zone)
    assert periods.starts[periods.of_post].date.tolist() == posted.dt.tz_convert(zone).dt.date.tolist()


def test_the_repeated_hour_in_autumn_is_two_periods():
    periods = build_periods(times("2012-11-04 05:30", "2012-11-04 06:30"), "hour", NEW_YORK)
    assert (periods.starts.hour.tolist(), periods.of_post.tolist()) == ([1, 1], [0, 1])


def test_hours_start_on_the_local_hour():
    periods = build_periods(times("2020-01-01 00:10"), "hour", "Asia/Kolkata")
    assert periods.starts.tolist() == [pd.Timestamp("2020-01-01 05:00", tz="Asia/Kolkata")]


def test_weeks_start_on_monday_at_local_midnight():
    periods = build_periods(times("2012-11-05 04:30", "2012-11-05 05:30"), "week", NEW_YORK)
    assert periods.starts.strftime("%a %d %H").tolist() == ["Mon 29 00", "Mon 05 00"]
    assert periods.of_post.tolist() == [0, 1]


def test_empty_periods_are_kept_and_a_missing_time_has_none():
    periods = build_periods(times("2020-01-01", None, "2020-01-04"), "day", "UTC")
    assert (len(periods.starts), periods.of_post.tolist()) == (4, [0, -1, 3])


@pytest.mark.parametrize(("days", "unit"), [(2, "hour"), (60, "day"), (365, "day"), (1_500, "week")])
def test_the_unit_suits_the_span(days, unit):
    assert build_periods(spread("2020-01-01", days), "auto", "UTC").unit == unit


def test_dates_without_a_time_of_day_are_not_cut_into_hours():
    assert build_periods(times("2020-01-01", "2020-01-02", "2020-01-03"), "auto", "UTC").unit == "day"


@pytest.mark.parametrize("strays", [["1970-01-01", "2099-01-01"], ["1970-01-01"] * 50, ["9999-12-31"]])
def test_stray_dates_get_no_period_and_change_nothing(strays):
    posted = spread("2020-01-01", 30)
    periods = build_periods(pd.concat([posted, times(*strays)]), "auto", "UTC")
    assert (periods.unit, len(periods.starts)) == ("day", 30)
    assert periods.of_post.tolist() == (posted.dt.day - 1).tolist() + [-1] * len(strays)


def test_a_smaller_second_wave_is_not_stray():
    posted = pd.concat([spread("2020-01-01", 10), spread("2020-09-01", 10, 30)])
    assert build_periods(posted, "auto", "UTC").of_post.min() == 0


def test_posts_without_times_have_no_periods():
    periods = build_periods(times(None, None), "auto", NEW_YORK)
    assert (periods.unit, len(periods.starts), periods.of_post.tolist()) == ("none", 0, [-1, -1])
    assert assign_periods(periods, times("2020-01-01")).tolist() == [-1]


def test_new_times_are_assigned_up_to_the_end_of_a_long_last_day():
    periods = build_periods(times("2012-11-03 12:00", "2012-11-04 12:00"), "day", NEW_YORK)
    new = times("2012-11-03 03:59", "2012-11-03 04:00", "2012-11-05 04:59", "2012-11-05 05:00", None)
    assert assign_periods(periods, new).tolist() == [-1, 0, 1, -1, -1]


def test_the_time_zone_is_where_most_posts_lie():
    assert choose_timezone([51.5, 40.7, 40.8, np.nan], [-0.1, -74, -74, np.nan], "auto") == NEW_YORK


def test_the_time_zone_is_utc_without_coordinates():
    assert choose_timezone([np.nan], [np.nan], "auto") == "UTC"


def test_a_named_time_zone_wins_in_any_case():
    assert choose_timezone([40.7], [-74], "europe/paris") == "Europe/Paris"


@pytest.mark.parametrize(
    ("unit", "zone", "message"),
    [("year", "UTC", "year"), ("day", "Mars/Olympus", "Mars/Olympus"), ("hour", "UTC", "longer period")],
)
def test_a_setting_that_cannot_work_is_an_input_error(unit, zone, message):
    with pytest.raises(InputError, match=message):
        build_periods(spread("2010-01-01", 3_000), unit, zone)
