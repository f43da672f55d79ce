"""One topic on one screen."""

import pandas as pd
import streamlit as st

from stbtm import Model
from stbtm.behavior.charts import behavior_palette
from stbtm.behavior.tables import behavior_shares
from stbtm.bursts.charts import topic_timeline
from stbtm.bursts.timeline import timeline
from stbtm.charts.colors import topic_color
from stbtm.charts.wording import counted, percent
from stbtm.people.comparisons import topic_authors
from stbtm.places.charts import named_bars, place_ranking
from stbtm.topics.charts import word_chart
from stbtm.topics.phrases import phrases
from stbtm.topics.posts import random_posts
from stbtm.ui.choices import chosen_topic, switch
from stbtm.ui.figures import scale_legend, show_chart, show_map
from stbtm.ui.open_model import OpenModel
from stbtm.ui.places.views import topic_overview
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.text import note, sentence, topic_mention
from stbtm.ui.topics.parts import topic_controls, word_list

_BARS = 4


def profile_view(model: OpenModel) -> None:
    topic = chosen_topic(model)
    size = model.ask(Model.topics).set_index("topic").loc[topic]
    sentence(
        topic_mention(model, topic),
        f" has {counted(size['posts'], 'post')}, {percent(size['share'])} of all.",
    )
    what, when, posts = st.columns([4, 5, 5], gap="medium")
    with posts, st.container(gap="xsmall"):
        topic_controls(model, topic)
        _posts(model, topic)
    with what, st.container(gap="xsmall"):
        show_chart(word_chart(model.ask(Model.top_words, topic), topic), "The topic's most frequent words")
        word_list("Phrases", model.ask(phrases, topic, 4)["phrase"])
        if size["posts"]:
            _behaviors(model, topic)
            _authors(model, topic)
    with when, st.container(gap="xsmall"):
        _timeline(model, topic)
        _places(model, topic)


def _posts(model: OpenModel, topic: int) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        if switch("posts", {"typical": "Typical", "random": "Random"}, "typical") == "typical":
            title, posts = "Typical posts", model.ask(Model.typical_posts, topic, POSTS_SHOWN)
        else:
            seed = st.session_state["draws"] = st.session_state.get("draws", 0) + st.button("Draw again")
            title, posts = "Random posts", model.ask(random_posts, topic, POSTS_SHOWN, seed)
    post_list(model, f"{title}, with the topic's words marked", posts, height=420, marked=True)


def _behaviors(model: OpenModel, topic: int) -> None:
    shares = model.ask(behavior_shares).T[topic].nlargest(_BARS)
    names, palette = shares.index.tolist(), behavior_palette(model.behaviors)
    chart = named_bars(names, shares, list(map(percent, shares)), [palette[name] for name in names], names)
    note("How it is posted")
    show_chart(chart, "The topic's behaviors")


def _authors(model: OpenModel, topic: int) -> None:
    if not model.has_authors or (authors := model.ask(topic_authors, topic, _BARS)).empty:
        note("These posts name no authors.")
        return
    names = authors["user"].tolist()
    texts = [
        f"{posts:,} · {percent(part)}"
        for posts, part in zip(authors["posts"], authors["of_topic"], strict=True)
    ]
    note("Who posts most on it")
    chart = named_bars(names, authors["posts"], texts, [topic_color(topic)] * len(names), names)
    show_chart(chart, "The topic's most active authors")


def _timeline(model: OpenModel, topic: int) -> None:
    if not model.has_times:
        note("These posts have no times, so there is no timeline.")
        return
    # All topics cost as much as one, and finding bursts takes seconds in a large model.
    chart = topic_timeline(model.ask(timeline), bursts=pd.DataFrame(), topic=topic)
    show_chart(chart, "The topic's timeline")


def _places(model: OpenModel, topic: int) -> None:
    if not model.has_places:
        note("These posts have no places, so there is no map.")
        return
    rows, column, scale = topic_overview(model, topic, "lift", "voices")
    if model.has_coordinates and scale:
        show_map(rows, "the topic", 280, weights=rows["posts"])
        scale_legend(scale)
    else:
        note("Where it most exceeds its overall share")
        show_chart(place_ranking(rows.nlargest(10, column), column, model.labels), "Ranked places")
