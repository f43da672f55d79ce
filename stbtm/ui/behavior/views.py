"""Topics by behavior, beside the posts of the chosen one: those of the open model, and of other models."""

from typing import Any

import pandas as pd
import streamlit as st

from stbtm.behavior import figures
from stbtm.behavior.charts import behavior_plural, split_names
from stbtm.behavior.models import behavior_entropy, behavior_splits, entropy_summary, split_posts
from stbtm.behavior.scatter import corner_behaviors
from stbtm.behavior.tables import behavior_table, behavior_topics, named_shares, overall_shares
from stbtm.charts.wording import counted, percent
from stbtm.sampling.kinds import KINDS
from stbtm.topics.posts import typical_posts
from stbtm.ui.background import on_request
from stbtm.ui.choices import chosen, chosen_topic, picker, switch, topic_picker
from stbtm.ui.figures import panel, show_figure
from stbtm.ui.open_model import OpenModel
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.text import note, sentence, strong, topic_mention

_MOST_BEHAVIORS_LISTED, _LEADERS = 8, 4
_MEASURES = {"entropy": "As in the paper", "counted_entropy": "Counted alike"}
_HEADINGS = {
    "kind": "Model",
    "mean": "Mean",
    "deviation": "Spread",
    "counted_mean": "Counted alike",
    "weighted_mean": "By size",
}
_MODELS = (
    "LDA sees only words. Twitter-LDA also gives each post a single topic. B-LDA (Qiu et al.) adds behavior, "
    "and the space-time model adds places and dates."
)


def papers_option(model: OpenModel, view: str) -> bool:
    """Whether to draw this view as Qiu et al. do, where that differs."""
    if view == "shares":
        label = "Show how mixed each topic's behaviors are (entropy)"
    elif view == "space" and len(corner_behaviors(model.ask(overall_shares))) == 3:
        label = "Draw a triangle of three behaviors (Qiu et al.)"
    else:
        return False
    with st.popover("Options"):
        return st.toggle(label, key=f"papers-{view}", persist_state="session")


def topics_view(model: OpenModel, view: str, as_in_paper: bool) -> None:
    table, overall = model.ask(behavior_table), model.ask(overall_shares)
    shares = named_shares(table.set_index("topic"), model.behaviors)
    # Plain posting is the norm, so the lead is the topic that does most of anything else.
    excess = (shares - overall).drop(columns="post", errors="ignore")
    lead_behavior = excess.max().idxmax()
    lead_topic = int(excess[lead_behavior].idxmax())
    sentence(
        topic_mention(model, lead_topic),
        f" stands out: {percent(shares[lead_behavior].loc[lead_topic])} of its posts are "
        f"{behavior_plural(lead_behavior)}, against {percent(overall[lead_behavior])} of all "
        f"{counted(table['posts'].sum(), 'post')} counted. "
        "Click a topic to read its posts.",
    )
    topic = chosen_topic(model, default=lead_topic)
    overview, detail = st.columns([3, 2], gap="medium")
    with detail, st.container(gap="xsmall"):
        topic_picker(model, topic)
        behavior = _choose_behavior(shares.loc[topic], overall)
        _posts(model, behavior, model.ask(typical_posts, topic, POSTS_SHOWN, behavior))
    with overview:
        if view == "shares":
            arguments: dict[str, Any] = {"entropy": as_in_paper}
            show_figure(model, figures.behaviors, arguments, chooses=["topic", "behavior"], shaded=topic)
            if as_in_paper:
                note(figures.MIX)
        elif view == "top":
            _leaders(model, overall, behavior)
        else:
            arguments = {"marked": topic, "triangle": as_in_paper}
            note(show_figure(model, figures.behavior_map, arguments, chooses=["topic"], grows=1).note)


def _posts(model: OpenModel, behavior: str, posts: pd.DataFrame) -> None:
    post_list(model, f"Typical {behavior_plural(behavior)} on this topic", posts, height=400)


def _choose_behavior(shares: Any, overall: pd.Series) -> str:
    """At first, the one that a topic with these shares has most in excess."""
    if shares.isna().all():
        return overall.index[0]
    names = {
        each: f"{each}: {percent(shares[each])} of this topic, {percent(overall[each])} of all topics"
        for each in overall.index[overall > 0]
    }
    behavior = chosen("behavior", names, (shares - overall)[list(names)].idxmax())
    picker("behavior", names, behavior)
    return behavior


def _leaders(model: OpenModel, overall: pd.Series, picked: str) -> None:
    listed = {picked, *overall.nlargest(_MOST_BEHAVIORS_LISTED).index}
    present = model.ask(behavior_topics, _LEADERS)["behavior"].unique().tolist()
    with panel("leaders", gap="xxsmall"):
        for number, behavior in enumerate(present, 1):
            if behavior in listed:
                note(
                    "Most ",
                    strong(behavior_plural(behavior)),
                    f" ({percent(overall[behavior])} in all topics)",
                )
                arguments, key = {"behavior": behavior, "top": _LEADERS}, f"behavior_topics_{number}"
                show_figure(model, figures.behavior_topics, arguments, chooses=["topic", "behavior"], key=key)
        if not listed.issuperset(present):
            note("These are the commonest behaviors. Choose another from the list to add it.")


def entropy_view(model: OpenModel) -> None:
    note(_MODELS)
    cost = "Fits the same posts under the three other models, to see whose topics keep most to one behavior."
    entropies = on_request(model, "Compare the models", cost, behavior_entropy, has_labels=True)
    if entropies is None:
        return
    if entropies.empty:
        sentence("These posts are all repeats, which no model was fitted to. Widen the filter.")
        return
    lead = st.container()
    picture, numbers = st.columns([3, 2], gap="medium")
    with picture:
        measure = switch("measure", _MEASURES, "entropy")
        show_figure(model, figures.behavior_entropy, {"measure": measure}, grows=1)
    means = entropies.groupby("kind")[measure].mean().sort_values()
    lowest, *others = (f"{KINDS[kind]} ({mean:.2f})" for kind, mean in means.items())
    with lead:
        sentence(
            "On average, topics mix behaviors least under ", strong(lowest), f", then {', '.join(others)}."
        )
    with numbers:
        summary = entropy_summary(entropies).drop(columns=["topics", "median"]).replace({"kind": KINDS})
        st.dataframe(summary.round(2).rename(columns=_HEADINGS), hide_index=True)
        note(
            f"A dot is a topic. {figures.MIX} The paper takes B-LDA's shares from the model's estimate (ψ), and counts "
            "posts for the others. “Counted alike” counts posts for every model, as both do where posts are filtered "
            "out or hidden. “Spread” is the standard deviation, and “By size” weighs the mean by the topics' posts. "
            "Each model is fitted once, so a small gap may be chance."
        )


def splits_view(model: OpenModel) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        kind = switch("splitter", {each: KINDS[each] for each in ("blda", "stbtm")}, "blda")
        note(_MODELS)
    cost = f"Fits Twitter-LDA, which ignores behavior, and finds the topics that {KINDS[kind]} splits."
    splits = on_request(model, "Find split topics", cost, behavior_splits, has_labels=True, kind=kind)
    if splits is None:
        return
    if splits.empty:
        sentence("No topic is split: each is nearest to a Twitter-LDA topic of its own.")
        return
    sentence(
        f"{KINDS[kind]} splits {counted(splits['precedent'].nunique(), 'topic')} of Twitter-LDA, which ignores "
        "behavior. Those whose parts behave most differently come first. Click a bar to read its posts."
    )
    overview, detail = st.columns([3, 2], gap="medium")
    with overview, panel("splits"):
        for precedent, group in splits.groupby("precedent", sort=False):
            note(
                strong(group["label"].iloc[0]),
                f": its parts differ by up to {100 * group['gap'].iloc[0]:.0f} percentage points",
            )
            arguments = {"kind": kind, "precedent": int(group["precedent"].iloc[0])}
            key = f"behavior_splits_{precedent}"
            show_figure(model, figures.behavior_splits, arguments, chooses=["part", "behavior"], key=key)
        note(figures.MIX)
    with detail, st.container(gap="xsmall"):
        names = split_names(splits)
        row = chosen("part", names, 1)
        picker("part", names, row)
        part, behavior = (
            splits.iloc[row],
            _choose_behavior(named_shares(splits, model.behaviors).iloc[row], model.ask(overall_shares)),
        )
        posts = model.ask(split_posts, part["kind"], int(part["topic"]), POSTS_SHOWN, behavior)
        _posts(model, behavior, posts)
