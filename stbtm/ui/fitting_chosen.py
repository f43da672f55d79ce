"""Making a new model of the posts that pass the filter."""

import streamlit as st

from stbtm import Model
from stbtm.meaning.embedding import AUTO
from stbtm.model.settings import MOST_TOPICS
from stbtm.refitting import SAME_ENCODER, default_topics, predates_meaning
from stbtm.topics.editing import LONGEST_LABEL
from stbtm.ui.actions import model_button
from stbtm.ui.choices import shown_model_id
from stbtm.ui.filtering import chosen_where
from stbtm.ui.session import current_workspace
from stbtm.ui.text import note
from stbtm.workspace.workspace import FIT


def fit_control(model: Model) -> None:
    """`model` is under the visitor's filter."""
    workspace = current_workspace()
    if model.is_shared or workspace.jobs.running(FIT):
        return
    with st.popover("Fit these posts", icon=":material/zoom_in:", type="tertiary"), st.container(width=340):
        note("Finds new topics in these posts alone, and opens them as a new model. This one is kept.")
        name = st.text_input(
            "Name of the new model",
            placeholder="Automatic",
            max_chars=LONGEST_LABEL,
            key=f"chosen-name-{shown_model_id()}",
        )
        topics = st.number_input("Number of topics", 2, MOST_TOPICS, default_topics(model))
        if model_button("Fit", "fit-chosen", type="primary"):
            workspace.start_refit(
                shown_model_id(),
                where=chosen_where(),
                counting=model.settings.counting,
                name=name.strip() or None,
                topics=topics,
                encoder=AUTO if predates_meaning(model) else SAME_ENCODER,
            )
            st.rerun()
