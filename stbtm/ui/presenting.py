"""The switch for live demos, and what pages show while it is on."""

from contextlib import suppress

import pandas as pd
import streamlit as st

from stbtm.errors import InputError
from stbtm.privacy.masker import MASK, is_stand_in, masker_of
from stbtm.privacy.policy import Policy
from stbtm.ui.session import current_workspace

_PRESENT, _SWITCH = "present", "present-switch"
_CHOSEN_AUTHORS = ("author", "person")
_TYPED_AUTHORS = ("author-search", "tweet-author")


def is_presenting() -> bool:
    """The session carries it from page to page, and the URL across a reload."""
    return st.session_state.setdefault(_PRESENT, st.query_params.get(_PRESENT) == "1")


def present_switch() -> None:
    on = st.session_state[_SWITCH] = is_presenting()
    if on != (_PRESENT in st.query_params):
        st.query_params.update({_PRESENT: "1"}) if on else st.query_params.pop(_PRESENT)
    if on:
        _drop_revealing_choices()
    st.toggle(
        "Hide names",
        key=_SWITCH,
        on_change=_switched,
        help="For showing this screen to others. Hides account names, offensive words, street addresses "
        "and where each author posts. No count changes. Saved and exported files still hold them.",
    )


def shown(table: pd.DataFrame) -> pd.DataFrame:
    """Rows that belong to no model, such as an upload's. Declare the user's own columns `Role.UNKNOWN`."""
    return Policy(None, is_presenting()).redact(table)


def presented_text(text: object) -> str:
    """For text that may not come from the model: what was typed, or a problem."""
    said = str(text)
    if not is_presenting():
        return said
    with suppress(InputError):  # a visitor for whom there is no room has no uploads
        for upload in current_workspace().uploads():
            said = said.replace(upload.name, MASK)
    return masker_of(None).text(said)


def presented_name(name: str) -> str:
    """A file's or a model's. It often holds a handle, which only its posts could tell from a word."""
    return MASK if is_presenting() else name


def _switched() -> None:
    st.session_state[_PRESENT] = st.session_state[_SWITCH]
    for key in _TYPED_AUTHORS:
        st.session_state[key] = ""


def _drop_revealing_choices() -> None:
    for choices in (st.query_params, st.session_state.get("choices", {})):
        for name, value in list(choices.items()):
            is_handle = name in _CHOSEN_AUTHORS and not is_stand_in(value)
            if is_handle or presented_text(value) != value:
                del choices[name]
