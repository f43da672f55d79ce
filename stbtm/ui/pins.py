"""Pinning a figure for the report, and the list of pinned figures."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from stbtm import InputError, Model
from stbtm.publishing.pinned import pin
from stbtm.ui.actions import save_change
from stbtm.ui.open_model import OpenModel
from stbtm.ui.text import note, problem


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
        note("Pinned. The report is on the Data page, under Publish.")
