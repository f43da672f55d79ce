"""What a visitor works with: a workspace, and answers already computed."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st

from stbtm import Model
from stbtm.ui.workspace import Workspace, home_folder

Answer = TypeVar("Answer")


def current_workspace() -> Workspace:
    """The only way in which pages reach a workspace."""
    return _workspace_in(home_folder())


@st.cache_resource(show_spinner=False)
def _workspace_in(folder: Path) -> Workspace:
    return Workspace(folder)


def ask(model: Model, analysis: Callable[..., Answer], *args: Any, **kwargs: Any) -> Answer:
    """`analysis(model, *args, **kwargs)`, computed once for each model. Arguments are small plain values."""
    return _answer(model, analysis, model.digest, f"{analysis.__module__}.{analysis.__name__}", args, kwargs)


@st.cache_data(max_entries=512, show_spinner=False)
def _answer(_model: Model, _analysis: Callable, digest: str, name: str, args: tuple, kwargs: dict) -> Any:
    return _analysis(_model, *args, **kwargs)
