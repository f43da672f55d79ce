"""Events of any length, in synthetic posts."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from made_up import themed_posts
from planted_bursts import QUAKE, REGULARS, day, everyday, fitted, planted

from stbtm import InputError
from stbtm.bursts.activity import periods_by
from stbtm.bursts.charts import one_timeline
from stbtm.bursts.timeline import periods_offered
from stbtm.charts.wording import period_name
from stbtm.corpus.periods import assign_periods, build_periods
from stbtm.model.cache import Cache


def steady(days, posts=7200, seed=0):
    moments = np.random.default_rng([seed, days]).integers(days * 86400, size=posts)
    return themed_posts(posts, words=3, seed=seed).assign(time=day(0) + pd.to_timedelta(moments, unit="s"))


def listed(model):
    return [(burst.words[0], burst.period, burst.peak) for burst in model.bursts().itertuples()]


@pytest.fixture(scope="module")
def half_a_year():
    """An eclipse on 20 May, and a drought of which four authors a day write in the week of 8 July."""
    drought = [planted(REGULARS[4 * n : 4 * n + 4], 129 + n, lead="drought") for n in range(7)]
    return [steady(184), planted(REGULARS, 80, lead="eclipse"), *drought]


@pytest.mark.parametrize("period", ["hour", "day", "week", "month"])
def test_each_event_is_listed_once_at_its_own_scale_whatever_the_models_period(half_a_year, period):
    model = fitted(*half_a_year, period=period)
    assert listed(model) == [("eclipse", "day", day(80)), ("drought", "week", day(129))]


def test_an_event_of_one_hour_is_found_in_a_model_of_days():
    event = planted(REGULARS, 1).assign(time=day(1.5) + pd.to_timedelta(np.arange(60), unit="min"))
    assert listed(fitted(steady(3), event, period="day")) == [("earthquake", "hour", day(1.5))]


@pytest.mark.parametrize("days", [3, 40, 400])
def test_steady_posts_have_no_burst_at_any_scale(days):
    assert listed(fitted(steady(days))) == []


def test_a_months_name_in_its_month_is_no_event():
    posts = [planted(REGULARS, 8, lead="march"), planted(REGULARS, 14, lead="august")]
    assert [word for word, *_ in listed(fitted(everyday(), *posts)) if word in ("march", "august")] == [
        "august"
    ]


def test_the_peak_is_the_top_of_the_curve_and_not_the_sharpest_rise():
    days = [planted(REGULARS * times, 8 + n, seed=n) for n, times in enumerate([1, 2, 3, 4, 1])]
    model = fitted(everyday(), *days, keep_repeats=True)
    burst = model.bursts().iloc[0]
    assert (burst["start"], burst["peak"]) == (day(8), day(11))
    assert model.timeline(burst["topic"]).set_index("time")["posts"].idxmax() == day(11)


def test_a_diamond_sits_on_the_busiest_day_of_its_week(half_a_year):
    model = fitted(*half_a_year)
    burst, timeline = model.bursts().iloc[1], model.timeline()
    week = timeline[(timeline["topic"] == burst["topic"]) & timeline["time"].between(day(129), day(135))]
    assert one_timeline(timeline, model.bursts()[1:], burst["topic"]).data[-1].y == week["posts"].max()


@pytest.mark.parametrize("headline", ["mayor resigns", "mayor quits office", "mayor quits office town{}"])
def test_a_short_headline_from_many_accounts_is_no_burst(headline):
    copies = planted(REGULARS[:21], 14).assign(text=[headline.format(chr(97 + n)) for n in range(21)])
    model = fitted(everyday(), copies, planted(REGULARS[30:50], 8, lead="hurricane"))
    assert listed(model) == [("hurricane", "day", day(8))]


def test_the_first_sample_post_is_a_sentence():
    event = planted(REGULARS, 8)
    event.loc[0, "text"] = "earthquake\n.\n.\n.\n.\n" + " ".join(f"#{word}" for word in QUAKE)
    event.loc[1, "text"] = "EARTHQUAKE"
    event.loc[2, "text"] = "An earthquake has us shaking, with sirens and rubble near the epicenter"
    assert fitted(everyday(), event).burst_posts(0, 1)["text"].tolist() == [event["text"][2]]


def test_months_follow_the_local_calendar():
    times = pd.Series(pd.to_datetime(["2024-02-01 04:59", "2024-02-01 05:00", "2024-04-30 12:00"], utc=True))
    periods = build_periods(times, "month", "America/New_York")
    assert [period_name(start, "month") for start in periods.starts[[0, -1]]] == ["Jan 2024", "Apr 2024"]
    assert periods.of_post.tolist() == [0, 1, 3]
    assert assign_periods(periods, times + pd.Timedelta(days=1)).tolist() == [1, 1, -1]


def test_a_timeline_by_months_counts_each_calendar_month():
    posts = steady(122)
    model = fitted(posts, keep_repeats=True)
    assert "month" in periods_offered(model)
    months = model.where(end="2024-06-30").timeline(0, "month")
    assert months["all_posts"].tolist() == posts.groupby(posts["time"].dt.month).size().tolist()
    assert months["coverage"].tolist() == ["whole"] * 4


def test_a_shared_copy_by_weeks_has_no_months():
    with pytest.raises(InputError, match="only the week"):
        fitted(steady(122), period="week").shareable().timeline(period="month")


@pytest.mark.parametrize(
    ("first", "zone"),
    [
        ("2024-03-25", "Australia/Lord_Howe"),
        ("2024-03-25", "Asia/Kathmandu"),
        ("1883-11-10", "America/Chicago"),
    ],
)
def test_other_periods_are_those_that_every_posts_own_time_gives(first, zone):
    """Clocks that change by half an hour, lie a quarter off, or go by the sun."""
    seconds = pd.Series(np.random.default_rng(0).integers(30 * 86400, size=3000))
    times = (pd.Timestamp(first, tz="UTC") + pd.to_timedelta(seconds, unit="s")).mask(seconds % 10 == 0)
    corpus = SimpleNamespace(
        time=times.dt.tz_convert(None).to_numpy("datetime64[us]"),
        periods=build_periods(times, "day", zone),
        date_only=np.zeros(len(times), bool),
    )
    for unit in ("hour", "week", "month"):
        found = periods_by(SimpleNamespace(corpus=corpus, cache=Cache(), cache_key=None), unit)
        expected = build_periods(times, unit, zone)
        assert found.starts.equals(expected.starts)
        assert np.array_equal(found.of_post, expected.of_post)
