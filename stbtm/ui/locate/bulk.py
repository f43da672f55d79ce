"""Locating every post of an uploaded file."""

from contextlib import AbstractContextManager
from io import BytesIO
from pathlib import Path
from typing import Any, cast

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from stbtm import InputError
from stbtm.charts.wording import counted, percent
from stbtm.errors import AmbiguousInput
from stbtm.locate.tables import ANSWER_LEVELS, beside_rows, locate_in_batches
from stbtm.progress import ProgressCallback
from stbtm.publishing.spreadsheets import as_csv
from stbtm.reading import Ledger, preview
from stbtm.reading.every_row import Rows, read_rows
from stbtm.roles import Role, with_roles
from stbtm.ui.background import wait_for
from stbtm.ui.data.reading_options import ask_about, reading_options
from stbtm.ui.file_drop import on_disk
from stbtm.ui.open_model import OpenModel
from stbtm.ui.presenting import is_presenting, shown
from stbtm.ui.session import current_workspace
from stbtm.ui.text import note, problem, sentence

_LOCATING = "locating"
_LEVELS = {level: f"a {level}" for level in ANSWER_LEVELS} | {"auto": "as much as each text tells"}

_Located = tuple[Rows, pd.DataFrame]  # the rows and their places


def locate_file(model: OpenModel) -> None:
    upload = st.file_uploader("A file of posts, in any format that the Data page reads")
    if upload is None:
        return
    try:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            reading = reading_options(upload.file_id)
            columns = _columns(upload, upload.file_id, **reading)
            text = st.selectbox("Text column", columns, index=None, placeholder="Found by itself")
            top = st.number_input("Guesses for each post", 1, 10, 1)
            level = st.selectbox("Answer with", _LEVELS, format_func=_LEVELS.__getitem__)
        rows, places = _located(model, upload, text, top, level, reading)
    except InputError as error:
        problem(error)
        ask_about(getattr(error, "option", None), upload.file_id)
        return
    unread = rows.problems.notna()
    telling = places.loc[places["rank"] == 1, "informative"].to_numpy()[~unread]
    sentence(
        f"{percent(telling.mean())} of the {counted(len(telling), 'post')} point to a place. "
        "The others are ranked by their author, if the model knows them, or else by the busiest places."
    )
    if unread.any():
        note(f"No post could be read from {counted(int(unread.sum()), 'row')}. The last column says why.")
    table = beside_rows(places, _as_shown(rows))
    note(
        "“rank” 1 is the best guess, and “probability” its chance of being right. "
        "“informative” is ticked where the text itself points to a place."
    )
    st.dataframe(table, hide_index=True, height=260, placeholder="")
    st.download_button("Download as CSV", lambda: as_csv(table), "located.csv", "text/csv")


def _as_shown(rows: Rows) -> Rows:
    """Any of the file's own columns may name a person, and so may a broken line."""
    table = pd.concat([rows.cells, rows.problems], axis=1, ignore_index=True).rename(columns=str)
    table = shown(with_roles(table, **dict.fromkeys(table.columns, Role.UNKNOWN)))
    problems = table.iloc[:, -1].where(rows.problems.notna())
    return rows._replace(cells=table.iloc[:, :-1].set_axis(rows.cells.columns, axis=1), problems=problems)


def _saved(upload: UploadedFile) -> AbstractContextManager[Path]:
    # A stream of its own, as the page and a job may read one upload at once.
    return on_disk(upload.name, BytesIO(upload.getvalue()))


@st.cache_data(max_entries=4, show_spinner=False)
def _columns(_upload: UploadedFile, file_id: str, **reading: Any) -> list[str]:
    with _saved(_upload) as path:
        return preview(path, **reading).available


def _rows(path: Path, columns: dict[str, Any], reading: dict[str, Any]) -> Rows:
    """This page has a choice of the text alone, so any other field that is in doubt is left out."""
    try:
        return read_rows(path, columns=columns or None, ledger=Ledger(), **reading)
    except AmbiguousInput as doubt:
        if doubt.field is None or doubt.field in ("text", *columns):
            raise
        return _rows(path, columns | {doubt.field: None}, reading)


def _located(
    model: OpenModel, upload: UploadedFile, text: str | None, top: int, level: str, reading: dict[str, Any]
) -> _Located:
    """As a job, so that a visitor's file waits its turn in the server's queue."""
    ignored = {"user": None} if is_presenting() else {}  # an author would give their own places away
    columns = ({"text": text} if text else {}) | ignored

    def work(progress: ProgressCallback) -> _Located:
        with _saved(upload) as path:
            rows = _rows(path, columns, reading)
        return rows, model.opened(
            model.work(locate_in_batches, posts=rows.posts, top=top, level=level)(progress)
        )

    jobs, key = current_workspace().jobs, f"{model.digest} {upload.file_id} {columns} {top} {level} {reading}"
    job = jobs.latest(_LOCATING)
    if job is None or job.key != key:
        job = jobs.replace(_LOCATING, "Locating the posts", work, key)
    wait_for(job, "")
    if job.state != "done":
        problem(job.problem or "Another file took this one's place.")
        ask_about(job.question, upload.file_id)
        st.stop()
    return cast(_Located, job.result)
