import io
import tempfile
import threading
import time
from pathlib import Path

import pytest

import stbtm
from stbtm import InputError
from stbtm.privacy.policy import Policy
from stbtm.progress import Progress
from stbtm.ui.navigation import PAGES
from stbtm.ui.open_model import OpenModel
from stbtm.ui.session import is_local, without_folders
from stbtm.workspace import limits
from stbtm.workspace.jobs import Jobs
from stbtm.workspace.limits import JobQueue
from stbtm.workspace.visitors import Visitors


@pytest.mark.parametrize(
    ("address", "headers", "local"),
    [
        ("localhost", {"Host": "localhost:8501", "Origin": "http://localhost:8501"}, True),
        ("::1", {"Host": "[::1]:8501"}, True),
        ("0.0.0.0", {"Host": "localhost"}, False),
        (None, {"Host": "localhost"}, False),
        ("localhost", {"Host": "localhost.example.org"}, False),
        ("localhost", {"Host": "localhost", "X-Forwarded-For": "127.0.0.1"}, False),
        ("localhost", {"Host": "127.0.0.1", "Origin": "https://example.org"}, False),
    ],
)
def test_only_loopback_at_both_ends_is_local(address, headers, local):
    assert is_local(address, headers) == local


def test_only_a_token_given_out_opens_a_workspace():
    visitors = Visitors()
    token, workspace = visitors.admit("chosen")
    assert visitors.admit(token)[1] is workspace
    assert visitors.admit("chosen")[1] is not workspace


def test_an_idle_workspace_is_removed():
    visitors = Visitors(idle_seconds=0)
    folder = visitors.admit(None)[1].folder
    visitors.remove_idle()
    assert not folder.exists()


def test_a_full_server_gives_up_only_empty_workspaces(themed_file):
    visitors = Visitors(most=1)
    empty, used = visitors.admit(None)[1], visitors.admit(None)[1]
    assert not empty.folder.exists()
    with themed_file.open("rb") as file:
        used.add_model_file("themed.stbtm", file)
    with pytest.raises(InputError, match="as many visitors"):
        visitors.admit(None)


def test_jobs_wait_in_one_queue_that_refuses_when_full():
    queue, release = JobQueue(running=1, waiting=1), threading.Event()

    def hold(progress):
        progress(Progress("Holding"))
        release.wait(30)

    def until(job, stage):
        while job.running and stage not in job.progress.stage:
            time.sleep(0.01)
        assert job.running

    until(Jobs(queue).start("fit", "First", hold), "Holding")
    second = Jobs(queue).start("fit", "Second", lambda progress: 2)
    until(second, "number 1 in the queue")
    third = Jobs(queue).start("fit", "Third", lambda progress: 3)
    assert third.wait(30)
    assert "queue is full" in third.problem
    release.set()
    assert second.wait(30)
    assert second.result == 2


def test_a_visitor_at_the_disk_limit_is_refused_and_loses_nothing(themed_file, monkeypatch):
    content, visitors = themed_file.read_bytes(), Visitors()
    monkeypatch.setattr(limits, "DISK_BYTES", 1.5 * len(content))
    workspace = visitors.admit(None)[1]
    workspace.add_model_file("first.stbtm", io.BytesIO(content))
    for more in (
        lambda: workspace.add_model_file("second.stbtm", io.BytesIO(content)),
        lambda: workspace.keep_uploads([("posts.csv", io.BytesIO(content))]),
        lambda: workspace.publish("copy", lambda path: path.write_bytes(content)),
    ):
        with pytest.raises(InputError, match="A visitor can keep"):
            more()
        workspace.require_room()
    assert [saved.name for saved in workspace.saved_models()] == ["first"]


def test_a_visitors_fit_is_refused_beyond_their_memory(themed_file, monkeypatch):
    monkeypatch.setattr(limits, "MEMORY_GB", 0.4)
    visitors = Visitors()
    workspace = visitors.admit(None)[1]
    workspace.add_model_file("themed.stbtm", io.BytesIO(themed_file.read_bytes()))
    job = workspace.start_refit()
    assert job.wait(60) and "0.4 GB are at hand" in job.problem


def test_a_queued_job_is_stopped_once_it_has_grown_too_much(monkeypatch):
    monkeypatch.setattr(limits, "MEMORY_GB", 0.02)

    def grow(progress):
        held = b"x" * 100_000_000
        progress(Progress("Growing", len(held)))

    job = Jobs(JobQueue()).start("audit", "Checking", grow)
    assert job.wait(30) and "more memory" in job.problem


def test_an_export_waits_its_turn_in_the_queue(workspace, visit, html_of):
    workspace.jobs = Jobs(queue := JobQueue(running=1))
    app = visit("data")
    with queue.turn("another visitor", lambda progress: None):
        next(button for button in app.button if button.label == "Make the table").click().run()
        assert "number 1 in the queue" in html_of(app)
        assert not workspace.published.exists()
    assert workspace.jobs.latest("publishing").wait(30)
    assert "Save the table" in [button.label for button in app.run().get("download_button")]


def test_only_the_latest_results_are_kept():
    jobs = Jobs()
    for number in range(30):
        jobs.start(str(number), "Counting", lambda progress: None).wait()
    assert jobs.latest("0") is None and jobs.latest("10") is not None


def test_a_message_names_no_folder_of_the_server():
    path = Path(tempfile.gettempdir()) / "stbtm-x" / "upload" / "my posts.csv"
    assert without_folders(f"{path} is empty.") == "my posts.csv is empty."


def test_models_with_one_digest_share_no_answer_across_visitors(themed_file):
    first, second = (stbtm.load(themed_file) for _ in range(2))
    assert first.digest == second.digest

    def which(model):
        return id(model.fit)

    for model in (first, second):
        assert OpenModel(model, Policy(model)).ask(which) == id(model.fit)


@pytest.mark.parametrize("name", PAGES)
def test_a_page_opened_first_has_its_frame_once(visit, html_of, name):
    app = visit(name)  # AppTest starts every run as a fresh server does, without app.py
    assert len(app.title) == 1
    assert html_of(app).count('class="open-model"') == 1
