"""Sentences that hold users' text. Streamlit's own text elements would read it as Markdown."""

from collections.abc import Iterable

import streamlit as st

from stbtm import Model
from stbtm.charts.colors import topic_color
from stbtm.charts.escaping import html_text
from stbtm.charts.wording import topic_name


class Html(str):
    """Markup that this module built, and so needs no escaping."""


def strong(text: object) -> Html:
    return Html(f"<b><bdi>{html_text(text)}</bdi></b>")


def swatch(color: str) -> Html:
    return Html(f'<span class="swatch" style="background:{color}"></span>')


def topic_mention(model: Model, topic: int) -> Html:
    return Html(swatch(topic_color(topic)) + strong(topic_name(topic, model.labels[topic])))


def _joined(parts: Iterable[str]) -> str:
    return "".join(part if isinstance(part, Html) else html_text(part) for part in parts)


def sentence(*parts: str) -> None:
    st.html(f'<p class="sentence">{_joined(parts)}</p>')


def note(*parts: str) -> None:
    st.html(f'<p class="note">{_joined(parts)}</p>')


def problem(message: object) -> None:
    st.html(f'<div class="problem" role="alert">{html_text(message)}</div>')


def topic_legend(model: Model, topics: Iterable[int]) -> None:
    entries = "".join(f"<span>{topic_mention(model, topic)}</span>" for topic in topics)
    st.html(f'<div class="legend">{entries}</div>')
