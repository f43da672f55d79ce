"""Files for the user to keep. Each is written by a job, so a visitor's waits its turn in the server's queue."""

from collections.abc import Callable
from pathlib import Path
from typing import cast

import platformdirs
import streamlit as st

from stbtm import InputError, Model
from stbtm.ui.actions import model_button, present_model
from stbtm.ui.presenting import presented_name
from stbtm.ui.session import current_workspace, is_visitor
from stbtm.ui.text import note, problem
from stbtm.workspace.files import free_path, safe_file_name
from stbtm.workspace.jobs import Job

MOST_POSTS_DOWNLOADED = 1_500_000
_PUBLISHING = "publishing"

Writer = Callable[[Path], None]


def offer_file(model: Model, noun: str, name: str, write: Writer) -> None:
    """Streamlit holds a download in memory, so the owner's large files go straight to their Downloads."""
    offer = _save_to_downloads if is_too_large_to_download(model) else _make_and_download
    offer(noun, safe_file_name(name), f"{_version(model)} {name}", write)


def is_too_large_to_download(model: Model) -> bool:
    return model.fit.corpus.posts > MOST_POSTS_DOWNLOADED and not is_visitor()


def _version(model: Model) -> str:
    """Pins change no result, but they change the report."""
    return f"{model.digest} {model.coding.pins}"


def _make_and_download(noun: str, name: str, key: str, write: Writer) -> None:
    """Making and saving are two clicks, because a download that fails cannot say why."""
    workspace = current_workspace()

    present = present_model()
    version = _version(present())

    def start(key: str) -> Job:
        return workspace.jobs.replace(
            _PUBLISHING, "Writing the file", lambda _: workspace.publish(name, write), key
        )

    def content() -> bytes:
        """Made again if another tab has since edited the model or made a file in its place."""
        made, is_edited = workspace.jobs.latest(_PUBLISHING), _version(present()) != version
        if made is None or made.key != key or is_edited:
            made = start("")
        made.wait()
        if made.state != "done":
            raise InputError(made.problem or "Another file was asked for meanwhile.")
        return cast(Path, made.result).read_bytes()

    job = workspace.jobs.latest(_PUBLISHING)
    job = job if job and job.key == key else None
    if job and not job.wait(0.3):
        _wait(job)
    elif job and job.state == "done" and cast(Path, job.result).exists():
        st.download_button(
            f"Save the {noun}",
            content,
            name,
            on_click="ignore",
            type="primary",
            icon=":material/download:",
        )
    else:
        if model_button(f"Make the {noun}", f"make-{noun}"):
            start(key)
            st.rerun()
        if job and job.problem:
            problem(job.problem)


def _save_to_downloads(noun: str, name: str, key: str, write: Writer) -> None:
    jobs, kind = current_workspace().jobs, f"download {key}"

    def work(_: object) -> Path:
        folder = platformdirs.user_downloads_path()
        folder.mkdir(parents=True, exist_ok=True)
        write(path := free_path(folder, name))
        return path

    if model_button(
        f"Save the {noun}",
        f"save-{noun}",
        disabled=jobs.running(kind),
        icon=":material/download:",
        help="The file is too large for the browser, so it goes straight to your Downloads folder.",
    ):
        jobs.start(kind, "Writing the file", work)
    if (job := jobs.latest(kind)) is None:
        return
    if job.running:
        _wait(job)
    elif job.problem:
        problem(job.problem)
    else:
        note(f"Saved as {presented_name(str(job.result))}")


@st.fragment(run_every=0.7)
def _wait(job: Job) -> None:
    if not job.running:
        st.rerun()
    stage = job.progress.stage
    note(stage if stage.startswith("Waiting") else job.title, ". You can use other pages meanwhile.")
