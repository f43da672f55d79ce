"""The Data page's way from a file of posts to a fit."""

from hashlib import blake2b
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from stbtm import InputError
from stbtm.charts.wording import counted
from stbtm.corpus.periods import choose_timezone, written_times
from stbtm.meaning.embedding import AUTO
from stbtm.reading import FIELDS
from stbtm.resources import DATA
from stbtm.ui.data.column_choices import FIELD_LABELS, as_given, choose_columns
from stbtm.ui.data.reading_options import ask_about, kept, reading_options, time_zones
from stbtm.ui.data.upload_audit import current_audit, show_audit
from stbtm.ui.file_drop import files_drop
from stbtm.ui.presenting import is_presenting, presented_name, shown
from stbtm.ui.text import note, problem, sentence, strong
from stbtm.workspace.workspace import AUDIT, FIT, Workspace

_EXAMPLE = DATA / "example_posts.csv"
_EXAMPLE_NAME = "synthetic example.csv"
_VERSION = "upload-version"  # noted when a file is removed, so that the form keeps its choices
_WHAT_A_FILE_NEEDS = """
One row a post. Columns are found by their names and their values, and you can change the choice before fitting.

| A column of | Gives you |
|---|---|
| Text (required) | Topics, and behaviors read from `RT @name` and `@name` |
| Authors | Better topics, and counts of authors beside counts of posts |
| Times | Timelines and bursts |
| Coordinates or place names | Places and Locate |
"""
_KINDS = {
    "stbtm": "Space-time (stbtm)",
    "blda": "Behavior (B-LDA)",
    "tlda": "Text only (Twitter-LDA)",
    "lda": "A topic a word (LDA)",
}
_BASES = {"meaning": "By meaning and words", "words": "By words alone"}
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
_PERIODS = {"auto": "Automatic", "hour": "Hours", "day": "Days", "week": "Weeks", "month": "Months"}


def upload_form(workspace: Workspace) -> None:
    paths = workspace.uploads()
    if not paths:
        files_drop("Posts: one or several tables, JSON exports or archives", "posts", workspace.keep_uploads)
        st.markdown(_WHAT_A_FILE_NEEDS)
        st.button(
            "Try the synthetic example file",
            on_click=_use_example,
            args=(workspace,),
            icon=":material/science:",
        )
        return
    version = workspace.form_choices().get(_VERSION) or _mark(
        f"{paths[0].name} {paths[0].stat().st_mtime_ns}"
    )
    _keep_choices(workspace, version)
    fitting = workspace.jobs.running(FIT)
    with st.container(horizontal=True, vertical_alignment="center"):
        title = st.container()
        if paths[1:]:
            _file_list(workspace, paths, version)
        reading = reading_options(version)
        if (
            st.button(
                "Use another file",
                key=f"{version}-remove",
                disabled=fitting,
                icon=":material/close:",
                type="tertiary",
            )
            and not fitting
        ):
            workspace.remove_uploads()
            st.rerun()
    with title:
        others = f" and {counted(len(paths) - 1, 'other file')}" if paths[1:] else ""
        sentence(
            strong(presented_name(paths[0].name)),
            f"{others} · {sum(path.stat().st_size for path in paths) / 1e6:,.2f} MB",
        )
    try:
        columns, checked = choose_columns(paths, version, reading)
    except InputError as error:
        problem(error)
        ask_about(getattr(error, "option", None), version)
        return
    reading["columns"] = columns or None
    if checked.posts is None:
        # No verdict yet: the preview sees only the first rows, and the audit sees them all.
        st.dataframe(as_given(checked.raw), hide_index=True, height=180)
    if checked.question == "columns":
        return
    rows = st.container()
    settings = _settings(checked.posts, version)
    if checked.posts is not None:
        with rows:
            _first_rows(checked.posts, checked.raw, settings["timezone"])
    start = st.container(horizontal=True, vertical_alignment="bottom")
    audit = current_audit(workspace, paths, version, settings["timezone"], reading)
    job = workspace.jobs.latest(AUDIT)
    ask_about(job.question if job else None, version)
    if audit:
        show_audit(audit)
    elif job and job.problem:
        return
    name = paths[0].name.split(".")[0]
    if not is_presenting():
        name = start.text_input("Name", name, max_chars=60, **kept("name", version))
    # Not a callback, whose arguments would miss a value typed just before the click.
    if start.button(
        "Fit model", key=f"{version}-fit", type="primary", icon=":material/play_arrow:", disabled=fitting
    ):
        synthetic = paths[0].name == _EXAMPLE_NAME
        workspace.start_fit(paths, name.strip() or paths[0].name, synthetic=synthetic, **reading, **settings)
        st.rerun()


def _mark(name: str) -> str:
    """A widget's key becomes a CSS class, and a file called export.csv must not pick up the style of exports."""
    return blake2b(name.encode(), digest_size=8).hexdigest()


def _file_list(workspace: Workspace, paths: list[Path], version: str) -> None:
    fitting = workspace.jobs.running(FIT)
    with st.popover("Files", type="tertiary"):
        for path in paths:
            with st.container(horizontal=True, vertical_alignment="center"):
                with st.container():
                    sentence(strong(presented_name(path.name)), f" · {path.stat().st_size / 1e6:,.2f} MB")
                key = f"{version}-remove-{_mark(path.name)}"
                if st.button("Remove", key=key, disabled=fitting, type="tertiary") and not fitting:
                    workspace.keep_form_choices({_VERSION: version})
                    workspace.remove_upload(path)
                    st.rerun()


def _keep_choices(workspace: Workspace, version: str) -> None:
    """The form's choices lie beside the upload, so a reload or a restart finds them."""
    state, last = st.session_state, f"{version}-choices"
    if last not in state:
        state[last] = workspace.form_choices()
        state.update(state[last])
    now = {key: state[key] for key in map(str, state) if key.endswith(kept("", version)["key"])}
    if changed := dict(now.items() - state[last].items()):
        workspace.keep_form_choices(changed)
        state[last] = now


def _use_example(workspace: Workspace) -> None:
    with _EXAMPLE.open("rb") as file:
        workspace.keep_uploads([(_EXAMPLE_NAME, file)])


def _first_rows(posts: pd.DataFrame, raw: pd.DataFrame, timezone: str) -> None:
    zone = choose_timezone(posts["lat"], posts["lon"], timezone)
    rows = posts.assign(time=written_times(posts, zone))
    rows = rows[sorted(FIELDS, key=list(FIELD_LABELS).index)].dropna(axis="columns", how="all")
    as_read, in_file = st.tabs(["First rows as read", "As in the file"])
    as_read.dataframe(
        shown(rows),
        hide_index=True,
        height=150,
        row_height=28,
        placeholder="",
        column_config={"text": st.column_config.TextColumn(width=340)},
    )
    in_file.dataframe(as_given(raw), hide_index=True, height=150, row_height=28, placeholder="")


def _settings(posts: pd.DataFrame | None, version: str) -> dict[str, Any]:
    topics, kind, places, period, timezone = st.columns([2, 4, 3, 3, 5])
    guess = "UTC" if posts is None else choose_timezone(posts["lat"], posts["lon"], "auto")
    settings = {
        "topics": topics.number_input("Topics", 2, 500, 20, **kept("topics", version)),
        "kind": kind.selectbox(
            "Model",
            list(_KINDS),
            format_func=_KINDS.__getitem__,
            **kept("kind", version),
            help="In the space-time model a post's topic comes from its author, place or period. "
            "B-LDA uses authors and behaviors alone, and Twitter-LDA only authors and words.",
        ),
        "places": places.selectbox(
            "Places",
            list(_PLACES),
            format_func=_PLACES.__getitem__,
            **kept("places", version),
            help="Coordinates are gathered into H3 hexagons of about this width.",
        ),
        "period": period.selectbox(
            "Periods", list(_PERIODS), format_func=_PERIODS.__getitem__, **kept("period", version)
        ),
        "timezone": timezone.selectbox(
            "Time zone",
            ["auto", *time_zones()],
            format_func=lambda zone: f"Auto ({guess})" if zone == "auto" else zone,
            **kept("timezone", version),
            help="Days begin at midnight in this zone. Auto takes the zone in which most posts lie, or UTC "
            "without coordinates. The zone shown is that of the first rows; the fit looks at all of them.",
        ),
    }
    return settings | {"encoder": _encoder(version) if settings["kind"] == "stbtm" else None}


def _encoder(version: str) -> str | None:
    """Nothing that is typed or sent here can name an encoder."""
    with st.container(horizontal=True, vertical_alignment="center"):
        basis = st.radio(
            "Topics go by",
            list(_BASES),
            format_func=_BASES.__getitem__,
            horizontal=True,
            label_visibility="collapsed",
            **kept("basis", version),
        )
        note("The encoder that reads meaning is fetched once from huggingface.co, and no post is sent.")
    return AUTO if basis == "meaning" else None
