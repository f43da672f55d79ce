"""The filter that every page of results follows. It stands in the URL, so a reload or a link keeps it."""

import json
from datetime import date, timedelta
from typing import Any

import pandas as pd
import streamlit as st

from stbtm import InputError, Model
from stbtm.charts.wording import counted, posts_with_a_topic
from stbtm.model.filters import Filter, own_column, own_columns
from stbtm.model.fit import Fit
from stbtm.model.selection import Selection
from stbtm.model.settings import COUNTINGS, check_choice
from stbtm.privacy.masker import MASK
from stbtm.privacy.policy import Policy
from stbtm.roles import Role, with_roles
from stbtm.ui.actions import present_model
from stbtm.ui.choices import choose, chosen_text, unchoose
from stbtm.ui.open_model import OpenModel
from stbtm.ui.presenting import is_presenting
from stbtm.ui.text import note

FILTER = "filter"
_MOST_OPTIONS = 500  # any other value can be typed
_NAMED, _NUMBERED = ("places", "behaviors", "column", "values"), "numbered"
_DAMAGE = (InputError, ValueError, TypeError, AttributeError, LookupError, OverflowError)

# "dates", "places", "behaviors", "column", "values", "automated" and "counting", where they are set.
Parts = dict[str, list[str]]


def chosen_filter() -> Filter:
    """The visitor's filter on the model that the page shows. Raises InputError for a damaged link."""
    parts = _chosen_parts()
    start, end = [*sorted(parts.get("dates", ())), None, None][:2]
    places, values = parts.get("places", []), tuple(parts.get("values", ()))
    columns = tuple((column, values) for column in parts.get("column", ())[:1] if values)
    automated = False if "automated" in parts else None
    return Filter(start, end, tuple(places), tuple(parts.get("behaviors", ())), columns, automated)


def chosen_counting(model: Model) -> Model:
    """The model as the visitor has it count. Raises InputError for a damaged link."""
    return model.counting(_chosen_parts().get("counting", [model.settings.counting])[0])


def filter_control(model: Model) -> Model:
    """Draws the pop-over, and returns the model under its filter. Raises InputError for a value that is not there."""
    parts = _chosen_parts()
    is_on = bool(parts.keys() - {"column"})
    with st.popover(
        "Filter", icon=":material/filter_alt:", type="primary" if is_on else "tertiary", key="filter-box"
    ):
        policy = Policy(model, is_presenting())
        named = {part: parts.get(part, []) for part in ("places", "behaviors")}
        _form(OpenModel(model, policy), parts | policy.redact(named))
        _switches(model, parts)
        st.button("Clear the filter", on_click=unchoose, args=(FILTER,), disabled=not is_on)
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
    note(f"Chosen: {posts_with_a_topic(posts, len(model.counted))}")
    return model


def _form(model: OpenModel, parts: Parts) -> None:
    if model.has_times:
        days = sorted(map(date.fromisoformat, parts.get("dates", ())))[:2]
        allowed = [*days, *model.ask(_first_and_last_day)["day"].dt.date]
        st.date_input("Dates", [], min(allowed), max(allowed), **_bound("dates", days))
    if model.has_places:
        _several("Places", "places", model.ask(_places)["name"].dropna().tolist(), parts)
    _several("Behaviors", "behaviors", list(model.behaviors), parts)
    columns = [name for name in model.ask(_columns).get("column", ()) if pd.notna(name) and name != MASK]
    if columns:
        column = next((name for name in parts.get("column", ()) if name in columns), None)
        label = "A column of your file, or of its table of authors"
        st.selectbox(label, columns, None, width=360, **_bound("column", column))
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
        on_change=lambda: _record(_chosen_parts() | {part: values[st.session_state[key]]}),
    )


def _first_and_last_day(model: Selection) -> pd.DataFrame:
    periods = model.fit.corpus.periods
    first, last = (periods.starts[end].date() for end in (0, -1))
    return pd.DataFrame({"day": pd.to_datetime([first, last + timedelta(6 * (periods.unit == "week"))])})


def _places(model: Selection) -> pd.DataFrame:
    return model.fit.corpus.places.table[["name"]][: _MOST_OPTIONS + 1]


def _columns(model: Selection) -> pd.DataFrame:
    return with_roles(pd.DataFrame({"column": own_columns(model.fit)}, dtype="str"), column=Role.UNKNOWN)


def _several(label: str, part: str, options: list[str], parts: Parts) -> None:
    values = parts.get(part, [])
    shown = list(dict.fromkeys([*options[:_MOST_OPTIONS], *values]))
    more = len(options) > _MOST_OPTIONS
    st.multiselect(label, shown, placeholder="All", accept_new_options=more, **_bound(part, values))


def _bound(part: str, value: object) -> dict[str, Any]:
    """The keywords of a widget that shows `value` and records a new one."""
    key = f"filter-{part}"
    st.session_state[key] = value

    def changed() -> None:
        parts, new = _chosen_parts(), st.session_state[key]
        if part == "column":
            parts["values"], new = [], [] if new is None else [new]
        _record(parts | Policy(present_model()(), is_presenting()).meant({part: list(map(str, new))}))

    return {"key": key, "on_change": changed}


def keep_filter_in_link() -> None:
    """On every page, so that a reload keeps it. It is written anew when Present is switched."""
    text = chosen_text(FILTER)
    if text and (f'"{_NUMBERED}":' in text) != is_presenting():
        try:
            _record(_read(text))
        except _DAMAGE:  # the page that follows the filter will say so
            choose(FILTER, MASK if is_presenting() else text)


def _record(parts: Parts) -> None:
    """While presenting, the link holds each name's position, and not the name."""
    written: dict[str, list] = {part: values for part, values in parts.items() if values}
    if written and is_presenting():
        fit = present_model()().fit
        for part in _NAMED:
            if part in written:
                find = fit.corpus.place_id if part == "places" else _names(fit, part, parts).get_loc
                written[part] = [*map(find, parts[part])]
        written[_NUMBERED] = []
    if written:
        choose(FILTER, json.dumps(written, ensure_ascii=False, separators=(",", ":"), default=int))
    else:
        unchoose(FILTER)


def _read(text: str) -> Parts:
    parts = {part: [*map(str, values)] for part, values in json.loads(text or "{}").items()}
    for day in parts.get("dates", ()):
        date.fromisoformat(day)
    if "counting" in parts:
        check_choice("counting", parts["counting"][0], COUNTINGS)
    if parts.pop(_NUMBERED, None) is not None:
        fit = present_model()().fit
        for part in _NAMED:
            if part in parts:
                parts[part] = _names(fit, part, parts)[[*map(int, parts[part])]].tolist()
    return parts


def _names(fit: Fit, part: str, parts: Parts) -> pd.Index:
    if part == "values":
        return own_column(fit, parts["column"][0]).categories
    if part == "places":
        return pd.Index(fit.corpus.places.table["name"])
    return pd.Index(fit.corpus.behaviors if part == "behaviors" else own_columns(fit))


def _chosen_parts() -> Parts:
    try:
        return _read(chosen_text(FILTER))
    except _DAMAGE as error:
        unchoose(FILTER)
        raise InputError("The filter in this link is damaged. Reload to see all posts.") from error
