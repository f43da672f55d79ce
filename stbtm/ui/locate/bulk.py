"""Locating every post of an uploaded file."""

import tempfile
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from stbtm import InputError, Model, read_posts
from stbtm.analysis.locate import beside_posts
from stbtm.analysis.spreadsheets import flattened
from stbtm.charts.wording import counted, percent
from stbtm.reading import preview
from stbtm.ui.reading_options import ask_about, reading_options
from stbtm.ui.text import problem, sentence
from stbtm.ui.workspace import safe_file_name

_ROWS_SHOWN = 1000


def locate_file(model: Model) -> None:
    upload = st.file_uploader("A file of posts, in any format that the Data page reads")
    if upload is None:
        return
    try:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            reading = reading_options(upload.file_id)
            columns = _columns(upload, upload.file_id, **reading)
            text = st.selectbox("Text column", columns, index=None, placeholder="recognised by its name")
            top = st.number_input("Places for each post", 1, 10, 1)
        located = _located(model, upload, model.digest, upload.file_id, text, top, **reading)
    except InputError as error:
        problem(error)
        ask_about(getattr(error, "option", None), upload.file_id)
        return
    first = located[located["rank"] == 1]
    sentence(
        f"{percent(first['informative'].mean())} of the {counted(len(first), 'post')} point to a place. "
        "The others are ranked by their author, if the model knows them, or else by the busiest places."
    )
    st.dataframe(located.head(_ROWS_SHOWN), hide_index=True, height=260)
    st.download_button(
        "Download as CSV", lambda: flattened(located).to_csv(index=False), "located.csv", "text/csv"
    )


def _saved(upload: UploadedFile, folder: str) -> Path:
    path = Path(folder) / safe_file_name(upload.name)
    path.write_bytes(upload.getbuffer())
    return path


@st.cache_data(max_entries=4, show_spinner=False)
def _columns(_upload: UploadedFile, file_id: str, **reading: Any) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        return preview(_saved(_upload, folder), **reading).available


@st.cache_resource(max_entries=2, ttl="1h", show_spinner="Locating the posts")
def _located(
    _model: Model,
    _upload: UploadedFile,
    digest: str,
    file_id: str,
    text: str | None,
    top: int,
    **reading: Any,
) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        posts = read_posts(_saved(_upload, folder), {"text": text} if text else None, **reading)
    return beside_posts(_model.locate(posts, top=top), posts)
