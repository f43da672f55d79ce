"""The Data page's way from a file of posts to a fit."""

import zoneinfo
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd
import streamlit as st

from stbtm import InputError
from stbtm.corpus.periods import choose_timezone
from stbtm.reading import FIELDS, Preview, preview
from stbtm.resources import DATA
from stbtm.ui.text import problem, sentence, strong
from stbtm.ui.workspace import FIT, Workspace

_EXAMPLE = DATA / "example_posts.csv"
_EXAMPLE_NAME = "synthetic example.csv"
_WHAT_A_FILE_NEEDS = """
One row a post. The usual column names are recognized, and you can change the choice before fitting.

| A column of | Gives you |
|---|---|
| Text (required) | Topics, and behaviors read from `RT @name` and `@name` |
| Authors | Better topics, and counts of people beside counts of posts |
| Times | Timelines and bursts |
| Coordinates or place names | Places and Locate |
"""
_FIELD_LABELS = {
    "text": "Text (required)",
    "user": "Author",
    "time": "Time",
    "behavior": "Behavior",
    "lat": "Latitude",
    "lon": "Longitude",
    "place": "Place name",
    "id": "Post id",
}
_KINDS = {"stbtm": "Space-time (stbtm)", "blda": "Behavior (B-LDA)", "tlda": "Text only (Twitter-LDA)"}
_PLACES = {
    "auto": "Automatic",
    "name": "The file's place names",
    "h3:3": "Regions (120 km)",
    "h3:4": "Metro areas (45 km)",
    "h3:5": "Cities (17 km)",
    "h3:6": "Towns (6 km)",
    "h3:7": "Districts (2.5 km)",
    "h3:8": "Neighborhoods (1 km)",
}
_DATE_ORDERS = {"Whatever the other dates prove": None, "1 February": True, "January 2": False}
_PERIODS = {"auto": "Automatic", "hour": "Hours", "day": "Days", "week": "Weeks"}


def file_drop(label: str, key: str, keep: Callable[[str, BinaryIO], None], disabled: bool = False) -> None:
    """Hands an uploaded file to `keep` and empties itself, so that the file does not stay in memory."""
    round_key, problem_key = f"{key}-round", f"{key}-problem"
    widget_key = f"{key}-{st.session_state.setdefault(round_key, 0)}"

    def arrived() -> None:
        if (file := st.session_state[widget_key]) is None:
            return
        st.session_state[round_key] += 1
        try:
            keep(file.name, file)
        except InputError as error:
            st.session_state[problem_key] = str(error)

    st.file_uploader(label, key=widget_key, on_change=arrived, disabled=disabled)
    if message := st.session_state.pop(problem_key, None):
        problem(message)


def upload_form(workspace: Workspace) -> None:
    st.subheader("Fit a model to your posts", anchor=False)
    path = workspace.upload()
    if path is None:
        file_drop("Posts as CSV, TSV, Parquet or JSON Lines, gzipped or not", "posts", workspace.keep_upload)
        st.markdown(_WHAT_A_FILE_NEEDS)
        st.button(
            "Try the synthetic example file",
            on_click=_use_example,
            args=(workspace,),
            icon=":material/science:",
        )
        return
    version = f"{path.name}-{path.stat().st_mtime_ns}"
    fitting = workspace.jobs.running(FIT)
    with st.container(horizontal=True, vertical_alignment="center"):
        sentence(strong(path.name), f" · {path.stat().st_size / 1e6:,.2f} MB")
        reading = _reading_options(version)
        st.button(
            "Use another file",
            on_click=workspace.remove_upload,
            disabled=fitting,
            icon=":material/close:",
            type="tertiary",
        )
    try:
        reading["columns"] = _column_choices(_preview(path, version, **reading), version) or None
        checked = _preview(path, version, **reading)
    except InputError as error:
        problem(error)
        return
    if checked.posts is None:
        problem(checked.problem)
        st.dataframe(checked.raw, hide_index=True, height=180)
        return
    rows = st.container()
    settings = _settings(checked.posts, version)
    with rows:
        _first_rows(checked.posts, checked.raw, settings["timezone"])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name", path.name.split(".")[0], max_chars=60, **_kept("name", version))
        # Not a callback, whose arguments would miss a value typed just before the click.
        if st.button("Fit model", type="primary", icon=":material/play_arrow:", disabled=fitting):
            synthetic = path.name == _EXAMPLE_NAME
            workspace.start_fit(path, name.strip() or path.name, synthetic=synthetic, **reading, **settings)
            st.rerun()


def _use_example(workspace: Workspace) -> None:
    with _EXAMPLE.open("rb") as file:
        workspace.keep_upload(_EXAMPLE_NAME, file)


@st.cache_data(max_entries=16, show_spinner="Reading the first rows")
def _preview(path: Path, version: str, **reading: Any) -> Preview:
    return preview(path, **reading)


def _kept(name: str, version: str) -> dict[str, Any]:
    """A widget keeps its value across pages, and starts afresh with each upload."""
    return {"key": f"{name}-{version}", "persist_state": "session"}


def _reading_options(version: str) -> dict[str, Any]:
    with st.popover("Reading options", type="tertiary"):
        day_first = st.selectbox(
            "01/02/2024 means",
            list(_DATE_ORDERS),
            **_kept("day_first", version),
            help="`day_first` in Python.",
        )
        zones = _time_zones()
        source_timezone = st.selectbox(
            "Times written without a zone are in",
            zones,
            zones.index("UTC"),
            **_kept("source_timezone", version),
            help="`source_timezone` in Python.",
        )
        encoding = st.text_input("Encoding", placeholder="Automatic", **_kept("encoding", version))
    return {
        "day_first": _DATE_ORDERS[day_first],
        "source_timezone": source_timezone,
        "encoding": encoding.strip() or None,
    }


def _column_choices(detected: Preview, version: str) -> dict[str, str | None]:
    """The fields whose column the user changed; None leaves a field out."""
    changed = {}
    cells = [*st.columns(4), *st.columns(4)]
    for cell, field in zip(cells, sorted(FIELDS, key=list(_FIELD_LABELS).index), strict=True):
        found = detected.mapping.get(field)
        options = list(dict.fromkeys([*detected.available, *([found] if found else [])]))
        column = cell.selectbox(
            _FIELD_LABELS[field],
            [None, *options],
            index=options.index(found) + 1 if found else 0,
            format_func=lambda name: "(none)" if name is None else name,
            placeholder="(none)",
            **_kept(field, version),
        )
        if column != found:
            changed[field] = column
    return changed


def _first_rows(posts: pd.DataFrame, raw: pd.DataFrame, timezone: str) -> None:
    zone = choose_timezone(posts["lat"], posts["lon"], timezone)
    shown = posts.assign(time=posts["time"].dt.tz_convert(zone).dt.strftime("%Y-%m-%d %H:%M %Z"))
    shown = shown[list(_FIELD_LABELS)].dropna(axis="columns", how="all")
    as_read, as_given = st.tabs(["First rows as read", "As in the file"])
    as_read.dataframe(
        shown,
        hide_index=True,
        height=150,
        row_height=28,
        placeholder="",
        column_config={"text": st.column_config.TextColumn(width=340)},
    )
    as_given.dataframe(raw, hide_index=True, height=150, row_height=28, placeholder="")


def _settings(posts: pd.DataFrame, version: str) -> dict[str, Any]:
    topics, kind, places, period, timezone = st.columns([2, 4, 3, 3, 5])
    guess = choose_timezone(posts["lat"], posts["lon"], "auto")
    return {
        "topics": topics.number_input("Topics", 2, 500, 20, **_kept("topics", version)),
        "kind": kind.selectbox(
            "Model",
            list(_KINDS),
            format_func=_KINDS.__getitem__,
            **_kept("kind", version),
            help="In the space-time model a post's topic comes from its author, place or period. "
            "B-LDA uses authors and behaviors alone, and Twitter-LDA only authors and words.",
        ),
        "places": places.selectbox(
            "Places",
            list(_PLACES),
            format_func=_PLACES.__getitem__,
            **_kept("places", version),
            help="Coordinates are gathered into H3 hexagons of about this width.",
        ),
        "period": period.selectbox(
            "Periods", list(_PERIODS), format_func=_PERIODS.__getitem__, **_kept("period", version)
        ),
        "timezone": timezone.selectbox(
            "Time zone",
            ["auto", *_time_zones()],
            format_func=lambda zone: f"Auto ({guess})" if zone == "auto" else zone,
            **_kept("timezone", version),
            help="Days begin at midnight in this zone. Auto takes the zone in which most posts lie, or UTC "
            "without coordinates. The zone shown is that of the first rows; the fit looks at all of them.",
        ),
    }


@st.cache_data(show_spinner=False)
def _time_zones() -> list[str]:
    return sorted(zoneinfo.available_timezones())
