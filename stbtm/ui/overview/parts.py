"""A model's size and span, its main topics, its biggest event and its map."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from stbtm import Model
from stbtm.bursts.figures import topic_timeline
from stbtm.bursts.tables import bursts
from stbtm.charts.wording import counted, percent, period_name
from stbtm.model.selection import Selection
from stbtm.places.figures import leading_places, place_ranking
from stbtm.places.tables import place_sizes
from stbtm.progress import ProgressCallback
from stbtm.topics import figures
from stbtm.ui.bursts.each_topic import about_burst, why_no_bursts
from stbtm.ui.figures import show_figure
from stbtm.ui.navigation import page
from stbtm.ui.open_model import OpenModel
from stbtm.ui.post_list import post_list
from stbtm.ui.text import note, problem, sentence, strong, topic_mention
from stbtm.workspace.jobs import Job

_MAIN_TOPICS, _EVENT_POSTS, _BUSIEST_PLACES = 10, 20, 10
_AT_ONCE = 50_000  # posts; the events and places of more are counted while the page is read
_GLANCE_SECONDS = 0.03  # enough for a result that is already there


def size_and_span(model: OpenModel) -> None:
    info = model.info
    parts: list[str] = [strong(counted(info["posts"], "post"))]
    if model.has_authors and info["authors"]:
        parts += [" by ", strong(counted(info["authors"], "author"))]
    if model.has_places and info["places"]:
        parts += [" in ", strong(counted(info["places"], "place"))]
    if model.has_times and len(span := model.ask(_span)):
        unit = "day" if info["period"] == "hour" else info["period"]
        days = dict.fromkeys(period_name(time, unit) for time in span["time"])
        parts += [", ", strong(" to ".join(days))]
    sentence(*parts, ". The model found ", strong(counted(info["topics"], "topic")), " in them.")
    lacks = {"times": ("events", model.has_times), "places": ("map", model.has_places)}
    if lacking := {what: result for what, (result, is_there) in lacks.items() if not is_there}:
        note(f"They have no {' or '.join(lacking)}, so you see no {' or '.join(lacking.values())}.")


def _span(model: Selection) -> pd.DataFrame:
    """The first period with a post, and the last."""
    return pd.DataFrame({"time": model.fit.corpus.periods.starts[model.posts.first_and_last_period()]})


def main_topics(model: OpenModel) -> None:
    topics = model.ask(Model.topics)
    _heading("Main topics", "topics", "All topics")
    largest = topics.loc[topics["posts"].idxmax()]
    if not largest["posts"]:
        note("None of these posts has a topic.")
        return
    share = percent(largest["share"])
    sentence(
        "The largest is ", topic_mention(model, largest["topic"]), f", with {share} of the counted posts."
    )
    drawn = show_figure(model, figures.main_topics, {"top": _MAIN_TOPICS}, chooses=["topic"], grows=0.6).table
    note(figures.about_mixed(drawn), "Click a topic to read its posts.")


def biggest_event(model: OpenModel) -> None:
    _heading("Biggest event", "bursts", "All bursts")
    if not _is_ready(model, bursts, "Looking for events…"):
        return
    found = model.ask(Model.bursts, "score")
    if found.empty:
        note(why_no_bursts(model))
        return
    burst = next(found.itertuples())
    sentence(*about_burst(burst))
    arguments = {"topic": burst.topic, "bursts": True}
    show_figure(model, topic_timeline, arguments, chooses=["topic", "burst"], height=170, grows=0.3)
    post_list(model, "Posts from it", model.ask(Model.burst_posts, burst.burst, _EVENT_POSTS), height=200)


def where_written(model: OpenModel) -> None:
    _heading("Places", "places", "All places")
    if not _is_ready(model, place_sizes, "Counting the places…"):
        return
    places = model.ask(place_sizes)
    if places.empty:
        note("None of these posts has both a place and a topic.")
    elif places["lat"].notna().any():
        sentence("Each place has the color of the topic that stands out there.")
        show_figure(model, leading_places, chooses=["place"], height=390, grows=1, key="overview")
    else:
        sentence("The busiest places, each with the topic that stands out there.")
        show_figure(model, place_ranking, {"top": _BUSIEST_PLACES}, chooses=["place"])


def _heading(title: str, leads_to: str, label: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.subheader(title, anchor=False, width="content")
        st.page_link(page(leads_to), label=label, icon=":material/arrow_forward:")


def _is_ready(model: OpenModel, analysis: Callable[[Selection], object], meanwhile: str) -> bool:
    """Whether `analysis` now answers at once. If not, it is under way, and the page is drawn again at its end."""
    if model.info["all_posts"] <= _AT_ONCE:
        return True
    jobs: dict[str, Job] = st.session_state.setdefault("overview-jobs", {})
    if meanwhile not in jobs or jobs[meanwhile].key != model.counts_digest:
        jobs[meanwhile] = Job(meanwhile, model.work(partial(_prepare, analysis)), model.counts_digest)
    job = jobs[meanwhile]
    if not job.wait(_GLANCE_SECONDS):
        note(meanwhile)
        _rerun_after(job)
        return False
    if job.problem:
        problem(job.problem)
    return not job.problem


def _prepare(analysis: Callable[[Selection], object], model: Selection, progress: ProgressCallback) -> None:
    """The model's cache keeps what was slow."""
    analysis(model)


@st.fragment(run_every=0.3)
def _rerun_after(job: Job) -> None:
    if not job.running:
        st.rerun()
