import streamlit as st

from stbtm import Model
from stbtm.charts.timelines import all_timelines, topic_timeline
from stbtm.charts.wording import counted, period_name
from stbtm.ui.choices import choose, chosen, chosen_topic, picker, topic_picker
from stbtm.ui.figures import show_chart, show_topic_rows
from stbtm.ui.frame import missing, open_page
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.session import ask
from stbtm.ui.text import note, sentence, strong

model = open_page(
    "What happened, and when?",
    "A line is a topic's number of posts in each period, scaled to its own peak. A diamond is a burst: "
    "far more authors wrote about something than the periods before would predict.",
)
if not model.has_times:
    missing("These posts have no times, so they have no timeline.", "Fit a file with a column of times.")
timeline, bursts = ask(model, Model.timeline), ask(model, Model.bursts)
by_id = {burst.burst: burst for burst in bursts.itertuples()}
unit, zone = model.info["period"], model.info["timezone"]
names = {
    key: f"{period_name(burst.peak, unit)}: {', '.join(burst.words[:4])}" for key, burst in by_id.items()
}
strongest = next(iter(by_id.values()), None)
if strongest:
    sentence(
        f"{counted(len(bursts), 'burst')} found, in {zone} time. The strongest is ",
        strong(names[strongest.burst]),
        ". Click a diamond to read its posts.",
    )
else:
    sentence(f"No topic rose sharply enough to count as a burst. The {unit}s are in {zone} time.")

topic = chosen_topic(model, default=strongest.topic if strongest else None)
of_topic = [key for key, burst in by_id.items() if burst.topic == topic]
burst_id = chosen("burst", of_topic, next(iter(of_topic), None))
overview, detail = st.columns([3, 2], gap="medium")
with overview:
    chart = all_timelines(timeline, bursts, model.labels, topic)
    show_topic_rows(chart, "Each topic's timeline", chooses=["topic", "burst"])
with detail, st.container(gap="xsmall"):
    topic_picker(model, topic)
    show_chart(topic_timeline(timeline, bursts, topic), "The topic's timeline", chooses=["topic", "burst"])
    if by_id:
        picker("burst", names, burst_id, on_pick=lambda picked: choose("topic", by_id[picked].topic))
    if burst_id is None:
        note("This topic has no burst.")
        post_list(model, "Typical posts", ask(model, Model.typical_posts, topic, POSTS_SHOWN), height=245)
    else:
        burst = by_id[burst_id]
        title = f"From the burst's {counted(burst.posts, 'post')} by {counted(burst.authors, 'author')}"
        post_list(model, title, ask(model, Model.burst_posts, burst_id, POSTS_SHOWN), height=270)
