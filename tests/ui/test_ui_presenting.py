import json
import re
import threading
import time

import pytest
from made_up import themed_posts
from streamlit.testing.v1 import AppTest

import stbtm
from stbtm.privacy.policy import Policy
from stbtm.ui import warming


@pytest.fixture(scope="module")
def rude_posts():
    posts = themed_posts(600)
    posts["behavior"] = ["bullshit", "to @secret", "secretauthor3", "post"] * 150
    posts["theme"] = "secret " + posts["theme"]
    return posts.assign(user="secret" + posts["user"], text=posts["text"] + " bullshit at 12 Elm Street")


@pytest.fixture(scope="module")
def themed_file(rude_posts, tmp_path_factory):
    path = tmp_path_factory.mktemp("rude") / "rude.stbtm"
    stbtm.fit(rude_posts, topics=3, sweeps=20).rename(0, "bullshit").save(path)
    return path


def revealed(app):
    parts = [str(node.proto) for node in app.main if hasattr(node, "proto")]
    parts += [table.value.to_csv() for table in app.dataframe]
    return set(re.findall("secret|bullshit|12 Elm", " ".join([*parts, str(app.query_params)])))


def test_the_switch_masks_the_page_and_the_link(visit, rude_posts):
    app = visit("people", author=rude_posts["user"][0])
    assert revealed(app) == {"secret", "bullshit", "12 Elm"}
    app.toggle(key="present-switch").set_value(True).run()
    assert not revealed(app)
    assert "present" in app.query_params


def test_an_authors_places_are_hidden(visit, html_of, workspace):
    names = workspace.model(workspace.opened()).fit.corpus.places.table["name"]
    assert any(f"<bdi>{name}</bdi>" in html_of(visit("people")) for name in names)
    assert not any(f"<bdi>{name}</bdi>" in html_of(visit("people", present="1")) for name in names)


def test_a_places_posts_do_not_name_their_authors(visit, html_of):
    assert "<bdi>@secret" in html_of(visit("places"))
    shown = html_of(visit("places", present="1"))
    assert 'class="post"' in shown and "<bdi>@" not in shown


def test_the_filter_neither_lists_own_columns_nor_places_an_author(visit):
    def filters(name, **query):
        app = visit(name, **query)
        return {widget.key for widget in (*app.selectbox, *app.multiselect)} & {
            "filter-column",
            "filter-places",
        }

    assert filters("people") == {"filter-column", "filter-places"}
    assert filters("topics", present="1") == {"filter-places"}
    app = visit("people", present="1")
    places = app.multiselect(key="filter-places")
    places.select(places.options[0]).run()
    assert "No authors are shown" in app.info[0].value


def test_an_author_is_found_by_their_stand_in_and_not_by_their_handle(visit, html_of, rude_posts):
    app = visit("people", present="1")
    assert "@user12<" in html_of(app.text_input(key="author-search").input("user12").run())
    assert "name contains" in html_of(app.text_input(key="author-search").input(rude_posts["user"][0]).run())


def test_an_uploads_preview_is_masked(visit, workspace, rude_posts, tmp_path):
    rude_posts.to_csv(tmp_path / "rude.csv", index=False)
    with (tmp_path / "rude.csv").open("rb") as file:
        workspace.keep_uploads([("rude.csv", file)])
    assert revealed(visit("data"))
    assert not revealed(visit("data", present="1"))


def test_our_own_sentences_are_not_taken_for_addresses(workspace, html_of):
    def page():
        from stbtm.ui.text import note, strong

        note("1 if the true place comes first, in 1 place: ", strong("12 Elm Street"))

    app = AppTest.from_function(page)
    app.query_params["present"] = "1"
    assert "1 if the true place comes first, in 1 place: <b><bdi>[address]" in html_of(app.run())


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("topics", {}),
        ("behavior", {}),
        ("behavior", {"behavior-view": "top"}),
        ("people", {}),
        ("people", {"people": "alike"}),
        ("people", {"people": "leaders"}),
        ("locate", {}),
    ],
)
def test_a_users_own_behaviors_are_masked(visit, name, query):
    assert not revealed(visit(name, present="1", **query))


def test_the_switch_keeps_the_filter_and_takes_its_values_out_of_the_link(visit, html_of, rude_posts):
    parts = {"behaviors": ["bullshit"], "places": ["Denver"], "column": ["theme"], "values": ["secret snow"]}
    app = visit("topics", filter=json.dumps(parts))
    count = re.search(r"Chosen: \d+ posts", html_of(app))[0]
    app.toggle(key="present-switch").set_value(True).run()
    assert count in html_of(app) and not revealed(app)
    reloaded = visit("topics", **app.query_params)
    assert count in html_of(reloaded) and not revealed(reloaded)
    behaviors = reloaded.multiselect(key="filter-behaviors")
    behaviors.set_value([each for each in behaviors.options if "•" not in each][:1]).run()
    reloaded.multiselect(key="filter-behaviors").set_value(["b•••"]).run()
    reloaded.toggle(key="present-switch").set_value(False).run()
    assert count in html_of(reloaded) and "secret snow" in str(reloaded.query_params)


def test_a_slow_answer_outlasts_a_rename_and_is_masked_when_shown(workspace, html_of):
    def page():
        import streamlit as st

        from stbtm.privacy.policy import Policy
        from stbtm.ui.background import on_request
        from stbtm.ui.open_model import OpenModel
        from stbtm.ui.session import current_workspace

        def slow(model, progress):
            return "bullshit"

        workspace, state = current_workspace(), st.session_state
        model = workspace.model(workspace.opened()).rename(0, state.get("label", "first"))
        model = model.hide(1) if "hide" in state else model
        state["answer"] = on_request(OpenModel(model, Policy(model, "label" in state)), "Go", "", slow)

    app = AppTest.from_function(page, default_timeout=120).run()
    app.button[0].click().run()
    while workspace.jobs.busy():
        time.sleep(0.01)
    assert app.run().session_state["answer"] == "bullshit"
    app.session_state["label"] = "second"
    assert app.run().session_state["answer"] == "b•••"
    app.session_state["hide"] = True
    assert app.run().session_state["answer"] is None


def test_warming_reads_the_texts_before_the_switch_is_used(themed_file, monkeypatch):
    model = stbtm.load(themed_file)
    monkeypatch.setattr(warming, "MANY_POSTS", 0)
    warming.warm(model)
    for thread in threading.enumerate():
        if thread.name == "stbtm-warm":
            thread.join()
    monkeypatch.delattr("stbtm.privacy.words._written_words")
    assert Policy(model, presenting=True).redact(model.labelled())["label"][0] == "b•••"
