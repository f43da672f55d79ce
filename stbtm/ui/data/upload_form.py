"""The Data page's way from a file of posts to a fit."""

from hashlib import blake2b
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from stbtm import InputError
from stbtm.charts.wording import counted
from stbtm.corpus.periods import choose_timezone, written_times
from stbtm.reading import FIELDS
from stbtm.resources import DATA
from stbtm.ui.data.column_choices import FIELD_LABELS, as_given, choose_columns
from stbtm.ui.data.fitting_options import fitting_options
from stbtm.ui.data.reading_options import ask_about, kept, reading_options
from stbtm.ui.data.upload_audit import current_audit, show_audit, sum_up
from stbtm.ui.file_drop import files_drop
from stbtm.ui.presenting import is_presenting, presented_name, shown
from stbtm.ui.text import note, problem, sentence, strong
from stbtm.workspace.workspace import AUDIT, FIT, Workspace

_EXAMPLE = DATA / "example_posts.csv"
_EXAMPLE_NAME = "synthetic example.csv"
_VERSION = "upload-version"  # noted when a file is removed, so that the form keeps its choices
_WHAT_A_FILE_NEEDS = """
A table needs one row for each post. Its columns are found for you, and you can correct them before you fit a model.

| A column of | Gives you |
|---|---|
| Text (required) | Topics, and whether a post is a retweet, a reply or a mention |
| Authors | Better topics, and counts of authors beside counts of posts |
| Times | Timelines and bursts |
| Coordinates or place names | Maps, and guesses at where a post was written |
| Anything else, such as a party | Groups to compare and to filter by |
"""


def upload_form(workspace: Workspace) -> None:
    paths = workspace.uploads()
    if not paths:
        files_drop(
            "Posts: one or several files, such as CSV, Excel, JSON or zip",
            "posts",
            workspace.keep_uploads,
        )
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
    reading = _heading(workspace, paths, version)
    obstacle = st.container(gap="xsmall")  # on top, as nothing below can go on until it is answered
    try:
        columns, checked = choose_columns(paths, version, reading)
    except InputError as error:
        problem(error)
        ask_about(getattr(error, "option", None), version)
        return
    reading["columns"] = columns or None
    if checked.question == "columns":
        _first_rows(None, checked.raw)
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = paths[0].name.split(".")[0]
        if not is_presenting():
            name = st.text_input("Name", name, max_chars=60, **kept("name", version))
        settings = fitting_options(checked.posts, version)
        start = st.container(width="content")
    if settings["encoder"]:
        note("The first fit fetches a small language model from huggingface.co. No post is sent.")
    audit = current_audit(workspace, paths, version, settings["timezone"], reading)
    if audit:
        sum_up(audit)
    _first_rows(checked.posts, checked.raw, settings["timezone"])
    if audit:
        show_audit(audit)
    elif (job := workspace.jobs.latest(AUDIT)) and job.problem:
        with obstacle:
            problem(job.problem)
            ask_about(job.question, version)
        return
    # Not a callback, whose arguments would miss a value typed just before the click.
    if start.button(
        "Fit model",
        key=f"{version}-fit",
        type="primary",
        icon=":material/play_arrow:",
        disabled=workspace.jobs.running(FIT),
    ):
        synthetic = paths[0].name == _EXAMPLE_NAME
        workspace.start_fit(paths, name.strip() or paths[0].name, synthetic=synthetic, **reading, **settings)
        st.rerun()


def _heading(workspace: Workspace, paths: list[Path], version: str) -> dict[str, Any]:
    """Names the upload, and gives the options for reading it."""
    fitting = workspace.jobs.running(FIT)
    with st.container(horizontal=True, vertical_alignment="center"):
        others = f" and {counted(len(paths) - 1, 'other file')}" if paths[1:] else ""
        sentence(
            strong(presented_name(paths[0].name)),
            f"{others} · {sum(path.stat().st_size for path in paths) / 1e6:,.2f} MB",
        )
        if paths[1:]:
            _file_list(workspace, paths, version)
        reading = reading_options(version)
        is_removed = st.button(
            "Use another file",
            key=f"{version}-remove",
            disabled=fitting,
            icon=":material/close:",
            type="tertiary",
        )
    if is_removed and not fitting:
        workspace.remove_uploads()
        st.rerun()
    return reading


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


def _first_rows(posts: pd.DataFrame | None, raw: pd.DataFrame, timezone: str = "auto") -> None:
    if posts is None:  # no verdict yet: the preview sees only the first rows, and the audit sees them all
        st.dataframe(as_given(raw), hide_index=True, height=180)
        return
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
        column_config=FIELD_LABELS | {"text": st.column_config.TextColumn("Text", width=340)},
    )
    in_file.dataframe(as_given(raw), hide_index=True, height=150, row_height=28, placeholder="")
