import io
import json
import threading

import pytest

from stbtm import InputError
from stbtm.resources import ROOT
from stbtm.workspace.jobs import Job, Jobs
from stbtm.workspace.workspace import Workspace


@pytest.fixture
def workspace(tmp_path, themed_file):
    workspace = Workspace(tmp_path)
    with themed_file.open("rb") as file:
        workspace.add_model_file("themed.stbtm", file)
    return workspace


@pytest.mark.parametrize(("name", "shared"), [("whole.stbtm", False), ("shared.stbtm", True)])
def test_a_workspace_of_release_0_1_opens_and_knows_its_shared_copies(workspace, name, shared):
    with (ROOT / "tests" / "format_1" / name).open("rb") as file:
        workspace.add_model_file(name, file)
    saved = workspace.opened()
    summary = workspace.folder / "models" / saved.id / "summary.json"
    fields = json.loads(summary.read_bytes())
    assert fields.pop("shared") == shared
    summary.write_text(json.dumps(fields))
    restarted = Workspace(workspace.folder)
    assert restarted.opened() == saved
    assert ("shared copy" in repr(restarted.model(saved))) == shared


def test_a_restart_finds_the_same_model_open(workspace, themed_model):
    restarted = Workspace(workspace.folder)
    assert restarted.model(restarted.opened()).labels == themed_model.labels


def test_no_two_models_are_listed_under_one_name(workspace, themed_file):
    original = workspace.opened()
    workspace.open_in_place(themed_file)
    assert workspace.start_refit(original.id, name=original.name, topics=2).wait(120)
    assert workspace.opened().name == f"{original.name} (3)"
    workspace.edit(lambda model: model.rename(0, "Renamed"))
    assert {saved.name for saved in workspace.saved_models()} == {
        original.name + ending for ending in ("", " (2)", " (3)")
    }


def test_a_damaged_model_does_not_open(workspace):
    damaged = workspace.opened()
    workspace.open(None)
    damaged.path.write_bytes(b"damaged")
    restarted = Workspace(workspace.folder)
    with pytest.raises(InputError):
        restarted.open(damaged)
    assert restarted.opened() is None


def test_an_uploads_name_holds_no_folder(workspace):
    workspace.keep_uploads([("../2024/posts.csv.gz", io.BytesIO(b"x"))])
    assert workspace.uploads() == [workspace.folder / "upload" / "_2024_posts.csv.gz"]


def test_a_second_click_starts_no_second_job():
    jobs, release = Jobs(), threading.Event()
    first = jobs.start("fit", "First", lambda progress: release.wait())
    assert jobs.start("fit", "Second", lambda progress: None) is first
    release.set()
    assert first.wait(10) and first.result is True


def test_an_unexpected_error_ends_the_job_with_a_message():
    job = Job("Dividing", lambda progress: 1 / 0)
    assert job.wait(10) and "ZeroDivisionError" in job.problem
