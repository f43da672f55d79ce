"""What every page begins with."""

import gc
from contextlib import suppress
from functools import cache, reduce
from typing import NoReturn, cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from stbtm import InputError, Model
from stbtm.charts.wording import counted
from stbtm.privacy.policy import Policy
from stbtm.ui.actions import save_change
from stbtm.ui.background import wait_for, watch
from stbtm.ui.choices import forget_choices_of_other_models, shown_model_id
from stbtm.ui.filter_form import filter_control, filter_in_words
from stbtm.ui.filtering import keep_filter_in_link
from stbtm.ui.fitting_chosen import fit_control
from stbtm.ui.navigation import ensure_routed, page
from stbtm.ui.open_model import OpenModel
from stbtm.ui.presenting import is_presenting, present_switch, presented_name
from stbtm.ui.scripts import follow_window
from stbtm.ui.session import current_workspace
from stbtm.ui.text import note, problem, strong
from stbtm.ui.warming import warm
from stbtm.workspace.library import SavedModel
from stbtm.workspace.workspace import DEMO, FIT, Workspace


def open_frame(question: str, explanation: str) -> Workspace:
    """Draws the title with `explanation` as its help, the open model's name, and any fit under way."""
    return _frame(question, explanation)[0]


def open_page(question: str, explanation: str, filtered: bool = True, needs_posts: bool = False) -> OpenModel:
    """The frame, for a page that shows the open model: by default, under the visitor's filter."""
    workspace, controls, header = _frame(question, explanation)
    try:
        model = open_model(workspace)
        if needs_posts:
            model.fit.require_posts()
        with controls:
            shown = filter_control(model) if filtered else model
        if shown.filters:
            with header.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                filter_in_words(shown)
                fit_control(shown)
        if not shown.filters:
            warm(model)
        return OpenModel(shown, Policy(shown, is_presenting()))
    except InputError as error:
        problem(error)
        _stop_with_way_out()


def _frame(question: str, explanation: str) -> tuple[Workspace, DeltaGenerator, DeltaGenerator]:
    ensure_routed()
    _spare_the_libraries()
    workspace = current_workspace()
    opened = workspace.opened()
    forget_choices_of_other_models(opened.id if opened else DEMO)
    keep_filter_in_link()
    header = st.container(gap="xxsmall")
    with header.container(horizontal=True, vertical_alignment="center", key="page-head"):
        st.title(question, help=explanation, anchor=False, width="content")
        st.html(f'<div class="open-model">{_name_plate(opened)}</div>')
        controls = st.container(horizontal=True, vertical_alignment="center", width="content")
        present_switch()
        follow_window()
    if opened:
        with header, suppress(InputError):  # a page that needs the model says what is wrong with it
            _mention_hidden(workspace.model(opened).edits.hidden)
    _fit_status(workspace)
    return workspace, controls, header


def _mention_hidden(topics: list[int]) -> None:
    if not topics:
        return
    *others, last = sorted(topics)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="hidden-topics"):
        if others:
            note(
                f"Topics {', '.join(map(str, others))} and {last} are hidden, and their posts are in no share."
            )
        else:
            note(f"Topic {last} is hidden, and its posts are in no share.")
        st.button(
            "Show them again" if others else "Show it again",
            icon=":material/visibility:",
            type="tertiary",
            on_click=save_change,
            args=(_with_every_topic,),
        )


def _with_every_topic(model: Model) -> Model:
    return reduce(Model.show, model.edits.hidden, model)


@cache
def _spare_the_libraries() -> None:
    """Else each full garbage collection walks all their objects, in the middle of a click."""
    gc.freeze()


def open_model(workspace: Workspace) -> Model:
    if opened := workspace.find(shown_model_id()):
        return workspace.model(opened)
    demo = workspace.demo()
    wait_for(demo, "The first start fits a model to synthetic posts. Later starts reuse it.")
    if demo.problem:
        raise InputError(demo.problem)
    return cast(Model, demo.result)


def missing(what: str, mend: str) -> NoReturn:
    """Ends a page whose dimension the data lacks. Both texts are Markdown."""
    st.info(f"**{what}** {mend}", icon=":material/info:")
    _stop_with_way_out()


def _stop_with_way_out() -> NoReturn:
    st.page_link(page("data"), label="Go to the Data page", icon=":material/arrow_forward:")
    st.stop()


def _name_plate(opened: SavedModel | None) -> str:
    synthetic = '<span class="synthetic">Synthetic data</span>'
    if opened is None:
        return f'{synthetic}<b>Demo</b><span class="note">Add your own posts on the Data page</span>'
    size = f'<span class="note">{"Shared copy of " * opened.shared}{counted(opened.posts, "post")}</span>'
    return (synthetic if opened.synthetic else "") + strong(presented_name(opened.name)) + size


def _fit_status(workspace: Workspace) -> None:
    job = workspace.jobs.latest(FIT)
    if job is None:
        return
    if job.running:
        watch(job)
    elif job.problem:
        with st.container(horizontal=True, vertical_alignment="center"):
            problem(job.problem)
            st.button("Dismiss", on_click=workspace.jobs.dismiss, args=(FIT,))
