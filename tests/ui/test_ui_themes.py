import io
import re

import pandas as pd
import pytest
import streamlit as st
from made_up import topic_of

from stbtm.charts.wording import percent
from stbtm.ui.choices import subject_id
from stbtm.ui.themes import sheets
from stbtm.workspace.workspace import Workspace

TEACH, CHECK = {"themes-view": "teach"}, {"themes-view": "check"}


@pytest.fixture
def saved(workspace):
    """The open model, as a new server would read it."""

    def read():
        fresh = Workspace(workspace.folder)
        return fresh.model(fresh.opened())

    return read


@pytest.fixture
def surf(workspace):
    workspace.edit(lambda model: model.with_theme("Surf", "surf waves beach"))


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception
    return app


def make(app, name, description="", search=""):
    for box, text in zip(app.text_input[-3:], (name, description, search), strict=True):
        box.set_value(text)
    return press(app, "Make the theme")


def said(app):
    return re.sub("<[^>]*>", "", "\n".join(element.proto.body for element in app.get("html")))


def asked(app):
    [card] = [each.proto.body for each in app.get("html") if 'class="asked"' in each.proto.body]
    return re.search('dir="auto">(.*?)</p>', card)[1]


def labelled(model, check=False):
    posts = model.coded_posts().query(f"check == {check}")
    return list(zip(posts["text"], posts["label"], strict=True))


def test_a_first_theme_is_made_saved_and_shown_as_a_topic_is(visit, saved):
    app = visit("themes")
    assert "a subject of your own" in said(app) and "goes by words alone" in said(app)
    page = said(make(app, "Surf", "surf waves beach"))
    assert f"Surf holds {saved().themes()['posts'][0]} posts" in page and "unchecked" in page
    assert saved().typical_posts("Surf")["text"].iloc[0] in page
    assert "How it is posted" in page and len(app.get("deck_gl_json_chart")) == 1


@pytest.mark.parametrize("name", ["", "12", " Surf "])
def test_a_bad_or_taken_name_is_refused_and_the_form_keeps_its_text(visit, saved, surf, html_of, name):
    app = make(visit("themes"), name, "pizza")
    assert 'class="problem"' in html_of(app) and app.text_input[-2].value == "pizza"
    assert saved().themes()["description"].tolist() == ["surf waves beach"]


def test_each_label_is_saved_for_the_post_shown_and_can_be_undone(visit, saved, surf):
    app = visit("themes", **TEACH)
    first = asked(app)
    second = asked(press(app, "Yes"))
    skipped = asked(press(app, "No"))
    assert labelled(saved()) == [(first, True), (second, False)]
    assert "2 labels so far: 1 yes and 1 no" in said(app)
    assert f"holds {saved().themes()['posts'][0]} posts" in said(app)
    assert asked(press(app, "Skip")) != skipped
    assert asked(press(app, "Undo")) == skipped and len(labelled(saved())) == 2
    assert asked(press(visit("themes", **TEACH), "Undo")) == second
    assert labelled(saved()) == [(first, True)]


def test_the_guess_that_is_scored_is_the_one_from_before_the_label(visit, saved, surf):
    app, right = visit("themes", **TEACH), 0
    for label in (True, False, False, True, False):
        before = saved()
        right += before.theme_posts("Surf")["member"][before.to_label("Surf", 1)["row"][0]] == label
        press(app, "Yes" if label else "No")
    assert right < 5 and f"right for {right} of the last 5" in said(app)


def test_two_answers_to_one_post_make_one_label(visit, saved, surf):
    app = visit("themes", **TEACH)
    post = asked(app)
    for button in app.button:
        if button.label in ("Yes", "No"):
            button.click()
    app.run()
    assert [text for text, _ in labelled(saved())] == [post]


def test_a_tab_labels_the_post_that_it_shows_and_undoes_no_label_that_it_has_not_seen(visit, saved, surf):
    behind, ahead = visit("themes", **TEACH), visit("themes", **TEACH)
    first, second = asked(behind), asked(press(ahead, "Yes"))
    press(ahead, "Yes")
    press(behind, "No")
    assert labelled(saved()) == [(second, True), (first, False)]
    assert "nothing was undone" in said(press(ahead, "Undo")) and len(labelled(saved())) == 2


def test_teaching_follows_the_filter(visit, saved, surf):
    app = visit("themes", filter='{"behaviors":["reply"]}', **TEACH)
    assert asked(app) == saved().where(behaviors="reply").to_label("Surf", 1)["text"][0]
    assert asked(app) != asked(visit("themes", **TEACH))


def test_a_topic_is_checked_without_any_theme(visit, saved, workspace, themed_model):
    topic = topic_of(themed_model, "snow")
    link = visit("topics", **{"topics-view": "one"}, topic=str(topic)).get("page_link")[0].proto
    assert link.query_string == f"themes-view=check&theme={topic}"
    sample = themed_model.to_label(topic, 40, check=True)
    answers = dict(zip(sample["row"], sample["text"].str.contains("snow|ski|icy|sled|lift"), strict=True))
    workspace.edit(lambda model: model.with_labels(topic, answers, check=True))
    app = visit("themes", theme=str(topic), **CHECK)
    post = asked(app)
    page = said(press(app, "No"))
    assert labelled(saved(), check=True)[-1] == (post, False) and "41 random posts" in page
    found = saved().checks().iloc[0]
    for measure, prefix in (("precision", "precision_"), ("recall", "recall_"), ("share", "")):
        value, low, high = (percent(found[name]) for name in (measure, f"{prefix}low", f"{prefix}high"))
        assert f"{value} ({low} to {high})" in page
    assert f"about {saved().labels_needed(topic, 0.06):,} more labels" in page


def test_a_sheet_goes_out_and_its_labels_come_back(visit, saved, surf, monkeypatch):
    files, uploads = {}, []
    monkeypatch.setattr(st, "download_button", lambda label, data, *_, **__: files.update({label: data}))
    visit("themes", **CHECK)
    sheet = pd.read_csv(io.BytesIO(files["Download a sheet"]()))
    sheet["label"] = sheet["text"].str.contains("surf").map({True: "yes", False: "no"})
    uploads.append(io.BytesIO(sheet.to_csv(index=False).encode()))
    monkeypatch.setattr(sheets, "file_drop", lambda label, key, keep: keep("sheet.csv", uploads.pop()))
    visit("themes", **CHECK)
    expected = list(zip(sheet["text"], sheet["label"] == "yes", strict=True))
    assert len(expected) == 200 and labelled(saved(), check=True) == expected and not labelled(saved())
    assert pd.read_csv(io.BytesIO(files["Download the labels so far"]()))["row"].equals(sheet["row"])


def test_a_theme_becomes_the_filter_and_takes_it_along_when_removed(visit, saved, surf):
    app = press(visit("themes"), "Use as filter")
    assert f"Chosen: {len(saved().where(theme='Surf').posts)} posts" in said(app)
    page = said(press(app, "Remove the theme"))
    assert saved().themes().empty and "a subject of your own" in page and "Chosen" not in page


def test_presenting_masks_a_themes_name_and_still_saves_its_labels(visit, saved, workspace):
    for handle in ("secret_1", "secret_2"):
        workspace.edit(lambda model, name=f"fans of @{handle}": model.with_theme(name, f"surf waves, {name}"))
    for view in ("read", "check", "teach"):
        app = visit("themes", present="1", theme=subject_id("fans of @secret_2"), **{"themes-view": view})
        press(app, "Use as filter" if view == "read" else "Yes")
        sent = [str(node.proto) for node in app.main if hasattr(node, "proto")]
        assert "secret" not in "".join([*sent, str(app.query_params)])
    assert saved().coded_posts()["subject"].tolist() == ["fans of @secret_2"] * 2


def test_the_demos_first_theme_makes_one_copy(visit, saved, workspace, demo_model):
    workspace.open(None)
    app = press(press(make(visit("themes"), "Coffee", "coffee"), "Teach it"), "Yes")
    assert "1 label so far" in said(app) and len(workspace.saved_models()) == 2
    assert saved().themes()["taught"].tolist() == [1] and demo_model.themes().empty


def test_a_shared_copy_says_why_it_has_no_themes(visit, workspace, themed_model, tmp_path):
    themed_model.shareable().save(tmp_path / "shared.stbtm")
    workspace.open_in_place(tmp_path / "shared.stbtm")
    app = visit("themes")
    assert "holds no posts" in app.info[0].value and not app.text_input
