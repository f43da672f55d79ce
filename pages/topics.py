import streamlit as st

from stbtm import Model
from stbtm.charts.topics import topic_overview, word_chart
from stbtm.charts.wording import counted, percent
from stbtm.ui.choices import chosen_topic, topic_picker
from stbtm.ui.figures import show_chart, show_topic_rows
from stbtm.ui.frame import open_page
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.session import ask
from stbtm.ui.text import note, sentence, topic_mention

model = open_page(
    "What do people talk about?",
    "Each post has one topic, and each of its words comes from that topic or from a background of common "
    "words. A topic's share is its part of the posts. The list prefers words that many authors use; "
    "the word chart shows φ, each word's probability within the topic.",
)
topics = ask(model, Model.topics)
topic = chosen_topic(model)
largest = topics.loc[topics["share"].idxmax()]
sentence(
    f"The posts fall into {counted(len(topics), 'topic')}. The largest is ",
    topic_mention(model, largest["topic"]),
    f", with {percent(largest['share'])} of them. Click a topic to read it.",
)

overview, detail = st.columns([3, 2], gap="medium")
with overview:
    show_topic_rows(topic_overview(topics, topic), "Each topic's share and words", chooses=["topic"])
with detail, st.container(gap="xsmall"):
    topic_picker(model, topic)
    size = topics.set_index("topic").loc[topic]
    note(f"{counted(size['posts'], 'post')}, {percent(size['share'])} of all. Its most frequent words:")
    show_chart(word_chart(ask(model, Model.top_words, topic), topic), "The topic's most frequent words")
    post_list(model, "Typical posts", ask(model, Model.typical_posts, topic, POSTS_SHOWN), height=255)
