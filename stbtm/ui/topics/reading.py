"""The topics as a list, as a map, and one at a time."""

from collections.abc import Callable, Iterable

import pandas as pd
import streamlit as st

from stbtm import Model
from stbtm.behavior.figures import topic_behaviors
from stbtm.bursts.figures import topic_timeline
from stbtm.charts.escaping import html_text
from stbtm.charts.wording import counted, percent, posts_with_a_topic
from stbtm.corpus.repeats import REASONS, Status
from stbtm.model.selection import Selection
from stbtm.people import topic_figures
from stbtm.people.comparisons import topic_authors
from stbtm.places.figures import place_ranking, topic_places
from stbtm.places.tables import place_sizes
from stbtm.topics import figures
from stbtm.topics.charts import MIXED
from stbtm.topics.posts import random_posts
from stbtm.topics.tables import count_posts, topic_map
from stbtm.topics.words import background_words, distinctive_words, phrases
from stbtm.ui.choices import choose, chosen, chosen_topic, switch
from stbtm.ui.figures import show_figure
from stbtm.ui.open_model import OpenModel
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.shaping import topic_controls
from stbtm.ui.text import Html, note, sentence, strong, topic_mention
from stbtm.ui.themes.checking import check_link
from stbtm.ui.topics.basis import basis_of_topics

_POSTS_FOR_A_TOPIC = 25
_RELEVANCES = [step / 10 for step in range(11)]
_BARS = 4


def list_view(model: OpenModel) -> None:
    topics, topic = model.ask(Model.topics), chosen_topic(model)
    largest = topics["topic"][topics["posts"].idxmax()]
    sentence(
        f"{posts_with_a_topic(model.ask(count_posts), topics['posts'].sum())}. ",
        f"The largest of {counted(len(topics), 'topic')} is ",
        topic_mention(model, largest),
        f": {_size(topics, largest)}. Click a topic to read it.",
    )
    _membership(model)
    if model.info["fitted_posts"] < _POSTS_FOR_A_TOPIC * len(topics):
        note("So few posts make these topics little more than chance. Fit fewer topics, or more posts.")
    overview, detail = st.columns([3, 2], gap="medium")
    with overview:
        show_figure(model, figures.topics, shaded=topic)
    with detail, st.container(gap="xsmall"):
        topic_controls(model, topic)
        _say_if_mixed(topics, topic)
        note(f"{_size(topics, topic).capitalize()}. Its most frequent words:")
        show_figure(model, figures.top_words, {"topic": topic})
        post_list(model, "Typical posts", model.ask(Model.typical_posts, topic, POSTS_SHOWN), height=215)


def _membership(model: OpenModel) -> None:
    """Which posts the shares leave out, and what the topics go by."""
    left_out = ", ".join(f"{posts:,} {why}" for why, posts in _not_counted(model).items() if posts)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        note(f"Not counted: {left_out}. " * bool(left_out), basis_of_topics(model.info))
        if model.info["fit_no_topic"]:
            with st.popover("Posts that fit no topic", type="tertiary"):
                _posts_of_no_topic(model)


def _not_counted(model: OpenModel) -> dict[str, int]:
    info, with_topic = model.info, model.ask(_count_with_topic)
    wordless, unfit = info["set_aside"][REASONS[Status.NO_WORDS]], info["fit_no_topic"]
    return {
        "fitting no topic": unfit,
        "repeating other posts": with_topic - info["counted_posts"],
        "with no usable word": wordless,
        "in hidden topics": info["posts"] - with_topic - unfit - wordless,
    }


def _count_with_topic(model: Selection) -> int:
    return int(model.posts.has_topic.sum())


@st.fragment
def _posts_of_no_topic(model: OpenModel) -> None:
    post_list(model, "Random posts that fit no topic", _drawn(model, None), height=300)


def _say_if_mixed(topics: pd.DataFrame, topic: int) -> None:
    if topics.set_index("topic")["mixed"][topic]:
        note(strong("This topic is mixed."), f" {MIXED} Read random posts before you rely on it.")


def map_view(model: OpenModel) -> None:
    topics, topic = model.ask(topic_map), chosen_topic(model)
    nearest = int(topics["nearest"][topics["topic"] == topic].iloc[0])
    closest = [" Most similar to ", topic_mention(model, topic), " is ", topic_mention(model, nearest), "."]
    sentence("Topics that share words lie close together.", *(closest if nearest != topic else []))
    overview, detail = st.columns([3, 2], gap="medium")
    with overview, st.container(gap="xsmall"):
        show_figure(model, figures.topic_map, {"marked": topic}, chooses=["topic"], grows=1)
        note("Larger circles have more posts. The directions mean nothing. Click a topic to read its words.")
    with detail, st.container(gap="xsmall"):
        topic_controls(model, topic)
        _say_if_mixed(topics, topic)
        _ranked_words(model, topic)
        _word_list("Distinctive words", model.ask(distinctive_words, topic)["word"])
        _word_list("Common phrases", model.ask(phrases, topic, 8)["phrase"])
        _word_list("Everyday words, of no topic", model.ask(background_words, 15)["word"])


@st.fragment
def _ranked_words(model: OpenModel, topic: int) -> None:
    key = "relevance-slider"
    relevance = st.session_state[key] = chosen("relevance", _RELEVANCES, 0.6)
    st.select_slider(
        "Words: from those of this topic alone (0) to its most frequent (1)",
        _RELEVANCES,
        key=key,
        on_change=lambda: choose("relevance", st.session_state[key]),
        help="Move left for words that other topics lack. A bar is the word's part of all the topic's words.",
    )
    show_figure(model, figures.top_words, {"topic": topic, "n": 12, "relevance": relevance}, grows=0.7)


def profile_view(model: OpenModel) -> None:
    topics, topic = model.ask(Model.topics), chosen_topic(model)
    with st.container(horizontal=True, vertical_alignment="center"):
        sentence(topic_mention(model, topic), f" has {_size(topics, topic)}.")
        check_link(model, topic)
    _say_if_mixed(topics, topic)
    profile(model, topic, topics.set_index("topic")["posts"][topic], lambda: topic_controls(model, topic))


def profile(model: OpenModel, topic: int, size: int, controls: Callable[[], None]) -> None:
    """Of a topic, or of a theme as one. `controls` are drawn above its posts."""
    posts, what, when = st.columns([5, 4, 5], gap="medium")  # so that a phone shows the controls first
    with posts, st.container(gap="xsmall"):
        controls()
        _posts(model, topic)
    with what, st.container(gap="xsmall"):
        note("Its most frequent words")
        show_figure(model, figures.top_words, {"topic": topic}, grows=0.6)
        _word_list("Phrases", model.ask(phrases, topic, 4)["phrase"])
        if not size:
            return
        note("How it is posted")
        show_figure(model, topic_behaviors, {"topic": topic, "top": _BARS})
        _authors(model, topic)
    with when, st.container(gap="xsmall"):
        _timeline(model, topic)
        _places(model, topic)


@st.fragment
def _posts(model: OpenModel, topic: int) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        if switch("posts", {"typical": "Typical", "random": "Random"}, "typical") == "typical":
            title, posts = "Typical posts", model.ask(Model.typical_posts, topic, POSTS_SHOWN)
        else:
            title, posts = "Random posts", _drawn(model, topic)
    post_list(model, f"{title}, with telling words marked", posts, height=420, marked=True)


def _drawn(model: OpenModel, topic: int | None) -> pd.DataFrame:
    seed = st.session_state["draws"] = st.session_state.get("draws", 0) + st.button("Draw again")
    return model.ask(random_posts, topic, POSTS_SHOWN, seed)


def _authors(model: OpenModel, topic: int) -> None:
    if not model.has_authors or model.ask(topic_authors, topic, _BARS).empty:
        note("A shared copy holds no authors." if model.is_shared else "These posts name no authors.")
        return
    note("Who posts most on it")
    show_figure(model, topic_figures.topic_authors, {"topic": topic, "top": _BARS})


def _timeline(model: OpenModel, topic: int) -> None:
    if not model.has_times:
        note("These posts have no times, so there is no timeline.")
        return
    note("When it is written about. Gray bars count all topics.")
    show_figure(model, topic_timeline, {"topic": topic}, height=185, grows=0.3)


def _places(model: OpenModel, topic: int) -> None:
    if not model.has_places:
        note("These posts have no places, so there is no map.")
        return
    note("Where it stands out")
    arguments = {"topic": topic, "measure": "lift"}
    if model.has_coordinates and model.ask(place_sizes)["lat"].notna().any():
        show_figure(model, topic_places, arguments, chooses=["place"], height=240, grows=0.6, key="the topic")
    else:
        show_figure(model, place_ranking, arguments | {"top": 10}, chooses=["place"])


def _word_list(title: str, words: Iterable[str]) -> None:
    listed = " · ".join(f"<bdi>{html_text(word)}</bdi>" for word in words)
    note(strong(f"{title}: "), Html(listed or "none"))


def _size(topics: pd.DataFrame, topic: int) -> str:
    size = topics.set_index("topic").loc[topic]
    if size["posts"] == 0:
        return "no posts"
    return f"{counted(size['posts'], 'post')}, {percent(size['share'])} of those counted"
