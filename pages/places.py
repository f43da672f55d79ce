import streamlit as st

from stbtm.places import figures
from stbtm.places.tables import drivers_of, leading_places
from stbtm.ui.choices import choose, chosen, chosen_topic, switch
from stbtm.ui.figures import show_figure, street_map_switch
from stbtm.ui.frame import missing, open_page
from stbtm.ui.places import views as place_views
from stbtm.ui.places.panel import place_panel, place_picker
from stbtm.ui.text import note

model = open_page(
    "What is said where?",
    "A topic's **share** of a place is counted by authors, so that one busy account cannot color the map: each "
    "author has one vote, split among the topics of their posts there, and a vote counts only if a second author "
    "writes on that topic too. Where authors are few, the share is drawn toward the topic's share of all places. "
    "**Versus overall** compares the two: 2× is twice the share that the topic has overall. A place's **leading "
    "topic** is the one that most exceeds its overall share. Only **counted** posts take part: those that have "
    "a topic, by default without repeats.",
)
if not model.has_places:
    missing("These posts have no places, so there is no map.", "Fit a file with coordinates or place names.")
controls = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
with controls:
    view = switch("map", place_views.views_of(model), "leading")
    topic_slot = st.container(key="mapped-topic")
    level = place_views.level_switch()
estimates = {"posts": "Posts"} if model.is_shared else {"voices": "Authors", "posts": "Posts"}
if model.info["kind"] == "stbtm" and not model.filters and not level:  # θ_l is of the fit's own places
    estimates["theta"] = "The model's estimate (θ)"
estimate = chosen("estimate", estimates, next(iter(estimates)))
leading = model.ask(leading_places, estimate, level=level)
if leading.empty:
    missing(
        f"None of the chosen posts has both a {level or 'place'} and a topic.",
        "Choose “Places” above." if level else "Widen the filter, or show more topics.",
    )
has_map = bool(leading["lat"].notna().any())
place = chosen(
    "place",
    leading["place"].tolist(),
    leading.sort_values("authors", ascending=False, kind="stable")["place"].iloc[0],
)
here = leading[leading["place"] == place].iloc[0]
topic = chosen_topic(model, default=int(here["topic"]))

if view != "leading":
    choose("topic", topic)  # or a click on a place would swap the mapped topic for that place's own
with topic_slot:
    place_views.pick_topic(model, topic, view)
with controls, st.popover("Options"):
    note("Work out the shares from")
    switch("estimate", estimates, next(iter(estimates)))
    note(figures.ESTIMATES[estimate])
    if has_map:
        street_map_switch()

headline = st.container()
left, right = st.columns([3, 2], gap="medium")
with left, st.container(gap="xsmall"):
    # The slider's container is always there, so that the map keeps its position and the user's zoom.
    with st.container(gap="xsmall"):
        step = place_views.step_slider(model, topic, level) if view == "spread" else None
    shown = place_views.View(view, topic, estimate, level)
    with st.container(gap="xsmall"):
        if has_map:
            place_views.show_place_map(model, shown, step, place)
            if (leading["place"] == st.session_state.get(place_views.FOCUS)).any():
                st.button(
                    "Show the whole area", on_click=st.session_state.pop, args=(place_views.FOCUS, None)
                )
        else:
            place_views.show_place_ranking(model, shown, step)
            st.info("These places have names but no coordinates, so there is no map.", icon=":material/info:")
        place_views.note_posts_without_place(model, level)
with headline:
    place_views.lead_sentence(model, shown, leading, here, step)
with right, st.container(gap="xsmall"):
    place_picker(leading, here)
    place_panel(model, here, topic, estimate, step, level)

# These are drawn only while they are open, so that a click on the map is quick.
left, right = st.columns([3, 2], gap="medium")
if model.ask(drivers_of):
    ties = left.expander(figures.TIES_TITLE, key="ties", on_change="rerun")
    if ties.open:
        with ties:
            whole = " This describes all the model's posts, whatever the filter." if model.filters else ""
            note(figures.TIES, whole)
            show_figure(
                model,
                figures.topic_drivers,
                chooses=["topic"],
                shaded=topic,
                on_click=place_views.map_the_topic,
            )
if has_map:
    ranking = right.expander("The places as a ranked list", key="ranking", on_change="rerun")
    if ranking.open:
        with ranking:
            place_views.show_place_ranking(model, shown, step)
