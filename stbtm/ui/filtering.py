"""The filter that every page of results follows."""

import pandas as pd
import streamlit as st

from stbtm import InputError, Model
from stbtm.analysis.selection import Filter, column_values, filter_columns, filtered
from stbtm.charts.wording import counted
from stbtm.ui.session import ask
from stbtm.ui.text import note

_MOST_OPTIONS = 500  # any other value can be typed
_PARTS = ("dates", "places", "behaviors", "column", "values")


def filter_control(model: Model) -> Model:
    """Draws the pop-over, and returns the model under its filter. Raises InputError for a value that is not there."""
    state, keys = st.session_state, {part: f"filter-{part}-{model.fit_id}" for part in _PARTS}

    def clear(*parts: str) -> None:
        for part in parts:
            state[keys[part]] = None if part == "column" else []

    is_on = any(state.get(keys[part]) for part in _PARTS if part != "column")
    with st.popover(
        "Filter", icon=":material/filter_alt:", type="primary" if is_on else "tertiary", key="filter"
    ):
        dates, places, values = [], [], []
        if model.has_times:
            starts = model.corpus.periods.starts
            last = starts[-1] + pd.Timedelta(days=6 * (model.corpus.periods.unit == "week"))
            dates = list(
                st.date_input("Dates", [], starts[0], last, key=keys["dates"], persist_state="session")
            )
        if model.has_places:
            places = _several("Places", model.corpus.places.table["name"], keys["places"])
        behaviors = _several("Behaviors", pd.Series(model.corpus.behaviors), keys["behaviors"])
        column = st.selectbox(
            "A column of your file, or of its table of authors",
            filter_columns(model),
            index=None,
            key=keys["column"],
            on_change=clear,
            args=("values",),
            persist_state="session",
            width=360,
        )
        if column is not None:
            values = _several("Its values", ask(model, column_values, column)["value"], keys["values"])
        st.button("Clear the filter", on_click=clear, args=_PARTS, disabled=not is_on)
    start, end = [*map(str, dates), None, None][:2]
    chosen = Filter(
        start, end, tuple(places), tuple(behaviors), ((column, tuple(values)),) if column and values else ()
    )
    if chosen == Filter():
        return model
    # One for each visitor, as analyses keep their results beside the model object.
    if state.get("filtered-for") != (model.digest, chosen):
        state["filtered-model"], state["filtered-for"] = filtered(model, chosen), (model.digest, chosen)
    posts = int(state["filtered-model"].topic_posts.sum())
    if posts == 0:
        raise InputError("No post passes the filter. Widen it, or clear it.")
    note(f"{counted(posts, 'post')} chosen")
    return state["filtered-model"]


def _several(label: str, options: pd.Series, key: str) -> list[str]:
    more = len(options) > _MOST_OPTIONS
    shown = options[:_MOST_OPTIONS].tolist()
    return st.multiselect(
        label, shown, key=key, placeholder="All", accept_new_options=more, persist_state="session"
    )
