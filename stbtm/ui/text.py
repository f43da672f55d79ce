"""Sentences that hold users' text. Streamlit's own text elements would read it as Markdown."""

from collections.abc import Iterable

import streamlit as st

from stbtm.charts.colors import topic_color
from stbtm.charts.escaping import html_text
from stbtm.charts.wording import topic_name
from stbtm.errors import reworded
from stbtm.ui.open_model import OpenModel
from stbtm.ui.presenting import presented_text
from stbtm.ui.session import is_visitor, without_folders


class Html(str):
    """Markup that this module built, and so needs no escaping."""


def _shown(text: object) -> str:
    return html_text(presented_text(text))


def strong(text: object) -> Html:
    return Html(f"<b><bdi>{_shown(text)}</bdi></b>")


def swatch(color: str) -> Html:
    return Html(f'<span class="swatch" style="background:{color}"></span>')


def topic_mention(model: OpenModel, topic: int) -> Html:
    return Html(swatch(topic_color(topic)) + strong(topic_name(topic, model.labels[topic])))


def _joined(parts: Iterable[str]) -> str:
    """Plain parts are our own words, or have passed the policy. Anything typed goes through `strong`."""
    return "".join(part if isinstance(part, Html) else html_text(part) for part in parts)


def sentence(*parts: str) -> None:
    st.html(f'<p class="sentence">{_joined(parts)}</p>')


def note(*parts: str) -> None:
    st.html(f'<p class="note">{_joined(parts)}</p>')


def problem(message: object) -> None:
    text = reworded(message, "page")
    text = without_folders(text) if is_visitor() else text
    st.html(f'<div class="problem" role="alert">{_shown(text)}</div>')
