"""Slow analyses: started by a button, run in the background, and kept for the model."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import streamlit as st

from stbtm.ui.job_status import watch
from stbtm.ui.open_model import OpenModel
from stbtm.ui.presenting import is_presenting
from stbtm.ui.session import current_workspace
from stbtm.ui.text import note, problem

Answer = TypeVar("Answer")


def on_request(
    model: OpenModel, title: str, cost: str, analysis: Callable[..., Answer], **options: Any
) -> Answer | None:
    """`analysis(model, progress=..., **options)` once it has run. Until then None, and a button or the progress.

    `title` labels the button, so it is never users' text. `cost` tells what the wait is for. Options are small
    plain values. The latest results are kept.
    """
    jobs = current_workspace().jobs
    kind = f"{analysis.__module__}.{analysis.__name__} {model.digest} {is_presenting()} {sorted(options.items())}"
    job = jobs.latest(kind)
    if job and job.running:
        watch(job)
        return None
    if job and job.state == "done":
        return cast(Answer, job.result)
    if job and job.problem:
        problem(job.problem)

    def start() -> None:
        jobs.start(kind, title, model.work(analysis, **options))

    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(title, type="primary", on_click=start, key=kind)
        note(cost, " You can use other pages meanwhile.")
    return None
