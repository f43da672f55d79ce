"""Upload boxes that hand their files on and empty themselves, so that no file stays in memory."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from stbtm import InputError
from stbtm.ui.text import problem
from stbtm.workspace.files import safe_file_name


def file_drop(label: str, key: str, keep: Callable[[str, BinaryIO], None], disabled: bool = False) -> None:
    _drop(label, key, lambda file: keep(file.name, file), disabled=disabled)


def files_drop(label: str, key: str, keep: Callable[[list[tuple[str, BinaryIO]]], None]) -> None:
    _drop(label, key, lambda files: keep([(file.name, file) for file in files]), accept_multiple_files=True)


@contextmanager
def on_disk(name: str, content: BinaryIO) -> Iterator[Path]:
    """An upload as a temporary file, for the reader."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / safe_file_name(name)
        content.seek(0)
        with path.open("wb") as file:
            shutil.copyfileobj(content, file)
        yield path


def _drop(label: str, key: str, keep: Callable[[Any], None], **options: Any) -> None:
    round_key, problem_key = f"{key}-round", f"{key}-problem"
    widget_key = f"{key}-{st.session_state.setdefault(round_key, 0)}"

    def arrived() -> None:
        if not (upload := st.session_state[widget_key]):
            return
        st.session_state[round_key] += 1
        try:
            keep(upload)
        except InputError as error:
            st.session_state[problem_key] = str(error)
        finally:
            _release(upload if isinstance(upload, list) else [upload])

    st.file_uploader(label, key=widget_key, on_change=arrived, **options)
    if message := st.session_state.pop(problem_key, None):
        problem(message)


def _release(files: list[UploadedFile]) -> None:
    """Streamlit holds an upload until the session ends, even once its box is gone.

    Nothing public frees it, so this uses Streamlit's runtime, and its version has an upper bound.
    """
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
