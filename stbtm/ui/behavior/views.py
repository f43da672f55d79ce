"""Topics by behavior, beside the posts of the chosen one: those of the open model, and of other models."""

from typing import Any

import pandas as pd
import streamlit as st

from stbtm.behavior import figures
from stbtm.behavior.charts import (
    split_names,
)
from stbtm.behavior.models import behavior_entropy, behavior_splits, entropy_summary, split_posts
from stbtm.behavior.tables import behavior_table, behavior_topics, named_shares, overall_shares
from stbtm.charts.wording import counted, percent
from stbtm.sampling.kinds import KINDS
from stbtm.topics.posts import typical_posts
from stbtm.ui.background import on_request
from stbtm.ui.choices import chosen, chosen_topic, picker, switch, topic_picker
from stbtm.ui.figures import PANEL_HEIGHT, show_figure
from stbtm.ui.open_model import OpenModel
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.text import note, sentence, strong, topic_mention

_MOST_BEHAVIORS_LISTED, _LEADERS = 8, 4
_POSTS_TITLE = "Typical posts with this behavior"
_MEASURES = {"entropy": "As in the paper", "counted_entropy": "Counted alike"}
_HEADINGS = {"kind": "model", "counted_mean": "counted alike", "weighted_mean": "by posts"}


def topics_view(model: OpenModel, view: str) -> None:
    table, overall = model.ask(behavior_table), model.ask(overall_shares)
    shares = named_shares(table.set_index("topic"), model.behaviors)
    # Plain posting is the norm, so the lead is the topic that does most of anything else.
    excess = (shares - overall).drop(columns="post", errors="ignore")
    lead_behavior = excess.max().idxmax()
    lead_topic = int(excess[lead_behavior].idxmax())
    sentence(
        topic_mention(model, lead_topic),
        f" stands out: {percent(shares[lead_behavior].loc[lead_topic])} of it is “{lead_behavior}”, against "
        f"{percent(overall[lead_behavior])} of all {counted(table['posts'].sum(), 'post')} counted. "
        "Click a topic to read its posts.",
    )
    topic = chosen_topic(model, default=lead_topic)
    overview, detail = st.columns([3, 2], gap="medium")
    with detail, st.container(gap="xsmall"):
        topic_picker(model, topic)
        behavior = _choose_behavior(shares.loc[topic], overall)
        post_list(model, _POSTS_TITLE, model.ask(typical_posts, topic, POSTS_SHOWN, behavior), height=400)
    with overview:
        if view == "shares":
            show_figure(model, figures.behaviors, chooses=["topic", "behavior"], shaded=topic)
        elif view == "top":
            _leaders(model, overall, behavior)
        else:
            note(show_figure(model, figures.behavior_map, {"marked": topic}, chooses=["topic"]).note)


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
    with st.container(height=PANEL_HEIGHT, border=False, gap="xxsmall"):
        for number, behavior in enumerate(present, 1):
            if behavior in listed:
                note(strong(behavior), f" {percent(overall[behavior])} of the counted posts")
                arguments, key = {"behavior": behavior, "top": _LEADERS}, f"behavior_topics_{number}"
                show_figure(model, figures.behavior_topics, arguments, chooses=["topic", "behavior"], key=key)
        if not listed.issuperset(present):
            note("These are the commonest behaviors. Choose another from the list to add it.")


def entropy_view(model: OpenModel) -> None:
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
        show_figure(model, figures.behavior_entropy, {"measure": measure})
    means = entropies.groupby("kind")[measure].mean().sort_values()
    lowest, *others = (f"{KINDS[kind]} ({mean:.2f})" for kind, mean in means.items())
    with lead:
        sentence("Mean entropy is lowest under ", strong(lowest), f", then {', '.join(others)}.")
    with numbers:
        summary = entropy_summary(entropies).drop(columns=["topics", "median"]).replace({"kind": KINDS})
        st.dataframe(summary.round(2).rename(columns=_HEADINGS), hide_index=True)
        note(
            "A dot is a topic: the lower, the more its posts keep to one behavior. The paper reads B-LDA's shares "
            "from its ψ and counts those of the others. “Counted alike” counts them for every model, as both do where "
            "posts are filtered out or hidden, and "
            "“by posts” weighs the mean by topic size. Each model is fitted once, so a small gap may be chance."
        )


def splits_view(model: OpenModel) -> None:
    kind = switch("splitter", {each: KINDS[each] for each in ("blda", "stbtm")}, "blda")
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
    with overview, st.container(height=PANEL_HEIGHT, border=False, gap="xsmall"):
        for precedent, group in splits.groupby("precedent", sort=False):
            note(
                strong(group["label"].iloc[0]),
                f" parts differ by up to {100 * group['gap'].iloc[0]:.0f} points",
            )
            arguments = {"kind": kind, "precedent": int(group["precedent"].iloc[0])}
            key = f"behavior_splits_{precedent}"
            show_figure(model, figures.behavior_splits, arguments, chooses=["part", "behavior"], key=key)
    with detail, st.container(gap="xsmall"):
        names = split_names(splits)
        row = chosen("part", names, 1)
        picker("part", names, row)
        part, behavior = (
            splits.iloc[row],
            _choose_behavior(named_shares(splits, model.behaviors).iloc[row], model.ask(overall_shares)),
        )
        posts = model.ask(split_posts, part["kind"], int(part["topic"]), POSTS_SHOWN, behavior)
        post_list(model, _POSTS_TITLE, posts, height=400)
