"""Streamlit holds a download in memory, so the owner's large files are written straight to their Downloads."""

from collections.abc import Callable
from pathlib import Path

import platformdirs
import streamlit as st

from stbtm import Model
from stbtm.ui.hosting.requests import is_visitor
from stbtm.ui.session import current_workspace
from stbtm.ui.storage.files import free_path
from stbtm.ui.text import note, problem

MOST_POSTS_DOWNLOADED = 1_500_000


def is_too_large_to_download(model: Model) -> bool:
    return model.corpus.posts > MOST_POSTS_DOWNLOADED and not is_visitor()


def save_to_downloads(label: str, model: Model, name: str, write: Callable[[Path], None]) -> None:
    """A button that writes the file in the background, under a name that is not taken."""
    jobs, kind = current_workspace().jobs, f"download {model.digest} {name}"

    def work(_: object) -> Path:
        folder = platformdirs.user_downloads_path()
        folder.mkdir(parents=True, exist_ok=True)
        write(path := free_path(folder, name))
        return path

    def start() -> None:
        jobs.start(kind, "Writing the file", work)

    @st.fragment(run_every=0.7)
    def wait() -> None:
        if not jobs.running(kind):
            st.rerun()
        note("Writing the file. You can use other pages meanwhile.")

    st.button(
        label,
        on_click=start,
        disabled=jobs.running(kind),
        icon=":material/download:",
        help="The file is too large for the browser, so it goes straight to your Downloads folder.",
    )
    if (job := jobs.latest(kind)) is None:
        return
    if job.running:
        wait()
    elif job.problem:
        problem(job.problem)
    else:
        note(f"Saved as {job.result}")
