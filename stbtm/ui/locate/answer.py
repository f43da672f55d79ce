"""The answer for one tweet."""

from typing import Any

import pandas as pd
import streamlit as st

from stbtm import Model
from stbtm.charts.wording import counted, percent, topic_name
from stbtm.locate import figures
from stbtm.locate.charts import OUTSIDE_COLOR, TRUE_COLOR
from stbtm.locate.reasons import distance_between, knows_author, pointing_words, text_topics
from stbtm.locate.tables import Levels, answer_by_level
from stbtm.ui.choices import chosen, unchoose
from stbtm.ui.figures import show_figure, street_map_switch
from stbtm.ui.locate.question import WITH_PAPERS, Question
from stbtm.ui.open_model import OpenModel
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.text import note, sentence, strong, swatch, topic_mention

_WORDS_SHOWN = 5
# A choice of its own, as a city that was clicked on Places, or for another text, is not the one asked about.
_EXPLAINED = "reasons"


def show_answer(model: OpenModel, question: Question) -> None:
    if st.session_state.get("reasons-are-for") != question[:4]:
        st.session_state["reasons-are-for"] = question[:4]
        unchoose(_EXPLAINED)
    ranked = model.ask(figures.locate_text, *question[:4], figures.PLACES_SHOWN, "best")
    is_known = question.user is not None and model.ask(knows_author, question.user)
    levels = model.ask(answer_by_level, *question[:4])
    is_finding = figures.is_finding(model, *question[:4])
    _verdict(model, question, ranked.iloc[0], levels.supported.iloc[0], is_known)
    overview, detail = st.columns([5, 4], gap="medium")
    with overview, st.container(gap="xsmall"):
        _map(model, question)
    with detail, st.container(gap="xsmall"):
        _methods(model, question, is_finding)
        if is_finding:
            _regions(levels)
        _reasons(model, question, ranked, is_finding)


def _arguments(question: Question) -> dict[str, Any]:
    return {name: value for name, value in question._asdict().items() if name != "true_place"}


def _verdict(
    model: OpenModel, question: Question, best: pd.Series, supported: pd.Series, is_known: bool
) -> None:
    parts: list[str] = []
    if pd.notna(best["outside"]):
        parts += [
            swatch(OUTSIDE_COLOR),
            strong(best["outside"]),
            " lies outside the area that this model covers. ",
        ]
    if supported["informative"] or is_known:
        parts += [
            "Most likely " if supported["informative"] else "The text tells nothing, but its author suggests "
        ]
        if supported["level"] != "place":
            parts += ["somewhere in ", *_with_chance(supported), ". The likeliest single place is "]
        parts += [*_with_chance(best), ". "]
    elif pd.isna(best["outside"]):
        parts += ["Nothing in this text points to a place. "]
    # These are typed in a pop-over, which is closed by now.
    if question.user:
        lead = "This takes the author to be " if is_known else "The model does not know the author "
        parts += [lead, strong(question.user), ". "]
    if question.time:
        parts += ["The time is taken to be ", strong(question.time), ". "]
    if question.behavior:
        parts += ["It is taken to be sent as ", strong(question.behavior), ". "]
    for place, name in question.true_place[["place", "name"]].to_numpy():
        parts += ["It was written in ", swatch(TRUE_COLOR), strong(name)]
        km, hit = model.ask(distance_between, (best["place"], place)), best["place"] == place
        parts += [
            ", the first choice." if hit else "." if pd.isna(km) else f", {km:,.0f} km from the first choice."
        ]
    sentence(*parts)


def _with_chance(row: pd.Series) -> list[str]:
    return [strong(row["name"]), f" ({percent(row['probability'])})"]


def _regions(levels: Levels) -> None:
    regions = [first.iloc[0] for first in levels.firsts]
    if parts := [part for row in regions for part in ("; ", f"{row['level']}: ", *_with_chance(row))]:
        note("Likeliest ", *parts[1:])


def _map(model: OpenModel, question: Question) -> None:
    if not model.has_coordinates:
        st.info("These places have no coordinates, so there is no map.", icon=":material/info:")
        return
    arguments = _arguments(question) | {
        "place": next(iter(question.true_place["place"]), None),
        "whole_area": st.session_state.get("whole-area", False),
    }
    show_figure(
        model, figures.locate_map, arguments, chooses=[_EXPLAINED], height=400, grows=1, key="likely places"
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        note(f"The model can name only its {counted(model.info['places'], 'place')}.")
        st.toggle("Whole area", key="whole-area")
        street_map_switch()


def _methods(model: OpenModel, question: Question, is_finding: bool) -> None:
    note("Likeliest places. Click one to see why." if is_finding else "Little more than the busiest places")
    show_figure(model, figures.likely_places, _arguments(question), chooses=[_EXPLAINED])
    if st.session_state.get(WITH_PAPERS):
        note("From the topics alone, by equation 40 of Qu et al.")
        show_figure(
            model, figures.likely_places, _arguments(question) | {"method": "paper"}, key="equation 40"
        )


def _reasons(model: OpenModel, question: Question, ranked: pd.DataFrame, is_finding: bool) -> None:
    place = chosen(_EXPLAINED, ranked["place"], ranked["place"].iloc[0])
    name = ranked.loc[ranked["place"] == place, "name"].iloc[0]
    words = model.ask(pointing_words, question.text, place, question.behavior).head(_WORDS_SHOWN)
    if is_finding and len(words):
        factors = [
            part for word, factor in words.to_numpy() for part in (", ", strong(word), f" ({factor:,.1f}×)")
        ]
        note(f"Words that raise the odds of {name}: ", *factors[1:])
    topics = model.ask(text_topics, question.text, question.behavior)
    shares = [
        (topic_mention(model, row.topic), f" {percent(row.probability)}  ") for row in topics.itertuples()
    ]
    note(
        "Its topics: " if shares else "None of its words is in the topics.",
        *(part for each in shares for part in each),
    )
    if not is_finding:
        return
    topic = int(topics["topic"].iloc[0]) if len(topics) else None
    if topic is None or model.ask(Model.typical_posts, topic, POSTS_SHOWN, place=place).empty:
        topic, title = None, f"Posts from {name}"
    else:
        title = f"Posts from {name} on {topic_name(topic, model.labels[topic])}"
    posts = model.ask(Model.typical_posts, topic, POSTS_SHOWN, place=place)
    post_list(model, title, posts, height=200)
