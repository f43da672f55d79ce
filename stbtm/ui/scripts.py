"""The scripts that run in the browser, for what the server cannot see."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

_LIST = '<label class="figure-list" hidden><span>Choose with ↑ ↓ and Enter</span><select></select></label>'


def follow_window() -> None:
    """Lists reach the window's bottom, charts' words fit their width, and a new theme runs the page again."""
    st.components.v2.component("page", js=_source("page.js"), isolate_styles=False)(
        key="script-page", data={"dark": st.context.theme.type == "dark"}, on_dark_change=lambda: None
    )


def figure_controls(
    key: str,
    title: str,
    names: Sequence[str],
    on_choice: Callable[[int], None],
    rows: Sequence[int | None] = (),
    size: tuple[int, int] | None = None,
    on_size: Callable[[Any], None] = lambda _: None,
) -> None:
    """Inside a figure: a list of the escaped `names` for the keyboard. `on_choice` gets a position in it.

    `rows` has the position that each row's name stands for. `on_size` is told if the figure's is not `size`.
    """
    key = f"script-{key}"

    def chose() -> None:
        if (position := st.session_state[key]["chosen"]) in range(len(names)):
            on_choice(position)

    st.components.v2.component("figure", html=_LIST, js=_source("figure.js"), isolate_styles=False)(
        key=key,
        data={"title": title, "names": names, "rows": rows, "size": size},
        on_chosen_change=chose,
        on_size_change=lambda: on_size(st.session_state[key]["size"]),
    )


@cache
def _source(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
