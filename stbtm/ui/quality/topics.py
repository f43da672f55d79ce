"""Whether the fit settled, and which topics to doubt."""

import pandas as pd
import streamlit as st

from stbtm.charts.wording import counted
from stbtm.evaluation import figures
from stbtm.evaluation.topics import (
    POSTS_SAMPLED,
    REFITS,
    edited_stability,
    evaluate_topics,
)
from stbtm.topics.posts import typical_posts
from stbtm.ui.background import on_request
from stbtm.ui.choices import chosen_topic, topic_picker
from stbtm.ui.figures import show_figure
from stbtm.ui.open_model import OpenModel
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.text import note, sentence, strong


def show_topics(model: OpenModel) -> None:
    verdict = st.container()
    left, right = st.columns([3, 2], gap="medium")
    with left, st.container(gap="xsmall"):
        _explain_measures(model)
        rows = st.container()
    with right, st.container(gap="xsmall"):
        with st.expander("More tests: would another fit agree, and does it predict new posts?"):
            cost = f"It takes {REFITS} fits, and shows whether they find each topic again."
            stability = on_request(model, "Test stability", cost, edited_stability)
            _perplexity(model)
            _convergence(model)
        detail = st.container(gap="xsmall")
    scores = figures.scores_with_warnings(model, stability is not None)
    topic = chosen_topic(model, scores["topic"].iloc[0])
    with verdict:
        _verdict(scores, model.info["converged"])
    with rows:
        show_figure(
            model,
            figures.topic_quality,
            {"stability": stability is not None},
            chooses=["topic"],
            shaded=topic,
        )
    with detail:
        topic_picker(model, topic)
        if warning := scores.set_index("topic").at[topic, "warning"]:
            st.warning(warning, icon=":material/warning:")
        post_list(model, "Typical posts", model.ask(typical_posts, topic, POSTS_SHOWN), height=400)


def _verdict(scores: pd.DataFrame, has_settled: bool) -> None:
    weak, topics = int((scores["warning"] != "").sum()), counted(len(scores), "topic")
    caveats = "" if "stability" in scores else " Stability is not tested yet: see “More tests”."
    if unjudged := int(scores["capped_npmi"].isna().sum()):
        caveats = (
            f" Too few posts to measure coherence in {counted(unjudged, 'topic')}: judge by reading.{caveats}"
        )
    caveats += "" if has_settled else " The fit may have stopped before its topics settled."
    if weak:
        sentence(
            strong(f"{weak} of {topics}"),
            f" {'looks' if weak == 1 else 'look'} weak. Read the posts before you rely on one.",
            caveats,
        )
    else:
        sentence(strong(f"None of {topics}"), " looks weak.", caveats)


def _explain_measures(model: OpenModel) -> None:
    sampled = f", in a sample of {POSTS_SAMPLED:,} posts" if model.info["posts"] > POSTS_SAMPLED else ""
    note(
        strong("Coherence"), f": how often the top words share a post{sampled}; 0 is chance. ",
        strong("Exclusivity"), ": how far they belong to this topic alone. ",
        strong("One account"), ": the busiest author's share of the topic's posts, without repeats. ",
        strong("Stability"), ": how closely other fits find it again, from 0 to 1.",
    )  # fmt: skip


def _convergence(model: OpenModel) -> None:
    passes = f"{model.info['sweeps']:,} passes over the posts"
    if model.info["converged"]:
        note(strong("The fit settled"), f" within its {passes}: the curve has stopped rising.")
    else:
        note(strong("The fit is not known to have settled"), f" in {passes}. Test its stability.")
    show_figure(model, figures.convergence, height=170)


def _perplexity(model: OpenModel) -> None:
    summary = on_request(model, "Test on unseen posts", "It takes one fit.", evaluate_topics)
    if summary is not None:
        ours, without = summary.loc[0, ["perplexity", "perplexity_without_topics"]]
        sentence(
            "Guessing the rest of an unseen post, the model is as unsure as among ",
            strong(f"{ours:,.0f} words"),
            f" (its perplexity; lower is better). Without topics it is {without:,.0f}.",
            " This tests the topics' words, and not their meaning." if model.info["encoder"] else "",
        )
