"""Makes a click act once, and on the model that its page shows, whatever other tabs have done since."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import streamlit as st

from stbtm import InputError, Model
from stbtm.ui.choices import shown_model_id
from stbtm.ui.session import current_workspace

# Only the browser knows a double click's second half, which may land on a button drawn after the first.
_IGNORE_SECOND_CLICKS = """<script>
window.ignoreSecondClick ??= (click) => {
  if (click.detail > 1 && click.target.closest('[class*="st-key-once-"]')) click.stopPropagation();
};
document.addEventListener("click", window.ignoreSecondClick, true);
</script>"""


def ignore_second_clicks() -> None:
    """On the buttons whose key begins with "once-"."""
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
