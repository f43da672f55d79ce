"""Slow work on a page: the button that starts it, its progress, and its result."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import streamlit as st

from stbtm.privacy.answers import Sealed
from stbtm.progress import Progress
from stbtm.ui.open_model import OpenModel
from stbtm.ui.session import current_workspace
from stbtm.ui.text import note, problem, sentence, strong
from stbtm.workspace.jobs import Job

Answer = TypeVar("Answer")

# Programs tell the stages by their names, so only the pages say them otherwise.
_PLAIN_STAGES = {
    "Sampling": "Improving the topics",
    "Compiling the sampler": "Getting ready",
    "sweep": "pass",
}


def progress_bar(progress: Progress) -> None:
    stage = progress.stage[:1].upper() + progress.stage[1:]
    for technical, plain in _PLAIN_STAGES.items():
        stage = stage.replace(technical, plain)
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
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        sentence(strong(job.title))
        progress_bar(Progress("Cancelling") if job.cancelling else job.progress)
        st.button("Cancel", on_click=job.cancel, disabled=job.cancelling)


def wait_for(job: Job, explanation: str) -> None:
    """Holds the page until the job ends. Leaving the page does not stop the job."""
    slot = st.empty()
    while not job.wait(0.4):
        with slot.container(border=True):
            sentence(strong(job.title), ". ", explanation)
            progress_bar(job.progress)
    slot.empty()


def on_request(
    model: OpenModel,
    title: str,
    cost: str,
    analysis: Callable[..., Answer],
    has_labels: bool = False,
    **options: Any,
) -> Answer | None:
    """`analysis(model, progress=..., **options)` once it has run. Until then None, and a button or the progress.

    `title` labels the button, so it is never users' text. `cost` tells what the wait is for. Options are small
    plain values. The latest results are kept, also through a rename unless they hold the model's labels.
    A figure that asks `model` for the same analysis then gets this result.
    """
    jobs = current_workspace().jobs
    digest = model.digest if has_labels else model.counts_digest
    kind = f"{analysis.__module__}.{analysis.__name__} {digest} {sorted(options.items())}"
    job = jobs.latest(kind)
    if job and job.running:
        watch(job)
        return None
    if job and job.state == "done":
        return model.finish(cast(Sealed[Answer], job.result), analysis, **options)
    if job and job.problem:
        problem(job.problem)

    def start() -> None:
        jobs.start(kind, title, model.work(analysis, **options))

    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(title, type="primary", on_click=start, key=kind)
        note(cost, " You can use other pages meanwhile.")
    return None
