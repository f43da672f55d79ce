import threading

import pytest
from bluesky_stand_in import BlueskyStandIn
from made_up import themed_posts
from mastodon_stand_in import Server, serving
from test_ui_data_page import fit, widget

import stbtm
from stbtm.collecting import jetstream
from stbtm.collecting.request import Request
from stbtm.collecting.store import Store, read_collection
from stbtm.people.recommend import follow_count
from stbtm.ui.data.collecting import COLLECTING_TAB, TAB
from stbtm.workspace.visitors import Visitors
from stbtm.workspace.workspace import COLLECT, FIT, Workspace


@pytest.fixture
def server():
    with serving(Server(posts=60, authors=6)) as server:
        server.follows = [("author0", "author3"), ("author1", "author2")]
        yield server


@pytest.fixture
def get_posts(visit):
    return lambda **query: rerun(visit("data", **query))


def rerun(app):
    """AppTest does not send back which tab is open."""
    app.session_state[TAB] = COLLECTING_TAB
    assert not app.run().exception
    return app


def press(app, label):
    widget(app.button, label).click()
    return rerun(app)


def choose(app, control, option):
    widget(app.segmented_control, control).set_value(option)
    rerun(app)


def ask_for_hashtag(app, address, hashtag="outdoors"):
    choose(app, "Platform", "mastodon")
    widget(app.text_input, "Hashtag").set_value(hashtag)
    widget(app.text_input, "Server").set_value(address)
    press(app, "Collect posts")


def ended(workspace):
    job = workspace.jobs.latest(COLLECT)
    assert job.wait(120)
    return job


def collected(workspace, server):
    accounts = [each["acct"] for each in server.accounts.values()]
    workspace.start_collecting(Request("mastodon", server.url, accounts=accounts))
    return ended(workspace).result


def test_a_starter_pack_is_collected_and_fitted_with_its_follow_list(workspace, get_posts, html_of):
    with BlueskyStandIn() as bluesky:
        for row in themed_posts(60, 6).itertuples():
            bluesky.post(f"{row.user}.test", row.text)
        bluesky.follow("author0.test", "author3.test")
        bluesky.follow("author1.test", "author2.test")
        bluesky.account("shy.test", hidden=True)
        _, pack = bluesky.make_list("author0.test", ["shy.test", *(f"author{n}.test" for n in range(6))])
        app = get_posts()
        choose(app, "What to collect", "account_list")
        widget(app.text_input, "The list").set_value(pack)
        widget(app.text_input, "Server").set_value(bluesky.url)
        press(app, "Collect posts")
        ended(workspace)
    said = html_of(rerun(app))
    assert "60 posts and 2 follows" in said and "no coordinates" in said and "Left out, as they" in said
    widget(app.button, "Use these posts").click().run()
    widget(app.number_input, "Topics").set_value(3)
    fit(app, workspace)
    model = stbtm.load(workspace.opened().path)
    assert (model.info["name"], model.info["posts"], follow_count(model)) == ("Bluesky list", 60, 2)


def test_a_resumed_fit_has_the_follow_list_though_the_upload_is_gone(workspace, server, monkeypatch):
    def cancelled(*_, **__):
        raise stbtm.Cancelled

    workspace.upload_collection(collected(workspace, server))
    with monkeypatch.context() as patch:
        patch.setattr(stbtm, "fit", cancelled)
        assert workspace.start_fit(workspace.uploads(), "posts", topics=3, sweeps=10).wait(120)
    workspace.remove_uploads()
    assert workspace.uploaded_follows() is None
    workspace.resume(*workspace.unfinished_fits())
    assert workspace.jobs.latest(FIT).wait(120)
    assert follow_count(workspace.model(workspace.opened())) == 2


def test_a_stopped_collection_is_kept_and_goes_on(workspace, server, get_posts, html_of, monkeypatch):
    answer, on_second_page, released = server.answer, threading.Event(), threading.Event()

    def slow(path, query):
        if "max_id" in query:
            on_second_page.set()
            released.wait(120)
        return answer(path, query)

    monkeypatch.setattr(server, "answer", slow)
    server.page_size, app = 20, get_posts()
    ask_for_hashtag(app, server.url)
    assert on_second_page.wait(120)
    assert "20 posts so far" in html_of(rerun(app))
    with pytest.raises(stbtm.InputError, match="still being collected"):
        workspace.delete_collection(*workspace.collections.listed())
    press(app, "Stop")
    released.set()
    assert ended(workspace).state == "cancelled"
    assert "40 posts, stopped before the end" in html_of(rerun(app))
    press(app, "Go on")
    ended(workspace)
    [kept] = Workspace(workspace.folder).collections.listed()  # as after a restart
    assert kept.finished and len(kept.posts_file.read_bytes().splitlines()) == 60


def test_posts_deleted_before_a_killed_stream_are_not_used(workspace, tmp_path):
    store = Store(tmp_path, Request("bluesky", "http://127.0.0.1", stream=True), jetstream.key_of)
    store.save({"post": {"uri": f"post {number}."}} for number in range(40))
    store.drop(["post 7."])
    store.save()
    assert b"post 7." in (tmp_path / "posts.jsonl").read_bytes()
    workspace.upload_collection(read_collection(tmp_path))
    [upload] = [file.read_bytes() for file in workspace.uploads()]
    assert b"post 7." not in upload and len(upload.splitlines()) == 39


def test_collecting_again_keeps_the_finished_collection_until_it_is_deleted(workspace, server, get_posts):
    first, second = collected(workspace, server), collected(workspace, server)
    assert workspace.collections.listed() == [second, first] and first != second
    press(get_posts(), "Delete these posts")
    assert workspace.collections.listed() == [first] and not second.folder.exists()


def test_a_mistake_is_explained_and_leaves_no_collection(workspace, server, get_posts, html_of):
    app = get_posts()
    ask_for_hashtag(app, "")
    assert "Name the one to ask" in html_of(app)
    ask_for_hashtag(app, server.url, "<b>two words")
    ended(workspace)
    assert "&lt;b&gt;two words" in html_of(rerun(app)) and not workspace.collections.listed()


@pytest.mark.parametrize(
    ("source", "typed", "fields"),
    [
        ("accounts", {"Accounts": "@a.test\nb.test"}, {"accounts": ("a.test", "b.test"), "limit": 500}),
        (
            "stream",
            {"Any of": "no power, storm", "Languages": "EN"},
            {"stream": True, "keywords": "no power,storm", "languages": "en", "limit": 10_000, "minutes": 10},
        ),
    ],
)
def test_blueskys_forms_make_their_requests(workspace, get_posts, monkeypatch, source, typed, fields):
    requests, app = [], get_posts()
    monkeypatch.setattr(workspace, "start_collecting", requests.append)
    choose(app, "What to collect", source)
    for label, text in (typed | {"Server": "http://127.0.0.1"}).items():
        widget([*app.text_input, *app.text_area], label).set_value(text)
    press(app, "Collect posts")
    assert requests == [Request("bluesky", "http://127.0.0.1", **fields)]


def test_presenting_names_no_account(workspace, server, get_posts, html_of):
    workspace.start_collecting(Request("mastodon", server.url, accounts="author0"))
    ended(workspace)
    assert "author0" in html_of(get_posts()) and "author0" not in html_of(get_posts(present="1"))


def test_a_visitor_cannot_collect(server, get_posts, html_of, monkeypatch, themed_model):
    monkeypatch.setenv("STBTM_HOSTED", "1")
    monkeypatch.setattr("stbtm.workspace.workspace.demo_model", lambda *_: themed_model)
    app = get_posts()
    assert "does not collect posts" in html_of(app)
    assert "Collect posts" not in [button.label for button in app.button]
    with pytest.raises(stbtm.InputError, match="does not collect"):
        Visitors().admit(None)[1].start_collecting(Request("mastodon", server.url, hashtag="outdoors"))
    assert not server.asked
