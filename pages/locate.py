import pandas as pd
import streamlit as st

from stbtm import Model
from stbtm.charts.places import leading_topics, painted_by_probability, ranked_place_chart
from stbtm.charts.wording import percent, topic_name
from stbtm.ui.choices import chosen
from stbtm.ui.figures import show_chart, show_map, street_map_switch
from stbtm.ui.frame import missing, open_page
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.session import ask
from stbtm.ui.text import sentence, strong

model = open_page(
    "Where was this tweet written?",
    "The model weighs how well each place's posts match the text and its behavior. "
    "It can name only places that occur in the posts it was fitted on.",
)
if not model.has_places:
    missing("These posts have no places to choose among.", "Fit a file with coordinates or place names.")

# The page opens on an example: the words of the topic that is most tied to a place.
leading = leading_topics(ask(model, Model.place_topics))
local_topic = leading.at[(leading["excess"] * leading["authors"]).idxmax(), "topic"]
example = " ".join(ask(model, Model.topics).set_index("topic").at[local_topic, "words"][:4])
with st.form("tweet", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
    text = st.text_input("Type a tweet", example, key=f"tweet-{model.digest}", persist_state="session")
    behavior = st.selectbox("Behavior", model.corpus.behaviors, width=150)
    st.form_submit_button("Locate", type="primary", icon=":material/my_location:")
if not text.strip():
    st.stop()

ranked = ask(model, Model.locate, text, behavior=behavior, top=min(10, len(leading)))
best = ranked.iloc[0]
if best["informative"]:
    sentence(
        "Most likely ",
        strong(best["name"]),
        f" ({percent(best['probability'])}). Click a place to read its posts.",
    )
else:
    sentence("Nothing in this text points to a place, so this list is no better than a guess.")

overview, detail = st.columns([3, 2], gap="medium")
with overview, st.container(gap="xsmall"):
    mapped = ranked.dropna(subset=["lat", "lon"])
    if mapped.empty:
        st.info("These places have no coordinates, so there is no map.", icon=":material/info:")
    else:
        ranks = mapped[["lat", "lon"]].assign(text=mapped["rank"].astype(str))
        show_map(painted_by_probability(mapped), "locate-map", 440, focus=mapped, labels=ranks)
        street_map_switch()
with detail, st.container(gap="xsmall"):
    show_chart(ranked_place_chart(ranked), "The most likely places", chooses=["place"])
    place = chosen("place", ranked["place"], best["place"])
    topic = model.transform(pd.DataFrame({"text": [text], "behavior": [behavior]}))["topic"].iloc[0]
    topic = None if pd.isna(topic) else int(topic)
    title = f"Posts from {ranked.set_index('place').at[place, 'name']}"
    title += "" if topic is None else f" on {topic_name(topic, model.labels[topic])}"
    post_list(model, title, ask(model, Model.typical_posts, topic, POSTS_SHOWN, place=place), height=215)
