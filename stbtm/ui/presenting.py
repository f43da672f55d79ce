"""The switch for live demos, and what pages show while it is on."""

import numpy as np
import pandas as pd
import streamlit as st

from stbtm.privacy.masker import MASK, Masker, is_stand_in

_PRESENT, _SWITCH = "present", "present-switch"
_CHOSEN_AUTHORS = ("author", "person")
_TYPED_AUTHORS = ("author-search", "tweet-author")
_SAFE_TO_SHOW = ("time", "behavior", "what", "file", "line", "posts", "authors", "share")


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
        "Present",
        key=_SWITCH,
        on_change=_switched,
        help="Masks offensive words, handles and street addresses, and hides authors' own places. "
        "No count changes. Saved and exported files are not masked.",
    )


def presented_text(text: object) -> str:
    """For text that may not come from the model: what was typed, a file's name, a problem."""
    return Masker().text(str(text)) if is_presenting() else str(text)


def presented_at_a_place(posts: pd.DataFrame) -> pd.DataFrame:
    """Posts that are all from one place. Their authors' stand-ins would tell where those authors are."""
    return posts.assign(user=None) if is_presenting() else posts


def presented_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows of an upload. Any column may name a person or a home, so those not known to be safe are blanked."""
    if not is_presenting():
        return rows
    shown = rows.copy()
    for name in rows.columns.difference(_SAFE_TO_SHOW):
        if name == "text":
            shown[name] = rows[name].map(presented_text, na_action="ignore")
        elif name == "user":
            shown[name] = np.char.add("author ", (rows[name].factorize()[0] + 1).astype(str))
        else:
            shown[name] = MASK
    return shown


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
