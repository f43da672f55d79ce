"""The Places page's overview: a map, or a ranked chart where places have no coordinates."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from stbtm.charts.colors import topic_color
from stbtm.charts.maps import MOST_PLACES
from stbtm.charts.wording import counted, percent, period_name, topic_name
from stbtm.model.regions import places_at
from stbtm.model.selection import Selection
from stbtm.places.charts import (
    colored_topics,
    painted_by_scale,
    painted_by_step,
    painted_by_topic,
    place_ranking,
    ranked_places,
    reach_chart,
)
from stbtm.places.scales import Scale, count_scale, lift_scale, share_scale
from stbtm.places.tables import STANDS_OUT, time_steps, topic_places, topic_spread
from stbtm.ui.choices import choose, chosen, picker, switch
from stbtm.ui.figures import is_dark, scale_legend, show_chart, show_map
from stbtm.ui.open_model import OpenModel
from stbtm.ui.text import note, sentence, strong, topic_legend, topic_mention

FOCUS = "places-focus"
# By level: one such place, and several. None stands for the model's own places.
_NOUNS = {
    None: ("place", "places"),
    "city": ("city", "cities"),
    "state": ("state", "states"),
    "country": ("country", "countries"),
}
_MAP_HEIGHT = 440
_PLACES_RANKED = 18


class Overview(NamedTuple):
    rows: pd.DataFrame  # painted, one a place
    column: str  # that ranks them
    scale: Scale | None  # None where colours are topics


class Step(NamedTuple):
    position: int
    name: str
    periods: tuple[int, int]


def level_switch() -> str | None:
    level = switch("level", {level or "own": nouns[1].capitalize() for level, nouns in _NOUNS.items()}, "own")
    return None if level == "own" else level


def _counted_places(number: int, level: str | None) -> str:
    return f"{number:,} {_NOUNS[level][number != 1]}"


def views_of(model: OpenModel) -> dict[str, str]:
    views = {"leading": "Leading topics", "share": "Share", "lift": "Lift"}
    return views | {"spread": "Over time"} if len(model.ask(time_steps)) > 1 else views


def pick_topic(model: OpenModel, topic: int, view: str) -> None:
    """The list is empty while the map shows all topics, so that any of them can be chosen."""
    names = {each: topic_name(each, label) for each, label in model.labels.items()}
    picker("topic", names, None if view == "leading" else topic, lambda _: map_the_topic())


def map_the_topic() -> None:
    """For when a topic has been chosen. A view of one topic stays as it is."""
    if chosen("map", ["share", "lift", "spread"], None) is None:
        choose("map", "share")


def leading_overview(model: OpenModel, leading: pd.DataFrame) -> Overview:
    return Overview(
        painted_by_topic(leading, model.labels, np.sqrt(leading["lift"].clip(1, 3) - 1)), "all_posts", None
    )


def topic_overview(
    model: OpenModel, topic: int, column: str, estimate: str, level: str | None = None
) -> Overview:
    rows, color = model.ask(topic_places, topic, estimate, level=level), topic_color(topic)
    if column == "lift":
        scale = lift_scale(color, is_dark())
    else:
        scale = share_scale(color, is_dark(), (rows["share"] / rows["lift"]).max(), rows["share"].max())
    return Overview(painted_by_scale(rows, model.labels, scale, column), column, scale)


def spread_overview(
    model: OpenModel, places: pd.DataFrame, topic: int, step: Step, level: str | None
) -> Overview:
    spread, noun = model.ask(topic_spread, topic, level=level), "post" if model.is_shared else "author"
    scale = count_scale(
        topic_color(topic), is_dark(), int(spread[f"{noun}s"].to_numpy().max(initial=0)), noun
    )
    rows = painted_by_step(places, spread[spread["step"] == step.position], scale, noun)
    return Overview(rows, f"topic_{noun}s", scale)


def lead_sentence(
    model: OpenModel, overview: Overview, here: pd.Series, topic: int, step: Step | None, level: str | None
) -> None:
    rows, mention = overview.rows, topic_mention(model, topic)
    if step:
        reached = int(rows["topic_posts"].astype(bool).sum())
        sentence(
            mention, f" reaches {reached:,} of {_counted_places(len(rows), level)} (", strong(step.name), ")."
        )
    elif overview.scale:
        top = ranked_places(rows[rows["lift"] >= STANDS_OUT], "lift", 1)
        if top.empty:
            sentence(mention, " stands out nowhere.")
            return
        row = top.iloc[0]
        amount = (
            f"{counted(row['topic_posts'], 'post')}. Its estimated share there is {percent(row['share'])}"
        )
        sentence(mention, " stands out most in ", strong(row["name"]), f": {amount}, or {_times(row)}")
    else:
        leads = [topic_mention(model, here["topic"]), f" stands out, at {_times(here)}"]
        sentence(
            f"Counted posts come from {_counted_places(len(rows), level)}. In ",
            strong(here["name"]),
            ", ",
            *(leads if here["lift"] >= STANDS_OUT else ["no topic stands out."]),
        )


def _times(row: pd.Series) -> str:
    return f"{row['lift']:.1f} times its overall share."


def step_slider(model: OpenModel, topic: int, level: str | None) -> Step:
    """Opens on the step in which the topic reaches the most places."""
    steps, unit = model.ask(time_steps), model.info["period"]
    names = [
        " to ".join(dict.fromkeys(period_name(time, unit) for time in (step.time, step.last_time)))
        for step in steps.itertuples()
    ]
    reach = np.bincount(model.ask(topic_spread, topic, level=level)["step"], minlength=len(steps))
    step = st.session_state["step-slider"] = chosen("step", range(len(steps)), int(reach.argmax()))
    table = steps[["time", "last_time"]].assign(places=reach)
    show_chart(
        reach_chart(reach, names, step, topic_color(topic)), "Places reached over time", ["step"], data=table
    )
    st.select_slider(
        "Time",
        range(len(steps)),
        format_func=names.__getitem__,
        key="step-slider",
        on_change=lambda: choose("step", st.session_state["step-slider"]),
        label_visibility="collapsed",
    )
    return Step(step, names[step], (int(steps["first"][step]), int(steps["last"][step])))


def show_place_map(model: OpenModel, overview: Overview, place: str) -> None:
    rows = overview.rows
    focus = rows[rows["place"] == st.session_state.get(FOCUS)]
    show_map(rows, "places", _MAP_HEIGHT, weights=rows["posts"], focus=focus, marked=place)
    if overview.scale:
        scale_legend(overview.scale)
    else:
        colored = colored_topics(rows)
        topic_legend(model, colored)
        more = rows.loc[rows["lift"] >= STANDS_OUT, "topic"].nunique() - len(colored)
        others = f" Darker grey stands for {counted(more, 'other topic')}: point at a place to name it."
        note("Stronger colours stand out more. In pale grey places no topic does.", others if more else "")
    if (located := int(rows["lat"].count())) > MOST_PLACES:
        note(f"The map draws the busiest {MOST_PLACES:,} of {located:,} places. The search finds any.")
    if located < len(rows):
        note(f"Not on the map, for lack of coordinates: {counted(len(rows) - located, 'place')}.")


def note_posts_without_place(model: OpenModel, level: str | None) -> None:
    without, posts = model.ask(_posts_without_place, level)
    if without:
        amount = f"{without:,} of {counted(posts, 'post')} ({percent(without / posts)})"
        note(f"Left out for lack of a {_NOUNS[level][0]}: {amount}.")


def _posts_without_place(model: Selection, level: str | None) -> tuple[int, int]:
    return int((model.posts.of(places_at(model.fit, level).of_post) < 0).sum()), len(model.posts)


def show_place_ranking(model: OpenModel, overview: Overview, n: int = _PLACES_RANKED) -> None:
    rows = ranked_places(overview.rows, overview.column, n)
    if rows.empty:
        note("No place has a post on this topic.")
        return
    titles = {
        "all_posts": "The busiest places, with their leading topics",
        "share": "Where the topic has the largest estimated share, and its posts there",
        "lift": "Where the topic most exceeds its overall share, and its posts there",
        "topic_authors": "Where most authors write on the topic at this time",
        "topic_posts": "Where the topic has most posts at this time",
    }
    note(titles[overview.column])
    table = rows.drop(columns=["color", "opacity", "essential", "tooltip"], errors="ignore")
    show_chart(place_ranking(rows, overview.column, model.labels), "Ranked places", ["place"], data=table)
