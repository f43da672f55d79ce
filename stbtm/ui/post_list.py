"""The one way in which posts are shown."""

from typing import Any

import pandas as pd
import streamlit as st

from stbtm import Model
from stbtm.charts.escaping import html_text
from stbtm.charts.wording import moment
from stbtm.ui.text import note

POSTS_SHOWN = 20


def post_list(model: Model, title: str, posts: pd.DataFrame, height: int) -> None:
    """`posts` has the columns of `Model.typical_posts()`. The list scrolls beyond `height` pixels."""
    if posts.empty:
        note(f"{title}: there are none.")
        return
    items = "".join(_post(post) for post in posts.itertuples())
    heading = html_text(title + (" (synthetic)" if model.info["synthetic"] else ""))
    st.html(
        f'<p class="note">{heading}</p><div class="posts" role="list" tabindex="0" aria-label="{heading}" '
        f'style="max-height:{height}px">{items}</div>'
    )


def _post(post: Any) -> str:
    details = [
        None if pd.isna(post.user) else f"@{post.user}",
        post.behavior,
        None if pd.isna(post.time) else moment(post.time),
        None if pd.isna(post.place) else post.place,
    ]
    byline = " · ".join(f"<bdi>{html_text(detail)}</bdi>" for detail in details if detail)
    return (
        f'<div class="post" role="listitem"><p class="post-text" dir="auto">{html_text(post.text)}</p>'
        f'<p class="note">{byline}</p></div>'
    )
