"""Dates stay the dates they are, and every plausible one is on the timeline. The posts are synthetic."""

import numpy as np
import pandas as pd
import pytest

import stbtm
from stbtm.bursts.charts import all_timelines
from stbtm.bursts.timeline import periods_offered
from stbtm.corpus.periods import written_times
from stbtm.inspection.tables import findings
from stbtm.locate.tables import as_queries
from stbtm.publishing.methods import methods

NEW_YORK = "America/New_York"


def posts_at(times):
    rng = np.random.default_rng(0)
    words = [a + b for a in ("reef", "snow", "cake") for b in ("ton", "ley", "ham", "by", "wick", "ford")]
    texts = [" ".join(rng.choice(words, 6, replace=False)) for _ in times]
    return pd.DataFrame({"text": texts, "user": [f"u{n % 40}" for n in range(len(times))], "time": times})


def fit(posts, **options):
    """With so few words, some posts are near-copies by chance."""
    return stbtm.fit(posts, topics=2, sweeps=5, **options).counting("all")


def clock_times(start, days, posts):
    return list(pd.date_range(start, periods=posts, freq=f"{days * 86_400 // posts}s").astype(str))


@pytest.fixture(scope="module")
def dated():
    """Dates across the clock change of 4 November, with an event on the 6th."""
    posts = posts_at(pd.date_range("2012-10-25", "2012-11-10").repeat(40).strftime("%d/%m/%Y"))
    posts.loc[posts["time"] == "06/11/2012", "text"] += " ballot"
    return fit(posts, timezone=NEW_YORK, keep_repeats=False)


@pytest.fixture(scope="module")
def mixed():
    times = ["2012-10-25"] * 40 + ["2012-10-25T00:00:00Z"] * 30 + ["2012-10-26 15:30"] * 20
    return fit(posts_at(times), timezone=NEW_YORK)


@pytest.fixture(scope="module")
def march():
    times = clock_times("2024-03-01", 30, 405) + ["2024-06-01 12:00"] * 95 + ["1970-01-01 00:00"] * 300
    return fit(posts_at(times))


def posts_by_day(model):
    table = model.timeline(0).query("total > 0")
    return dict(zip(table["time"].dt.strftime("%m-%d"), table["total"], strict=True))


def test_a_date_is_its_own_day_in_periods_filters_and_lists(dated):
    assert posts_by_day(dated) == dict.fromkeys(
        pd.date_range("2012-10-25", "2012-11-10").strftime("%m-%d"), 40
    )
    chosen = dated.where(start="2012-11-05", end="2012-11-05")
    assert chosen.posts.rows.tolist() == list(range(440, 480))
    assert set(chosen.typical_posts()["time"].dt.day) == {5}


def test_an_event_is_reported_on_its_date(dated):
    assert dated.bursts()["peak"].tolist() == [pd.Timestamp("2012-11-06", tz=NEW_YORK)]


@pytest.mark.parametrize("zone", [NEW_YORK, "Pacific/Kiritimati", "America/Sao_Paulo"])
@pytest.mark.parametrize("kind", [str, pd.Timestamp, lambda day: pd.Timestamp(day).date()])
def test_no_zone_moves_a_date(zone, kind):
    days = [kind("2012-10-21"), kind("2012-10-22")] * 20  # São Paulo had no midnight on the 21st
    audit = stbtm.inspect(stbtm.read_posts(posts_at(days), source_timezone="Asia/Tokyo"), timezone=zone)
    assert (audit.period, audit.over_time["time"].dt.day.tolist()) == ("day", [21, 22])


def test_a_preview_shows_no_clock_for_a_date():
    posts = stbtm.read_posts(posts_at(["25/10/2012", "25/10/2012 18:30"]))
    assert written_times(posts, NEW_YORK).tolist() == ["2012-10-25", "2012-10-25 14:30 EDT"]


def test_a_new_post_falls_in_the_period_of_its_date(dated):
    assert dated.fit.corpus.encode(stbtm.read_posts(posts_at(["2012-10-25"]))).period.tolist() == [0]


def test_dates_among_clock_times_stay_dates_and_get_no_hours(mixed):
    assert posts_by_day(mixed) == {"10-24": 30, "10-25": 40, "10-26": 20}
    assert "hour" not in periods_offered(mixed)
    with pytest.raises(stbtm.InputError, match="no clock"):
        mixed.timeline(period="hour")


def test_dates_are_saved_and_exported_as_dates(dated, mixed, tmp_path):
    for name, model, last in (("dated", dated, "2012-11-10"), ("mixed", mixed, "2012-10-26T11:30:00-04:00")):
        model.save(tmp_path / f"{name}.stbtm")
        stbtm.load(tmp_path / f"{name}.stbtm").export(tmp_path / f"{name}.csv")
        assert pd.read_csv(tmp_path / f"{name}.csv")["time"].iloc[[0, -1]].tolist() == ["2012-10-25", last]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_an_export_reads_back_as_the_same_dates(dated, mixed, tmp_path, suffix):
    lacking = fit(posts_at(["2012-10-25"] * 40 + [None]), timezone="Asia/Tokyo")
    for number, model in enumerate((dated, mixed, lacking)):
        model.export(tmp_path / f"{number}.{suffix}")
        again, columns = stbtm.read_posts(tmp_path / f"{number}.{suffix}"), ["time", "date_only"]
        pd.testing.assert_frame_equal(again[columns], model.posts.read(columns))


def test_the_ledger_names_the_zone_that_was_assumed():
    posts = posts_at(["2012-10-25", "2012-10-25 10:00", "2012-10-25 10:00Z"] * 20)
    table = stbtm.inspect(posts, source_timezone="Asia/Tokyo").ledger.table().set_index("what")
    assert table.loc["time without a zone, read as Asia/Tokyo", "records"] == 20


def test_a_late_day_is_on_the_timeline_after_a_gap(march):
    table = march.timeline(0)
    assert (table["total"].sum(), table["total"].iloc[-1]) == (500, 95)
    assert (table["coverage"] == "gap").sum() == 62
    assert "to 1 Jun 2024" in methods(march)


def test_impossible_dates_are_left_off_and_counted(march):
    assert march.info["off_timeline"] == 300
    assert "300 posts" in methods(march)
    audit = stbtm.inspect(posts_at(clock_times("2024-03-01", 9, 40) + clock_times("2150-03-01", 9, 60)))
    assert findings(audit).set_index("item").loc["impossible dates", "count"] == 60


@pytest.mark.parametrize(("days", "strays", "unit"), [(2, 1, "hour"), (2, 35, "hour"), (30, 35, "day")])
def test_far_strays_neither_coarsen_nor_multiply_the_periods(days, strays, unit):
    audit = stbtm.inspect(
        posts_at(clock_times("2024-03-01", days, 500) + clock_times("2007-03-01 09:00", 2, strays))
    )
    assert (audit.period, audit.over_time["posts"].sum()) == (unit, 500 + strays)
    assert len(audit.over_time) < 200


@pytest.mark.parametrize("end", ["2024/03/10", "2024.3.10", "20240310", " 2024-03-10 ", "2024 03 10"])
def test_an_end_includes_its_day_however_it_is_written(march, end):
    assert len(march.where(end=end).posts) == len(march.where(end="2024-03-10 23:59:59").posts)


def test_a_start_after_the_end_is_an_error(march):
    with pytest.raises(stbtm.InputError, match="after the end"):
        march.where(start="2024-03-11", end="2024-03-10")


def test_a_workbooks_odd_midnight_is_a_clock_time_and_its_many_dates_are_dates(tmp_path):
    clocks = list(pd.date_range("2024-03-01 12:00", periods=48, freq="30min"))
    for more, dates in (([], 0), ([pd.Timestamp("2024-03-05")] * 20, 21)):
        posts_at(clocks + more).to_excel(tmp_path / "posts.xlsx", index=False)
        assert stbtm.read_posts(tmp_path / "posts.xlsx")["date_only"].sum() == dates


def test_a_day_between_gaps_is_drawn_as_a_dot(march):
    figure = all_timelines(march.timeline(), march.bursts(), march.labels)
    dots = [time for trace in figure.data if trace.mode == "markers" for time in trace.x]
    assert list(pd.DatetimeIndex(dots).strftime("%m-%d")) == ["06-01", "06-01"]


@pytest.mark.parametrize(("time", "date_only"), [("2012-10-26", True), ("2012-10-26 00:00", False)])
def test_a_date_to_locate_gets_no_clock(dated, time, date_only):
    asked = as_queries(dated, "a text", None, None, time)
    assert asked["date_only"].tolist() == [date_only]
    assert written_times(asked, dated.info["timezone"])[0].startswith("2012-10-26")
