"""Several topics and themes on one timeline, with the user's own events."""

import re

import streamlit as st

from stbtm import InputError, Model
from stbtm.bursts.timeline import periods_offered
from stbtm.charts.wording import topic_name
from stbtm.comparing.groups import ways
from stbtm.comparing.timeline_figures import MOST_LINES, timeline
from stbtm.ui.choices import choose, chosen, chosen_text, picker, subject_id, switch
from stbtm.ui.figures import show_figure
from stbtm.ui.open_model import OpenModel
from stbtm.ui.presenting import presented_text
from stbtm.ui.text import note, problem

_AT_FIRST = 3  # topics
_EVENT = re.compile(r"(\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d)?)(?!\w)[\s:,]*(.*)")


def together_view(model: OpenModel) -> None:
    topics = _pick_subjects(model)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        measure = switch("together-measure", {"share": "Share", "posts": "Posts"}, "share")
        offered = {each: each.capitalize() for each in model.ask(periods_offered)}
        period = switch("period", offered, model.info["period"])
        by = _pick_grouping(model)
        with st.container(key="typed-events"):
            typed = _type_events()
    if not topics:
        note("Choose a topic or a theme to draw.")
        return
    try:
        arguments = {
            "topics": topics,
            "by": by,
            "period": period,
            "measure": measure,
            "events": _events(typed),
        }
        given = {name: value for name, value in arguments.items() if value}
        drawing = show_figure(model, timeline, given, grows=1)
    except InputError as error:
        problem(error)
        return
    note(drawing.note)


def _pick_subjects(model: OpenModel) -> list[int | str]:
    names: dict[int | str, str] = {topic: topic_name(topic, label) for topic, label in model.labels.items()}
    names |= {theme: f"Theme: {shown}" for theme, shown in model.themes.items()}
    subjects, key = {subject_id(each): each for each in names}, "lines-picker"
    largest = model.ask(Model.topics).nlargest(_AT_FIRST, "posts")["topic"].map(subject_id)
    wanted = chosen_text("lines").split(",") if chosen_text("lines") else largest
    picked = st.session_state[key] = [each for each in dict.fromkeys(wanted) if each in subjects]
    st.multiselect(
        "Topics and themes",
        list(subjects),
        format_func=lambda each: names[subjects[each]],
        key=key,
        on_change=lambda: choose("lines", ",".join(st.session_state[key]) or "none"),
        placeholder="Choose topics and themes",
        label_visibility="collapsed",
    )
    return [subjects[each] for each in picked]


def _pick_grouping(model: OpenModel) -> str | None:
    offered = model.ask(ways)
    usable = offered["by"][(offered["kind"] != "time") & offered["groups"].between(2, MOST_LINES)]
    names = {"": "All posts together"} | {each: f"A line for each {each}" for each in usable}
    by = chosen("grouping", names, "")
    picker("grouping", names, by)
    return by or None


def _type_events() -> str:
    key = "events-input"
    typed = st.session_state[key] = chosen_text("events")
    st.text_input(
        "Events to mark",
        key=key,
        on_change=lambda: choose("events", st.session_state[key]),
        placeholder="Mark: 2012-10-29 landfall; …",
        icon=":material/flag:",
        label_visibility="collapsed",
    )
    return typed


def _events(typed: str) -> dict[str, str]:
    events = {}
    for part in filter(None, map(str.strip, typed.split(";"))):
        if not (event := _EVENT.fullmatch(part)):
            raise InputError(f"“{part}” does not begin with a date. Write an event as: 2012-10-29 landfall")
        events[event[1]] = presented_text(event[2]) or event[1]
    return events
