"""The form in which a tweet is typed, picked or drawn."""

from typing import NamedTuple

import pandas as pd
import streamlit as st

from stbtm.locate.reasons import example_texts, held_out_post
from stbtm.ui.choices import shown_model_id
from stbtm.ui.open_model import OpenModel
from stbtm.ui.presenting import is_presenting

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

    def forget_author_and_time() -> None:
        state["tweet-author"] = state["tweet-time"] = ""

    def pick_example() -> None:
        if state["example"] is not None:
            state[text_key], state["example"] = examples[state["example"]], None
            forget_author_and_time()

    def draw() -> None:
        state[drawn_key] = state.get(drawn_key, -1) + 1
        state[text_key] = _one_line(model.ask(held_out_post, state[drawn_key]))
        forget_author_and_time()

    with st.container(horizontal=True, vertical_alignment="bottom"):
        text = st.text_input("Type a tweet", key=text_key, persist_state="session", max_chars=2000)
        behavior = st.selectbox("Behavior", [_FROM_TEXT, *model.behaviors], width=175)
        st.button("Locate", type="primary", icon=":material/my_location:")
        with st.popover("Examples, author, time"):
            st.selectbox(
                "An example from this model",
                range(len(examples)),
                index=None,
                format_func=examples.__getitem__,
                key="example",
                on_change=pick_example,
                width=480,
            )
            # An author would give their own places away.
            user = (
                model.has_authors
                and not presenting
                and st.text_input("Its author, if known", key="tweet-author")
            )
            time = st.text_input("Its time, if known", key="tweet-time", placeholder="2024-03-31 18:30")
        st.button(
            "Try a held-out tweet",
            on_click=draw,
            disabled=model.ask(held_out_post, 0).empty,
            help="A real post that the locator was not shown. Its author's other posts were.",
        )
    drawn = model.ask(held_out_post, state.get(drawn_key, 0))
    true_place = drawn if drawn_key in state and _one_line(drawn) == text else drawn[:0]
    return Question(
        text, user or None, None if behavior == _FROM_TEXT else behavior, time or None, true_place
    )


def _one_line(post: pd.DataFrame) -> str:
    return " ".join(post["text"].iloc[0].split())
