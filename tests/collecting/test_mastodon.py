import json
import socket
from itertools import count

import pandas as pd
import pytest
from mastodon import return_types
from mastodon_stand_in import DOMAIN, Server, account, serving, status, validate

import stbtm
from stbtm.collecting import mastodon, waiting
from stbtm.collecting.collector import run
from stbtm.collecting.request import Request
from stbtm.reading import preview


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(waiting, "PAUSES", (0.0,) * 3)
    with serving(Server(posts=36, authors=6)) as server:
        server.page_size = 5
        yield server


@pytest.fixture
def collect(server, tmp_path):
    def collect(progress=lambda _: None, **fields):
        return run(Request("mastodon", server.url, **fields), tmp_path, progress)

    return collect


def records(collection):
    return [json.loads(line) for line in collection.posts_file.read_bytes().splitlines()]


def accts(server):
    return tuple(each["acct"] for each in server.accounts.values())


@pytest.mark.parametrize(
    "change", [{"id": 1}, {"content": None}, {"text": ""}, {"created_at": "today"}, {"tags": [{"name": "a"}]}]
)
def test_the_stand_in_refuses_what_is_no_status(change):
    with pytest.raises((AssertionError, ValueError)):
        validate(status(1, account(1, "a"), "words") | change, return_types.Status)


def test_a_hashtags_posts_are_kept_as_they_came_through_all_trouble(server, collect):
    server.trouble = {0: "drop", 2: 429, 3: 503, 5: "empty", 7: "drop"}
    assert records(collect(hashtag="#Outdoors")) == server.statuses[::-1]
    assert not any("elsewhere" in path for path in server.asked)


def test_the_follow_list_names_authors_as_the_reader_does(server, collect):
    server.page_size = 2
    server.follows = [("author0", f"author{number}") for number in range(1, 6)] + [("author2", "author0")]
    collection = collect(accounts=accts(server))
    users = {user.split("@")[0]: user for user in preview([collection.posts_file]).posts["user"]}
    follows = pd.read_csv(collection.follows_file).itertuples(index=False)
    assert sorted(follows) == [(users[follower], users[followee]) for follower, followee in server.follows]
    assert collection.posts == 36


@pytest.mark.parametrize("stop", [1, 3, 6])
def test_a_stopped_collection_goes_on_without_loss_or_doubles(server, collect, stop):
    reports = count()

    def stopping(_):
        if next(reports) == stop:
            raise stbtm.Cancelled

    with pytest.raises(stbtm.Cancelled):
        collect(stopping, hashtag="outdoors")
    assert records(collect(hashtag="outdoors")) == server.statuses[::-1]
    assert len(server.asked) == len(set(server.asked))


def test_a_server_that_stays_down_loses_nothing(server, collect):
    server.trouble = dict.fromkeys(range(2, 6), 502)
    with pytest.raises(stbtm.InputError, match=r"error 502.*is kept"):
        collect(hashtag="outdoors")
    assert records(collect(hashtag="outdoors")) == server.statuses[::-1]


def test_a_limit_and_a_first_day_end_the_paging(server, collect):
    day = server.statuses[-15]["created_at"][:10]
    assert records(collect(hashtag="outdoors", limit=7, since=day)) == server.statuses[:-8:-1]
    recent = [each for each in server.statuses[::-1] if each["created_at"] >= day]
    assert records(collect(hashtag="outdoors", since=day)) == recent
    assert not any(server.statuses[1]["id"] in path for path in server.asked)


@pytest.mark.parametrize("trouble", [429, "last"])
def test_it_waits_until_the_rate_limit_is_reset(server, collect, monkeypatch, trouble):
    waits = []
    for module in (waiting, mastodon):
        monkeypatch.setattr(module, "wait", lambda seconds, *_: waits.append(seconds))
    server.trouble, server.reset_seconds = {1: trouble}, 3000
    assert collect(hashtag="outdoors", limit=15).posts == 15
    assert waits == [pytest.approx(3000, abs=300)]


@pytest.mark.parametrize("wish", [{"noindex": True}, {"indexable": False}, {"discoverable": False}])
@pytest.mark.parametrize("source", ["hashtag", "accounts"])
def test_nothing_is_kept_of_an_account_that_opts_out(server, collect, wish, source):
    shy, other = server.accounts["author0"], server.accounts["author1"]
    shy.update(wish)
    own = status(100, shy, "shy words")
    quoting = status(101, other, "look #outdoors", quote={"state": "accepted", "quoted_status": own})
    server.statuses += [quoting, status(102, other, "", reblog=own), status(103, other, "", reblog=quoting)]
    server.follows = [("author1", "author0"), ("author1", "author3"), ("author0", "author1")]
    collection = collect(**{source: "outdoors" if source == "hashtag" else accts(server)})
    assert quoting["id"] in [each["id"] for each in records(collection)]
    for file in filter(None, (collection.posts_file, collection.follows_file)):
        assert "author0" not in file.read_text("utf-8")
    assert collection.left_out == {"ask not to be indexed or shown": ["author0"]}


def test_only_public_posts_are_kept(server, collect):
    author = server.accounts["author0"]
    kinds = ["public", "unlisted", "private", "direct"]
    server.statuses = [status(number, author, "words", visibility=kind) for number, kind in enumerate(kinds)]
    assert records(collect(accounts="author0")) == server.statuses[:1]


def test_accounts_are_named_in_any_usual_way_and_missing_ones_are_told(server, collect):
    server.accounts["author4"]["suspended"] = True
    names = f"@Author0 https://{DOMAIN}/@author1 {DOMAIN}/@author2@far.example author3@{DOMAIN} author3"
    collection = collect(accounts=f"{names} author4 nobody", follows=False)
    assert {each["account"]["username"] for each in records(collection)} == {f"author{n}" for n in range(4)}
    assert collection.left_out == {"are suspended": ["author4"], "are not known to this server": ["nobody"]}
    assert collection.follows_file is None


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        (302, "points to"),
        (401, "login"),
        (422, "login"),
        ("page", "Mastodon server"),
        (404, "Mastodon server"),
        (200, "Mastodon server"),
    ],
)
def test_a_refusal_is_explained_and_not_tried_again(server, collect, trouble, cause):
    server.trouble = {0: trouble}
    with pytest.raises(stbtm.InputError, match=cause):
        collect(hashtag="outdoors")
    assert len(server.asked) == 1


def test_a_server_that_hides_its_hashtags_is_not_taken_for_an_empty_one(server, collect):
    server.hashtag_access = "authenticated"
    with pytest.raises(stbtm.InputError, match="login"):
        collect(hashtag="outdoors")


def test_a_misspelt_server_is_told_at_once(collect, monkeypatch):
    def not_found(*_):
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", not_found)
    with pytest.raises(stbtm.InputError, match="was not found"):
        collect(accounts="author0")


def test_a_hashtag_is_one_word_of_any_script(server, collect):
    with pytest.raises(stbtm.InputError, match="not a hashtag"):
        collect(hashtag="#surf, #snow")
    server.statuses.append(status(100, server.accounts["author0"], "#地震"))
    assert records(collect(hashtag="地震")) == server.statuses[-1:]
