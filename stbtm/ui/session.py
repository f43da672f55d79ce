"""What a visitor works with: a workspace, and answers already computed."""

from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from stbtm import Model
from stbtm.ui.workspace import Workspace, home_folder


def current_workspace() -> Workspace:
    """The only way in which pages reach a workspace."""
    return _workspace_in(home_folder())


@st.cache_resource(show_spinner=False)
def _workspace_in(folder: Path) -> Workspace:
    return Workspace(folder)


def ask(model: Model, verb: str, *args: Any, **kwargs: Any) -> pd.DataFrame:
    """`model.verb(*args, **kwargs)`, computed once for each model."""
    return _answer(model, model.digest, verb, args, kwargs)


@st.cache_data(max_entries=512, show_spinner=False)
def _answer(_model: Model, digest: str, verb: str, args: tuple, kwargs: dict) -> pd.DataFrame:
    return getattr(_model, verb)(*args, **kwargs)
