import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from stbtm.errors import InputError
from stbtm.reading import read_posts


def read(options=None, **columns):
    rows = len(next(iter(columns.values())))
    return read_posts(pd.DataFrame({"text": ["hello"] * rows, **columns}), **options or {})


@pytest.mark.parametrize(
    ("text", "behavior", "targets"),
    [
        ("RT @Ann: hello @bob", "retweet", "ann bob"),
        ("“@ann: hello” so true", "retweet", "ann"),
        (" @Ann @bob @ANN yes", "reply", "ann bob"),
        ("lunch with @ann.Then home", "mention", "ann"),
        ("thanks @ann.bsky.social!", "mention", "ann.bsky.social"),
        ("你好@ann", "mention", "ann"),
        ("@ the beach, tod@s, mail ann@example.com", "post", ""),
    ],
)
def test_the_text_tells_behavior_and_targets(text, behavior, targets):
    assert read(text=[text]).loc[0, ["behavior", "targets"]].tolist() == [behavior, targets]


@given(st.lists(st.text("aB_@ ,", max_size=12), max_size=6))
def test_targets_agree_with_a_plain_search(texts):
    expected = [" ".join(dict.fromkeys(re.findall(r"(?<!\w)@(\w+)", text.lower()))) for text in texts]
    assert list(read(text=texts).targets) == expected


def test_a_behavior_column_keeps_its_own_kinds_and_gaps_fall_to_the_text():
    posts = read(behavior=["RT", "Original", "replied_to", "Share", "like", None], text=["@a hi"] * 6)
    assert list(posts.behavior) == ["retweet", "post", "reply", "share", "like", "reply"]


def test_a_type_column_is_the_behavior_only_if_it_names_acts():
    assert list(read(type=["comment", "Repost"]).behavior) == ["comment", "retweet"]
    assert list(read(type=["photo", "video"]).behavior) == ["post", "post"]


def test_marker_columns_give_behavior_and_targets():
    posts = read(
        is_retweet=[True, False, False],
        in_reply_to_screen_name=["Ann", "Bob", "NA"],
        mentions=["['cy', 'Di']", "[]", "0"],
        retweeted=[True] * 3,
    )
    assert list(posts.behavior) == ["retweet", "reply", "post"]
    assert list(posts.targets) == ["ann cy di", "bob", ""]


def test_the_account_id_stands_in_for_a_missing_handle():
    assert list(read(screen_name=["Nan", None], user_id=[None, 12345678901.0]).user) == ["nan", "12345678901"]


def test_entities_are_undone_once():
    posts = read(text=["&amp;lt; &gt;", "it&#39;s &amp;amp;", "x?a=1&copy=2"])
    assert list(posts.text) == ["&lt; >", "it's &amp;", "x?a=1&copy=2"]


def test_a_frame_keeps_every_row_in_order():
    frame = pd.DataFrame({"id": [7, 7, None], "text": ["b", "b", None]}, index=[5, 2, 9])
    assert list(read_posts(frame).text) == ["b", "b", ""]


def test_reading_posts_again_changes_nothing(tmp_path):
    posts = read(
        {"keep": "all"},
        text=["&amp;amp;", "@ann hi", None],
        behavior=["share", "post", None],
        in_reply_to_screen_name=["bob", None, None],
        created_at=["2024-01-02T10:00:00.5Z", None, None],
    )
    assert_frame_equal(read_posts(posts), posts)
    posts.to_csv(tmp_path / "posts.csv", index=False)
    assert_frame_equal(read_posts(tmp_path / "posts.csv", keep="all"), posts)


def test_columns_choose_a_field_or_switch_it_off():
    options = {"columns": {"text": "place", "user": "", "lat": None}}
    posts = read(options, place=["words"], user=["ann"], user_id=[1], lat=[1], lon=[2])
    assert posts.text[0] == "words"
    assert posts.loc[0, ["user", "lat", "lon", "place"]].isna().all()


def test_a_venue_is_the_place_and_a_profile_location_is_not():
    assert read(place=["Paris"], venue_name=["Louvre"]).place[0] == "Louvre"
    assert read(location=["the moon"]).place.isna().all()


def test_kept_columns_come_as_text_and_hide_no_field():
    posts = read({"keep": ["likes", "text"]}, likes=[3], text=["&lt;"])
    assert posts.loc[0, ["text", "likes", "text (original)"]].tolist() == ["<", "3", "&lt;"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": {"txt": "text"}}, "'txt' is no field"),
        ({"columns": {"user": "who"}}, "no column 'who' for the user"),
        ({"keep": ["lang"]}, "no column 'lang' to keep"),
        ({"dayfirst": True}, "no option 'dayfirst'.*day_first"),
        ({"source_timezone": "Mars"}, "no time zone"),
        ({"encoding": "morse"}, "no encoding"),
    ],
)
def test_a_wrong_option_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        read(options, text=["a"])


@pytest.mark.parametrize(
    "spelling",
    [
        "2012-10-29T20:05:00Z",
        "2012-10-29 16:05:00.000-04:00",
        "2012-10-30 01:35:00 +0530",
        "2012-10-29 20:05:00 UTC",
        "2012/10/29 20:05",
        "20121029T200500Z",
        "Mon Oct 29 20:05:00 +0000 2012",
        "Mon Oct 29 13:05:00 PDT 2012",
        "Mon, 29 Oct 2012 20:05:00 GMT",
        "Mon Oct 29 2012 21:05:00 GMT+0100 (Central European Time)",
        "8:05 PM - 29 Oct 2012",
        "October 29th, 2012 at 8:05pm",
        "29.10.2012 20:05",
        "10/29/12 8:05:00 PM",
        "1351541100",
        1351541100.0,
        1351541100000,
        "41211.836805556",
        pd.Timestamp("2012-10-29 16:05", tz="America/New_York"),
        pd.Timestamp("2012-10-29 20:05"),
    ],
    ids=str,
)
def test_every_spelling_gives_the_same_time(spelling):
    times = read(time=[spelling, None]).time
    assert times[0] == pd.Timestamp("2012-10-29 20:05Z")
    assert pd.isna(times[1])


def test_day_and_month_are_never_guessed():
    with pytest.raises(InputError, match=r"'01/02/2024'.*day_first="):
        read(time=["01/02/2024"])
    assert read({"day_first": True}, time=["01/02/2024"]).time[0].month == 2
    assert read({"day_first": False}, time=["01/02/2024"]).time[0].month == 1


def test_dates_in_both_orders_are_refused():
    with pytest.raises(InputError, match="day_first="):
        read(time=["13/01/2024", "01/13/2024"])


def test_only_times_without_a_zone_take_the_source_timezone():
    posts = read(
        {"source_timezone": "Asia/Tokyo"}, time=["2024-01-02 09:00", "2024-01-02 00:00Z", "1704153600"]
    )
    assert set(posts.time) == {pd.Timestamp("2024-01-02 00:00Z")}


def test_a_date_column_and_a_clock_column_are_joined():
    assert read(date=["2024-01-02"], time=["12:30 AM"]).time[0] == pd.Timestamp("2024-01-02 00:30Z")
