"""The Search view: which topics, times and places a search finds, and the posts."""

import pandas as pd
import streamlit as st

from stbtm import InputError, Model
from stbtm.charts.wording import percent, posts_with_a_topic, topic_name
from stbtm.model.search import positive_words
from stbtm.model.selection import Selection
from stbtm.privacy.masker import MASK
from stbtm.topics import figures
from stbtm.topics.found import (
    found_places,
)
from stbtm.topics.search import count_found, search, search_posts
from stbtm.ui.choices import choose, chosen, chosen_topic, picker, switch
from stbtm.ui.figures import show_figure
from stbtm.ui.filtering import SEARCH_EXAMPLE, filter_by_search
from stbtm.ui.open_model import OpenModel
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.text import note, problem, sentence, strong, topic_mention

_HINT = (
    "A post must hold every word. Write storm OR flood for either, evacu* for any ending, "
    '"no power" for a phrase, and -word to leave posts out.'
)
_POSTS_HEIGHT = 400


def search_view(model: OpenModel) -> None:
    words = model.ask(Model.topics).set_index("topic")["words"][chosen_topic(model)]
    with st.container(gap="xxsmall"):
        bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
        with bar:
            query = _query(default=next((word for word in words if MASK not in word), ""))
        note(_HINT)
    try:
        found = model.ask(search, query)
    except InputError as error:
        problem(error)
        return
    if found.empty:
        note("No counted post matches ", strong(query), ". Try fewer words, or a wider filter.")
        _near_posts(model, query)
        return
    bar.button(
        "Use as filter",
        key="filter-by-search",
        icon=":material/filter_alt:",
        on_click=filter_by_search,
        args=(query,),
        help="Every page then shows only these posts, and you can fit a new model to them.",
    )
    topics = found["topic"].tolist()
    topic = chosen("topic", topics, topics[0])
    sentence(
        strong(query),
        f" is in {posts_with_a_topic(model.ask(count_found, query), found['posts'].sum())}, most often in ",
        topic_mention(model, topics[0]),
        f" ({percent(found['share'][0])} of those counted).",
    )
    what, when, posts = st.columns([6, 4, 4], gap="medium")
    with what, st.container(gap="xsmall"):
        note("Posts found, and their share of each topic")
        show_figure(model, figures.search, {"words": query}, shaded=topic)
    with when, st.container(gap="xsmall"):
        if model.has_times:
            show_figure(model, figures.search_timeline, {"words": query}, grows=0.3)
        if model.has_places and len(places := model.ask(found_places, query)):
            height = 270 if places["lat"].notna().any() else None
            show_figure(
                model, figures.search_places, {"words": query}, height=height, grows=0.7 * bool(height)
            )
    with posts, st.container(gap="xsmall"):
        kinds = {"found": "Found", "near": "Near in meaning"}
        if model.info["encoder"] and switch("found-posts", kinds, "found") == "near":
            _near_posts(model, query)
        else:
            picker("topic", {each: topic_name(each, model.labels[each]) for each in topics}, topic)
            _found_posts(model, query, topic)


def _query(default: str) -> str:
    key = "search-words"
    query = st.session_state[key] = st.query_params.get("words") or default
    choose("words", query)  # or a click on a topic would change the default
    st.text_input(
        "Words to find",
        key=key,
        on_change=lambda: choose("words", st.session_state[key]),
        placeholder=SEARCH_EXAMPLE,
        icon=":material/search:",
        label_visibility="collapsed",
    )
    return query


def _found_posts(model: OpenModel, query: str, topic: int) -> None:
    posts = model.ask(search_posts, query, topic, POSTS_SHOWN)
    posts["topical"] = [model.ask(_words_to_mark, query)["word"].tolist()] * len(posts)
    post_list(model, "Random posts of this topic that were found", posts, _POSTS_HEIGHT, marked=True)


def _words_to_mark(model: Selection, words: str) -> pd.DataFrame:
    return pd.DataFrame({"word": positive_words(model.fit, words)}, dtype="str")


def _near_posts(model: OpenModel, query: str) -> None:
    if model.info["encoder"]:
        posts = model.ask(_similar_posts, query)
        post_list(model, "Posts near in meaning that the search does not find", posts, _POSTS_HEIGHT)


def _similar_posts(model: Model, words: str) -> pd.DataFrame:
    """The policy reads the parameter `words` as it does for the search."""
    return model.similar_posts(words, POSTS_SHOWN)
