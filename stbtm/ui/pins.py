"""Pinning a figure for the report, and the list of pinned figures."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from hashlib import blake2b
from typing import Any

import streamlit as st

from stbtm import InputError, Model
from stbtm.model.pins import Pin
from stbtm.privacy.policy import Policy
from stbtm.publishing.pinned import draw_pin
from stbtm.publishing.pinning import change_pin, pin
from stbtm.refitting import describe_filters
from stbtm.ui.actions import Turn, save_change, show_refusal
from stbtm.ui.open_model import OpenModel
from stbtm.ui.presenting import is_presenting
from stbtm.ui.text import note, problem, sentence, strong


def pin_control(model: OpenModel, figure_name: str, arguments: Mapping[str, Any], title: str) -> None:
    """`arguments` are as the page gave them, so they may hold stand-ins."""
    shown, meant = model._model, model._policy.meant(arguments)
    if model.theme and "topic" in meant:
        meant["topic"] = model.theme

    with st.form(f"pin-{figure_name}", border=False):
        caption = st.text_area("Caption", placeholder=title, height=68)
        if not st.form_submit_button("Pin to the report", icon=":material/keep:"):
            return

    def with_pin(whole: Model) -> Model:
        chosen = whole.counting(shown.settings.counting).filtered(*shown.filters)
        return replace(whole, coding=pin(chosen, figure_name, caption, **meant).coding)

    try:
        save_change(with_pin)
    except InputError as error:
        problem(error)
    else:
        note("Pinned. The report is on the Data page, under Publish, then Report.")


def pin_list(model: Model) -> None:
    """In the report's order, each with its caption to edit."""
    if not model.coding.pins:
        note("No figure is pinned yet. Open a figure’s Export to pin it, and the report will hold it.")
    turn, policy = Turn(), Policy(model, is_presenting())
    for number, pinned in enumerate(model.coding.pins, 1):
        key = blake2b(f"{number} {pinned}".encode(), digest_size=8).hexdigest()
        with st.container(border=True, gap="small"):
            _describe(model, number, pinned, policy)
            with st.container(horizontal=True, vertical_alignment="bottom"):
                # A caption that is shown masked must not be saved so.
                shown = policy.redact(pinned.caption)
                st.text_input(
                    "Caption",
                    shown,
                    key=f"caption-{key}-{policy.presenting}",
                    disabled=shown != pinned.caption,
                    on_change=_save_caption,
                    args=(pinned, f"caption-{key}-{policy.presenting}"),
                )
                st.button("Remove", key=f"once-unpin-{key}", on_click=_remove, args=(turn, pinned))
    show_refusal()


def _describe(model: Model, number: int, pinned: Pin, policy: Policy) -> None:
    try:
        drawing = draw_pin(model, pinned)
    except InputError as error:
        sentence(strong(f"Figure {number}"), " can no longer be drawn.")
        problem(error)
    else:
        sentence(strong(f"Figure {number}. {drawing.title}"))
        chosen = model.unfiltered().filtered(*pinned.filters)
        note(f"Only posts {describe_filters(chosen, policy)}." if pinned.filters else "All posts.")


def _remove(turn: Turn, pinned: Pin) -> None:
    turn.take(partial(change_pin, old=pinned, caption=None))


def _save_caption(pinned: Pin, key: str) -> None:
    Turn().take(partial(change_pin, old=pinned, caption=st.session_state[key]))
