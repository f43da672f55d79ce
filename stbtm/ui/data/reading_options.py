"""How to read an upload: the options, and the questions that a file leaves open."""

import zoneinfo
from typing import Any

import streamlit as st

# Option → its question, and the answer for each value.
_QUESTIONS = {
    "day_first": ("01/02/2024 means", {True: "1 February", False: "January 2"}),
    "lon_first": (
        "Two coordinates in one column are",
        {False: "latitude, longitude", True: "longitude, latitude"},
    ),
    "header": ("The first row holds", {True: "the columns' names", False: "a post"}),
}


def kept(name: str, version: str) -> dict[str, Any]:
    """A widget keeps its value across pages, and starts afresh with each upload."""
    return {"key": f"{name}-{version}", "persist_state": "session"}


def reading_options(version: str) -> dict[str, Any]:
    """Keywords for `read_posts`, from a pop-over. `version` names the upload."""
    with st.popover("Reading options", type="tertiary"):
        options: dict[str, Any] = {
            option: st.selectbox(
                question,
                list(answers),
                index=None,
                format_func=answers.__getitem__,
                placeholder="Whatever the file shows",
                **kept(option, version),
            )
            for option, (question, answers) in _QUESTIONS.items()
        }
        options["source_timezone"] = st.selectbox(
            "Times written without a zone are in",
            time_zones(),
            time_zones().index("UTC"),
            **kept("source_timezone", version),
        )
        encoding = st.text_input(
            "Encoding",
            placeholder="Automatic",
            help="Only if letters look wrong, as in cafÃ©. Try utf-8 or cp1252.",
            **kept("encoding", version),
        )
    return options | {"encoding": encoding.strip() or None}


def ask_about(option: str | None, version: str) -> None:
    """The question behind an `AmbiguousInput`, with a button for each answer."""
    if option not in _QUESTIONS:  # a column is asked for beside its samples
        return
    question, answers = _QUESTIONS[option]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{question}**", width="content")
        for value, answer in answers.items():
            st.button(answer, on_click=st.session_state.update, args=({kept(option, version)["key"]: value},))


@st.cache_data(show_spinner=False)
def time_zones() -> list[str]:
    return sorted(zoneinfo.available_timezones())
