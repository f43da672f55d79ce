import io
import threading

import pytest

from stbtm import InputError, Progress
from stbtm.workspace.jobs import Job, Jobs
from stbtm.workspace.workspace import FIT, Workspace


def test_a_restart_finds_the_same_model_open(workspace, themed_model):
    restarted = Workspace(workspace.folder)
    assert restarted.model(restarted.opened()).labels == themed_model.labels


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


def test_a_running_fit_shows_after_a_reload_and_can_be_cancelled(workspace, visit):
    def endless(progress):
        while not threading.Event().wait(0.01):
            progress(Progress("Sampling", 3, 10))

    workspace.keep_uploads([("posts.csv", io.BytesIO(b"text\nhello\n"))])
    job = workspace.jobs.start(FIT, "Fitting", endless)
    with pytest.raises(InputError, match="still using"):
        workspace.remove_uploads()
    app = visit("topics")
    assert app.get("progress")[0].proto.text == "Sampling: 3 of 10"
    next(button for button in app.button if button.label == "Cancel").click().run()
    assert job.wait(10) and job.state == "cancelled"


def test_a_second_click_starts_no_second_job():
    jobs, release = Jobs(), threading.Event()
    first = jobs.start("fit", "First", lambda progress: release.wait())
    assert jobs.start("fit", "Second", lambda progress: None) is first
    release.set()
    assert first.wait(10) and first.result is True


def test_an_unexpected_error_ends_the_job_with_a_message():
    job = Job("Dividing", lambda progress: 1 / 0)
    assert job.wait(10) and "ZeroDivisionError" in job.problem
