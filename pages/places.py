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
    "Each author of a place has one vote, split among the topics of their posts there, and nobody's vote for a "
    "topic counts unless another author seconds it. **Share** is a topic's part of the votes, drawn toward the "
    "overall share where authors are few. **Lift** is that share over the overall one. A place's **leading "
    "topic** is the one that most exceeds its overall share. Under Options, *Posts* gives each post a vote "
    "instead, and *θ_l* is the model's own distribution for the posts that the place drove.",
)
if not model.has_places:
    missing("These posts have no places, so there is no map.", "Fit a file with coordinates or place names.")
with st.container(horizontal=True, vertical_alignment="center"):
    headline = st.container()
    level = place_views.level_switch()
estimates = {"posts": "Posts"} if model.is_shared else {"voices": "Authors", "posts": "Posts"}
if model.info["kind"] == "stbtm" and not model.filters and not level:  # θ_l is of the fit's own places
    estimates["theta"] = "θ_l"
estimate = chosen("estimate", estimates, next(iter(estimates)))
leading = model.ask(leading_places, estimate, level=level)
if leading.empty:
    missing(
        f"None of the chosen posts has both a {level or 'place'} and a topic.",
        "Choose another level above." if level else "Widen the filter, or show more topics.",
    )
has_map = bool(leading["lat"].notna().any())
place = chosen(
    "place",
    leading["place"].tolist(),
    leading.sort_values("authors", ascending=False, kind="stable")["place"].iloc[0],
)
here = leading[leading["place"] == place].iloc[0]
topic = chosen_topic(model, default=int(here["topic"]))

left, right = st.columns([3, 2], gap="medium")
with left, st.container(gap="xsmall"):
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        view = switch("map", place_views.views_of(model), "leading")
        if view != "leading":
            choose("topic", topic)  # or a click on a place would swap the mapped topic for that place's own
        place_views.pick_topic(model, topic, view)
        with st.popover("Options"):
            note("Shares count")
            switch("estimate", estimates, next(iter(estimates)))
            if has_map:
                street_map_switch()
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

left, right = st.columns([3, 2], gap="medium")
if model.ask(drivers_of):
    with left:
        st.subheader(
            "What drives each topic?",
            anchor=False,
            help="The model draws each post's topic from its author, its place or its period. “2.0×” means that a "
            "source drew twice as large a part of this topic's posts as of all posts. The overall split is set "
            "by a prior, so it is no finding and is not shown.",
        )
        whole = " This describes the whole fit, whatever the filter." if model.filters else ""
        note("Compared with the other topics. The topics that places drive most come first.", whole)
        show_figure(
            model, figures.topic_drivers, chooses=["topic"], shaded=topic, on_click=place_views.map_the_topic
        )
if has_map:
    with right:
        st.subheader("Places in order", anchor=False)
        place_views.show_place_ranking(model, shown, step)
