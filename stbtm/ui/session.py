"""What a visitor works with: a workspace."""

import threading

import streamlit as st

from stbtm.ui.requests import is_visitor
from stbtm.workspace.visitors import Visitors
from stbtm.workspace.workspace import Workspace, own_workspace

_VISITOR = "stbtm_visitor"  # names both the cookie and the session's copy of it


def current_workspace() -> Workspace:
    """The only way in which pages reach a workspace."""
    if not is_visitor():
        return own_workspace()
    token = st.session_state.get(_VISITOR) or st.context.cookies.get(_VISITOR)
    st.session_state[_VISITOR], workspace = _visitors().admit(token)
    return workspace


def welcome_visitor() -> None:
    """Gives a visitor's browser the key to their workspace: in a cookie, so that no link carries it.

    Raises InputError if there is no room.
    """
    if not is_visitor():
        return
    current_workspace()
    cookie = f"{_VISITOR}={st.session_state[_VISITOR]}; Path=/; SameSite=Strict"
    script = f'document.cookie = "{cookie}" + (location.protocol === "https:" ? "; Secure" : "")'
    st.html(
        '<p class="note">Your uploads and models are private and temporary. Download what you want to keep.</p>'
        f"<script>{script}</script>",
        unsafe_allow_javascript=True,
    )


@st.cache_resource(show_spinner=False)
def _visitors() -> Visitors:
    st.set_option("client.showErrorDetails", "none")  # a traceback names the server's files
    visitors = Visitors()
    threading.Thread(target=visitors.keep_tidy, name="stbtm-tidy", daemon=True).start()
    return visitors
