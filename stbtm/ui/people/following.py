"""Whom an author might follow, and the follow list behind it."""

from typing import BinaryIO

import pandas as pd
import streamlit as st

from stbtm import InputError, Model
from stbtm.charts.wording import counted
from stbtm.people import figures
from stbtm.people.recommend import behavior_indices, follow_count, prepare_method, suggestions, with_handles
from stbtm.reading.side_tables import read_follows
from stbtm.sampling.kinds import KINDS
from stbtm.ui.actions import Change
from stbtm.ui.background import on_request, wait_for
from stbtm.ui.choices import chosen, picker, shown_model_id
from stbtm.ui.figures import show_figure
from stbtm.ui.file_drop import file_drop, on_disk
from stbtm.ui.open_model import OpenModel
from stbtm.ui.people.comparisons import show_topic_mixes
from stbtm.ui.people.profile import peek, with_posts
from stbtm.ui.session import current_workspace
from stbtm.ui.text import note, problem, sentence, strong

_FOLLOWS = "follows"
_SUGGESTED = 10
_METHODS = {
    "best": "Links and topics together (recommended)",
    "combined": "Qiu et al.: by behavior or by topics, as suits the author",
    **{kind: f"Qiu et al.: who writes alike, under {name}" for kind, name in KINDS.items()},
}


def following_view(model: OpenModel, user: str) -> None:
    headline, follows = st.container(), model.ask(follow_count)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        with st.popover("Options"):
            note("Suggest accounts by")
            method = chosen("method", _METHODS, "best")
            picker("method", _METHODS, method)
            shows_index = st.toggle("Show who follows by behavior (Qiu et al.)") or method == "combined"
            neighbours = st.slider(
                "Compare with this many of those already followed (K)",
                1,
                5,
                1,
                disabled=method == "best" and not shows_index,
            )
            tau = st.number_input(
                "Threshold for following by behavior (τ)", 0.0, value=1.0, step=0.1, disabled=not shows_index
            )
        with st.popover("Change or remove the follow list" if follows is not None else "Add a follow list"):
            file_drop(
                "A table with a row for each follow, and the columns “follower” and “followee”",
                _FOLLOWS,
                _keep_follows,
            )
            note("It is saved with the model" + ", in the place of this one" * (follows is not None), ".")
            if follows is not None:
                st.button(
                    "Remove the follow list",
                    icon=":material/delete:",
                    disabled=current_workspace().jobs.running(_FOLLOWS),
                    on_click=_start_change,
                    args=("Removing the follow list", Model.without_follows),
                )
        note(
            "There is no follow list, so this goes by interactions: who replies to, retweets and mentions whom."
            if follows is None
            else f"From a list of {counted(follows, 'follow')}.",
            " Only authors who pass the filter are suggested, for reasons drawn from all posts."
            * bool(model.filters),
            f" Method: {_METHODS[method]}." * (method != "best"),
        )
    _change_status()
    if not _is_ready(model, method, neighbours):
        return
    try:
        table = with_handles(model.ask(suggestions, user, None, _SUGGESTED, method, neighbours, tau), user)
    except InputError as error:
        problem(error)
        return
    users = table["user"].tolist()
    with headline:
        if not users:
            sentence("There is nobody left to suggest to ", strong(f"@{user}"), ".")
            return
        sentence(strong(f"@{user}"), " might follow ", strong(f"@{users[0]}"), ".")
    reasons, detail = st.columns([3, 2], gap="medium")
    with reasons, st.container(gap="xsmall"):
        for rank, row in enumerate(table.itertuples(), 1):
            sentence(f"{rank}. ", strong(f"@{row.user}"), f": {row.reason}")
        if writers := with_posts(model, users):
            note("What this author writes about, and those suggested who have posts here")
            show_topic_mixes(model, [user, *writers])
    with detail, st.container(gap="xsmall"):
        peek(model, users)
    if shows_index:
        _behavior_driven(model, user, neighbours, tau)


def _keep_follows(name: str, content: BinaryIO) -> None:
    with on_disk(name, content) as path:
        follows = read_follows(path)
    if current_workspace().jobs.running(_FOLLOWS):
        raise InputError(f"The follow list is being changed. Upload {name} again when that is done.")
    _start_change("Adding the follow list", lambda model: model.with_follows(follows))


def _start_change(title: str, change: Change) -> None:
    workspace, model_id = current_workspace(), shown_model_id()
    workspace.jobs.start(_FOLLOWS, title, lambda _: workspace.update(change, model_id))


def _change_status() -> None:
    jobs = current_workspace().jobs
    if job := jobs.latest(_FOLLOWS):
        if job.running:
            wait_for(job, "The model is saved again.")
        jobs.dismiss(_FOLLOWS)
        if not job.problem:
            st.rerun()  # with the changed model
        problem(job.problem)


def _is_ready(model: OpenModel, method: str, neighbours: int) -> bool:
    """Whether the slow work that a method needs is done. If not, shows its button or its progress."""
    if method == "combined":
        return _indices(model, neighbours) is not None
    if method != "best":
        title = f"Fit {KINDS[method]}"
        return method == model.info["kind"] or bool(
            on_request(
                model,
                title,
                "This method needs another model of the same posts.",
                prepare_method,
                method=method,
            )
        )
    if model.ask(follow_count) is not None:
        return True
    jobs, kind = current_workspace().jobs, f"interactions {model.unedited().digest}"
    job = jobs.latest(kind) or jobs.start(
        kind, "Reading interactions", model.work(prepare_method, method="best")
    )
    wait_for(job, "This is done once for a model.")
    if job.problem:
        problem(job.problem)
    return job.state == "done"


def _indices(model: OpenModel, neighbours: int) -> pd.DataFrame | None:
    return on_request(
        model,
        "Measure who follows by behavior",
        "This fits two more models, one that sees behavior and one that does not.",
        behavior_indices,
        neighbours=neighbours,
    )


def _behavior_driven(model: OpenModel, user: str, neighbours: int, tau: float) -> None:
    st.subheader("Who follows by behavior?", anchor=False)
    note(
        "An author's index is above 1 if the accounts that they follow are more alike when behavior counts "
        "than by their topics alone."
    )
    if (table := _indices(model, neighbours)) is None:
        return
    beta = table.set_index("user")["beta"].dropna()
    own = f"has {beta[user]:.2f}" if user in beta.index else "has too few links to authors to have one"
    sentence(
        f"{(beta >= tau).sum():,} of {counted(len(beta), 'author')} follow by behavior, "
        f"with an index of {tau:g} or more. ",
        strong(f"@{user}"),
        f" {own}.",
    )
    show_figure(model, figures.behavior_indices, {"neighbours": neighbours, "tau": tau})
