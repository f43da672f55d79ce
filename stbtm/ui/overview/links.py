"""The ways from the Overview to the other pages."""

import streamlit as st

from stbtm.ui.choices import shown_model_id
from stbtm.ui.data.collecting import COLLECTING_TAB, FILES_TAB, TAB
from stbtm.ui.navigation import page
from stbtm.ui.text import note
from stbtm.workspace.workspace import DEMO

# The page that shows each choice. A burst comes with its topic, so it is first.
_PAGE_OF = {"burst": "bursts", "place": "places", "topic": "topics", "topics-view": "topics"}


def follow_choice() -> None:
    """After a click on a topic, a burst or a place, or for a link such as `/?topic=7`."""
    for choice, name in _PAGE_OF.items():
        if choice in st.query_params:
            st.switch_page(page(name), query_params=st.query_params.to_dict())


def link_to(name: str, label: str, **choices: object) -> None:
    query = {choice: str(value) for choice, value in choices.items()}
    st.page_link(page(name), label=label, icon=":material/arrow_forward:", query_params=query)


def own_posts_line() -> None:
    if shown_model_id() != DEMO:
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="own-posts"):
        note("These posts are synthetic. To study your own:")
        for tab, label in (
            (FILES_TAB, "Upload a file"),
            (COLLECTING_TAB, "Collect from Bluesky or Mastodon"),
        ):
            if st.button(label):
                st.session_state[TAB] = tab
                st.switch_page(page("data"))
