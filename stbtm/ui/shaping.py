"""Renaming, merging, splitting and hiding topics, and fitting again with other words."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

import streamlit as st

from stbtm import InputError, Model
from stbtm.charts.wording import topic_name
from stbtm.privacy.masker import MASK
from stbtm.progress import Progress, ProgressCallback
from stbtm.topics.editing import LONGEST_LABEL, EditSummary, edit_summary
from stbtm.topics.splitting import MOST_PARTS, posts_to_split
from stbtm.ui.actions import ignore_second_clicks, model_button
from stbtm.ui.background import watch
from stbtm.ui.choices import keep_choices_for, shown_model_id, topic_picker
from stbtm.ui.open_model import OpenModel
from stbtm.ui.session import current_workspace
from stbtm.ui.text import note, problem
from stbtm.workspace.workspace import FIT

SPLIT = "split"


def topic_controls(model: OpenModel, topic: int) -> None:
    """Choose a topic, and edit it. Edits go to the workspace's own model, which has no filter."""
    edits = model.ask(edit_summary)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        topic_picker(model, topic)
        with st.popover("Edit", icon=":material/edit:", key="edit-topics"):
            this_topic, words = st.tabs(["This topic", "Words"], width=420)
            with this_topic:
                _edit_topic(model, topic, edits)
            with words:
                _refit(model, topic, edits.keeps_handles)
    if message := st.session_state.pop("edit-problem", None):
        problem(message)
    _split_status(model)


def _editing(
    action: str, change: Callable[[Model], Model], then: Callable[[str], object] | None = None
) -> dict[str, Any]:
    """Keywords for a button that makes one edit to the page's model. Each edit draws the buttons anew.

    `then` gets the id of the edited model, which for the demo is a new one.
    """
    state, model_id = st.session_state, shown_model_id()
    key = f"once-{action}-{model_id}-{state.setdefault('edits-made', 0)}"

    def edit() -> None:
        if state.get("last-edit") == key:  # pressed again before it was drawn anew
            return
        state.update({"last-edit": key, "edits-made": state["edits-made"] + 1})
        current_workspace().jobs.dismiss(f"{SPLIT} {model_id}")
        try:
            keep_choices_for(current_workspace().edit(change, model_id).id)
            if then:
                then(shown_model_id())
        except InputError as error:
            state["edit-problem"] = str(error)

    return {"key": key, "on_click": edit}


def _edit_topic(model: OpenModel, topic: int, edits: EditSummary) -> None:
    version = f"{shown_model_id()}-{topic}-{edits.steps}"
    names = {each: topic_name(each, label) for each, label in model.labels.items()}
    _rename(model, topic, edits.names.set_index("topic")["label"].get(topic, ""), version)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        others = [each for each in names if each != topic]
        other = st.selectbox("Merge with", others, None, names.__getitem__, key=f"merge-{version}")
        st.button(
            "Merge",
            disabled=other is None,
            **_editing("merge", lambda real: real.merge([topic, cast(int, other)])),
        )
    _split(model, topic, version)
    with st.container(horizontal=True):
        st.button("Hide this topic", disabled=not others, **_editing("hide", lambda real: real.hide(topic)))
        st.button("Undo", disabled=not edits.steps, icon=":material/undo:", **_editing("undo", Model.undo))
        for hidden in edits.hidden:
            st.button(f"Show topic {hidden}", **_editing(f"show-{hidden}", partial(Model.show, topic=hidden)))
    ignore_second_clicks()


def _split(model: OpenModel, topic: int, version: str) -> None:
    workspace, key = current_workspace(), f"parts-{version}"

    def check(real: Model) -> Model:
        posts_to_split(real, topic, st.session_state[key])
        return real

    def start(model_id: str) -> None:
        into = st.session_state[key]

        def work(progress: ProgressCallback) -> tuple[int, ...]:
            # Other edits need not wait for the sampler. After one, it runs again on the model as it is then.
            whole = workspace.model(workspace.find(model_id))
            divided = whole.split(topic, into, progress)
            progress(Progress("Saving"))
            workspace.update(
                lambda now: divided if now.digest == whole.digest else now.split(topic, into), model_id
            )
            return divided.edits.splits[-1].topics

        workspace.jobs.start(f"{SPLIT} {model_id}", f"Splitting topic {topic}", work)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.number_input("Split into", 2, MOST_PARTS, key=key)
        st.button(
            "Split",
            disabled=model.is_shared or workspace.jobs.running(f"{SPLIT} {shown_model_id()}"),
            help="A shared copy has no posts to split."
            if model.is_shared
            else "Divides this topic's posts, whatever the filter. The other topics stay as they are.",
            **_editing("split", check, start),
        )


def _split_status(model: OpenModel) -> None:
    """The progress of the model's latest split, and then its outcome, until the next edit."""
    job = current_workspace().jobs.latest(f"{SPLIT} {shown_model_id()}")
    if job is None:
        return
    if job.running:
        watch(job)
    elif job.problem:
        problem(job.problem)
    elif job.state == "done":
        parts = cast(tuple[int, ...], job.result)
        if not set(parts) <= model.labels.keys():
            return
        named = "; ".join(topic_name(part, model.labels[part]) for part in parts)
        note(f"Topic {parts[0]} was split into: {named}.")


def _rename(model: OpenModel, topic: int, given: str, version: str) -> None:
    key = f"label-{version}"
    with (
        st.form(f"rename-{version}", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        automatic = "Automatic" if given else model.labels[topic]
        st.text_input("Name", given, placeholder=automatic, max_chars=LONGEST_LABEL, key=key)
        button = _editing("rename", lambda real: real.rename(topic, st.session_state[key]))

        def submitted() -> None:
            # An untouched name may be a masked one, or older than another tab's.
            if st.session_state.get(key, given).strip() != given:
                button["on_click"]()

        st.form_submit_button("Rename", key=button["key"], on_click=submitted)


def _refit(model: OpenModel, topic: int, keeps_handles: bool) -> None:
    workspace = current_workspace()
    shown = model.ask(Model.topics).set_index("topic")["words"]
    offered = dict.fromkeys(word for words in (shown[topic], *shown) for word in words if MASK not in word)
    stop_words = st.multiselect(
        "Words to leave out",
        list(offered),
        placeholder="Choose or type words",
        accept_new_options=True,
        key=f"stop-words-{shown_model_id()}",
        persist_state="session",
    )
    keep_handles = st.checkbox("Keep widely used handles as words", keeps_handles)
    if model_button(
        "Fit again",
        "refit",
        type="primary",
        disabled=workspace.jobs.running(FIT) or model.is_shared,
        help="Makes a new model and keeps this one. Your names carry over to the topics that match.",
    ):
        workspace.start_refit(shown_model_id(), stop_words=stop_words, keep_handles=keep_handles)
        st.rerun()
