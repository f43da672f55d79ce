"""The list of pages, and how one of them comes to run."""

from pathlib import Path

import streamlit as st

from stbtm import InputError
from stbtm.resources import ROOT
from stbtm.ui.session import welcome_visitor
from stbtm.ui.text import problem

# Each names a file in pages/. The first is the landing page.
PAGES = (
    "overview",
    "topics",
    "themes",
    "compare",
    "behavior",
    "bursts",
    "places",
    "locate",
    "people",
    "quality",
    "data",
)

_LANDING = PAGES[0]
_HERE = Path(__file__).parent
_ROUTED = "routed"


def page(name: str) -> st.Page:
    # No icon: Streamlit would make it the favicon, and fetch that from an outside host.
    return st.Page(
        ROOT / "pages" / f"{name}.py",
        title=name.capitalize(),
        url_path="home" if name == _LANDING else name,
        default=name == _LANDING,
    )


def _go_to_landing() -> None:
    st.switch_page(page(_LANDING), query_params=st.query_params.to_dict())


def run_chosen_page() -> None:
    # Streamlit serves the landing page only at the root; this lets a link name it like any other page.
    alias = st.Page(_go_to_landing, title=_LANDING.capitalize(), url_path=_LANDING, visibility="hidden")
    chosen = st.navigation([*map(page, PAGES), alias], position="top")
    st.set_page_config(page_title=f"{chosen.title} · stbtm", page_icon=_HERE / "logo.svg", layout="wide")
    st.logo(_HERE / "logo.svg", size="large")
    st.html(_HERE / "style.css")
    try:
        welcome_visitor()
    except InputError as error:
        problem(error)
        return
    st.session_state[_ROUTED] = True
    chosen.run()


def ensure_routed() -> None:
    """On a fresh server Streamlit runs a linked page without app.py. Then start again as app.py would."""
    if not st.session_state.pop(_ROUTED, False):
        run_chosen_page()
        st.stop()
