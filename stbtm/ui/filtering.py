"""The filter that every page of results follows. It stands in the URL, so a reload or a link keeps it."""

import json
from datetime import date, timedelta
from typing import Any

import streamlit as st

from stbtm import InputError, Model
from stbtm.charts.wording import counted
from stbtm.model.filters import Filter, own_columns
from stbtm.ui.choices import choose, chosen_text, unchoose
from stbtm.ui.presenting import is_presenting
from stbtm.ui.text import note

FILTER = "filter"
_MOST_OPTIONS = 500  # any other value can be typed

# "dates", "places", "behaviors", "column" and "values", where they are set.
Parts = dict[str, list[str]]


def filter_control(model: Model) -> Model:
    """Draws the pop-over, and returns the model under its filter. Raises InputError for a value that is not there."""
    parts = _chosen_parts()
    is_on = bool(parts.keys() - {"column"})
    with st.popover(
        "Filter", icon=":material/filter_alt:", type="primary" if is_on else "tertiary", key="filter-box"
    ):
        chosen = _form(model, parts)
        st.button("Clear the filter", on_click=unchoose, args=(FILTER,), disabled=not is_on)
    if chosen == Filter():
        return model
    model = model.filtered(chosen)
    posts = int(model.topic_posts.sum())
    if posts == 0:
        raise InputError("No post passes the filter. Widen it, or clear it.")
    note(f"{counted(posts, 'post')} chosen")
    return model


def _form(model: Model, parts: Parts) -> Filter:
    dates = _dates(model, parts) if model.has_times else []
    names = model.fit.corpus.places.table["name"][: _MOST_OPTIONS + 1].tolist()
    places = _several("Places", "places", names, parts) if model.has_places else ()
    behaviors = _several("Behaviors", "behaviors", list(model.fit.corpus.behaviors), parts)
    columns = own_columns(model.fit)
    column = next((name for name in parts.get("column", ()) if name in columns), None)
    values = tuple(parts.get("values", ()))
    if not is_presenting():  # the user's own columns may name people
        label = "A column of your file, or of its table of authors"
        st.selectbox(label, columns, None, width=360, **_bound("column", column))
        if column is not None:
            offered = model.column_values(column)["value"][: _MOST_OPTIONS + 1].tolist()
            _several("Its values", "values", offered, parts)
    start, end = [*dates, None, None][:2]
    return Filter(start, end, places, behaviors, ((column, values),) if column and values else ())


def _dates(model: Model, parts: Parts) -> list[str]:
    periods = model.fit.corpus.periods
    first, last = (
        periods.starts[0].date(),
        periods.starts[-1].date() + timedelta(6 * (periods.unit == "week")),
    )
    days = sorted(map(date.fromisoformat, parts.get("dates", ())))[:2]
    st.date_input("Dates", [], min([first, *days]), max([last, *days]), **_bound("dates", days))
    return [day.isoformat() for day in days]


def _several(label: str, part: str, options: list[str], parts: Parts) -> tuple[str, ...]:
    values = parts.get(part, [])
    shown = list(dict.fromkeys([*options[:_MOST_OPTIONS], *values]))
    more = len(options) > _MOST_OPTIONS
    st.multiselect(label, shown, placeholder="All", accept_new_options=more, **_bound(part, values))
    return tuple(values)


def _bound(part: str, value: object) -> dict[str, Any]:
    """The keywords of a widget that shows `value` and records a new one."""
    key = f"filter-{part}"
    st.session_state[key] = value

    def changed() -> None:
        parts, new = _chosen_parts(), st.session_state[key]
        if part == "column":
            parts["values"], new = [], [] if new is None else [new]
        parts = {name: values for name, values in (parts | {part: list(map(str, new))}).items() if values}
        if parts:
            choose(FILTER, json.dumps(parts, ensure_ascii=False, separators=(",", ":")))
        else:
            unchoose(FILTER)

    return {"key": key, "on_change": changed}


def _chosen_parts() -> Parts:
    try:
        parts = {
            name: [*map(str, values)] for name, values in json.loads(chosen_text(FILTER) or "{}").items()
        }
        for day in parts.get("dates", ()):
            date.fromisoformat(day)
    except (ValueError, TypeError, AttributeError) as error:
        unchoose(FILTER)
        raise InputError("The filter in this link is damaged. Reload to see all posts.") from error
    return parts
