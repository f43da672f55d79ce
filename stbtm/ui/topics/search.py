"""Search by word."""

import streamlit as st

from stbtm import InputError
from stbtm.charts.wording import counted, percent, topic_name
from stbtm.corpus.tokenizer import tokenize
from stbtm.topics.reading_charts import search_chart
from stbtm.topics.search import search, search_posts
from stbtm.ui.choices import choose, chosen, chosen_topic, picker
from stbtm.ui.figures import show_topic_rows
from stbtm.ui.open_model import OpenModel
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.text import note, problem, sentence, strong, topic_mention


def search_view(model: OpenModel) -> None:
    headline = st.container()
    overview, detail = st.columns([3, 2], gap="medium")
    with overview:
        query = _query(default=next(iter(model.shown_words[chosen_topic(model)]), ""))
        try:
            found = model.ask(search, query)
        except InputError as error:
            problem(error)
            return
        if found.empty:
            note("No post with a topic holds ", strong(query), ". Try fewer words, or a wider filter.")
            return
        topics = found["topic"].tolist()
        topic = chosen("topic", topics, topics[0])
        show_topic_rows(search_chart(found), "The topics that hold the words", topic, data=found)
    with headline:
        sentence(
            strong(query),
            f" is in {counted(found['posts'].sum(), 'post')}, most often in ",
            topic_mention(model, topics[0]),
            f" ({percent(found['share'][0])} of them).",
        )
    with detail, st.container(gap="xsmall"):
        picker("topic", {each: topic_name(each, model.labels[each]) for each in topics}, topic)
        posts = model.ask(search_posts, query, topic, POSTS_SHOWN)
        posts["topical"] = [tokenize(query, keep_handles=True)] * len(posts)
        post_list(model, "Random posts of this topic that hold it", posts, height=460, marked=True)


def _query(default: str) -> str:
    key = "search-words"
    query = st.session_state[key] = st.query_params.get("words") or default
    choose("words", query)  # or a click on a topic would change the default
    st.text_input(
        "Words to find",
        key=key,
        on_change=lambda: choose("words", st.session_state[key]),
        placeholder="A word, a hashtag, or several that a post must all hold",
        icon=":material/search:",
        label_visibility="collapsed",
    )
    return query
