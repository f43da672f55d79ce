"""Synthetic records, written as each platform's specification has them."""

import json
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from stbtm.reading import read_posts
from stbtm.reading.ledger import Fate, Ledger

CASES = Path(__file__).with_name("cases")
TIME = pd.Timestamp("2026-09-01T10:00:00Z")


def rows(posts, columns="user behavior targets"):
    return list(posts[columns.split()].itertuples(index=False, name=None))


@pytest.fixture
def read(write):
    return lambda value, **options: read_posts(write(json.dumps(value), "posts.json"), **options)


def test_xs_present_names_give_the_same_posts_as_its_former():
    present, former = (read_posts(CASES / f"x_v2_{n}_names.jsonl", keep="all") for n in ("post", "tweet"))
    assert_frame_equal(present, former)
    assert list(present.behavior) == ["retweet", "retweet", "post"]
    assert present.text[0].endswith("storm warning") and present.text[2].endswith("real ending")


def test_blueskys_python_sdk_gives_times_and_a_repost_to_the_reposter():
    posts = read_posts(CASES / "bluesky_python_sdk_feed.json")
    assert rows(posts) == [("ana.example.com", act, "bo.example.com") for act in ("retweet", "reply")]
    assert list(posts.time) == [TIME, TIME]


def test_accounts_without_a_valid_handle_stay_apart():
    assert list(read_posts(CASES / "bluesky_search.json").user[2:]) == ["did:plc:ccc", "did:plc:ddd"]


def test_a_bluesky_thread_is_read_from_whichever_post_it_was_asked_for(read):
    expected = [("bo.example.com", "post", ""), ("ana.example.com", "reply", "bo.example.com")]
    assert rows(read_posts(CASES / "bluesky_thread.json")) == expected
    root = json.loads((CASES / "bluesky_thread.json").read_text())["thread"]
    [reply] = root.pop("replies")
    gone = {"uri": "at://did:plc:x/app.bsky.feed.post/1", "notFound": True}
    assert (
        rows(read({"thread": {**reply, "parent": {**root, "parent": gone}, "replies": [gone]}})) == expected
    )
    assert rows(read({"thread": [{"depth": 0, "value": root}, {"depth": 1, "value": reply}]})) == expected


def test_both_jetstreams_give_the_same_posts():
    first, second = (read_posts(CASES / f"jetstream_v{n}.jsonl") for n in (1, 2))
    assert_frame_equal(first, second)
    assert rows(first, "behavior time") == [("post", TIME), ("reply", TIME), ("retweet", TIME)]
    assert list(first.targets) == ["", "did:plc:bbb", "did:plc:bbb"]


def test_a_mastodon_thread_has_its_ancestors_and_descendants(read):
    assert len(read_posts(CASES / "mastodon_context.json")) == 4
    assert len(read(json.loads((CASES / "mastodon_context.json").read_text()) | {"ancestors": []})) == 3


def test_a_direct_message_is_no_post_and_a_quotes_link_no_text():
    posts = read_posts(CASES / "mastodon_quote_direct.json", ledger=(ledger := Ledger()))
    assert rows(posts, "text behavior targets") == [("well put", "retweet", "kim@b.example")]
    assert ledger.counts[Fate.NOTICE] == 1


def test_mastodon_accounts_are_the_same_on_every_server():
    users = read_posts(CASES / "mastodon_two_servers").user
    assert list(users) == ["sam@a.example", "sam@b.example", "sam@a.example"]


def test_a_mastodon_archive_gives_posts_and_boosts_and_no_direct_message(read):
    sam, kim = "https://a.example/users/sam", "https://b.example/users/kim"
    public = ["https://www.w3.org/ns/activitystreams#Public"]
    note = {"id": f"{sam}/statuses/1", "content": "<p>hello</p>", "tag": [{"type": "Mention", "href": kim}]}
    acts = [("Create", [kim], note), ("Create", public, note), ("Announce", public, f"{kim}/statuses/2")]
    items = [
        {"id": f"{sam}/{n}", "type": kind, "actor": sam, "published": f"{TIME}", "to": to, "object": what}
        for n, (kind, to, what) in enumerate(acts)
    ]
    posts = read({"@context": ["x", {"toot": "y"}], "orderedItems": items}, ledger=(ledger := Ledger()))
    assert rows(posts, "user text behavior targets") == [
        ("sam@a.example", "hello", "mention", "kim@b.example"),
        ("sam@a.example", "", "retweet", "kim@b.example"),
    ]
    assert ledger.counts[Fate.NOTICE] == 1


def message(number, sender="Sam", account="user1", **more):
    known = {"id": number, "type": "message", "date": "2026-09-01T13:00:00", "date_unixtime": "1788256800"}
    return {**known, "from": sender, "from_id": account, "text": "hello", **more}


def test_a_whole_telegram_account_gives_its_groups_and_not_its_private_chats(read):
    joined = {"id": 1, "type": "service", "date": "2026-09-01T13:00:00", "actor_id": "user1", "text": ""}
    chats = [
        {"name": "Kim", "type": "personal_chat", "id": 5, "messages": [message(1, text="secret")]},
        {"name": "Port", "type": "public_supergroup", "id": 6, "messages": [joined, message(2)]},
        {"name": "Town", "type": "public_channel", "id": 7, "messages": [message(2, account="user2")]},
    ]
    left = {
        "name": "Old",
        "type": "private_group",
        "id": 8,
        "messages": [message(2, None, forwarded_from=None)],
    }
    contacts = {"about": "Your contacts", "list": [{"first_name": "Kim"}]}
    export = {
        "about": "Your data",
        "contacts": contacts,
        "chats": {"list": chats},
        "left_chats": {"list": [left]},
    }
    posts = read(export, keep=["chat"], ledger=(ledger := Ledger()))
    assert rows(posts, "id user behavior chat time") == [
        ("6/2", "sam", "post", "Port", TIME),
        ("7/2", "sam (user2)", "post", "Town", TIME),
        ("8/2", "user1", "retweet", "Old", TIME),
    ]
    assert ledger.counts[Fate.NOTICE] == 2 and "secret" not in str(ledger.examples)
    assert list(read(chats[0]).text) == ["secret"]


def test_a_reddit_page_gives_the_submission_and_every_comment(read):
    def thing(kind, name, **more):
        known = {"id": name, "author": name, "subreddit": "port", "created_utc": 1788256800.0}
        return {"kind": kind, "data": known | more}

    def listing(*children):
        return {"kind": "Listing", "data": {"after": None, "children": children}}

    answer = thing("t1", "cy", body="Indeed", parent_id="t1_bo", replies="")
    comment = thing("t1", "bo", body="Sad", parent_id="t3_ann", replies=listing(answer))
    more = {"kind": "more", "data": {"id": "x", "children": ["y"]}}
    posts = read([listing(thing("t3", "ann", title="Ferry", selftext="It stops")), listing(comment, more)])
    assert rows(posts, "user behavior time") == [
        ("ann", "post", TIME),
        ("bo", "reply", TIME),
        ("cy", "reply", TIME),
    ]
    assert posts.text[0].split() == ["Ferry", "It", "stops"]


def test_crowdtangle_gives_the_posters_own_words_and_utc(read):
    link = {"type": "link", "date": "2026-09-01 10:00:00", "account": {"name": "Port News", "handle": "port"}}
    link |= {"title": "Ferry stops", "caption": "news.example.org"}
    found = [{**link, "platformId": "1", "message": "Read this"}, {**link, "platformId": "2"}]
    posts = read({"status": 200, "result": {"posts": found}}, source_timezone="Asia/Tokyo")
    assert rows(posts, "user text time") == [("port", "Read this", TIME), ("port", "Ferry stops", TIME)]
