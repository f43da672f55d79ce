import numpy as np
import streamlit as st

from stbtm import Model
from stbtm.charts.places import leading_topics, painted_by_topic, place_topic_chart
from stbtm.charts.wording import counted, percent, topic_name
from stbtm.ui.choices import chosen, chosen_topic, picker, switch, topic_picker
from stbtm.ui.figures import show_chart, show_map, street_map_switch
from stbtm.ui.frame import missing, open_page
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.session import ask
from stbtm.ui.text import note, sentence, strong, topic_legend, topic_mention

model = open_page(
    "What is said where?",
    "A topic's share of a place counts all of the place's posts, and is drawn toward the overall share where "
    "there are few. “2.0×” is twice the overall share. A place's leading topic is the one that most exceeds "
    "its overall share; fainter places have fewer authors. With one topic, fainter places have less of it.",
)
if not model.has_places:
    missing("These posts have no places, so there is no map.", "Fit a file with coordinates or place names.")
table = ask(model, Model.place_topics)
leading = leading_topics(table)
place = chosen("place", leading["place"], leading["place"].iloc[0])
here = leading[leading["place"] == place].iloc[0]
topic = chosen_topic(model, default=here["topic"])
sentence(
    f"The posts come from {counted(len(leading), 'place')}. In ",
    strong(here["name"]),
    ", ",
    topic_mention(model, here["topic"]),
    f" stands out, with {percent(here['share'])} of the posts. Choose a place to read them.",
)

overview, detail = st.columns([3, 2], gap="medium")
with overview, st.container(gap="xsmall"):
    if model.has_coordinates:
        with st.container(horizontal=True, vertical_alignment="center"):
            view = switch("view", {"leading": "Leading topics", "one": "One topic"}, "leading")
            topic_picker(model, topic)
            street_map_switch()
        rows = leading if view == "leading" else table[table["topic"] == topic]
        strength = np.log1p(rows["authors"]) if view == "leading" else rows["share"]
        show_map(painted_by_topic(rows, model.labels, strength), "places-map", 455, weights=rows["posts"])
        topic_legend(model, rows["topic"].value_counts().index[:6])
    else:
        st.info("These places have names but no coordinates, so there is no map.", icon=":material/info:")
        topic_picker(model, topic)
with detail, st.container(gap="xsmall"):
    picker("place", dict(zip(leading["place"], leading["name"], strict=True)), place)
    note(f"{counted(here['posts'], 'post')} by {counted(here['authors'], 'author')}. Its largest topics:")
    chart = place_topic_chart(table[table["place"] == place], model.labels)
    show_chart(chart, "The place's largest topics", chooses=["topic"])
    posts = ask(model, Model.typical_posts, topic, POSTS_SHOWN, place=place)
    post_list(model, f"Posts from here on {topic_name(topic, model.labels[topic])}", posts, height=290)
