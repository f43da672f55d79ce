import streamlit as st

from stbtm import Model
from stbtm.charts.behavior import behavior_chart
from stbtm.charts.wording import percent
from stbtm.ui.choices import chosen, chosen_topic, picker, topic_picker
from stbtm.ui.figures import show_topic_rows
from stbtm.ui.frame import missing, open_page
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.session import ask
from stbtm.ui.text import sentence, topic_mention

model = open_page(
    "What gets posted, retweeted, replied to?",
    "A post is a retweet, else a reply, else a mention, else a plain post. A bar holds the shares p "
    "of these behaviors in a topic. Its entropy, −Σ p ln p, is 0 where all of a topic's posts behave alike and "
    "highest where the behaviors are evenly mixed.",
)
behaviors = model.corpus.behaviors
if len(behaviors) < 2:
    missing(
        "All these posts have the same behavior, so there is nothing to compare.",
        "Behavior is read from a column, or from texts that hold `RT @name` or `@name`.",
    )
table = ask(model, Model.behaviors)
shares = table.set_index("topic")[list(behaviors)]
overall = shares.mul(ask(model, Model.topics).set_index("topic")["share"], axis="index").sum()
# Plain posting is the norm, so the lead is the topic that does most of anything else.
lead_topic, lead_behavior = (shares - overall).drop(columns="post", errors="ignore").stack().idxmax()
sentence(
    topic_mention(model, lead_topic),
    f" stands out: {percent(shares.at[lead_topic, lead_behavior])} of it is “{lead_behavior}”, against "
    f"{percent(overall[lead_behavior])} of all posts. Click a bar to read its posts.",
)

topic = chosen_topic(model, default=lead_topic)
behavior = chosen("behavior", behaviors, (shares.loc[topic] - overall).idxmax())
overview, detail = st.columns([3, 2], gap="medium")
with overview:
    chart = behavior_chart(table, behaviors, model.labels, topic)
    show_topic_rows(chart, "Each topic's behaviors", chooses=["topic", "behavior"])
with detail, st.container(gap="xsmall"):
    topic_picker(model, topic)
    names = {
        each: f"{each}: {percent(shares.at[topic, each])} of this topic, {percent(overall[each])} of all posts"
        for each in behaviors
    }
    picker("behavior", names, behavior)
    posts = ask(model, Model.typical_posts, topic, POSTS_SHOWN, behavior=behavior)
    post_list(model, "Typical posts with this behavior", posts, height=440)
