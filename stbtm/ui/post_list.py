"""The one way in which posts are shown."""

import re
from typing import Any

import pandas as pd
import streamlit as st

from stbtm.charts.escaping import html_text
from stbtm.charts.wording import moment
from stbtm.corpus.tokenizer import is_unspaced, normalized, tokenize
from stbtm.privacy.masker import MASK
from stbtm.ui.open_model import OpenModel
from stbtm.ui.text import note

POSTS_SHOWN = 20
# Lines that only make room, also with a dot or an invisible character, as on Instagram.
_EMPTY_LINES = re.compile(r"\n[\s.:•·_\-\u200b\u2063\u2800]*\n")


def post_list(model: OpenModel, title: str, posts: pd.DataFrame, height: int, marked: bool = False) -> None:
    """`posts` has the columns of `Model.typical_posts()`. The list scrolls beyond `height` pixels, or the window.

    `marked` highlights each post's `topical` words.
    """
    if model.is_shared:
        note("This model was saved for sharing. It holds no posts.")
        return
    if posts.empty:
        note(f"{title}: there are none.")
        return
    items = "".join(_post(post, marked) for post in posts.itertuples())
    heading = html_text(title + (" (synthetic)" if model.info["synthetic"] else ""))
    st.html(
        f'<p class="note">{heading}</p><div class="posts" role="list" tabindex="0" aria-label="{heading}" '
        f'style="--least:{height}px">{items}</div>'
    )


def asked_post(model: OpenModel, post: pd.DataFrame) -> None:
    """One post in large type, to be labelled."""
    heading = "The post to label" + (" (synthetic)" if model.info["synthetic"] else "")
    st.html(
        f'<div class="asked" role="list" tabindex="0" aria-live="polite" aria-label="{heading}">'
        f"{_post(next(post.itertuples()), False)}</div>"
    )


def without_empty_lines(text: str) -> str:
    return _EMPTY_LINES.sub("\n", text)


def marked_text(text: str, words: list[str]) -> str:
    """The text as HTML in which only our marks are markup."""
    return "".join(_marked_chunk(chunk, words) for chunk in re.split(r"(\s+)", text))


def _marked_chunk(chunk: str, words: list[str]) -> str:
    # A word of a script without spaces is marked wherever it stands, however the model cut the text.
    spaced, written = tokenize(chunk, keep_handles=True), normalized(chunk)
    held = sorted(
        (word for word in words if word in (written if is_unspaced(word) else spaced)), key=len, reverse=True
    )
    if not held:
        return html_text(chunk)
    pieces = re.split(f"({'|'.join(map(re.escape, held))})", chunk, flags=re.IGNORECASE)
    if len(pieces) == 1:  # the model spells it otherwise, as "cooool"
        pieces = ["", chunk]
    return "".join(
        f"<mark>{html_text(piece)}</mark>" if position % 2 else html_text(piece)
        for position, piece in enumerate(pieces)
    )


def _post(post: Any, marked: bool) -> str:
    details = [
        None if pd.isna(post.user) or post.user == MASK else f"@{post.user}",
        post.behavior,
        None if pd.isna(post.time) else moment(post.time, getattr(post, "date_only", False)),
        None if pd.isna(post.place) or post.place == MASK else post.place,
    ]
    written = without_empty_lines(post.text)
    text = marked_text(written, post.topical) if marked else html_text(written)
    byline = " · ".join(f"<bdi>{html_text(detail)}</bdi>" for detail in details if detail)
    return (
        f'<div class="post" role="listitem"><p class="post-text" dir="auto">{text}</p>'
        f'<p class="note">{byline}</p></div>'
    )
