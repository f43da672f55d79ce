import streamlit as st

from stbtm.behavior.tables import behavior_rule, overall_shares
from stbtm.ui.behavior.views import entropy_view, papers_option, splits_view, topics_view
from stbtm.ui.choices import chosen, picker, switch
from stbtm.ui.frame import missing, open_page
from stbtm.ui.text import note

VIEWS = {"shares": "All topics", "space": "Topics as dots", "top": "Top topics"}
PAPERS_VIEWS = {
    "entropy": "Which model's topics keep to one behavior?",
    "splits": "Which topics does behavior split in two?",
}

model = open_page(
    "What gets posted, retweeted, replied to?",
    "A post's **behavior** is how it was sent: as a plain post, a retweet, a reply, or with a mention of someone. "
    "A topic with many retweets is being passed on, and one with many replies is being talked over. Shares are "
    "of the **counted** posts: those that have a topic, by default without repeats.",
)
if (model.ask(overall_shares) > 0).sum() < 2:
    missing(
        "All these posts have the same behavior, so there is nothing to compare.",
        "Widen the filter."
        if model.filters
        else "Behavior is read from a column, or from texts that hold “RT @name” or “@name”.",
    )
papers = chosen("behavior-view", PAPERS_VIEWS, "entropy")
with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
    # A shared copy has no posts to fit other models to.
    view = switch(
        "behavior-view", VIEWS if model.is_shared else VIEWS | {papers: "From the papers"}, "shares"
    )
    if view == papers:
        picker("behavior-view", PAPERS_VIEWS, view)
    as_in_paper = papers_option(model, view)
if view == "entropy":
    entropy_view(model)
elif view == "splits":
    splits_view(model)
else:
    topics_view(model, view, as_in_paper)
note(model.ask(behavior_rule))
