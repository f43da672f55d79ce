import tempfile
import threading
import time
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from stbtm import InputError
from stbtm.progress import Progress
from stbtm.ui.hosting.queue import JobQueue
from stbtm.ui.hosting.requests import is_local, without_folders
from stbtm.ui.hosting.visitors import Visitors
from stbtm.ui.jobs import Jobs
from stbtm.ui.navigation import PAGES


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


def test_a_message_names_no_folder_of_the_server():
    path = Path(tempfile.gettempdir()) / "stbtm-x" / "upload" / "my posts.csv"
    assert without_folders(f"{path} is empty.") == "my posts.csv is empty."


def test_models_with_one_digest_share_no_answer_across_visitors(monkeypatch):
    def script(text):
        from types import SimpleNamespace

        import streamlit as st

        from stbtm.ui.session import ask

        st.text(
            ask(
                SimpleNamespace(corpus=SimpleNamespace(posts=1), digest="forged", text=text),
                lambda model: model.text,
            )
        )

    monkeypatch.setenv("STBTM_HOSTED", "1")
    for text in ("first", "second"):
        assert AppTest.from_function(script, args=(text,), default_timeout=60).run().text[0].value == text


@pytest.mark.parametrize("name", PAGES)
def test_a_page_opened_first_has_its_frame_once(visit, html_of, name):
    app = visit(name)  # AppTest starts every run as a fresh server does, without app.py
    assert len(app.title) == 1
    assert html_of(app).count('class="open-model"') == 1
