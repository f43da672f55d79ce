"""Shows how background jobs are doing."""

import streamlit as st

from stbtm.progress import Progress
from stbtm.ui.text import sentence, strong
from stbtm.workspace.jobs import Job


def progress_bar(progress: Progress) -> None:
    stage = progress.stage[:1].upper() + progress.stage[1:]
    if progress.total:
        st.progress(
            min(progress.done / progress.total, 1.0), f"{stage}: {progress.done:,} of {progress.total:,}"
        )
    else:
        st.progress(0.0, f"{stage}: {progress.done:,}" if progress.done else f"{stage}…")


@st.fragment(run_every=0.7)
def watch(job: Job) -> None:
    """Progress and a cancel button. Redraws the whole page when the job ends."""
    if not job.running:
        st.rerun()
    with st.container(border=True):
        title, bar, button = st.columns([3, 6, 1], vertical_alignment="center")
        with title:
            sentence(strong(job.title))
        with bar:
            progress_bar(Progress("Cancelling") if job.cancelling else job.progress)
        button.button("Cancel", on_click=job.cancel, disabled=job.cancelling, width="stretch")


def wait_for(job: Job, explanation: str) -> None:
    """Holds the page until the job ends. Leaving the page does not stop the job."""
    slot = st.empty()
    while not job.wait(0.4):
        with slot.container(border=True):
            sentence(strong(job.title), ". ", explanation)
            progress_bar(job.progress)
    slot.empty()
