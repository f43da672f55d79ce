"""Every topic at a glance: as a list, or as a map."""

import streamlit as st

from stbtm import Model
from stbtm.charts.wording import counted, percent
from stbtm.topics.charts import topic_overview, word_chart
from stbtm.topics.phrases import phrases
from stbtm.topics.reading_charts import topic_map_chart
from stbtm.topics.topic_map import topic_map
from stbtm.topics.words import background_words, distinctive_words
from stbtm.ui.choices import choose, chosen, chosen_topic
from stbtm.ui.figures import show_chart, show_topic_rows
from stbtm.ui.open_model import OpenModel
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.text import note, sentence, topic_mention
from stbtm.ui.topics.parts import topic_controls, word_list

_POSTS_FOR_A_TOPIC = 25
_RELEVANCES = [step / 10 for step in range(11)]


def list_view(model: OpenModel) -> None:
    topics, topic = model.ask(Model.topics), chosen_topic(model)
    largest = topics.loc[topics["share"].idxmax()]
    sentence(
        f"The posts fall into {counted(len(topics), 'topic')}. The largest is ",
        topic_mention(model, largest["topic"]),
        f", with {percent(largest['share'])} of them. Click a topic to read it.",
    )
    if model.info["fitted_posts"] < _POSTS_FOR_A_TOPIC * len(topics):
        note("So few posts make these topics little more than chance. Fit fewer topics, or more posts.")
    overview, detail = st.columns([3, 2], gap="medium")
    with overview:
        show_topic_rows(topic_overview(topics), "Each topic's share and words", topic, data=topics)
    with detail, st.container(gap="xsmall"):
        topic_controls(model, topic)
        size = topics.set_index("topic").loc[topic]
        note(f"{counted(size['posts'], 'post')}, {percent(size['share'])} of all. Its most frequent words:")
        show_chart(word_chart(model.ask(Model.top_words, topic), topic), "The topic's most frequent words")
        post_list(model, "Typical posts", model.ask(Model.typical_posts, topic, POSTS_SHOWN), height=215)


def map_view(model: OpenModel) -> None:
    topics, topic = model.ask(topic_map), chosen_topic(model)
    nearest = int(topics["nearest"][topics["topic"] == topic].iloc[0])
    closest = [" Most similar to ", topic_mention(model, topic), " is ", topic_mention(model, nearest), "."]
    sentence("Topics that share words lie close together.", *(closest if nearest != topic else []))
    overview, detail = st.columns([3, 2], gap="medium")
    with overview, st.container(gap="xsmall"):
        show_chart(topic_map_chart(topics, topic), "Map of topics by similarity", ["topic"], topics)
        note("Larger circles have more posts. The directions mean nothing. Click a topic to read its words.")
    with detail, st.container(gap="xsmall"):
        topic_controls(model, topic)
        words = model.ask(Model.top_words, topic, 12, _relevance_slider())
        show_chart(word_chart(words, topic), "The topic's most relevant words")
        word_list("Distinctive words", model.ask(distinctive_words, topic)["word"])
        word_list("Common phrases", model.ask(phrases, topic, 8)["phrase"])
        word_list("Background words, of no topic", model.ask(background_words, 15)["word"])


def _relevance_slider() -> float:
    key = "relevance-slider"
    relevance = st.session_state[key] = chosen("relevance", _RELEVANCES, 0.6)
    st.select_slider(
        "Relevance: from words of this topic alone (0) to its most frequent (1)",
        _RELEVANCES,
        key=key,
        on_change=lambda: choose("relevance", st.session_state[key]),
        help="Sievert and Shirley's λ. Words are ranked by λ log φ + (1 − λ) log lift. The bars show φ.",
    )
    return relevance
