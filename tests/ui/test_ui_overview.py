import threading

import pandas as pd
import pytest
from made_up import themed_posts

import stbtm
from stbtm.bursts.tables import bursts
from stbtm.ui.overview import parts


@pytest.fixture(scope="module")
def posts():
    burst = themed_posts(300, authors=30, seed=1).query("theme == 'surf'")
    burst = burst.assign(time=pd.Timestamp("2024-03-12 12:00", tz="UTC"), text=burst["text"] + " shark")
    return pd.concat([themed_posts(700, authors=30), burst], ignore_index=True)


@pytest.fixture
def open_fit(workspace, tmp_path):
    def fit(posts):
        model = stbtm.fit(posts, topics=3, sweeps=10)
        model.save(tmp_path / "other.stbtm")
        workspace.open_in_place(tmp_path / "other.stbtm")
        return model

    return fit


def headings(app):
    return [heading.value for heading in app.subheader]


def test_it_tells_the_size_the_span_the_largest_topic_and_the_biggest_event(visit, html_of, open_fit, posts):
    model, app = open_fit(posts), visit("overview")
    times = posts["time"].dt.tz_convert(model.info["timezone"])
    first, last = (f"{time.day} {time:%b %Y}" for time in (times.min(), times.max()))
    largest = model.topics().nlargest(1, "posts")["label"].item()
    for fact in (f"{len(posts):,} posts", "30 authors", f"{first} to {last}", "3 topics", largest, "shark"):
        assert fact in html_of(app)
    assert model.burst_posts(0)["text"].iloc[0] in html_of(app)
    assert len(app.get("deck_gl_json_chart")) == 1
    assert [link.proto.page for link in app.get("page_link")] == ["topics", "bursts", "places"]


@pytest.mark.parametrize(
    ("columns", "shown", "said"),
    [
        (["text"], [], "no times or places"),
        (["text", "time"], ["Biggest event"], "no places"),
        (["text", "user", "place"], ["Places"], "no times"),
    ],
)
def test_it_shows_what_the_posts_have(columns, shown, said, visit, html_of, open_fit, posts):
    open_fit(posts.assign(place=posts["theme"])[columns])
    app = visit("overview")
    assert headings(app) == ["Main topics", *shown]
    assert said in html_of(app)


def test_a_shared_copy_has_an_overview(visit, html_of, workspace, themed_model, tmp_path):
    themed_model.shareable().save(tmp_path / "shared.stbtm")
    workspace.open_in_place(tmp_path / "shared.stbtm")
    assert "saved for sharing" in html_of(visit("overview"))


def test_the_page_is_drawn_before_the_events_are_found(visit, html_of, open_fit, posts, monkeypatch):
    may_end = threading.Event()
    monkeypatch.setattr(parts, "_AT_ONCE", 0)
    monkeypatch.setattr(parts, "bursts", lambda model: may_end.wait(120) and bursts(model))
    open_fit(posts)
    app = visit("overview")
    assert "Looking for events" in html_of(app) and "The largest is" in html_of(app)
    may_end.set()
    assert all(job.wait(120) for job in app.session_state["overview-jobs"].values())
    page = html_of(app.run())
    assert "Looking for events" not in page and "Posts from it" in page


@pytest.mark.parametrize(
    ("query", "question"),
    [
        ({"topic": "2"}, "What do people talk about?"),
        ({"topics-view": "search"}, "What do people talk about?"),
        ({"topic": "2", "burst": "0"}, "What happened, and when?"),
        ({"present": "1"}, "What is in these posts?"),
    ],
)
def test_a_link_that_holds_a_choice_reaches_its_page(query, question, visit):
    app = visit("overview", **query)
    assert [title.value for title in app.title] == [question]
    assert query.keys() <= app.query_params.keys()


def test_going_back_to_such_a_link_stays_on_the_overview(visit):
    app = visit("overview", topic="2").switch_page("pages/overview.py").run()
    assert app.title[0].value == "What is in these posts?"
    assert "topic" not in app.query_params


def test_only_the_demo_says_how_to_bring_posts(visit, workspace, demo_model):
    assert "Upload a file" not in [button.label for button in visit("overview").button]
    workspace.open(None)
    app = visit("overview")
    next(button for button in app.button if button.label.startswith("Collect")).click().run()
    assert app.session_state["data-tab"] == "Get posts"
