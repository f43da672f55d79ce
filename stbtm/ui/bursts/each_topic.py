"""Every topic's timeline with its bursts, beside the posts and places of one."""

from typing import Any

import pandas as pd
import streamlit as st

from stbtm import Model
from stbtm.bursts import figures
from stbtm.bursts.baseline import LEAST_HISTORY
from stbtm.bursts.tables import burst_places
from stbtm.bursts.timeline import periods_offered
from stbtm.charts.wording import counted, left_off, period_name, posts_by
from stbtm.ui.choices import choose, chosen, chosen_topic, picker, switch, topic_picker
from stbtm.ui.figures import show_figure
from stbtm.ui.frame import missing
from stbtm.ui.open_model import OpenModel
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.text import note, sentence, strong


def bursts_view(model: OpenModel) -> None:
    unit = model.info["period"]
    orders = {"score": "Our score", "paper_score": "Qu's score"}
    bursts = model.ask(Model.bursts, chosen("order", orders, "score"))
    by_id: dict[Any, Any] = {burst.burst: burst for burst in bursts.itertuples()}
    names = {
        key: f"{period_name(burst.peak, burst.period)}: {', '.join(burst.words[:4])}"
        for key, burst in by_id.items()
    }
    first = next(iter(by_id.values()), None)
    _sum_up(model, list(names.values()))

    linked = by_id.get(chosen("burst", by_id, None), first)
    topic = chosen_topic(model, default=linked.topic if linked else None)
    of_topic = [key for key, burst in by_id.items() if burst.topic == topic]
    burst = by_id.get(chosen("burst", of_topic, next(iter(of_topic), None)))
    overview, detail = st.columns([5, 4], gap="medium")

    with overview, st.container(gap="xsmall"):
        with st.container(horizontal=True, horizontal_alignment="distribute"):
            measures = {"posts": "Posts", "share": "Share"} | (
                {"theta": "θₜ"} if model.info["kind"] == "stbtm" and not model.filters else {}
            )
            shown = switch("measure", measures, "posts")
            offered = [unit] if shown == "theta" else model.ask(periods_offered)
            period = switch("period", {each: each.capitalize() for each in offered}, unit)
            if by_id:
                switch("order", orders, "score")
        if model.ask(Model.timeline, period=period, estimate="theta" if shown == "theta" else "posts").empty:
            missing("No period lies within the filter's dates.", "Widen the filter.")
        drawn = {"period": period, "measure": shown}
        show_figure(model, figures.bursts, drawn, chooses=["topic", "burst"], shaded=topic)

    with detail, st.container(gap="xsmall"):
        with st.container(horizontal=True, gap="xsmall"):
            topic_picker(model, topic)
            if by_id:
                picked = burst.burst if burst else None
                picker("burst", names, picked, on_pick=lambda key: choose("topic", by_id[key].topic))
        arguments = {"topic": topic, **drawn, "bursts": True}
        show_figure(model, figures.topic_timeline, arguments, chooses=["topic", "burst"], height=185)
        if burst is None:
            if not model.is_shared:
                note("This topic has no burst.")
            post_list(model, "Typical posts", model.ask(Model.typical_posts, topic, POSTS_SHOWN), height=290)
        else:
            _describe(model, burst)


def _sum_up(model: OpenModel, names: list[str]) -> None:
    if names:
        sentence(
            f"{counted(len(names), 'burst')} found, in {model.info['timezone']} time. The strongest is ",
            strong(names[0]),
            ". Click a diamond to read its posts.",
        )
    else:
        sentence(why_no_bursts(model))
    if model.info["off_timeline"]:
        sentence(left_off(model.info["off_timeline"]))


def why_no_bursts(model: OpenModel) -> str:
    unit, zone = model.info["period"], model.info["timezone"]
    if model.info["periods"] <= LEAST_HISTORY:
        return (
            f"A burst needs {LEAST_HISTORY} earlier {unit}s to stand out from, and these posts span too few."
        )
    if model.is_shared:
        return (
            "This model was saved for sharing, without its posts' words, so it has timelines but no bursts."
        )
    return f"No topic rose sharply enough to count as a burst. The {unit}s are in {zone} time."


def about_burst(burst: Any) -> tuple[str, ...]:
    """The parts of a sentence: its words, when, how large and where."""
    span = " to ".join(dict.fromkeys(period_name(time, burst.period) for time in (burst.start, burst.end)))
    reach = " Widespread." if pd.isna(burst.where) else f" Local, around {burst.where}."
    size = posts_by(burst.posts, burst.authors)
    return strong(", ".join(burst.words)), f": {size}, {span}.{'' if pd.isna(burst.reach) else reach}"


def _describe(model: OpenModel, burst: Any) -> None:
    note(*about_burst(burst))
    places = model.ask(burst_places, burst.burst)
    reading, mapped = (st.container(), None) if places.empty else st.columns(2, gap="xsmall")
    with reading:
        post_list(
            model, "Posts from the burst", model.ask(Model.burst_posts, burst.burst, POSTS_SHOWN), height=255
        )
    if mapped is not None:
        with mapped:
            height = 280 if places["lat"].notna().any() else None
            show_figure(model, figures.burst_places, {"burst": burst.burst}, height=height)
