"""The Places page's overview: a map, or a ranked chart where places have no coordinates."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from stbtm.charts.colors import topic_color
from stbtm.charts.maps import MOST_PLACES, surroundings
from stbtm.charts.wording import counted, percent, period_name
from stbtm.places.charts import (
    painted_by_scale,
    painted_by_step,
    painted_by_topic,
    place_ranking,
    ranked_places,
    reach_chart,
)
from stbtm.places.scales import Scale, count_scale, lift_scale, share_scale
from stbtm.places.tables import STANDS_OUT, time_steps, topic_places, topic_spread
from stbtm.ui.choices import choose, chosen
from stbtm.ui.figures import is_dark, scale_legend, show_chart, show_map
from stbtm.ui.open_model import OpenModel
from stbtm.ui.text import note, sentence, strong, topic_legend, topic_mention

FOCUS = "places-focus"
_MAP_HEIGHT = 440
_PLACES_RANKED = 18
_TOPICS_IN_LEGEND = 8


class Overview(NamedTuple):
    rows: pd.DataFrame  # painted, one a place
    column: str  # that ranks them
    scale: Scale | None  # None where colours are topics


class Step(NamedTuple):
    position: int
    name: str
    periods: tuple[int, int]


def views_of(model: OpenModel) -> dict[str, str]:
    views = {"leading": "Leading topics", "share": "Share", "lift": "Lift"}
    return views | {"spread": "Over time"} if len(model.ask(time_steps)) > 1 else views


def leading_overview(model: OpenModel, leading: pd.DataFrame) -> Overview:
    return Overview(
        painted_by_topic(leading, model.labels, np.sqrt(leading["lift"].clip(1, 3) - 1)), "all_posts", None
    )


def topic_overview(model: OpenModel, topic: int, column: str, estimate: str) -> Overview:
    rows, color = model.ask(topic_places, topic, estimate), topic_color(topic)
    if column == "lift":
        scale = lift_scale(color, is_dark())
    else:
        scale = share_scale(color, is_dark(), (rows["share"] / rows["lift"]).max(), rows["share"].max())
    return Overview(painted_by_scale(rows, model.labels, scale, column), column, scale)


def spread_overview(model: OpenModel, places: pd.DataFrame, topic: int, step: Step) -> Overview:
    spread, noun = model.ask(topic_spread, topic), "post" if model.is_shared else "author"
    scale = count_scale(
        topic_color(topic), is_dark(), int(spread[f"{noun}s"].to_numpy().max(initial=0)), noun
    )
    rows = painted_by_step(places, spread[spread["step"] == step.position], scale, noun)
    return Overview(rows, f"topic_{noun}s", scale)


def lead_sentence(
    model: OpenModel, overview: Overview, here: pd.Series, topic: int, step: Step | None
) -> None:
    rows, mention = overview.rows, topic_mention(model, topic)
    if step:
        reached = int(rows["topic_posts"].astype(bool).sum())
        sentence(mention, f" reaches {reached:,} of {counted(len(rows), 'place')} (", strong(step.name), ").")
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
            f"Counted posts come from {counted(len(rows), 'place')}. In ",
            strong(here["name"]),
            ", ",
            *(leads if here["lift"] >= STANDS_OUT else ["no topic stands out."]),
        )


def _times(row: pd.Series) -> str:
    return f"{row['lift']:.1f} times its overall share."


def step_slider(model: OpenModel, topic: int) -> Step:
    """Opens on the step in which the topic reaches the most places."""
    steps, unit = model.ask(time_steps), model.info["period"]
    names = [
        " to ".join(dict.fromkeys(period_name(time, unit) for time in (step.time, step.last_time)))
        for step in steps.itertuples()
    ]
    reach = np.bincount(model.ask(topic_spread, topic)["step"], minlength=len(steps))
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
    focus = surroundings(rows, rows["place"] == st.session_state.get(FOCUS))
    show_map(rows, "places", _MAP_HEIGHT, weights=rows["posts"], focus=focus, marked=place)
    if overview.scale:
        scale_legend(overview.scale)
    else:
        leaders = rows.loc[rows["lift"] >= STANDS_OUT, "topic"].value_counts().index
        topic_legend(model, leaders[:_TOPICS_IN_LEGEND])
        more = len(leaders[_TOPICS_IN_LEGEND:])
        others = f" Point at a place to name its topic: the legend leaves out {more}." if more else ""
        note("Stronger colours stand out more. In grey places no topic does.", others)
    if (located := int(rows["lat"].count())) > MOST_PLACES:
        note(f"The map draws the busiest {MOST_PLACES:,} of {located:,} places. The search finds any.")
    if located < len(rows):
        note(f"Not on the map, for lack of coordinates: {counted(len(rows) - located, 'place')}.")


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
