"""Finding an author, and looking at one of several."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from stbtm.charts.wording import counted
from stbtm.people.tables import author_posts, authors
from stbtm.ui.choices import choose, chosen, picker
from stbtm.ui.open_model import OpenModel
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.text import note

_MATCHES_LISTED = 50


def author_search(model: OpenModel) -> str:
    """A search box and its best matches. Returns the chosen author: at first, the one who posts most."""

    def searched() -> None:
        if search := st.session_state["author-search"]:
            for user in model.ask(authors, search, _MATCHES_LISTED)["user"].head(1):
                choose("author", user)

    search = st.text_input(
        "Search authors",
        key="author-search",
        on_change=searched,
        placeholder=f"Search {counted(len(model.fit.corpus.author_names), 'author')}",
        label_visibility="collapsed",
    )
    matches = model.ask(authors, search, _MATCHES_LISTED)
    user = chosen("author", model.fit.corpus.author_names.tolist(), model.ask(authors, "", 1)["user"].iloc[0])
    names = {row.user: f"@{row.user} · {counted(row.posts, 'post')}" for row in matches.itertuples()}
    picker("author", names if user in names else {user: f"@{user}"} | names, user)
    if matches.empty:
        note(f"No handle holds “{search}”.")
    elif (linked := st.query_params.get("author", user)) != user:
        note(f"There is no author “{linked}”.")
    return user


def peek(
    model: OpenModel, users: Sequence[str], topic: int | None = None, behavior: str | None = None
) -> None:
    """The posts of one of `users`, whom a chart chooses as "person", and a way to their profile."""
    users = [user for user in users if user in model.fit.corpus.author_names]
    if not users:
        note("None of these accounts has posts in this data.")
        return
    person = chosen("person", users, users[0])

    def open_profile() -> None:
        choose("author", person)
        choose("people", "author")

    with st.container(horizontal=True, gap="xsmall"):
        picker("person", {user: f"@{user}" for user in users}, person)
        st.button("Open profile", on_click=open_profile)
    post_list(
        model, "Latest posts", model.ask(author_posts, person, POSTS_SHOWN, topic, behavior), height=400
    )


def narrowing(name: str, everything: str, names: Mapping[Any, str]) -> Any:
    """A drop-down list that narrows the posts. None while it reads `everything`."""
    if not names:
        return None
    value = chosen(name, names, "")
    picker(name, {"": everything, **names}, value)
    return None if value == "" else value
