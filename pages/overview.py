import streamlit as st

from stbtm.ui.frame import open_page
from stbtm.ui.overview.links import follow_choice, own_posts_line
from stbtm.ui.overview.parts import biggest_event, main_topics, size_and_span, where_written

model = open_page(
    "What is in these posts?",
    "The open model at a glance. A **topic** is a subject that the model found in the posts by itself. An "
    "**event** is a burst: a time when far more authors than usual wrote the same words. Each part leads to a "
    "page that tells more.",
)
follow_choice()
with st.container(gap="xxsmall"):
    size_and_span(model)
    own_posts_line()
parts = [main_topics, *[biggest_event] * model.has_times, *[where_written] * model.has_places]
for part, column in zip(parts, st.columns(len(parts), gap="medium"), strict=True):
    with column, st.container(gap="xsmall"):
        part(model)
