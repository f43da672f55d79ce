"""The Filter button: its form, and the model under what was chosen there."""

from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from stbtm import InputError, Model
from stbtm.charts.wording import counted, posts_with_a_topic, topic_name
from stbtm.corpus.grouping import largest
from stbtm.corpus.periods import period_bounds
from stbtm.corpus.regions import LEVELS, full_names
from stbtm.model.filters import own_columns
from stbtm.model.regions import leading_regions
from stbtm.model.selection import Selection
from stbtm.model.settings import COUNTINGS
from stbtm.privacy.masker import MASK
from stbtm.privacy.policy import Policy
from stbtm.refitting import describe_filters
from stbtm.roles import Role, with_roles
from stbtm.ui.choices import unchoose
from stbtm.ui.filtering import (
    FILTER,
    NOT,
    PROBLEM,
    SEARCH_EXAMPLE,
    Parts,
    change_part,
    chosen_counting,
    chosen_filter,
    chosen_parts,
    record_parts,
    shown_part,
)
from stbtm.ui.open_model import OpenModel
from stbtm.ui.presenting import is_presenting
from stbtm.ui.text import note, problem

_MOST_OPTIONS = 500  # any other value can be typed
_ANY_PLACE = "All, or type a city, state or country"
_WIDTH = 560


def filter_control(model: Model) -> Model:
    """Draws the pop-over, and returns the model under its filter. Raises InputError for a value that is not there."""
    parts = chosen_parts()
    is_on = bool(parts.keys() - {"column"})
    with st.popover(
        "Filter", icon=":material/filter_alt:", type="primary" if is_on else "tertiary", key="filter-box"
    ):
        policy = Policy(model, is_presenting())
        opened, shown = (
            OpenModel(model, policy),
            {part: shown_part(policy, part, parts[part]) for part in parts},
        )
        keeping, leaving = st.tabs(["Keep only", "Leave out"], width=_WIDTH)
        with keeping, st.container(gap="xsmall"):
            _either_way(opened, _themes(model, policy), shown, "")
            _form(opened, shown)
        with leaving, st.container(gap="xsmall"):
            _either_way(opened, _themes(model, policy), shown, NOT)
            _switches(model, parts)
        st.button("Clear the filter", on_click=unchoose, args=(FILTER,), disabled=not is_on)
    if message := st.session_state.pop(PROBLEM, None):
        problem(message)
    _check(model, parts)
    model = chosen_counting(model).filtered(chosen_filter())
    if not model.filters:
        if "counting" in parts:
            note("Repeats count in full" if model.settings.counting == "all" else "Repeats count as fitted")
        return model
    posts = len(model.posts)
    if posts == 0:
        raise InputError("No post passes the filter. Widen it, or clear it.")
    if len(model.counted) == 0:
        why = "only repeats have a topic" if model.posts.has_topic.any() else "none with a topic"
        raise InputError(f"The filter leaves {counted(posts, 'post')}, and {why}. Widen it, or clear it.")
    return model


def filter_in_words(model: Model) -> None:
    words = describe_filters(model, Policy(model, is_presenting()))
    note(f"Chosen: {posts_with_a_topic(len(model.posts), len(model.counted))}. These are the posts {words}.")


def _check(model: Model, parts: Parts) -> None:
    topics = {*map(str, range(len(model.edits.into)))}  # a filter follows a topic into a merge
    known = {"topics": topics, "theme": {theme.name for theme in model.coding.themes}}
    for part, names in known.items():
        if not names.issuperset([*parts.get(part, ()), *parts.get(NOT + part, ())]):
            raise InputError(
                f"The filter names a {part.removesuffix('s')} that is no longer there. Change it, or clear it."
            )
    if is_presenting() and "places" in parts and {"users", NOT + "users"} & parts.keys():
        raise InputError(
            "While names are hidden, the filter takes accounts or places, but not both. Take one out."
        )


def _either_way(model: OpenModel, themes: dict[str, str], parts: Parts, side: str) -> None:
    """The parts by which posts are kept, or with the `side` `NOT` left out."""
    nothing = "None" if side else "All"
    if not model.is_shared:
        typed = _bound(f"{side}search", parts.get(f"{side}search", [""])[0])
        st.text_input("Posts that a search finds", placeholder=SEARCH_EXAMPLE, **typed)
    labels = {str(topic): topic_name(topic, label) for topic, label in model.labels.items()}
    topics, theme = parts.get(f"{side}topics", []), parts.get(f"{side}theme", [None])[0]
    st.multiselect(
        "Topics",
        [*dict.fromkeys([*labels, *topics])],
        format_func=lambda topic: labels.get(topic, f"{topic} (merged or hidden)"),
        placeholder=nothing,
        **_bound(f"{side}topics", topics),
    )
    with st.container(horizontal=True):
        if themes or theme:
            st.selectbox(
                "Theme",
                [*dict.fromkeys(filter(None, [*themes, theme]))],
                None,
                lambda name: themes.get(name, "(gone)"),
                placeholder=nothing,
                **_bound(f"{side}theme", theme),
            )
        if model.has_authors:
            _several("Accounts", f"{side}users", model.ask(_busiest_authors)["user"].tolist(), parts, nothing)


def _themes(model: Model, policy: Policy) -> dict[str, str]:
    """Each theme's name, and how it is shown."""
    names = [theme.name for theme in model.coding.themes]
    return dict(zip(names, policy.redact(pd.DataFrame({"label": names}, dtype="str"))["label"], strict=True))


def _form(model: OpenModel, parts: Parts) -> None:
    with st.container(horizontal=True):
        if model.has_times:
            days = sorted(map(date.fromisoformat, parts.get("dates", ())))[:2]
            allowed = [*days, *model.ask(_first_and_last_day)["day"].dt.date]
            st.date_input("Dates", [], min(allowed), max(allowed), **_bound("dates", days))
        if model.has_places:
            _several(
                "Places", "places", model.ask(_places)["name"].dropna().tolist(), parts, _ANY_PLACE, True
            )
    columns = [name for name in model.ask(_columns).get("column", ()) if pd.notna(name) and name != MASK]
    column = next((name for name in parts.get("column", ()) if name in columns), None)
    with st.container(horizontal=True):
        _several("Behaviors", "behaviors", list(model.behaviors), parts)
        if columns:
            explanation = "Or of its table of authors."
            st.selectbox("A column of your file", columns, None, help=explanation, **_bound("column", column))
    if column is not None:
        offered = model.ask(Model.column_values, column)["value"][: _MOST_OPTIONS + 1].tolist()
        _several("Its values", "values", offered, parts)


def _switches(model: Model, parts: Parts) -> None:
    if model.has_authors:
        _switch(
            "Leave out accounts that look automated",
            "They mostly repeat themselves, share their texts with many others, or never sleep or reply.",
            "automated",
            "automated" in parts,
            {True: ["no"], False: []},
        )
    if not model.settings.corpus.keep_repeats:  # there, every post was fitted
        own = model.settings.counting
        _switch(
            "Count every repeat",
            "Otherwise a copied text counts once, and an account's template three times. Retweets always count.",
            "counting",
            parts.get("counting", [own])[0] == "all",
            {name == "all": [] if name == own else [name] for name in COUNTINGS},
        )


def _switch(label: str, explanation: str, part: str, is_on: bool, values: dict[bool, list[str]]) -> None:
    """`values` are what the link holds for each position."""
    key = f"filter-{part}"
    st.session_state[key] = is_on
    st.toggle(
        label,
        key=key,
        help=explanation,
        on_change=lambda: record_parts(chosen_parts() | {part: values[st.session_state[key]]}),
    )


def _first_and_last_day(model: Selection) -> pd.DataFrame:
    periods = model.fit.corpus.periods
    bounds = period_bounds(periods.starts, periods.unit)
    return pd.DataFrame(
        {"day": pd.to_datetime([bounds[0].date(), (bounds[-1] - timedelta(seconds=1)).date()])}
    )


def _places(model: Selection) -> pd.DataFrame:
    """The model's own, and the countries, states and cities of the busiest."""
    own = model.fit.corpus.places.table["name"][: _MOST_OPTIONS // 2]
    regions = full_names(leading_regions(model.fit, (_MOST_OPTIONS - len(own)) // len(LEVELS)))
    return pd.DataFrame({"name": pd.concat([regions, own], ignore_index=True)})


def _busiest_authors(model: Selection) -> pd.DataFrame:
    posts = np.bincount(model.posts.author + 1)[1:]
    busiest = largest(posts, min(len(posts), _MOST_OPTIONS + 1))
    return pd.DataFrame({"user": model.fit.corpus.author_names[busiest]})


def _columns(model: Selection) -> pd.DataFrame:
    return with_roles(pd.DataFrame({"column": own_columns(model.fit)}, dtype="str"), column=Role.UNKNOWN)


def _several(
    label: str, part: str, options: list[str], parts: Parts, nothing: str = "All", more: bool = False
) -> None:
    """With `more`, as with a long list, other values can be typed."""
    values = parts.get(part, [])
    shown = list(dict.fromkeys([*options[:_MOST_OPTIONS], *values]))
    more = more or len(options) > _MOST_OPTIONS
    st.multiselect(label, shown, placeholder=nothing, accept_new_options=more, **_bound(part, values))


def _bound(part: str, value: object) -> dict[str, Any]:
    """The keywords of a widget that shows `value` and records a new one."""
    key = f"filter-{part}"
    st.session_state[key] = value

    def changed() -> None:
        new = st.session_state[key]
        new = new if isinstance(new, list | tuple) else [new]
        change_part(part, [str(each) for each in new if each is not None and str(each).strip()])

    return {"key": key, "on_change": changed}
