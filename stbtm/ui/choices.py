"""The chosen topic, place, burst and so on: shared by all pages, and kept in the URL.

Streamlit's own `bind="query-params"` would put a topic's label there. The id is shorter and never changes.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import streamlit as st

from stbtm.charts.wording import topic_name
from stbtm.themes.charts import theme_id
from stbtm.ui.open_model import OpenModel

Option = TypeVar("Option")


def _remembered() -> dict[str, str]:
    return st.session_state.setdefault("choices", {})


def choose(name: str, value: object) -> None:
    _remembered()[name] = st.query_params[name] = str(value)


def unchoose(name: str) -> None:
    _remembered().pop(name, None)
    st.query_params.pop(name, None)


def chosen_text(name: str) -> str:
    """As `chosen`, for a choice that has no list of options."""
    text = st.query_params.get(name, _remembered().get(name, ""))
    return chosen(name, [text] if text else [], "")


def chosen(name: str, options: Iterable[Option], default: Option) -> Option:
    """What the URL says, else what was chosen on another page; `default` if that is no option."""
    wanted = st.query_params.get(name, _remembered().get(name))
    for option in options:
        if str(option) == wanted:
            if wanted != st.query_params.get(name) or wanted != _remembered().get(name):
                choose(name, option)
            return option
    return default


def forget_choices_of_other_models(model_id: str) -> None:
    if st.session_state.setdefault("choices-are-for", model_id) != model_id:
        st.session_state["choices-are-for"] = model_id
        _remembered().clear()
        st.query_params.clear()


def shown_model_id() -> str:
    """Of the model that this page is drawn from. Another tab may have opened another by the next click."""
    return st.session_state["choices-are-for"]


def keep_choices_for(model_id: str) -> None:
    """For when the open model only changes its id, as the demo does on its first edit."""
    st.session_state["choices-are-for"] = model_id


def picker(
    name: str, names: Mapping[Any, str], value: object, on_pick: Callable[[Any], None] | None = None
) -> None:
    """A drop-down list that shows `value` and records a new choice."""
    key = f"{name}-picker"
    st.session_state[key] = value

    def picked() -> None:
        if (option := st.session_state[key]) is not None:
            choose(name, option)
            if on_pick:
                on_pick(option)

    st.selectbox(
        name.capitalize(),
        list(names),
        format_func=names.__getitem__,
        key=key,
        on_change=picked,
        placeholder=f"Choose a {name}",
        label_visibility="collapsed",
    )


def chosen_topic(model: OpenModel, default: int | None = None) -> int:
    topics = model.topic_ids.tolist()
    return chosen("topic", topics, topics[0] if default is None else int(default))


def topic_picker(model: OpenModel, topic: int) -> None:
    picker("topic", {each: topic_name(each, label) for each, label in model.labels.items()}, topic)


def subject_id(subject: int | str) -> str:
    """Of a topic or a theme, for links and keys, which must not spell out what presenting masks."""
    return theme_id(subject) if isinstance(subject, str) else str(subject)


def pick_subject(names: Mapping[Any, str]) -> Any:
    """Draws a list of themes or topics, and returns the chosen one."""
    subjects = {subject_id(subject): subject for subject in names}
    picked = chosen("theme", subjects, next(iter(subjects)))
    picker("theme", {key: names[subject] for key, subject in subjects.items()}, picked)
    return subjects[picked]


def switch(name: str, labels: Mapping[str, str], default: str) -> str:
    """A row of buttons of which one is down. Its labels are Markdown, so they are never users' text."""
    key = f"{name}-switch"
    value = st.session_state[key] = chosen(name, labels, default)
    st.segmented_control(
        name.capitalize(),
        list(labels),
        format_func=labels.__getitem__,
        key=key,
        required=True,
        on_change=lambda: choose(name, st.session_state[key]),
        label_visibility="collapsed",
    )
    return value
