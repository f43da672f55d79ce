"""What a visitor works with: a workspace, and answers already computed."""

import pickle
import threading
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import streamlit as st

from stbtm import Model
from stbtm.ui.answers import Answer, Answers
from stbtm.ui.hosting.requests import is_visitor
from stbtm.ui.hosting.visitors import Visitors
from stbtm.ui.workspace import Workspace, own_workspace

_VISITOR = "stbtm_visitor"  # names both the cookie and the session's copy of it
_POSTS_OF_A_WAIT = 2_000_000

_answers = Answers()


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


def ask(model: Model, analysis: Callable[..., Answer], *args: Any, **kwargs: Any) -> Answer:
    """`analysis(model, *args, **kwargs)`, computed once for each model. Arguments are small plain values."""

    def compute() -> Answer:
        is_slow = model.corpus.posts > _POSTS_OF_A_WAIT
        with (
            st.spinner(f"Counting {model.corpus.posts:,} posts", show_time=True) if is_slow else nullcontext()
        ):
            return analysis(model, *args, **kwargs)

    return _answers.get(_key(current_workspace(), model, analysis, args, kwargs), compute)


def ask_later(analysis: Callable[[Model], Answer]) -> Callable[[Model], Answer]:
    """`ask`, for a thread that has no page."""
    workspace = current_workspace()
    return lambda model: _answers.get(_key(workspace, model, analysis, (), {}), lambda: analysis(model))


def _key(workspace: Workspace, model: Model, analysis: Callable, args: tuple, kwargs: dict) -> tuple:
    # An uploaded model can claim any digest, so workspaces share no answers.
    return workspace.folder, model.digest, analysis, pickle.dumps((args, kwargs))
