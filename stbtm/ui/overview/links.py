"""The ways from the Overview to the other pages."""

import streamlit as st

from stbtm.ui.choices import shown_model_id
from stbtm.ui.data.collecting import COLLECTING_TAB, FILES_TAB, TAB
from stbtm.ui.navigation import page
from stbtm.ui.text import note
from stbtm.workspace.workspace import DEMO

# The page that shows each choice. A burst comes with its topic, so it is first.
_PAGE_OF = {"burst": "bursts", "place": "places", "topic": "topics", "topics-view": "topics"}
_FOLLOWED = "left-the-overview"


def follow_choice() -> None:
    """After a click on a topic, a burst or a place, or for a link such as `/?topic=7`."""
    # The browser's history keeps the address with the choice, and its Back button must not lead away again.
    came_back = st.session_state.pop(_FOLLOWED, False)
    for choice in filter(st.query_params.__contains__, _PAGE_OF):
        if came_back:
            del st.query_params[choice]
        else:
            st.session_state[_FOLLOWED] = True
            st.switch_page(page(_PAGE_OF[choice]), query_params=st.query_params.to_dict())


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
