import streamlit as st

from stbtm.charts.wording import topic_name
from stbtm.ui.actions import ignore_second_clicks, show_refusal
from stbtm.ui.choices import chosen, pick_subject, switch
from stbtm.ui.frame import missing, open_page
from stbtm.ui.themes.checking import check_view
from stbtm.ui.themes.making import first_theme, new_theme_button
from stbtm.ui.themes.reading import read_view
from stbtm.ui.themes.sheets import sheet_controls
from stbtm.ui.themes.teaching import teach_view

VIEWS = {"read": ("Read", read_view), "teach": ("Teach", teach_view), "check": ("Check", check_view)}

model = open_page(
    "Which posts are about your subject?",
    "The model finds topics by itself. A **theme** is a subject that you choose, and a post may have several. "
    "Describe it, and it holds the posts that are probably about it. Under **Teach** you improve it by saying yes "
    "or no to posts. Under **Check** you do the same for random posts, to learn how often a theme or a topic is "
    "right, and to correct its share.",
)
if model.is_shared:
    missing(
        "A shared copy holds no posts, so no theme can be made, taught or checked in it.",
        "Open the model that it was made from.",
    )
if not model.themes and chosen("themes-view", VIEWS, "read") != "check":
    first_theme(model)
else:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        view = switch("themes-view", {name: label for name, (label, _) in VIEWS.items()}, "read")
        topics = {topic: f"Topic {topic_name(topic, label)}" for topic, label in model.labels.items()}
        subject = pick_subject({**model.themes, **topics} if view == "check" else model.themes)
        if view != "read":
            sheet_controls(model, subject, check=view == "check")
        new_theme_button(model)
    show_refusal()
    VIEWS[view][1](model, subject)
ignore_second_clicks()
