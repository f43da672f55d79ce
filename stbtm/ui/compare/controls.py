"""The choices that the views of Compare share: groupings, topics and themes, stretches of time, and events."""

import json
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Any, Literal, NamedTuple

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from stbtm.charts.wording import moment, topic_name
from stbtm.errors import InputError
from stbtm.topics.comparison import groupings
from stbtm.ui.choices import choose, chosen, chosen_text, picker, subject_id
from stbtm.ui.open_model import OpenModel
from stbtm.ui.presenting import presented_text
from stbtm.ui.text import note

NONE = "-"
_LONGEST_NAME = 60
_MOST_DATES = 12
_EARLIEST, _LATEST = date(1700, 1, 1), date(2199, 12, 31)  # within what pandas can hold


class Dated(NamedTuple):
    name: str
    day: date | None  # None for the stretch that the posts begin with


def given(**arguments: Any) -> dict[str, Any]:
    """Those that are not empty, so that a figure's script names only what was chosen."""
    return {name: value for name, value in arguments.items() if value}


def control_row(width: Literal["stretch", "content"] = "stretch") -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width=width)


def words(text: str) -> None:
    """Joins the controls of a row into a phrase."""
    st.html(text, width="content")


def pick(name: str, names: Mapping[str, str], default: str | None = None) -> str:
    picked = chosen(name, names, next(iter(names)) if default is None else default)
    picker(name, names, picked)
    return picked


def pick_several(
    name: str, names: Mapping[str, str], placeholder: str, default: Sequence[str] = ()
) -> list[str]:
    key, kept = f"{name}-picker", _kept_list(name)
    picked = [each for each in dict.fromkeys(map(str, default if kept is None else kept)) if each in names]
    st.session_state[key] = picked
    st.multiselect(
        name.capitalize(),
        list(names),
        format_func=names.__getitem__,
        key=key,
        on_change=lambda: choose(name, json.dumps(st.session_state[key])),
        placeholder=placeholder,
        label_visibility="collapsed",
    )
    return picked


def _kept_list(name: str) -> list[Any] | None:
    try:
        kept = json.loads(chosen_text(name))
    except ValueError:
        return None
    return kept if isinstance(kept, list) else None


def subjects_of(model: OpenModel) -> dict[int | str, str]:
    """Themes by their names and topics by their ids, with the name to show."""
    themes: dict[int | str, str] = {name: f"Theme: {shown}" for name, shown in model.themes.items()}
    return themes | {topic: topic_name(topic, label) for topic, label in model.labels.items()}


def pick_subjects(model: OpenModel, placeholder: str) -> list[int | str]:
    subjects = subjects_of(model)
    by_id = {subject_id(subject): subject for subject in subjects}
    names = {key: subjects[subject] for key, subject in by_id.items()}
    return [by_id[key] for key in pick_several("subjects", names, placeholder)]


def pick_cuts(model: OpenModel) -> dict[str, str | None]:
    """Stretches of time by their starts. They open on three of equal length."""
    first, last = _days(model)
    thirds = sorted({first + (last - first) * third / 3 for third in (1, 2)} - {first}) or [last]
    rows = _kept_dates("stretches")
    if len(rows) < 2 or [row.day is None for row in rows] != [True] + [False] * (len(rows) - 1):
        rows = [Dated("", day) for day in (None, *thirds)]
    with st.popover("Stretches of time", icon=":material/date_range:", key="stretches-editor"):
        note("Name each stretch, and choose its first day. It lasts until the next begins.")
        _edit_dates("stretches", "stretch", rows, last, least=2)
    rows = sorted(rows, key=lambda row: row.day or date.min)
    ends = [*(row.day for row in rows[1:]), None]
    cuts = {
        presented_text(name) or _stretch_name(day, end): str(day) if day else None
        for (name, day), end in zip(rows, ends, strict=True)
    }
    if len(cuts) < len(rows) or len({row.day for row in rows}) < len(rows):
        raise InputError("Two stretches of time have the same name or the same first day. Change one.")
    return cuts


def _stretch_name(start: date | None, end: date | None) -> str:
    if start is None or end is None:
        return f"the time from {_day(start)}" if start else f"the time before {_day(end)}"
    return " to ".join(dict.fromkeys([_day(start), _day(max(end - timedelta(1), start))]))


def pick_events(model: OpenModel) -> dict[str, str]:
    first, last = _days(model)
    rows = [row for row in _kept_dates("events") if row.day]
    with st.popover("Events", icon=":material/flag:", key="events-editor"):
        note("An event is marked by a line at its day.")
        _edit_dates("events", "event", rows, first + (last - first) / 2)
    events: dict[str, list[str]] = {}
    for name, day in rows:
        events.setdefault(str(day), []).append(presented_text(name) or _day(day))
    return {day: ", ".join(names) for day, names in events.items()}


def _days(model: OpenModel) -> tuple[date, date]:
    """On which the first and the last period with posts begin."""
    starts = model.ask(groupings).periods["start"]
    if starts.empty:
        raise InputError("None of these posts has a time. Widen the filter, or group them by something else.")
    return starts.iloc[0].date(), starts.iloc[-1].date()


def _day(day: date | None) -> str:
    return moment(pd.Timestamp(str(day)), date_only=True)


def _kept_dates(name: str) -> list[Dated]:
    try:
        return [
            Dated(
                str(text)[:_LONGEST_NAME],
                min(max(date.fromisoformat(day), _EARLIEST), _LATEST) if day else None,
            )
            for text, day in (_kept_list(name) or [])[:_MOST_DATES]
        ]
    except (TypeError, ValueError):  # a link that was typed or cut short
        return []


def _edit_dates(name: str, noun: str, rows: list[Dated], new_day: date, least: int = 0) -> None:
    state = st.session_state

    def keep(changed: list[Dated]) -> None:
        choose(name, json.dumps(changed, default=str, ensure_ascii=False))

    def edited() -> None:
        """Several fields may arrive at once. A name that only shows masked is kept as it is."""
        typed = [
            (state[f"{noun}-name-{at}"].strip(), state.get(f"{noun}-day-{at}")) for at in range(len(rows))
        ]
        keep(
            [
                Dated(row.name if text == presented_text(row.name) else text, row.day and (day or row.day))
                for row, (text, day) in zip(rows, typed, strict=True)
            ]
        )

    for at, row in enumerate(rows):
        with st.container(horizontal=True, vertical_alignment="center", width=440, gap="xsmall"):
            state[f"{noun}-name-{at}"] = presented_text(row.name)
            st.text_input(
                f"Name of {noun} {at + 1}",
                key=f"{noun}-name-{at}",
                on_change=edited,
                max_chars=_LONGEST_NAME,
                placeholder="Name",
                label_visibility="collapsed",
                width=200,
            )
            if row.day is None:
                note("from the first post")
                continue
            state[f"{noun}-day-{at}"] = row.day
            st.date_input(
                f"Day of {noun} {at + 1}",
                key=f"{noun}-day-{at}",
                on_change=edited,
                min_value=_EARLIEST,
                max_value=_LATEST,
                format="YYYY-MM-DD",
                label_visibility="collapsed",
                width=130,
            )
            st.button(
                "Remove",
                key=f"remove-{noun}-{at}",
                type="tertiary",
                on_click=keep,
                args=(rows[:at] + rows[at + 1 :],),
                disabled=len(rows) <= least,
            )
    st.button(
        f"Add another {noun}" if rows else f"Add an {noun}",
        key=f"add-{noun}",
        icon=":material/add:",
        on_click=keep,
        args=([*rows, Dated("", new_day)],),
        disabled=len(rows) >= _MOST_DATES,
    )
