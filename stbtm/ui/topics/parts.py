"""What the views share."""

from collections.abc import Iterable

import streamlit as st

from stbtm.charts.escaping import html_text
from stbtm.ui.choices import topic_picker
from stbtm.ui.open_model import OpenModel
from stbtm.ui.shaping import shaping_controls
from stbtm.ui.text import Html, note, strong


def topic_controls(model: OpenModel, topic: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        topic_picker(model, topic)
        shaping_controls(model, topic)


def word_list(title: str, words: Iterable[str]) -> None:
    listed = " · ".join(f"<bdi>{html_text(word)}</bdi>" for word in words)
    note(strong(f"{title}: "), Html(listed or "none"))
