import shutil
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pytest
from test_ui_data_page import widget
from typer.testing import CliRunner

import stbtm
from stbtm.cli import app as command
from stbtm.model.post_store import PostStore
from stbtm.workspace.workspace import Workspace


@pytest.fixture
def own_file(workspace, themed_file, tmp_path):
    """A file of the user's, open in place, with a renamed topic."""
    path = tmp_path / "mine.stbtm"
    shutil.copy(themed_file, path)
    workspace.open_in_place(path)
    workspace.edit(lambda model: model.rename(0, "Mine"))
    return path


def labels(workspace):
    restarted = Workspace(workspace.folder)
    return restarted.model(restarted.opened()).labels


def test_the_command_opens_a_model_once_and_without_a_copy(themed_file, tmp_path, monkeypatch):
    monkeypatch.setenv("STBTM_HOME", str(tmp_path))
    monkeypatch.setattr("streamlit.web.cli.main", lambda *_, **__: None)
    monkeypatch.chdir(themed_file.parent)
    for _ in range(2):
        assert CliRunner().invoke(command, ["app", themed_file.name]).exit_code == 0
    workspace = Workspace(tmp_path)
    assert [saved.path for saved in workspace.saved_models()] == [workspace.opened().path] == [themed_file]
    assert not list(tmp_path.rglob("*.stbtm"))


def test_a_hosted_dashboard_takes_no_model(themed_file, tmp_path, monkeypatch):
    monkeypatch.setenv("STBTM_HOME", str(tmp_path))
    monkeypatch.setenv("STBTM_HOSTED", "1")
    monkeypatch.setattr("streamlit.web.cli.main", lambda *_, **__: None)
    assert "visitor" in str(CliRunner().invoke(command, ["app", str(themed_file)]).exception)
    assert not Workspace(tmp_path).saved_models()


def test_neither_edits_nor_removal_touch_the_file(own_file, workspace, visit, themed_file):
    assert labels(workspace)[0] == "Mine"
    link = workspace.opened()
    visit("data").button(f"delete-for-good-{link.id}").click().run(timeout=120)
    assert link not in workspace.saved_models()
    assert own_file.read_bytes() == themed_file.read_bytes()


def test_a_change_beyond_edits_makes_a_copy_that_the_same_command_reopens(own_file, workspace, themed_file):
    workspace.update(lambda model: model.with_authors(pd.DataFrame({"user": ["author1"], "party": ["A"]})))
    workspace.open_in_place(own_file)
    assert own_file.read_bytes() == themed_file.read_bytes()
    own_file.unlink()
    assert workspace.model(workspace.opened()).fit.author_table["party"].count() == 1
    assert labels(workspace)[0] == "Mine"


def test_a_moved_file_is_explained_and_gets_its_edits_back(own_file, workspace, visit, html_of):
    moved = own_file.rename(own_file.with_name("moved.stbtm"))
    assert "stbtm app with its new path" in html_of(visit("topics"))
    workspace.open_in_place(moved)
    assert labels(workspace)[0] == "Mine" and len(workspace.saved_models()) == 2


def test_another_fit_in_the_same_file_gets_none_of_the_edits(
    own_file, workspace, visit, html_of, themed_model, themed_file
):
    replace(themed_model, fit=replace(themed_model.fit, fit_id="another")).save(own_file)
    app = visit("data")
    assert "now holds another fit" in html_of(app)
    widget(app.button, "Open the file as it is now").click().run()
    assert labels(workspace) == themed_model.labels
    shutil.copy(themed_file, own_file)
    workspace.open_in_place(own_file)
    assert labels(workspace)[0] == "Mine"


def test_a_large_model_is_saved_whole_to_downloads_and_overwrites_nothing(
    workspace, visit, html_of, themed_model, tmp_path, monkeypatch
):
    in_parts = replace(
        themed_model, fit=replace(themed_model.fit, store=PostStore(*halves(themed_model.posts.read())))
    )
    in_parts.save(tmp_path / "big.stbtm")
    workspace.open_in_place(tmp_path / "big.stbtm")
    monkeypatch.setattr("stbtm.ui.downloads.MOST_POSTS_DOWNLOADED", 10)
    monkeypatch.setattr("platformdirs.user_downloads_path", lambda: tmp_path / "Downloads")
    name = f"{workspace.opened().name}.stbtm"
    (tmp_path / "Downloads").mkdir()
    (tmp_path / "Downloads" / name).write_text("earlier")
    started, start = [], workspace.jobs.start
    monkeypatch.setattr(workspace.jobs, "start", lambda *job: started.append(start(*job)))
    app = visit("data")
    assert not app.get("download_button")
    widget(app.button, "Save the model").click().run()
    assert started[0].wait(60) and f"1 {name}" in html_of(app.run())
    assert sorted(path.name for path in (tmp_path / "Downloads").iterdir()) == [f"1 {name}", name]
    assert stbtm.load(started[0].result).posts.read()["text"].equals(themed_model.posts.read()["text"])


def halves(posts):
    return [pa.py_buffer(half.to_parquet(index=False)) for half in (posts[:400], posts[400:])]
