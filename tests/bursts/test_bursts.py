from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_up import THEMES
from planted_bursts import QUAKE, REGULARS, day, everyday, fitted, planted, two_events
from scipy import sparse
from scipy.stats import binomtest, chi2_contingency

from stbtm import InputError
from stbtm.bursts.activity import AuthorPeriods
from stbtm.bursts.baseline import predict_words
from stbtm.bursts.charts import all_timelines, one_timeline
from stbtm.bursts.rising import g_statistic
from stbtm.bursts.tables import burst_places
from stbtm.model.cache import Cache


@pytest.fixture(scope="module")
def model():
    return two_events()


def without(posts, start, end):
    return posts[~posts["time"].between(day(start), day(end))]


def peaks(model):
    return [(burst.words[0], burst.peak) for burst in model.bursts().itertuples()]


def test_planted_events_are_found_with_their_day_and_word(model):
    assert peaks(model) == [("eclipse", day(14)), ("earthquake", day(8))]
    assert model.bursts()[["posts", "authors"]].to_numpy().tolist() == [[60, 60], [20, 20]]


def test_an_event_of_one_town_is_local_and_one_of_all_towns_is_widespread(model):
    assert model.bursts()["reach"].tolist() == ["widespread", "local"]
    assert model.bursts()["where"][1] == "Denver"
    places = burst_places(model, 1)
    assert places[["name", "posts", "authors", "share"]].to_numpy().tolist() == [["Denver", 20, 20, 1]]
    assert places["lift"][0] == pytest.approx(3)


def test_an_event_is_local_among_places_that_have_only_names():
    posts = pd.concat([everyday(), planted(REGULARS[1::3], 8)])
    model = fitted(posts.assign(place="Town " + posts["lat"].astype(str)).drop(columns=["lat", "lon"]))
    assert model.bursts()[["reach", "where"]].to_numpy().tolist() == [["local", "Town 39.74"]]


def test_sample_posts_hold_the_rising_word_and_have_different_authors(model):
    posts = model.burst_posts(1, 10)
    assert posts["text"].str.contains("earthquake").all()
    assert posts["user"].nunique() == 10


def test_qus_score_is_the_topics_rise_over_the_day_before(model):
    burst = model.bursts().iloc[0]
    posts = model.timeline(burst["topic"]).set_index("time")["posts"]
    assert burst["paper_score"] == (posts[day(14)] - posts[day(13)] + 1) / (posts[day(13)] + 1)


def test_sorting_by_qus_score_keeps_the_ids():
    flood = planted(REGULARS[:30] * 10, 8)
    model = fitted(everyday(), flood, planted(REGULARS, 14, lead="eclipse"))
    assert model.bursts("paper_score")["burst"].tolist() == [1, 0]


@pytest.mark.parametrize("burst", [-1, 2, 0.5, "0"])
def test_an_unknown_burst_is_refused(model, burst):
    with pytest.raises(InputError, match="no burst"):
        model.burst_posts(burst)


def test_a_merge_needs_no_new_search_and_gives_what_one_would(model, monkeypatch):
    rose = model.bursts()["topic"][0]
    topics = [model.topic_ids[model.topic_ids != rose][0], rose]
    expected = replace(model, fit=replace(model.fit, cache=Cache())).merge(topics).bursts()
    monkeypatch.delattr("stbtm.bursts.stories.find_rising_words")
    pd.testing.assert_frame_equal(model.merge(topics).bursts(), expected)
    assert expected["topic"][0] == topics[0]


def test_a_filter_takes_its_bursts_away(model):
    first, last = sorted(model.bursts()["peak"])
    assert model.where(end=last - pd.Timedelta(days=1)).bursts()["peak"].tolist() == [first]


def test_neighbouring_days_are_one_event():
    days = [planted(REGULARS[:25], 8), planted(REGULARS, 9), planted(REGULARS[:30], 10)]
    table = fitted(everyday(), *days).bursts()
    assert table[["start", "peak", "end"]].to_numpy().tolist() == [[day(8), day(9), day(10)]]


def test_an_event_does_not_hide_another_a_few_days_later():
    model = fitted(everyday(), planted(REGULARS, 8), planted(REGULARS[:20], 11))
    assert peaks(model) == [("earthquake", day(8)), ("earthquake", day(11))]


def test_retweets_count_as_posts_of_a_burst():
    event = planted(REGULARS[:30], 8)
    event.loc[0, "text"] += " powder slope lodge summit"
    retweets = planted(REGULARS[30:], 8).assign(text="RT @author0: " + event["text"][0], behavior="retweet")
    assert fitted(everyday(), event, retweets).bursts()["posts"].tolist() == [60]


def test_a_long_name_scores_as_one_word():
    scores = [
        fitted(everyday(), planted(REGULARS[:20], 8, lead=lead)).bursts()["score"][0]
        for lead in ("earthquake", "great earthquake")
    ]
    assert scores[1] == pytest.approx(scores[0], rel=0.15)


def test_an_event_is_found_where_no_author_returns():
    posts = pd.concat([everyday(), planted(REGULARS * 2, 8)]).drop(columns="user")
    assert peaks(fitted(posts)) == [("earthquake", day(8))]


@pytest.mark.parametrize(("on_day", "found"), [(2, False), (3, True)])
def test_scoring_starts_after_three_periods(on_day, found):
    assert bool(peaks(fitted(everyday(), planted(REGULARS, on_day)))) == found


def spam(template):
    slots = np.random.default_rng(0).choice(QUAKE + THEMES["food"].split(), (60, 2))
    return planted(REGULARS, 8).assign(text=[template.format(*pair) for pair in slots])


def newcomers():
    return [planted([f"new{number}" for number in range(200)], each) for each in range(10, 20)]


def doubled():
    more = everyday(seed=1)
    return more[more["time"] >= day(10)]


NO_EVENTS = {
    "nothing": lambda: [everyday()],
    "one prolific account": lambda: [everyday(), planted(["author0"] * 300, 8)],
    "one text from many accounts": lambda: [everyday(), spam("win free tickets click claim prize today {}")],
    "a short template with slots": lambda: [everyday(), spam("win {} tickets claim {} prize")],
    "a doubling of volume": lambda: [everyday(), doubled()],
    "a gap": lambda: [without(everyday(), 8, 11)],
    "a weekly habit": lambda: [everyday(), *(planted(REGULARS, each) for each in (4, 11, 18))],
    "a new group of users": lambda: [everyday(), *newcomers()],
}


@pytest.mark.parametrize("case", NO_EVENTS)
def test_this_is_no_burst(case):
    assert peaks(fitted(*NO_EVENTS[case]())) == []


def test_copies_make_no_burst_even_in_a_model_that_was_fitted_on_them():
    assert (
        peaks(fitted(everyday(), spam("win free tickets click claim prize today {}"), keep_repeats=True))
        == []
    )


def test_an_event_is_found_among_newcomers_and_a_habit():
    habit = [planted(REGULARS, each, ["kickoff", "goal", "referee"], "football") for each in (5, 12, 19)]
    model = fitted(everyday(), *newcomers(), *habit, planted(REGULARS, 12, lead="eclipse"))
    assert peaks(model) == [("eclipse", day(12))]


def test_a_partly_collected_day_is_marked_and_not_scored():
    model = fitted(without(pd.concat([everyday(), planted(REGULARS * 2, 19)]), 19.4, 20))
    assert model.timeline(0)["coverage"].tolist() == ["whole"] * 19 + ["partial"]
    assert peaks(model) == []


def test_a_trickle_on_the_last_day_is_partial():
    model = fitted(everyday(), planted(REGULARS[:30], 20))
    assert model.timeline(0)["coverage"].tolist() == ["whole"] * 20 + ["partial"]


def test_a_gap_is_drawn_as_a_gap():
    model = fitted(without(everyday(), 8, 11))
    timeline = model.timeline()
    assert timeline.query("coverage == 'gap'")["time"].unique().tolist() == [day(8), day(9), day(10)]
    line = one_timeline(timeline, model.bursts(), 0).data[0]
    assert np.flatnonzero(np.isnan(line.y)).tolist() == [8, 9, 10]


def test_predictions_equal_a_plain_loop_over_authors():
    random = np.random.default_rng(0)
    said = (random.random((30, 12, 8)) < 0.6) & (random.random((30, 12, 1)) < 0.8)  # authors, days, words
    writer, period = np.nonzero(said.any(axis=2))
    uses = sparse.csr_array(said[writer, period].astype(np.float32))
    baseline = predict_words(uses, AuthorPeriods(None, writer, period), np.ones(12, bool))
    for today in range(3, 12):
        observed, expected = np.zeros(8), np.zeros(8)
        for author in said:
            past = author[max(0, today - 7) : today].sum(axis=0)
            if past.any():
                observed += author[today]
                expected += past * min(author[today].sum() / past.sum(), 2)
        assert baseline.observed.toarray()[today] == pytest.approx(observed)
        assert baseline.expected.toarray()[today] == pytest.approx(
            expected * observed.sum() / expected.sum(), rel=1e-4
        )


def test_the_score_is_the_g_statistic_of_two_rates():
    g = chi2_contingency([[30, 10**8], [35, 7 * 10**8]], correction=False, lambda_="log-likelihood").statistic
    assert g_statistic(np.array(30.0), np.array(5.0), np.array(7.0)) == pytest.approx(g, rel=1e-4)


@pytest.mark.parametrize(("period", "frequency"), [("hour", "h"), ("day", "D"), ("week", "W")])
def test_a_timeline_counts_posts_and_authors_by_any_period(model, period, frequency):
    posts = model.counted.read().assign(topic=model.counted.topic)
    groups = posts.groupby(posts["time"].dt.tz_localize(None).dt.to_period(frequency))
    timeline = model.timeline(1, period).query("total > 0")
    assert timeline["posts"].tolist() == groups["topic"].agg(lambda topics: (topics == 1).sum()).tolist()
    assert timeline["authors"].tolist() == groups["user"].nunique().tolist()


def test_the_interval_is_wilsons_for_independent_posts():
    row = fitted(everyday().drop(columns="user")).timeline(0).iloc[5]
    interval = binomtest(row["posts"], row["total"]).proportion_ci(method="wilson")
    assert (row["low"], row["high"]) == pytest.approx(tuple(interval), abs=1e-3)  # t, and not z


def test_the_interval_is_that_of_shares(model):
    by_day = model.shares("day").sort_values(["topic", "day"])
    np.testing.assert_allclose(model.timeline()[["low", "high"]], by_day[["low", "high"]])


def test_an_authors_repeated_posts_do_not_narrow_the_interval():
    once, thrice = (fitted(*[everyday()] * times).timeline() for times in (1, 3))
    assert (thrice["high"] - thrice["low"]).mean() == pytest.approx(
        (once["high"] - once["low"]).mean(), rel=0.03
    )


def test_theta_is_offered_only_for_the_models_own_period(model):
    assert (
        model.timeline(2, estimate="theta")["share"].tolist() == model.estimates.time_topic[:20, 2].tolist()
    )
    with pytest.raises(InputError, match="its own period"):
        model.timeline(period="week", estimate="theta")


def test_a_filter_to_a_bursts_own_day_keeps_it(model):
    alone = model.where(start="2024-03-15", end="2024-03-15")
    pd.testing.assert_frame_equal(alone.bursts(), model.bursts().head(1))


def test_dates_cut_a_burst_to_its_periods_and_posts_within_them():
    days = [planted(REGULARS[:25], 8), planted(REGULARS, 9), planted(REGULARS[:30], 10)]
    late = fitted(everyday(), *days).where(start="2024-03-11 12:00")
    posts = int((days[2]["time"] >= day(10.5)).sum())
    assert late.bursts()[["start", "peak", "end", "posts"]].to_numpy().tolist() == [[*[day(10)] * 3, posts]]
    assert late.burst_places(0)["posts"].sum() == posts
    assert late.burst_posts(0, 99)["time"].min() >= day(10.5)


@pytest.mark.parametrize("estimate", ["posts", "theta"])
def test_a_timeline_leaves_off_the_days_outside_the_filter(model, estimate):
    found = model.where(start="2024-03-05", end="2024-03-07").timeline(1, estimate=estimate)
    whole = model.timeline(1, estimate=estimate)[4:7].reset_index(drop=True)
    bounds = whole.columns.intersection(["low", "high"])  # they take authors' likeness from all chosen posts
    pd.testing.assert_frame_equal(found.drop(columns=bounds), whole.drop(columns=bounds))
    pd.testing.assert_frame_equal(found[bounds], whole[bounds], atol=0.01)


def test_a_week_that_the_filter_cuts_is_partial(model):
    weeks = model.where(start="2024-03-04", end="2024-03-12").timeline(0, "week")
    assert weeks["coverage"].tolist() == ["whole", "partial"]


def test_dates_beyond_the_posts_give_an_empty_timeline_that_can_be_drawn(model):
    none = model.where(start="2025")
    assert none.timeline().empty and none.bursts().empty
    assert not len(one_timeline(none.timeline(), none.bursts(), 0).data[0].x)
    assert all_timelines(none.timeline(), none.bursts(), none.labels).layout.meta == ()


def test_a_timeline_counts_the_posts_without_a_topic_apart(model):
    model = model.counting("all")
    whole, table = model.timeline(0), model.hide(0).timeline(1)
    assert table["all_posts"].tolist() == whole["total"].tolist()
    assert table["total"].tolist() == (whole["total"] - whole["posts"]).tolist()


def test_a_shared_copy_has_no_authors_intervals_or_finer_periods(model):
    shared = model.shareable()
    table = shared.timeline()
    assert table["posts"].tolist() == model.timeline()["posts"].tolist()
    assert table[["authors", "low", "high"]].isna().all(axis=None)
    assert "author" not in one_timeline(table, shared.bursts(), 0, "share").to_json()
    with pytest.raises(InputError, match="only the day"):
        shared.timeline(period="hour")
