"""The Places page's panel on one place."""

from typing import Any

import pandas as pd
import streamlit as st

from stbtm.behavior.charts import behavior_plural
from stbtm.charts.wording import counted, posts_with_a_topic, topic_name
from stbtm.places import figures
from stbtm.places.profile import place_posts, place_words
from stbtm.ui.choices import chosen, chosen_topic, picker, switch
from stbtm.ui.figures import show_figure
from stbtm.ui.open_model import OpenModel
from stbtm.ui.places.views import FOCUS, Step, map_the_topic
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.text import note

MOST_OPTIONS = 300
_BARS = 6


def place_picker(places: pd.DataFrame, here: pd.Series) -> None:
    """The busiest places, and a search where there are more. The map glides to a place that is picked."""
    with st.container(horizontal=True, vertical_alignment="center"):
        search = ""
        if len(places) > MOST_OPTIONS:
            search = st.text_input(
                "Search places",
                key="place-search",
                placeholder=f"Search {len(places):,} places",
                label_visibility="collapsed",
                width=170,
            ).strip()
            places = places[places["name"].str.contains(search, case=False, regex=False)]
        busiest = places.nlargest(MOST_OPTIONS, "posts")
        names = dict(zip(busiest["place"], busiest["name"], strict=True)) | {here["place"]: here["name"]}
        picker("place", names, here["place"], lambda place: st.session_state.update({FOCUS: place}))
    if search:
        note(f"{counted(len(places), 'place')} found. " + ("Choose from the list." if len(places) else ""))


@st.fragment  # so that its own clicks do not draw the map again
def place_panel(
    model: OpenModel, here: pd.Series, topic: int, estimate: str, step: Step | None, level: str | None
) -> None:
    """A click on a topic, word or behavior lists its posts. `step` limits those of the topic."""
    if chosen_topic(model, default=topic) != topic:
        map_the_topic()
        st.rerun()  # the whole page follows the topic
    place = here["place"]
    with st.container(horizontal=True, vertical_alignment="center"):
        facets = ["topics", "behaviors"] if model.is_shared else ["topics", "words", "behaviors"]
        facet = switch("facet", {each: each.capitalize() for each in facets}, "topics")
        by = "" if pd.isna(here["authors"]) else f", by {counted(int(here['authors']), 'author')}"
        note(posts_with_a_topic(here["all_posts"], here["posts"]) + by)
    if facet == "topics":
        title, wanted = _topics(model, place, topic, estimate, step, level)
    else:
        title, wanted = _words(model, place, level) if facet == "words" else _behaviors(model, place, level)
    posts = model.ask(place_posts, place, POSTS_SHOWN, level=level, **wanted)
    post_list(model, title, posts, height=230)


def _topics(
    model: OpenModel, place: str, topic: int, estimate: str, step: Step | None, level: str | None
) -> tuple[str, dict[str, Any]]:
    arguments = {"place": place, "estimate": estimate, "level": level, "top": _BARS}
    note("Share here, and how many times the overall share")
    show_figure(model, figures.place_profile, arguments, chooses=["topic"])
    title = f"Posts from here on {topic_name(topic, model.labels[topic])}"
    if step is None:
        return title, {"topic": topic}
    return f"{title}, {step.name}", {"topic": topic, "periods": step.periods}


def _words(model: OpenModel, place: str, level: str | None) -> tuple[str, dict[str, Any]]:
    words = model.ask(place_words, place, _BARS, level=level)
    if words.empty:
        note("No word sets this place apart. That takes two authors who use it, and more use than elsewhere.")
        return "Posts from here", {}
    note("Authors who use it, and how many times the usual")
    show_figure(model, figures.place_words, {"place": place, "n": _BARS, "level": level}, chooses=["word"])
    word = chosen("word", words["word"], words["word"].iloc[0])
    return f"Posts from here with “{word}”", {"word": word}


def _behaviors(model: OpenModel, place: str, level: str | None) -> tuple[str, dict[str, Any]]:
    table = show_figure(
        model, figures.place_behaviors, {"place": place, "level": level}, chooses=["behavior"]
    ).table
    behavior = chosen("behavior", table["behavior"], table["behavior"][table["posts"].idxmax()])
    return f"Posts from here: {behavior_plural(behavior)}", {"behavior": behavior}
