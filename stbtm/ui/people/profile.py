"""One author's topics, behaviors, times, places and posts."""

import streamlit as st

from stbtm.charts.wording import counted, percent, topic_name
from stbtm.people.charts import (
    author_behavior_chart,
    author_place_chart,
    author_timeline_chart,
    author_topic_chart,
)
from stbtm.people.tables import (
    author_behaviors,
    author_places,
    author_posts,
    author_timeline,
    author_topics,
)
from stbtm.ui.figures import show_chart
from stbtm.ui.open_model import OpenModel
from stbtm.ui.people.search import narrowing
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.presenting import is_presenting
from stbtm.ui.text import note, sentence, strong, topic_mention

_TOPICS_SHOWN, _PLACES_SHOWN = 6, 4


def profile_view(model: OpenModel, user: str) -> None:
    topics = model.ask(author_topics, user)
    if topics.empty:
        sentence(strong(f"@{user}"), " has no post with a topic.")
        return
    behaviors = model.ask(author_behaviors, user)
    first, usual = topics.iloc[0], behaviors.loc[behaviors["posts"].idxmax()]
    sentence(
        strong(f"@{user}"),
        f" wrote {counted(topics['posts'].sum(), 'post')}: {percent(first['share'])} on ",
        topic_mention(model, first["topic"]),
        f", and {percent(usual['share'])} as “{usual['behavior']}”, against {percent(usual['overall'])} of all posts.",
    )
    charts, posts = st.columns([3, 2], gap="medium")
    with charts, st.container(gap="xsmall"):
        note("Leading topics. Click a bar to read its posts.")
        show_chart(author_topic_chart(topics.head(_TOPICS_SHOWN)), "The author's topics", ["subject"])
        _timeline(model, user)
        how, where = st.columns(2)
        with how, st.container(gap="xsmall"):
            note("Behaviors")
            show_chart(author_behavior_chart(behaviors), "The author's behaviors", ["manner"])
        with where, st.container(gap="xsmall"):
            _places(model, user)
    with posts, st.container(gap="xsmall"):
        subjects = {row.topic: topic_name(row.topic, row.label) for row in topics.itertuples()}
        manners = {name: name for name in behaviors.query("posts > 0")["behavior"]}
        with st.container(horizontal=True, gap="xsmall"):
            topic, behavior = (
                narrowing("subject", "All topics", subjects),
                narrowing("manner", "All behaviors", manners),
            )
        post_list(
            model, "Latest posts", model.ask(author_posts, user, POSTS_SHOWN, topic, behavior), height=450
        )


def _timeline(model: OpenModel, user: str) -> None:
    table, periods = model.ask(author_timeline, user), model.fit.corpus.periods
    if table.empty:
        note("This author's posts have no times.")
        return
    note(f"Posts by topic, {counted(table['periods'].iloc[0], periods.unit)} a column ({periods.timezone})")
    show_chart(author_timeline_chart(table, periods.unit), "The author's topics over time", ["subject"])


def _places(model: OpenModel, user: str) -> None:
    if is_presenting():
        note("Places are hidden while you present.")
        return
    places = model.ask(author_places, user)
    if places.empty:
        note("This author's posts have no places.")
        return
    note(f"Places ({len(places):,} in all)")
    show_chart(author_place_chart(places.head(_PLACES_SHOWN)), "The author's places")
