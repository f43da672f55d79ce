"""The themes as a list, and one of them as a topic is shown."""

from functools import partial

import pandas as pd
import streamlit as st

from stbtm import Model
from stbtm.charts.wording import counted, percent
from stbtm.themes import figures
from stbtm.themes.as_topic import THEME
from stbtm.ui.actions import Turn
from stbtm.ui.choices import choose, shown_model_id, subject_id
from stbtm.ui.figures import show_figure
from stbtm.ui.filtering import filter_by_theme, remove_theme
from stbtm.ui.open_model import OpenModel
from stbtm.ui.text import note, sentence, strong
from stbtm.ui.topics.reading import profile


def read_view(model: OpenModel, theme: str) -> None:
    themes = model.ask(Model.themes).assign(theme=list(model.themes.values()))
    row = list(model.themes).index(theme)
    this = themes.iloc[row]
    about, overview = st.columns([9, 5], gap="medium")
    with about, st.container(gap="xsmall"):
        _describe(this)
    with overview:
        show_figure(model, figures.themes, {"marked": row}, chooses=["theme"])
    if this["posts"]:
        profile(model.as_topic(theme), THEME, this["posts"], partial(_controls, model, theme))
    else:
        note("Teach it a few posts, widen the filter, or make a theme with other words.")
        _controls(model, theme)


def _describe(theme: pd.Series) -> None:
    holds = strong(theme["theme"]), f" holds {counted(theme['posts'], 'post')}"
    if pd.notna(theme["low"]):
        interval = f"{percent(theme['low'])} to {percent(theme['high'])}"
        sentence(*holds, f". Corrected for its errors, its share is {percent(theme['share'])} ({interval}).")
    else:
        sentence(*holds, f", {percent(theme['share'])} of those counted. It is ", strong("unchecked"), ".")
    given = [
        f"{part.capitalize()}: “{theme[part]}”."
        for part in ("description", "search")
        if pd.notna(theme[part])
    ]
    taught = f"Taught by {counted(theme['taught'], 'label')}." if theme["taught"] else "Not taught yet."
    note(" ".join([*given, taught, theme["note"]]))


def _controls(model: OpenModel, theme: str) -> None:
    key = f"{shown_model_id()}-{subject_id(theme)}"
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button("Teach it", type="primary", on_click=choose, args=("themes-view", "teach"))
        st.button(
            "Use as filter",
            icon=":material/filter_alt:",
            on_click=filter_by_theme,
            args=(theme,),
            help="Every page then shows only these posts, and you can fit a new model to them.",
        )
        with st.popover("Remove", icon=":material/delete:", key=f"remove-{key}"):
            labels = counted(model.ask(_count_labels, theme), "label")
            note("This removes ", strong(model.themes[theme]), f" with its {labels}, and cannot be undone.")
            remove = partial(Turn().take, partial(Model.without_theme, name=theme))
            st.button(
                "Remove the theme", key=f"once-remove-{key}", on_click=remove_theme, args=(theme, remove)
            )


def _count_labels(model: Model, theme: str) -> int:
    return len(model.coded_posts(theme))
