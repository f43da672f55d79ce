"""The open model's topics by behavior, beside the posts of the chosen one."""

import pandas as pd
import streamlit as st

from stbtm.behavior.charts import behavior_chart, behavior_palette, leaders_chart
from stbtm.behavior.charts import behavior_space, corner_behaviors
from stbtm.behavior.tables import behavior_shares, behavior_topics, overall_shares
from stbtm.charts.wording import percent
from stbtm.model.selection import Selection
from stbtm.topics.posts import typical_posts
from stbtm.ui.choices import chosen, chosen_topic, picker, topic_picker
from stbtm.ui.figures import PANEL_HEIGHT, show_chart, show_topic_rows
from stbtm.ui.open_model import OpenModel
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.text import note, sentence, strong, topic_mention

_MOST_BEHAVIORS_LISTED = 8


def topics_view(model: OpenModel, view: str) -> None:
    shares, overall = model.ask(behavior_shares), model.ask(overall_shares)
    # Plain posting is the norm, so the lead is the topic that does most of anything else.
    excess = (shares - overall)[model.topic_posts[model.topic_ids] > 0].drop(columns="post", errors="ignore")
    lead_behavior = excess.max().idxmax()
    lead_topic = int(excess[lead_behavior].idxmax())
    sentence(
        topic_mention(model, lead_topic),
        f" stands out: {percent(shares[lead_behavior].loc[lead_topic])} of it is “{lead_behavior}”, against "
        f"{percent(overall[lead_behavior])} of all posts. Click a topic to read its posts.",
    )
    topic = chosen_topic(model, default=lead_topic)
    overview, detail = st.columns([3, 2], gap="medium")
    with detail, st.container(gap="xsmall"):
        topic_picker(model, topic)
        behavior = behavior_posts(model, model, topic)
    with overview:
        if view == "shares":
            chart = behavior_chart(shares, model.labels)
            show_topic_rows(chart, "Each topic's behaviors", topic, chooses=["topic", "behavior"])
        elif view == "space":
            _space(model, shares, overall, topic)
        else:
            _leaders(model, overall, behavior)


def behavior_posts(model: OpenModel, source: Selection, topic: int) -> str:
    """A choice of behavior, which is returned, and its posts in a topic of `source`."""
    shares, overall = source.ask(behavior_shares).loc[topic], source.ask(overall_shares)  # type: ignore[arg-type]
    behavior = chosen("behavior", model.behaviors, (shares - overall).idxmax())
    names = {
        each: f"{each}: {percent(shares[each])} of this topic, {percent(overall[each])} of all posts"
        for each in model.behaviors
    }
    picker("behavior", names, behavior)
    posts = source.ask(typical_posts, topic, POSTS_SHOWN, behavior=behavior)  # type: ignore[arg-type]
    post_list(model, "Typical posts with this behavior", posts, height=400)
    return behavior


def _space(model: OpenModel, shares: pd.DataFrame, overall: pd.Series, topic: int) -> None:
    chart = behavior_space(shares, overall, model.topic_posts, model.labels, topic)
    show_chart(chart, "Topics placed by behavior", chooses=["topic"])
    if len(overall) > 2:
        others = overall.drop(corner_behaviors(overall))
        note(
            "The nearer a corner, the more of that behavior. A larger dot has more posts, and ✚ is all posts.",
            f" Other behaviors, {percent(others.sum())} of posts, do not move a dot." if len(others) else "",
        )


def _leaders(model: OpenModel, overall: pd.Series, picked: str) -> None:
    listed = {picked, *overall.nlargest(_MOST_BEHAVIORS_LISTED).index}
    leaders, colors = model.ask(behavior_topics), behavior_palette(model.behaviors)
    with st.container(height=PANEL_HEIGHT, border=False, gap="xxsmall"):
        for number, (behavior, topics) in enumerate(leaders.groupby("behavior", sort=False), 1):
            if behavior in listed:
                note(strong(behavior), f" {percent(overall[str(behavior)])} of all posts")
                chart = leaders_chart(topics, colors[str(behavior)])
                show_chart(chart, f"Top topics of behavior {number}", chooses=["topic", "behavior"])
        if len(overall) > len(listed):
            note("These are the commonest behaviors. Choose another from the list to add it.")
