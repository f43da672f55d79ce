"""The form in which a tweet is typed, picked or drawn."""

from typing import NamedTuple

import pandas as pd
import streamlit as st

from stbtm.locate.reasons import example_texts, held_out_post
from stbtm.ui.choices import shown_model_id
from stbtm.ui.open_model import OpenModel
from stbtm.ui.presenting import is_presenting

WITH_PAPERS = "locate-as-the-paper"
_FROM_TEXT = "as the text shows"


class Question(NamedTuple):
    text: str
    user: str | None
    behavior: str | None
    time: str | None
    true_place: pd.DataFrame  # a row while the text is a held-out post's, and else none


def ask_question(model: OpenModel) -> Question:
    state, examples = st.session_state, model.ask(example_texts)
    presenting = is_presenting()
    # A box of its own while presenting, as the other may hold an unmasked post.
    text_key, drawn_key = f"tweet-{shown_model_id()}-{presenting}", f"drawn-{shown_model_id()}"
    state.setdefault(text_key, examples[0] if examples else "")

    def forget_details() -> None:
        state["tweet-author"] = state["tweet-time"] = ""
        state["tweet-behavior"] = _FROM_TEXT

    def pick_example() -> None:
        if state["example"] is not None:
            state[text_key], state["example"] = examples[state["example"]], None
            forget_details()

    def draw() -> None:
        state[drawn_key] = state.get(drawn_key, -1) + 1
        state[text_key] = _one_line(model.ask(held_out_post, state[drawn_key]))
        forget_details()

    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        text = st.container(key="tweet-box").text_input(
            "Type a tweet", key=text_key, persist_state="session", max_chars=2000
        )
        st.button("Locate", type="primary", icon=":material/my_location:")
        st.button(
            "Test it on a real tweet",
            on_click=draw,
            disabled=model.ask(held_out_post, 0).empty,
            help="Guesses the place of a post that it did not learn from, and then shows the true one. "
            "It did learn from the author's other posts.",
        )
        with st.popover("Options"):
            st.selectbox(
                "Try an example from these posts",
                range(len(examples)),
                index=None,
                format_func=examples.__getitem__,
                key="example",
                on_change=pick_example,
            )
            # An author would give their own places away.
            user = (
                model.has_authors
                and not presenting
                and st.text_input("Its author, if known", key="tweet-author")
            )
            time = st.text_input("Its time, if known", key="tweet-time", placeholder="2024-03-31 18:30")
            behavior = st.selectbox("How it was sent", [_FROM_TEXT, *model.behaviors], key="tweet-behavior")
            if model.info["kind"] == "stbtm":
                st.toggle("Also guess from the topics alone (Qu et al.)", key=WITH_PAPERS)
    drawn = model.ask(held_out_post, state.get(drawn_key, 0))
    true_place = drawn if drawn_key in state and _one_line(drawn) == text else drawn[:0]
    return Question(
        text, user or None, None if behavior == _FROM_TEXT else behavior, time or None, true_place
    )


def _one_line(post: pd.DataFrame) -> str:
    return " ".join(post["text"].iloc[0].split())
