import json
import socket
import time
from datetime import timedelta

import pandas as pd
import pytest
from bluesky_stand_in import START, BlueskyStandIn, did_of

import stbtm
from stbtm.collecting import bluesky as collector
from stbtm.collecting import jetstream, waiting
from stbtm.collecting.store import read_collection
from stbtm.reading.side_tables import read_follows

ACCOUNTS = ["ferry.test", "harbor.test", "tide.test"]


@pytest.fixture
def bluesky(monkeypatch):
    monkeypatch.setattr(waiting, "PAUSES", (0, 0, 0))
    monkeypatch.setattr(jetstream, "BATCH_SECONDS", 0.05)
    with BlueskyStandIn(page_size=3) as server:
        yield server


@pytest.fixture
def collect(bluesky, tmp_path):
    return lambda **options: stbtm.collect("bluesky", tmp_path / "posts", server=bluesky.url, **options)


@pytest.fixture
def written(bluesky):
    """Seven posts of each account, which follow one another and four more."""
    for account in ACCOUNTS:
        for other in [*ACCOUNTS, *(f"other{number}.test" for number in range(4))]:
            if other != account:
                bluesky.follow(account, other)
    posts = [(account, f"news {number} of {account}") for number in range(7) for account in ACCOUNTS]
    return [bluesky.post(*post)["record"]["text"] for post in posts]


def records(collection):
    return [json.loads(line) for line in collection.posts_file.read_bytes().splitlines()]


def texts(collection):
    return [each["post"]["record"]["text"] for each in records(collection)]


def test_feeds_and_follows_open_as_they_are(bluesky, collect, written):
    first = bluesky.feeds[did_of("tide.test")][-1]["post"]
    bluesky.post("ferry.test", "an answer", reply_to=first)
    bluesky.repost("ferry.test", first)
    bluesky.repost("harbor.test", first)
    collection = collect(accounts=ACCOUNTS)
    assert records(collection) == [item for name in ACCOUNTS for item in bluesky.feeds[did_of(name)]]
    posts = stbtm.read_posts(collection.posts_file)
    assert posts["user"].value_counts().to_dict() == {"ferry.test": 9, "harbor.test": 8, "tide.test": 7}
    assert posts["behavior"].value_counts()[["retweet", "reply"]].tolist() == [2, 1]
    follows = read_follows(collection.follows_file)
    assert follows["follower"].value_counts().to_dict() == dict.fromkeys(ACCOUNTS, 6)
    assert (collection.posts, collection.follows, collection.finished) == (24, 18, True)


@pytest.mark.parametrize("link", [0, 1], ids=["list", "starter pack"])
def test_the_members_of_a_list_are_collected(bluesky, collect, written, link):
    links = bluesky.make_list("maker.test", ["quiet.test", "still.test", *ACCOUNTS])
    bluesky.post("maker.test", "not a member")
    with pytest.raises(stbtm.InputError, match="no list or starter pack"):
        collect(account_list=links[link] + "x")
    collection = collect(account_list=links[link] + "?ref=share", follows=False)
    assert sorted(texts(collection)) == sorted(written)
    assert collection.follows_file is None


@pytest.mark.parametrize(
    "name",
    ["@Ferry.Test", "https://bsky.app/profile/ferry.test/", did_of("ferry.test"), "\u202a@ferry.test\u202c"],
)
def test_an_account_may_be_named_as_it_is_copied(collect, written, name):
    collection = collect(accounts=f"{name}, ferry.test, typo.test", follows=False)
    assert (collection.posts, collection.left_out) == (7, {collector.NOT_FOUND: ["typo.test"]})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"accounts": "ferry"}, "in full"),
        ({"accounts": "typo.test"}, "were not found"),
        ({"account_list": "https://go.bsky.app/abc"}, "copy the address"),
    ],
)
def test_a_wrong_name_is_explained_and_does_not_use_up_the_folder(collect, written, options, message):
    with pytest.raises(stbtm.InputError, match=message):
        collect(**options)
    assert collect(accounts="ferry.test", follows=False).posts == 7


def test_nothing_is_kept_of_an_account_that_asks_not_to_be_shown(bluesky, collect):
    secret = bluesky.post("private.test", "a secret")
    bluesky.account("private.test", hidden=True)
    bluesky.post("ferry.test", "an answer", reply_to=secret)
    bluesky.post("ferry.test", "a quote", quoting=secret)
    bluesky.repost("ferry.test", secret)
    bluesky.follow("ferry.test", "private.test")
    bluesky.follow("ferry.test", "tide.test")
    collection = collect(accounts=["private.test", "ferry.test"])
    assert texts(collection) == ["a quote", "an answer"]
    kept = collection.posts_file.read_text("utf-8") + collection.follows_file.read_text("utf-8")
    assert "secret" not in kept and "private.test" not in kept and "tide.test" in kept
    assert collection.left_out == {collector.HIDDEN: ["private.test"]}


def test_a_limit_keeps_the_newest_and_can_be_raised(collect, written):
    newest_first = [text for text in reversed(written) if "ferry" in text]
    for limit in (2, 3, 5, 100):
        assert texts(collect(accounts="ferry.test", limit=limit, follows=False)) == newest_first[:limit]


def test_paging_stops_at_the_first_day(bluesky, collect):
    old = bluesky.post("tide.test", "old, but reposted lately", START - timedelta(days=99))
    for day in range(-20, 2):
        bluesky.post("ferry.test", f"day {day}", START + timedelta(days=day))
    bluesky.repost("ferry.test", old)
    collection = collect(accounts="ferry.test", since=START.date(), follows=False)
    assert texts(collection) == ["old, but reposted lately", "day 1", "day 0"]
    assert len(bluesky.requests) == 3


def test_faults_that_pass_change_nothing(bluesky, collect, written):
    bluesky.faults = {0: "drop", 2: "empty", 3: (429, {}), 4: (502, {}), 6: "drop", 7: (503, {}), 17: "empty"}
    collection = collect(accounts=ACCOUNTS)
    assert (sorted(texts(collection)), collection.follows, bluesky.faults) == (sorted(written), 18, {})


@pytest.mark.parametrize("source", [{"accounts": "ferry.test"}, {"stream": True}])
@pytest.mark.parametrize("header", ["Retry-After", "RateLimit-Reset"])
def test_a_rate_limit_is_waited_for_and_the_wait_can_be_stopped(bluesky, collect, header, source):
    def stop_when_waiting(progress):
        if progress.stage.startswith("Waiting"):
            assert 1000 < progress.total <= 1800
            raise stbtm.Cancelled

    bluesky.faults = {0: (429, {header: str(1800 if header == "Retry-After" else int(time.time()) + 1800)})}
    with pytest.raises(stbtm.Cancelled):
        collect(**source, progress=stop_when_waiting)
    assert len(bluesky.requests) == 1


@pytest.mark.parametrize("cut", [2, 4, 11])
def test_it_goes_on_after_an_outage(bluesky, collect, written, tmp_path, cut):
    bluesky.faults = dict.fromkeys(range(cut, cut + 4), "drop")
    with pytest.raises(stbtm.InputError, match=r"does not answer\. What was collected is kept"):
        collect(accounts=ACCOUNTS)
    assert not read_collection(tmp_path / "posts").finished
    collection = collect(accounts=ACCOUNTS)
    assert sorted(texts(collection)) == sorted(written)
    assert len(pd.read_csv(collection.follows_file)) == 18
    assert len(bluesky.requests) == 4 + 2 + 3 * (
        3 + 3
    )  # the failures, the profiles twice, and each page once


@pytest.mark.parametrize("source", [{"accounts": "ferry.test"}, {"stream": True}])
def test_a_redirect_is_not_followed(bluesky, collect, source):
    with BlueskyStandIn() as other:
        bluesky.faults = {
            0: (302, {"Location": other.url.replace("http", "ws" if "stream" in source else "http")})
        }
        with pytest.raises(stbtm.InputError, match="which was not asked"):
            collect(**source)
    assert other.requests == []


@pytest.mark.parametrize(
    ("status", "message"), [(200, "as Bluesky does"), (404, "as Bluesky does"), (401, "login")]
)
def test_another_kind_of_server_is_named_at_once(bluesky, collect, status, message):
    bluesky.faults = {0: (status, {})}
    with pytest.raises(stbtm.InputError, match=message):
        collect(accounts="ferry.test")
    assert len(bluesky.requests) == 1


@pytest.mark.parametrize(
    ("keyword", "found", "missed"),
    [
        ("rain", "RAIN, again", "the train"),
        ("rain", "#Rain", "rainbow"),
        ("#rain", "so much #rain", "rain"),
        ("evacu*", "Evacuated!", "reevacuated"),
        ('"no power"', "no\npower here", "no powerful"),
        ("straße", "STRASSE", "straßen"),
        ("café", "cafe\u0301", "cafe"),
        ("地震", "大きな地震です", "地面"),
        ("AI", "生成ＡＩの話", "said"),
        ("c++", "I like C++.", "c"),
    ],
)
def test_keywords_are_whole_words(keyword, found, missed):
    passes = jetstream.Filter([keyword], []).passes
    assert (passes({"text": found}), passes({"text": missed})) == (True, False)


def test_the_stream_is_filtered_and_opens_as_it_is(bluesky, collect):
    bluesky.account("private.test", hidden=True)
    bluesky.post("private.test", "storm in secret")
    bluesky.post("gone.test", "storm of an unknown author")
    del bluesky.profiles[did_of("gone.test")]
    for text, language in [
        ("storm", "de"),
        ("storm one", "en-GB"),
        ("calm", "en"),
        ("storm", "enm"),
        ("flood", "en"),
    ]:
        bluesky.post("ferry.test", text, language=language)
    collection = collect(stream=True, keywords="storm, flood", languages="en", limit=2)
    assert texts(collection) == ["storm one", "flood"]
    last = records(collection)[-1]
    assert {**last["event"], "record": last["post"]["record"]} == bluesky.events[-1]
    posts = stbtm.read_posts(collection.posts_file)
    assert posts[["user", "text"]].to_numpy().tolist() == [
        ["ferry.test", "storm one"],
        ["ferry.test", "flood"],
    ]


def test_the_stream_goes_on_after_cuts_and_at_a_higher_limit(bluesky, collect, written):
    bluesky.stream_cuts, bluesky.faults = [2, 0, 3, 2, 2, 2], {0: (503, {})}
    assert texts(collect(stream=True, limit=10)) == written[:10]
    assert texts(collect(stream=True, limit=21)) == written


@pytest.mark.parametrize("is_saved", [False, True])
def test_what_is_withdrawn_while_streaming_is_dropped(bluesky, collect, written, is_saved):
    regretted = bluesky.post("ferry.test", "regretted")
    if is_saved:
        assert collect(stream=True, limit=22).posts == 22
    bluesky.delete(regretted)
    bluesky.hide("harbor.test")
    bluesky.deactivate("tide.test")
    bluesky.post("harbor.test", "after hiding")
    later = [bluesky.post("ferry.test", f"later {number}")["record"]["text"] for number in range(16)]
    assert texts(collect(stream=True, limit=23)) == [text for text in written if "ferry" in text] + later


def test_a_quiet_stream_ends_in_time(collect):
    collection = collect(stream=True, minutes=0.002)
    assert (collection.posts, collection.finished) == (0, True)


def test_a_gap_that_cannot_be_filled_is_told(bluesky, collect, written):
    assert collect(stream=True, limit=3).notes == []
    bluesky.oldest_event = 11
    collection = collect(stream=True, limit=5)
    assert texts(collection) == written[:3] + written[10:12]
    assert "are missing" in collection.notes[0]


def test_the_stream_is_not_kept_where_accounts_wishes_are_unknown(bluesky, collect, written):
    bluesky.has_profiles = False
    with pytest.raises(stbtm.InputError, match="ask not to be shown"):
        collect(stream=True, limit=3)
    with BlueskyStandIn() as profiles:
        profiles.profiles = bluesky.profiles
        assert texts(collect(stream=True, limit=3, profile_server=profiles.url)) == written[:3]


@pytest.mark.parametrize("source", [{"accounts": "ferry.test"}, {"stream": True}])
def test_a_mistyped_server_is_named_at_once(collect, monkeypatch, source):
    def not_found(*_, **__):
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", not_found)
    with pytest.raises(stbtm.InputError, match="cannot be reached"):
        collect(**source)


def test_records_that_break_the_schema_do_not_end_the_stream(bluesky, collect):
    odd = [
        {"author": "me"},
        {"labels": "none"},
        {"labels": {"values": [3, {"val": []}]}},
        {"langs": 3},
        {"text": 3},
    ]
    for number, fields in enumerate(odd):
        bluesky.post("ferry.test", f"odd {number}")["record"].update(fields)
    bluesky.post("ferry.test", "plain")
    assert texts(collect(stream=True, limit=5)) == ["odd 0", "odd 1", "odd 2", "odd 3", "plain"]


def test_real_feed_items_are_kept_whole(bluesky, collect, real_data):
    items = json.loads((real_data / "formats/bluesky_feed/feed_items.json").read_bytes())
    views = json.loads((real_data / "formats/bluesky_posts/post_views.json").read_bytes())
    items += [{"post": view} for view in views]
    bluesky.feeds[bluesky.account("ferry.test")["did"]] = items
    kept = records(collect(accounts="ferry.test", since="2020-01-01", follows=False))
    unlabelled = [item for item in items if "!no-unauthenticated" not in json.dumps(item)]
    assert len(unlabelled) > 20 and all(item in kept for item in unlabelled)
    assert "!no-unauthenticated" not in json.dumps(kept)


def test_the_next_post_takes_the_place_of_one_deleted_just_after_the_limit(bluesky, collect):
    posts = [bluesky.post("ferry.test", text) for text in "abcd"]
    bluesky.delete(posts[0])
    bluesky.post("ferry.test", "e")
    kept = texts(collect(stream=True, limit=2))
    assert kept in (["b", "c"], ["a", "b"])  # the second, where the deletion had not yet arrived
