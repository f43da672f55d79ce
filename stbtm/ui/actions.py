"""Makes a click act once, and on the model that its page shows, whatever other tabs have done since."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import streamlit as st

from stbtm import InputError, Model
from stbtm.ui.choices import keep_choices_for, shown_model_id
from stbtm.ui.session import current_workspace
from stbtm.ui.text import problem

# Only the browser knows a double click's second half, which may land on a button drawn after the first.
_IGNORE_SECOND_CLICKS = """<script>
window.ignoreSecondClick ??= (click) => {
  if (click.detail > 1 && click.target.closest('[class*="st-key-once-"]')) click.stopPropagation();
};
document.addEventListener("click", window.ignoreSecondClick, true);
window.ignoreHeldKey ??= (key) => {
  if (key.repeat && /^[a-z]$/i.test(key.key) && !key.target.closest("input, textarea")) key.stopPropagation();
};
document.addEventListener("keydown", window.ignoreHeldKey, true);
</script>"""
_REFUSAL = "refused-change"

Change = Callable[[Model], Model]


def ignore_second_clicks() -> None:
    """On the buttons whose key begins with "once-". A key that is held down counts once, too."""
    st.html(_IGNORE_SECOND_CLICKS, unsafe_allow_javascript=True)


def present_model() -> Callable[[], Model]:
    """Gives the page's model as it is when asked, also to a thread that has no page."""
    workspace, model_id = current_workspace(), shown_model_id()
    return lambda: workspace.model(workspace.find(model_id))


def model_button(label: str, name: str, **options: Any) -> bool:
    """A button that opens its page's model again, so that the run in which it is down shows that model."""
    workspace, model_id = current_workspace(), shown_model_id()

    def reopen() -> None:
        with suppress(InputError):  # a model that is gone draws no button, so nothing is done
            workspace.open(workspace.find(model_id))

    return st.button(label, key=f"{name}-{model_id}", on_click=reopen, **options)


def save_change(change: Change) -> None:
    """Of the page's model, at once. The demo becomes a model of the workspace."""
    keep_choices_for(current_workspace().edit(change, shown_model_id()).id)


class Turn:
    """Buttons that are drawn together, of which only the first press acts."""

    def __init__(self) -> None:
        self._workspace, self._model_id = current_workspace(), shown_model_id()
        self._lock, self._is_over, self._refusal = threading.Lock(), False, ""

    def take(self, change: Change | None, then: Callable[[], object] = lambda: None) -> bool:
        """A button's callback; false if refused. `then` follows a change that was saved, and must not touch Streamlit.

        A second press starts a run beside that of the first, which Streamlit ends where it next touches the
        session. So the second waits here, and either one tells the session.
        """
        with self._lock:
            if not self._is_over:
                self._is_over = True
                try:
                    if change:
                        self._model_id = self._workspace.edit(change, self._model_id).id
                    then()
                except InputError as error:
                    self._refusal = str(error)
        keep_choices_for(self._model_id)
        st.session_state[_REFUSAL] = self._refusal
        return not self._refusal


def show_refusal() -> None:
    """Why the last turn changed nothing."""
    if message := st.session_state.pop(_REFUSAL, None):
        problem(message)
