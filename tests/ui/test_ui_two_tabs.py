"""An action applies to the model that its page shows, at that model's present state."""

import io

import pytest
from made_up import themed_posts
from streamlit.runtime.media_file_manager import MediaFileManager

import stbtm
from stbtm.people.recommender import Recommender
from stbtm.workspace.workspace import FIT, Workspace


def widget(widgets, label):
    return next(each for each in widgets if each.label.startswith(label))


def press(app, label):
    assert not widget(app.button, label).click().run().exception
    return app


def present(workspace, saved):
    return Workspace(workspace.folder).model(saved)


def rename(app, name):
    widget(app.text_input, "Name").set_value(name)
    return press(app, "Rename")


@pytest.fixture
def open_another(workspace, themed_file):
    def opening():
        workspace.add_model_file("other.stbtm", io.BytesIO(themed_file.read_bytes()))
        return workspace.opened()

    return opening


@pytest.fixture
def downloads(monkeypatch):
    """File name → what a click on its button, as last drawn, would fetch."""
    found, add = {}, MediaFileManager.add_deferred

    def record(self, content, *args, **kwargs):
        found[kwargs["file_name"]] = content
        return add(self, content, *args, **kwargs)

    monkeypatch.setattr(MediaFileManager, "add_deferred", record)
    return lambda ending: next(content for name, content in found.items() if name.endswith(ending))


@pytest.mark.parametrize(
    ("button", "actions"),
    [
        ("Rename", ["hide", "rename"]),
        ("Merge", ["hide", "merge"]),
        ("Hide", ["hide", "hide"]),
        ("Show topic", ["hide", "show"]),
        ("Undo", []),
    ],
)
def test_an_edit_goes_to_the_model_on_the_page(workspace, visit, open_another, button, actions):
    shown = workspace.edit(lambda model: model.hide(2))
    app = visit("topics", topic="0")
    widget(app.selectbox, "Merge with").set_value(1).run()
    other = open_another()
    widget(app.text_input, "Name").set_value("Mine")
    press(app, button)
    assert [edit.action for edit in present(workspace, shown).edits.steps] == actions
    assert present(workspace, other).edits.steps == ()
    assert workspace.opened().id == shown.id


def test_an_edit_of_a_deleted_model_changes_no_other(workspace, visit, open_another, html_of):
    shown, app = workspace.opened(), visit("topics")
    other = open_another()
    workspace.delete(shown)
    assert "has been deleted" in html_of(rename(app, "Mine"))
    assert present(workspace, other).edits.steps == ()


def test_an_edit_keeps_those_of_another_dashboard(workspace, visit):
    app = visit("topics", topic="0")
    Workspace(workspace.folder).edit(lambda model: model.rename(1, "Theirs"))
    rename(app, "Mine")
    assert present(workspace, workspace.opened()).edits.names == {0: "Mine", 1: "Theirs"}


def test_a_refit_is_of_the_model_on_the_page(workspace, visit, open_another):
    workspace.edit(lambda model: model.rename(0, "Mine"))
    app = visit("topics")
    open_another()
    press(app, "Fit again")
    assert workspace.jobs.latest(FIT).wait(120)
    assert "Mine" in present(workspace, workspace.opened()).labels.values()


def test_a_table_of_authors_goes_to_the_model_on_the_page(workspace, visit, open_another):
    shown, app = workspace.opened(), visit("data")
    other = open_another()
    widget(app.file_uploader, "Authors").upload("users.csv", b"user,party\nauthor1,A\n").run()
    assert present(workspace, other).fit.author_table is None
    assert present(workspace, shown).fit.author_table is not None


def test_a_follow_list_goes_to_the_model_on_the_page(workspace, visit, open_another):
    shown, app = workspace.opened(), visit("people", people="follow")
    other = open_another()
    follows = "follower,followee\n" + "".join(f"author{n},author{n + 1}\n" for n in range(1, 9))
    widget(app.file_uploader, "A table with").upload("follows.csv", follows.encode()).run()
    if adding := workspace.jobs.latest("follows"):
        adding.wait()
    assert present(workspace, other).fit.part(Recommender) is None
    assert present(workspace, shown).fit.part(Recommender) is not None


def test_a_download_has_the_newest_names(workspace, visit, open_another, downloads, tmp_path):
    visit("data")
    workspace.edit(lambda model: model.rename(0, "Newer"))
    open_another()
    (tmp_path / "got.stbtm").write_bytes(downloads(".stbtm")())
    assert stbtm.load(tmp_path / "got.stbtm").labels[0] == "Newer"


@pytest.mark.parametrize("made_first", [False, True])
def test_an_export_has_the_newest_names(workspace, visit, open_another, downloads, made_first):
    app = visit("data")

    def make():
        press(app, "Make the table")
        assert workspace.jobs.latest("publishing").wait(60)
        app.run()

    if made_first:
        make()
    workspace.edit(lambda model: model.rename(0, "Newer"))
    open_another()
    if not made_first:
        make()
    assert b"Newer" in downloads(".csv")()


def test_renaming_twice_keeps_the_name_and_emptying_drops_it(workspace, visit):
    app = press(rename(visit("topics", topic="0"), "Mine"), "Rename")
    assert [edit.label for edit in present(workspace, workspace.opened()).edits.steps] == ["Mine"]
    rename(app, "")
    assert present(workspace, workspace.opened()).edits.names == {}


def test_a_reload_keeps_the_forms_choices(workspace, visit):
    posts = themed_posts().rename(columns={"user": "aaa", "time": "bbb"})
    workspace.keep_uploads([("mine.csv", io.BytesIO(posts.to_csv(index=False).encode()))])
    app = visit("data")
    for label, value in {"Author": "aaa", "Time": "bbb"}.items():
        next(box for box in app.selectbox if box.label == label).set_value(value)
    widget(app.number_input, "Topics").set_value(4).run()
    reloaded = visit("data")
    press(reloaded, "Fit model")
    assert workspace.jobs.latest(FIT).wait(120)
    model = present(workspace, workspace.opened())
    assert model.has_authors and model.has_times
    assert len(model.topic_ids) == 4


@pytest.mark.parametrize("button", ["Fit model", "Use another file"])
def test_an_older_form_leaves_a_newer_upload_alone(workspace, visit, button):
    content = themed_posts().to_csv(index=False).encode()
    workspace.keep_uploads([("older.csv", io.BytesIO(content))])
    app = visit("data")
    workspace.keep_uploads([("newer.csv", io.BytesIO(content))])
    press(app, button)
    assert workspace.jobs.latest(FIT) is None
    assert [path.name for path in workspace.uploads()] == ["newer.csv"]
