import json
from contextlib import suppress
from operator import itemgetter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stbtm
from stbtm.collecting import request as requests
from stbtm.collecting.request import Request
from stbtm.collecting.store import Page, open_store, read_collection

REQUEST = Request("bluesky", "http://127.0.0.1", ("ferry.test",))


def opened(folder, request=REQUEST):
    return open_store(folder, request, itemgetter("id"))


def saved(folder):
    return [json.loads(line) for line in (folder / "posts.jsonl").read_bytes().splitlines()]


@settings(max_examples=25)
@given(
    pages=st.lists(st.lists(st.sampled_from("abcdefgh"), max_size=3), min_size=1, max_size=5),
    cut=st.integers(0, 5),
    share_written=st.floats(0, 1),
)
def test_a_cut_at_any_byte_loses_and_doubles_nothing(tmp_path_factory, pages, cut, share_written):
    pages, folder = [["first"], *pages], tmp_path_factory.mktemp("cut")
    files, before = [folder / name for name in ("posts.jsonl", "follows.csv", ".collection.json")], {}

    def ask(cursor):
        at = int(cursor or 0)
        if at == cut and not before:
            before.update({file: file.read_bytes() if file.exists() else b"" for file in files})
        following = str(at + 1) if at + 1 < len(pages) else None
        return Page([{"id": key} for key in pages[at]], [(key, "é,") for key in pages[at]], following)

    with opened(folder) as store:
        store.page_through("all", ask)
    whole = [file.read_bytes() for file in files]
    if before:  # as if killed: the position is the earlier one, and a part of what came after it is written
        for file, content in zip(files[:2], whole, strict=False):
            kept = len(before[file])
            file.write_bytes(content[: kept + round(share_written * (len(content) - kept))])
        files[2].write_bytes(before[files[2]])
    with opened(folder) as store:
        store.page_through("all", ask)
    assert [file.read_bytes() for file in files] == whole
    assert [post["id"] for post in saved(folder)] == list(
        dict.fromkeys(key for page in pages for key in page)
    )


def test_a_server_that_repeats_its_cursor_is_left(tmp_path):
    cursors = iter("abab")
    with opened(tmp_path) as store:
        store.page_through("all", lambda _: Page(cursor=next(cursors)))
    assert list(cursors) == ["b"]


def test_any_text_is_kept_as_it_came(tmp_path):
    posts = [{"id": "a", "text": "half an emoji \ud83d, \u2028 and\r\nlines, 地震"}]
    for _ in range(2):
        with opened(tmp_path) as store:
            store.save(posts)
    assert saved(tmp_path) == posts


def test_dropped_posts_leave_the_file_after_a_stop_and_after_a_kill(tmp_path):
    posts = [{"id": str(number)} for number in range(100)]
    with suppress(stbtm.Cancelled), opened(tmp_path) as store:
        store.save(posts)
        store.drop(["0", "unknown"])
        store.save()
        when_killed = {file: file.read_bytes() for file in tmp_path.glob("*.json*")}
        raise stbtm.Cancelled
    assert saved(tmp_path) == posts[1:]
    for file, content in when_killed.items():
        file.write_bytes(content)
    assert saved(tmp_path) == posts
    with opened(tmp_path):
        pass
    assert (saved(tmp_path), read_collection(tmp_path).posts) == (posts[1:], 99)


def test_a_folder_is_not_shared(tmp_path):
    with opened(tmp_path) as store:
        store.save([{"id": "a"}])
        with pytest.raises(stbtm.InputError, match="already"), opened(tmp_path):
            pass
    other = Request("bluesky", "http://127.0.0.1", ("tide.test",))
    with pytest.raises(stbtm.InputError, match="other posts"), opened(tmp_path, other):
        pass
    (tmp_path / ".collection.json").unlink()
    with pytest.raises(stbtm.InputError, match="did not collect"), opened(tmp_path):
        pass
    assert saved(tmp_path) == [{"id": "a"}]


def test_posts_that_were_taken_from_the_folder_are_not_passed_over(tmp_path):
    with opened(tmp_path) as store:
        store.page_through("all", lambda _: Page([{"id": "a"}]))
    (tmp_path / "posts.jsonl").unlink()
    with pytest.raises(stbtm.InputError, match="was changed"), opened(tmp_path):
        pass


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"platform": "x"}, "bluesky or mastodon"),
        ({"platform": "mastodon", "hashtag": "rain"}, "Name the one"),
        ({}, "Choose one thing"),
        ({"hashtag": "rain"}, "Choose one thing"),
        ({"stream": True, "accounts": "a.test"}, "Choose one thing"),
        ({"accounts": "a.test", "keywords": "rain"}, "stream only"),
        ({"accounts": "a.test", "since": "3/4/2026"}, "not a day"),
        ({"stream": True, "limit": 0}, "above 0"),
        ({"stream": True, "minutes": float("inf")}, "above 0"),
        ({"stream": True, "languages": "English"}, "language's code"),
        ({"stream": True, "keywords": "rain OR snow"}, "commas"),
        ({"stream": True, "keywords": "*"}, "not a keyword"),
        ({"stream": True, "server": "name@example.org"}, "server's address"),
        ({"stream": True, "server": "ftp://example.org"}, "server's address"),
    ],
)
def test_a_wrong_request_is_explained(fields, message):
    with pytest.raises(stbtm.InputError, match=message):
        Request(**{"platform": "bluesky", **fields})


def test_blueskys_servers_are_asked_only_where_no_other_is_named():
    assert Request("bluesky", stream=True).servers == (
        requests.BLUESKY_STREAM_SERVER,
        requests.BLUESKY_SERVER,
    )
    assert Request("bluesky", "wss://Example.org/xrpc", stream=True).servers == ("https://example.org",)
