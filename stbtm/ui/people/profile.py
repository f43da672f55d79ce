"""Finding an author, and their topics, behaviors, times, places and posts."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from stbtm.behavior.charts import behavior_plural
from stbtm.charts.wording import counted, percent, posts_with_a_topic, topic_name
from stbtm.corpus.corpus import as_handle
from stbtm.people import figures
from stbtm.people.tables import (
    author_behaviors,
    author_places,
    author_posts,
    author_timeline,
    author_topics,
    authors,
    search_authors,
)
from stbtm.privacy.masker import MASK
from stbtm.ui.choices import choose, chosen, chosen_text, picker
from stbtm.ui.figures import show_figure
from stbtm.ui.open_model import OpenModel
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.text import note, sentence, strong, topic_mention

_MATCHES_LISTED = 50
NOT_COUNTED = "Shares are of the counted posts. The others have no topic, or repeat another post."


def profile_view(model: OpenModel, user: str) -> None:
    topics, behaviors, everyone = (
        model.ask(author_topics, user),
        model.ask(author_behaviors, user),
        model.ask(authors),
    )
    own = everyone[everyone["user"] == user]
    mark = ", which looks automated," if own["automated"].any() else ""
    wrote = (
        strong(f"@{user}"),
        f"{mark} wrote {posts_with_a_topic(own['all_posts'].sum(), topics['posts'].sum())}",
    )
    if (accounts := own["accounts"].sum()) > 1:
        note(
            f"It posts the same texts as {counted(accounts - 1, 'other account')}. Together they count as one author."
        )
    if topics.empty:
        sentence(*wrote, ".")
        if model.info["counting"] == "fitted":
            note("To read any that are repeats, switch on “Count every repeat” under Filter.")
        return
    first, usual = topics.iloc[0], behaviors.loc[behaviors["posts"].idxmax()]
    sentence(
        *wrote,
        f". Of those, {percent(first['share'])} are on ",
        topic_mention(model, first["topic"]),
        f", and {percent(usual['share'])} are {behavior_plural(usual['behavior'])}, "
        f"against {percent(usual['overall'])} of everybody's.",
    )
    charts, posts = st.columns([3, 2], gap="medium")
    with charts, st.container(gap="xsmall"):
        note("Main topics. Click a bar to read its posts.")
        show_figure(model, figures.author_topics, {"user": user}, chooses=["subject"])
        _timeline(model, user)
        how, where = st.columns(2)
        with how, st.container(gap="xsmall"):
            note("How they post")
            show_figure(model, figures.author_behaviors, {"user": user}, chooses=["manner"])
        with where, st.container(gap="xsmall"):
            _places(model, user)
        if topics["posts"].sum() < own["all_posts"].sum():
            note(NOT_COUNTED)
    with posts, st.container(gap="xsmall"):
        subjects = {row.topic: topic_name(row.topic, row.label) for row in topics.itertuples()}
        manners = {name: name for name in behaviors.query("posts > 0")["behavior"]}
        with st.container(horizontal=True, gap="xsmall"):
            topic, behavior = (
                narrowing("subject", "All topics", subjects),
                narrowing("manner", "All behaviors", manners),
            )
        post_list(
            model, "Latest posts", model.ask(author_posts, user, POSTS_SHOWN, topic, behavior), height=450
        )


def _timeline(model: OpenModel, user: str) -> None:
    table, unit = model.ask(author_timeline, user), model.info["period"]
    if table.empty:
        note("This author's posts have no times.")
        return
    note(
        f"Posts over time, by topic. A column is {counted(table['periods'].iloc[0], unit)} ({model.info['timezone']})."
    )
    show_figure(model, figures.author_timeline, {"user": user}, chooses=["subject"], grows=0.3)


def _places(model: OpenModel, user: str) -> None:
    places = model.ask(author_places, user)
    if places.empty:
        note("This author's posts have no places.")
    elif is_withheld(places["name"]):
        note("An author's places are hidden along with the names.")
    else:
        note(f"Where they post ({counted(len(places), 'place')})")
        show_figure(model, figures.author_places, {"user": user})


def is_withheld(column: pd.Series) -> bool:
    """Whether the privacy policy blanked it."""
    return bool((column.isna() | column.eq(MASK)).all())


def author_search(model: OpenModel) -> str:
    """A search box and its best matches. Returns the chosen author: at first, the one who posts most."""
    everyone = model.ask(authors)  # searched as shown, so that a real handle never finds its stand-in

    def searched() -> None:
        if search := st.session_state["author-search"]:
            for user in search_authors(everyone, search, 1)["user"]:
                choose("author", user)

    search = st.text_input(
        "Search authors",
        key="author-search",
        on_change=searched,
        placeholder=f"Search {counted(len(everyone), 'author')}",
        label_visibility="collapsed",
    )
    matches = search_authors(everyone, search, _MATCHES_LISTED)
    linked, handles = chosen_text("author"), everyone["user"]
    found = handles[handles.isin([linked, as_handle(linked)])]
    user = next(iter(found), handles.iloc[0])
    if len(found):
        choose("author", user)
    names = {
        row.user: f"@{row.user} · {counted(row.all_posts, 'post')}{' · looks automated' * row.automated}"
        for row in matches.itertuples()
    }
    with st.container(key="author-list"):
        picker("author", names if user in names else {user: f"@{user}"} | names, user)
    if matches.empty:
        note("No author's name contains ", strong(search), ".")
    elif linked and found.empty:
        note("There is no author ", strong(linked), " among these posts.")
    return user


def with_posts(model: OpenModel, users: Sequence[str]) -> list[str]:
    """Those of these accounts that have a counted post."""
    everyone = model.ask(authors)
    found = everyone[everyone["user"].isin(users)].query("posts > 0")["user"].tolist()
    return [user for user in users if user in found]


def peek(
    model: OpenModel, users: Sequence[str], topic: int | None = None, behavior: str | None = None
) -> None:
    """The posts of one of `users`, whom a chart chooses as "person", and a way to their profile."""
    users = with_posts(model, users)
    if not users:
        note("None of these accounts has counted posts here.")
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
