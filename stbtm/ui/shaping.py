"""Renaming, merging and hiding topics, and fitting again with other words."""

from collections.abc import Callable

import streamlit as st

from stbtm import InputError, Model
from stbtm.charts.wording import topic_name
from stbtm.model.edits import LONGEST_LABEL
from stbtm.ui.choices import keep_choices_for
from stbtm.ui.session import current_workspace
from stbtm.ui.text import problem
from stbtm.ui.workspace import FIT


def shaping_controls(model: Model, topic: int) -> None:
    """`model` only fills the controls. Edits go to the workspace's own, which no filter or mask has touched."""
    with st.popover("Edit", icon=":material/edit:", key="edit-topics"):
        this_topic, words = st.tabs(["This topic", "Words"], width=420)
        with this_topic:
            _edit_topic(model, topic)
        with words:
            _refit(model, topic)
    if message := st.session_state.pop("edit-problem", None):
        problem(message)


def _edit(change: Callable[[Model], Model]) -> None:
    workspace = current_workspace()
    try:
        keep_choices_for(workspace.edit(change).id)
    except InputError as error:
        st.session_state["edit-problem"] = str(error)


def _edit_topic(model: Model, topic: int) -> None:
    state, version = st.session_state, f"{model.fit_id}-{topic}-{len(model.edits)}"
    names = {each: topic_name(each, label) for each, label in model.labels.items()}
    with (
        st.form(f"rename-{version}", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        key = f"label-{version}"
        st.text_input("Name", placeholder=model.labels[topic], max_chars=LONGEST_LABEL, key=key)
        st.form_submit_button("Rename", on_click=_edit, args=(lambda real: real.rename(topic, state[key]),))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        others = [each for each in names if each != topic]
        other = st.selectbox("Merge with", others, None, names.__getitem__, key=f"merge-{version}")
        st.button(
            "Merge", on_click=_edit, args=(lambda real: real.merge([topic, other]),), disabled=other is None
        )
    with st.container(horizontal=True):
        st.button(
            "Hide this topic", on_click=_edit, args=(lambda real: real.hide(topic),), disabled=not others
        )
        st.button(
            "Undo", on_click=_edit, args=(Model.undo,), disabled=not model.edits, icon=":material/undo:"
        )
        for hidden in model.hidden_topics:
            st.button(
                f"Show topic {hidden}", on_click=_edit, args=(lambda real, hidden=hidden: real.show(hidden),)
            )


def _refit(model: Model, topic: int) -> None:
    workspace = current_workspace()
    offered = dict.fromkeys(
        word for words in (model.shown_words[topic], *model.shown_words.values()) for word in words
    )
    stop_words = st.multiselect(
        "Words to leave out",
        list(offered),
        placeholder="Choose or type words",
        accept_new_options=True,
        key=f"stop-words-{model.fit_id}",
        persist_state="session",
    )
    keep_handles = st.checkbox("Keep widely used handles as words", model.settings.corpus.keep_handles)
    if st.button(
        "Fit again",
        type="primary",
        disabled=workspace.jobs.running(FIT) or model.is_shared,
        help="Makes a new model and keeps this one. Your names carry over to the topics that match.",
    ):
        workspace.start_refit(stop_words=stop_words, keep_handles=keep_handles)
        st.rerun()
