"""The Data page's offer to go on with a fit that was stopped."""

import streamlit as st

from stbtm import InputError
from stbtm.charts.wording import counted
from stbtm.ui.text import note, problem, sentence, strong
from stbtm.workspace.fits import UnfinishedFit
from stbtm.workspace.workspace import FIT, Workspace


def unfinished_fits(workspace: Workspace) -> None:
    if workspace.jobs.running(FIT):
        return
    for fit in workspace.unfinished_fits():
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            with st.container(gap=None):
                sentence(f"The {'fit' if fit.files else 'refit'} of ", strong(fit.name), " is unfinished.")
                note(_request(fit), " ", _way_on(fit))
            st.button(
                "Resume",
                on_click=workspace.resume,
                args=(fit,),
                type="primary",
                icon=":material/play_arrow:",
                key=f"resume-{fit.id}",
            )
            with st.popover("Discard", type="tertiary", key=f"discard-{fit.id}"):
                sentence("Discard its progress, its settings and its copy of any files?")
                discarding = st.button("Discard for good", key=f"discard-for-good-{fit.id}")
        if discarding:
            try:
                workspace.discard(fit)
            except InputError as error:
                problem(error)
            else:
                st.rerun()


def _request(fit: UnfinishedFit) -> str:
    files, topics, words = fit.files, fit.keywords.get("topics"), fit.keywords.get("stop_words")
    if not files:
        return f"It leaves out: {', '.join(words)}." if words else "It leaves out no more words."
    source = files[0].name if len(files) == 1 else counted(len(files), "file")
    return f"{counted(topics, 'topic') if topics else 'Topics'} from {source}."


def _way_on(fit: UnfinishedFit) -> str:
    sweep = fit.last_sweep()
    if sweep is None:
        return "It stopped before its first checkpoint, so it starts again."
    return f"It reads the posts again and goes on from sweep {sweep:,}."
