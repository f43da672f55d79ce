import json

import pandas as pd
import pytest
from made_up import themed_posts

import stbtm

FOLLOWS = pd.DataFrame(
    [(f"author{each}", f"author{(each + step) % 60}") for each in range(60) for step in (3, 6, 9)],
    columns=["follower", "followee"],
)


def test_a_search_chooses_the_author_and_keeps_it_in_the_url(visit, html_of):
    app = visit("people")
    app.text_input(key="author-search").set_value("@Author41").run()
    assert "@author41</bdi></b> wrote" in html_of(app)
    assert app.query_params["author"] in ("author41", ["author41"])


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ({"people": "alike"}, "shares the interests of"),
        ({"people": "leaders", "behavior": "reply"}, "stands out for replies"),
        ({"people": "leaders", "leaders": "topic"}, "writes most on"),
        ({"people": "follow"}, "goes by interactions"),
        ({"author": "nobody"}, "There is no author <b><bdi>nobody<"),
    ],
)
def test_the_url_chooses_the_view(visit, html_of, query, words):
    assert words in html_of(visit("people", **query))


@pytest.mark.parametrize("linked", ["Author41", "AUTHOR41", "@Author41"])
def test_a_link_finds_its_author_in_any_letter_case(visit, html_of, linked):
    app = visit("people", author=linked)
    assert "@author41</bdi></b> wrote" in html_of(app) and "There is no author" not in html_of(app)
    assert app.query_params["author"] in ("author41", ["author41"])


def test_an_uploaded_follow_list_is_saved_and_used(workspace, visit, html_of):
    app = visit("people", people="follow", author="author0")
    app.file_uploader[0].upload("follows.csv", FOLLOWS.to_csv(index=False).encode()).run()
    best = stbtm.load(workspace.opened().path).recommend("author0")["user"][0]
    assert "180 follows" in html_of(app) and f"might follow <b><bdi>@{best}<" in html_of(app)


def test_a_follow_list_can_be_removed(workspace, visit, html_of):
    before = workspace.model(workspace.opened()).recommend("author0")
    workspace.update(lambda model: model.with_follows(FOLLOWS))
    app = visit("people", people="follow", author="author0")
    next(each for each in app.button if each.label == "Remove the follow list").click().run()
    assert "There is no follow list" in html_of(app)
    pd.testing.assert_frame_equal(stbtm.load(workspace.opened().path).recommend("author0"), before)


def test_a_failed_update_changes_nothing(workspace):
    saved = workspace.opened()
    before = saved.path.read_bytes()
    with pytest.raises(stbtm.InputError):
        workspace.update(lambda model: model.with_follows(FOLLOWS + "x"))
    assert workspace.opened() == saved and saved.path.read_bytes() == before


def test_an_updated_demo_becomes_a_model_of_the_workspace(workspace, themed_model, monkeypatch):
    monkeypatch.setattr("stbtm.workspace.workspace.demo_model", lambda: themed_model)
    workspace.open(None)
    workspace.update(lambda model: model)
    assert workspace.opened().name == "Demo" and len(workspace.saved_models()) == 2


def test_the_combined_method_waits_for_its_fits_and_then_shows_the_index(workspace, visit, html_of):
    workspace.update(lambda model: model.with_follows(FOLLOWS))
    app = visit("people", people="follow", method="combined")
    assert "might follow" not in html_of(app)
    button = next(each for each in app.button if each.label == "Measure who follows by behavior")
    button.click().run()
    workspace.jobs.latest(button.key).wait()
    assert "of 60 authors follow by behavior" in html_of(app.run()) and not app.exception


def open_fit(workspace, posts, folder):
    stbtm.fit(posts, topics=3, sweeps=20).counting("all").save(folder / "own.stbtm")
    with (folder / "own.stbtm").open("rb") as file:
        workspace.add_model_file("own.stbtm", file)


def test_an_author_wrote_their_posts_without_a_topic_too(workspace, visit, html_of, tmp_path):
    posts = themed_posts()
    own = posts.index[posts["user"] == "author4"]
    posts.loc[own[:2], "text"] = "the and of"
    open_fit(workspace, posts, tmp_path)
    assert f"wrote {len(own)} posts, {len(own) - 2} counted" in html_of(visit("people", author="author4"))


@pytest.mark.parametrize("name", ["secret", "jo secret"])
@pytest.mark.parametrize("view", ["author", "follow", "alike", "leaders"])
def test_presenting_shows_no_handle(workspace, visit, html_of, tmp_path, view, name):
    open_fit(workspace, themed_posts().replace({"user": {"author": name}}, regex=True), tmp_path)
    workspace.update(lambda model: model.with_follows(FOLLOWS.replace("author", name, regex=True)))
    app = visit("people", people=view, present="1")
    charts = [chart.proto.spec for chart in app.get("plotly_chart")]
    assert charts and "secret" not in f"{html_of(app)} {charts} {[box.options for box in app.selectbox]}"


def test_a_filter_by_place_shows_no_author_while_presenting(visit, html_of, themed_model):
    chosen = json.dumps({"places": [themed_model.author_places("author0")["place"][0]]})
    assert " wrote " in html_of(visit("people", filter=chosen))
    app = visit("people", filter=chosen, present="1")
    assert "where they post" in app.info[0].value and not app.get("plotly_chart")
