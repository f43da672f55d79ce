"""The Places page's overview: a map, or a ranked chart where places have no coordinates."""

from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from stbtm.charts.drawing import Figure
from stbtm.charts.maps import MOST_PLACES
from stbtm.charts.wording import counted, percent, topic_name
from stbtm.model.regions import places_at
from stbtm.model.selection import Selection
from stbtm.places import figures
from stbtm.places.charts import ranked_places
from stbtm.places.figures import NOUNS, counted_places
from stbtm.places.tables import STANDS_OUT, time_steps, topic_places
from stbtm.ui.choices import choose, chosen, picker, switch
from stbtm.ui.figures import show_figure
from stbtm.ui.open_model import OpenModel
from stbtm.ui.text import note, sentence, strong, topic_mention

FOCUS = "places-focus"
_MAP_HEIGHT, _SLIDER_HEIGHT = 440, 120


class Step(NamedTuple):
    position: int
    name: str
    periods: tuple[int, int]
    places: int  # that the topic reaches


class View(NamedTuple):
    name: str  # one of `views_of`
    topic: int
    estimate: str
    level: str | None


def level_switch() -> str | None:
    level = switch("level", {level or "own": nouns[1].capitalize() for level, nouns in NOUNS.items()}, "own")
    return None if level == "own" else level


def views_of(model: OpenModel) -> dict[str, str]:
    views = {"leading": "Leading topics", "share": "Share", "lift": "Versus overall"}
    return views | {"spread": "Over time"} if len(model.ask(time_steps)) > 1 else views


def pick_topic(model: OpenModel, topic: int, view: str) -> None:
    """The list is empty while the map shows all topics, so that any of them can be chosen."""
    names = {each: topic_name(each, label) for each, label in model.labels.items()}
    picker("topic", names, None if view == "leading" else topic, lambda _: map_the_topic())


def map_the_topic() -> None:
    """For when a topic has been chosen. A view of one topic stays as it is."""
    if chosen("map", ["share", "lift", "spread"], None) is None:
        choose("map", "share")


def lead_sentence(
    model: OpenModel, view: View, leading: pd.DataFrame, here: pd.Series, step: Step | None
) -> None:
    mention, places = topic_mention(model, view.topic), counted_places(len(leading), view.level)
    if step:
        sentence(mention, f" reaches {step.places:,} of {places} (", strong(step.name), ").")
    elif view.name != "leading":
        rows = model.ask(topic_places, view.topic, view.estimate, level=view.level)
        top = ranked_places(rows[rows["lift"] >= STANDS_OUT], "lift", 1)
        if top.empty:
            sentence(mention, " stands out nowhere.")
            return
        row = top.iloc[0]
        amount = (
            f"{counted(row['topic_posts'], 'post')}. Its estimated share there is {percent(row['share'])}"
        )
        sentence(mention, " stands out most in ", strong(row["name"]), f": {amount}, or {_times(row)}")
    else:
        leads = [topic_mention(model, here["topic"]), f" stands out, at {_times(here)}"]
        sentence(
            f"Counted posts come from {places}. In ",
            strong(here["name"]),
            ", ",
            *(leads if here["lift"] >= STANDS_OUT else ["no topic stands out."]),
        )


def _times(row: pd.Series) -> str:
    return f"{row['lift']:.1f} times its overall share."


def step_slider(model: OpenModel, topic: int, level: str | None) -> Step:
    """Opens on the step in which the topic reaches the most places."""
    steps, names, widest = figures.spread_steps(model, topic, None, level)
    step = st.session_state["step-slider"] = chosen("step", range(len(steps)), widest)
    arguments = {"topic": topic, "step": step, "level": level}
    note(f"How many {NOUNS[level][1]} have a post on the topic. Click a bar, or move the slider.")
    show_figure(model, figures.topic_reach, arguments, chooses=["step"], height=90)
    st.select_slider(
        "Time",
        range(len(steps)),
        format_func=names.__getitem__,
        key="step-slider",
        on_change=lambda: choose("step", st.session_state["step-slider"]),
        label_visibility="collapsed",
    )
    first, last, places = steps.loc[step, ["first", "last", "places"]]
    return Step(step, names[step], (int(first), int(last)), int(places))


def show_place_map(model: OpenModel, view: View, step: Step | None, place: str) -> None:
    drawn: Figure
    arguments: dict[str, Any]
    if step:
        drawn, arguments = figures.topic_spread, {"topic": view.topic, "step": step.position}
    elif view.name == "leading":
        drawn, arguments = figures.leading_places, {"estimate": view.estimate}
    else:
        drawn = figures.topic_places
        arguments = {"topic": view.topic, "measure": view.name, "estimate": view.estimate}
    focus, height = st.session_state.get(FOCUS), _MAP_HEIGHT - (_SLIDER_HEIGHT if step else 0)
    arguments |= {"level": view.level, "place": place, "places": focus and [focus]}
    rows = show_figure(model, drawn, arguments, chooses=["place"], height=height, grows=1, key="places").table
    if view.name == "leading":
        note("Stronger colors stand out more. Click a place to read its posts.")
    if (located := int(rows["lat"].count())) > MOST_PLACES:
        note(f"The map draws the busiest {MOST_PLACES:,} of {located:,} places. The search finds any.")
    if located < len(rows):
        note(f"Not on the map, for lack of coordinates: {counted(len(rows) - located, 'place')}.")


def note_posts_without_place(model: OpenModel, level: str | None) -> None:
    without, posts = model.ask(_posts_without_place, level)
    if without:
        amount = f"{without:,} of {counted(posts, 'post')} ({percent(without / posts)})"
        note(f"Left out for lack of a {NOUNS[level][0]}: {amount}.")


def _posts_without_place(model: Selection, level: str | None) -> tuple[int, int]:
    return int((model.posts.of(places_at(model.fit, level).of_post) < 0).sum()), len(model.posts)


def show_place_ranking(model: OpenModel, view: View, step: Step | None) -> None:
    arguments: dict[str, Any] = {"estimate": view.estimate, "level": view.level}
    if view.name != "leading":
        arguments |= {"topic": view.topic, "measure": view.name, "step": step and step.position}
    heading = st.container()
    drawing = show_figure(model, figures.place_ranking, arguments, chooses=["place"])
    with heading:
        note(drawing.title if len(drawing.table) else "No place has a post on this topic.")
