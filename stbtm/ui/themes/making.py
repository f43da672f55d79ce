"""Making a theme."""

from typing import Any

import streamlit as st

from stbtm import InputError, Model
from stbtm.topics.editing import LONGEST_LABEL
from stbtm.ui.actions import Turn, show_refusal
from stbtm.ui.choices import choose, subject_id
from stbtm.ui.open_model import OpenModel
from stbtm.ui.text import note, sentence, strong

_FIELDS = ("name", "description", "search")


def first_theme(model: OpenModel) -> None:
    sentence(
        "A ",
        strong("theme"),
        " is a subject of your own: describe it, and the model finds the posts about it, whatever their topics.",
    )
    with st.container(width=560):
        with st.container(border=True):
            _form(model)
        show_refusal()
        note("Then you can teach it by saying yes or no to posts, and check how often it is right.")
        st.button("Check a topic instead", on_click=choose, args=("themes-view", "check"))


def new_theme_button(model: OpenModel) -> None:
    key = f"new-theme-{len(model.themes)}"  # so that it closes once the theme is made
    with st.popover("New theme", icon=":material/add:", key=key), st.container(width=420):
        _form(model)


def _form(model: OpenModel) -> None:
    turn, version = Turn(), len(model.themes)
    keys = {field: f"theme-{field}-{version}" for field in _FIELDS}

    def submitted() -> None:
        typed = {field: " ".join(st.session_state.get(key, "").split()) for field, key in keys.items()}
        if turn.take(lambda real: _with_new_theme(real, **typed)):
            choose("theme", subject_id(typed["name"]))
            choose("themes-view", "read")

    with st.form(f"theme-form-{version}", border=False):
        st.text_input("Name", placeholder="Power cuts", max_chars=LONGEST_LABEL, key=keys["name"])
        st.text_input(
            "What are its posts about?", placeholder="people losing electricity", key=keys["description"]
        )
        st.text_input(
            "Or a search that finds them",
            placeholder='outage* OR "no power"',
            key=keys["search"],
            help="As under **Search** on the Topics page. You may give both a description and a search.",
        )
        if not model.info["encoder"]:
            note("This model goes by words alone, not by meaning. Use the words that the posts would.")
        st.form_submit_button(
            "Make the theme", type="primary", key=f"once-make-{version}", on_click=submitted
        )


def _with_new_theme(model: Model, name: str, **described: Any) -> Model:
    if any(theme.name == name for theme in model.coding.themes):
        raise InputError(f"There is a theme called {name!r} already. Give this one another name.")
    return model.with_theme(name, **described)
