"""Authors side by side: alike in interests but not in behavior, and the leaders of a behavior or a topic."""

from typing import Any

import streamlit as st

from stbtm import InputError
from stbtm.behavior.charts import behavior_plural
from stbtm.behavior.tables import share_columns
from stbtm.charts.drawing import Figure
from stbtm.charts.wording import counted, percent, period_name
from stbtm.people import figures
from stbtm.people.comparisons import behavior_authors, similar_authors, topic_authors
from stbtm.people.figures import ALIKE_SHOWN, LEADERS_SHOWN
from stbtm.people.tables import author_places, author_timeline
from stbtm.ui.choices import chosen, chosen_topic, picker, switch, topic_picker
from stbtm.ui.figures import show_figure
from stbtm.ui.open_model import OpenModel
from stbtm.ui.people.profile import NOT_COUNTED, is_withheld, narrowing, peek
from stbtm.ui.presenting import presented_text
from stbtm.ui.text import note, sentence, strong, topic_mention


def similar_view(model: OpenModel, user: str) -> None:
    headline = st.container()
    charts, posts = st.columns([3, 2], gap="medium")
    with charts, st.container(horizontal=True, gap="xsmall"):
        place, time = _place_and_period(model, user)
    min_posts = 1 if place or time else 3
    try:
        table = model.ask(similar_authors, user, ALIKE_SHOWN, place, time, min_posts)
    except InputError as error:
        with headline:
            sentence(presented_text(error))
        return
    users, headings = table["user"].tolist(), share_columns(model.behaviors)
    with headline:
        if len(users) == 1:
            sentence("No other author's topics are close to those of ", strong(f"@{user}"), ".")
            return
        own, other = table.iloc[0], table.iloc[1]
        most = (other[headings] - own[headings]).astype(float).idxmax()
        behavior = model.behaviors[headings.index(most)]
        sentence(
            strong(f"@{users[1]}"),
            " shares the interests of ",
            strong(f"@{user}"),
            f", but {percent(other[most])} of their posts are {behavior_plural(behavior)}, "
            f"against {percent(own[most])}."
            if other["difference"]
            else ", and behaves the same.",
        )
    with charts, st.container(gap="xsmall"):
        note("How they post. Those who differ most from this author come first.")
        _show_behaviors(
            model, figures.similar_authors, user=user, place=place, time=time, min_posts=min_posts
        )
        note(
            f"What they write about. Each is {table['similarity'].min():.2f} or more alike to this author, "
            "where 1 is the same mix of topics."
        )
        show_topic_mixes(model, users, place, time)
    with posts, st.container(gap="xsmall"):
        peek(model, [*users[1:], user])


def _show_behaviors(model: OpenModel, figure: Figure, **arguments: Any) -> None:
    table = show_figure(model, figure, arguments, chooses=["person"]).table
    if "all_posts" in table and (table["posts"] < table["all_posts"]).any():
        note("Of two numbers, the first is of the counted posts. ", NOT_COUNTED)


def show_topic_mixes(
    model: OpenModel, users: list[str], place: str | None = None, time: str | None = None
) -> None:
    show_figure(
        model, figures.topic_mixes, {"users": users, "place": place, "time": time}, chooses=["person"]
    )


def leaders_view(model: OpenModel) -> None:
    headline, behaviors = st.container(), model.behaviors
    charts, posts = st.columns([3, 2], gap="medium")
    topic = behavior = None
    with charts, st.container(horizontal=True, gap="xsmall"):
        if switch("leaders", {"behavior": "By behavior", "topic": "By topic"}, "behavior") == "behavior":
            behavior = chosen("behavior", behaviors, behaviors[0])
            picker("behavior", {each: each for each in behaviors}, behavior)
            table = model.ask(behavior_authors, behavior, LEADERS_SHOWN)
        else:
            topic = chosen_topic(model)
            topic_picker(model, topic)
            table = model.ask(topic_authors, topic, LEADERS_SHOWN)
    with headline:
        if table.empty:
            sentence("No author has such posts.")
            return
        first = table.iloc[0]
        leader, written = strong(f"@{first['user']}"), counted(first["posts"], "post")
        if behavior is not None:
            share = first[share_columns(behaviors)[behaviors.index(behavior)]]
            sentence(
                leader,
                f" stands out for {behavior_plural(behavior)}: {percent(share)} of their {written} counted.",
            )
        elif topic is not None:
            part = percent(first["of_topic"])
            sentence(
                leader, " writes most on ", topic_mention(model, topic), f": {written}, {part} of the topic."
            )
    with charts:
        if topic is None:
            _show_behaviors(model, figures.behavior_authors, behavior=behavior)
        else:
            _show_behaviors(model, figures.topic_author_behaviors, topic=topic)
    with posts, st.container(gap="xsmall"):
        peek(model, table["user"].tolist(), topic, behavior)


def _place_and_period(model: OpenModel, user: str) -> tuple[str | None, str | None]:
    """Offers those in which the author posted."""
    places, unit = model.ask(author_places, user), model.info["period"]
    if is_withheld(places["name"]):
        places = places[:0]
    starts = model.ask(author_timeline, user, 1)["time"].drop_duplicates()
    return (
        narrowing("where", "In any place", dict(zip(places["place"], places["name"], strict=True))),
        narrowing("when", "At any time", {start.isoformat(): period_name(start, unit) for start in starts}),
    )
