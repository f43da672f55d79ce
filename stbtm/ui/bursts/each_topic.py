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

_ORDERS = {"score": "Most unusual first", "paper_score": "Sharpest rise (Qu et al.)"}
_FITTED = "The model's estimate (θ)"


def bursts_view(model: OpenModel) -> None:
    order = chosen("order", _ORDERS, "score")
    by_id: dict[Any, Any] = {burst.burst: burst for burst in model.ask(Model.bursts, order).itertuples()}
    names = {
        key: f"{period_name(burst.peak, burst.period)}: {', '.join(burst.words[:4])}"
        for key, burst in by_id.items()
    }
    _sum_up(model, list(names.values()), order)

    linked = by_id.get(chosen("burst", by_id, None), next(iter(by_id.values()), None))
    topic = chosen_topic(model, default=linked.topic if linked else None)
    of_topic = [key for key, burst in by_id.items() if burst.topic == topic]
    burst = by_id.get(chosen("burst", of_topic, next(iter(of_topic), None)))
    overview, detail = st.columns(2, gap="medium")

    with overview, st.container(gap="xsmall"):
        drawn = _controls(model, burst)
        show_figure(model, figures.bursts, drawn, chooses=["topic", "burst"], shaded=topic)

    with detail, st.container(gap="xsmall"):
        with st.container(horizontal=True, gap="xsmall", key="burst-pickers"):
            topic_picker(model, topic)
            if by_id:
                picked = burst.burst if burst else None
                picker("burst", names, picked, on_pick=lambda key: choose("topic", by_id[key].topic))
        arguments = {"topic": topic, **drawn, "bursts": True}
        show_figure(
            model, figures.topic_timeline, arguments, chooses=["topic", "burst"], height=185, grows=0.3
        )
        if burst is None:
            if not model.is_shared:
                note("This topic has no burst.")
            post_list(model, "Typical posts", model.ask(Model.typical_posts, topic, POSTS_SHOWN), height=290)
        else:
            _describe(model, burst)


def _controls(model: OpenModel, burst: Any) -> dict[str, str]:
    """Returns the period and the measure to draw."""
    unit, measures = model.info["period"], {"posts": "Posts", "share": "Share"}
    has_estimate = model.info["kind"] == "stbtm" and not model.filters
    is_estimate = has_estimate and chosen("measure", ["theta"], None) is not None
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        measure = switch("measure", measures | ({"theta": _FITTED} if is_estimate else {}), "posts")
        offered = [unit] if is_estimate else model.ask(periods_offered)
        period = switch("period", {each: each.capitalize() for each in offered}, unit)
        with st.popover("Options"), st.container(width=340):
            _order_options(burst)
            if has_estimate:
                st.session_state["estimate-toggle"] = is_estimate
                st.toggle(
                    _FITTED,
                    key="estimate-toggle",
                    on_change=choose,
                    args=("measure", "share" if is_estimate else "theta"),
                    help=f"Draws the mix of topics that the model puts down to each {unit} itself, rather than "
                    "to authors or places.",
                )
    if model.ask(Model.timeline, period=period, estimate="theta" if is_estimate else "posts").empty:
        missing("No period lies within the filter's dates.", "Widen the filter.")
    return {"period": period, "measure": measure}


def _order_options(burst: Any) -> None:
    note("The order of the list of bursts")
    switch("order", _ORDERS, "score")
    if burst:
        note(
            f"The chosen burst scores {burst.score:,.0f} for how unusual its words are, and "
            f"{burst.paper_score:,.1f} for its topic's rise in posts over the {burst.period} before."
        )


def _sum_up(model: OpenModel, names: list[str], order: str) -> None:
    if names:
        first = "The most unusual" if order == "score" else "The sharpest rise"
        sentence(
            f"{counted(len(names), 'burst')} found, in {model.info['timezone'].replace('_', ' ')} time. {first} is ",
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
            show_figure(
                model, figures.burst_places, {"burst": burst.burst}, height=height, grows=0.6 * bool(height)
            )
