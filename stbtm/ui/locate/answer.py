"""The answer for one tweet."""

import pandas as pd
import streamlit as st

from stbtm import Model
from stbtm.charts.wording import counted, percent, topic_name
from stbtm.corpus.corpus import as_handle
from stbtm.locate.charts import COVERED_COLOR, LIKELY_COLOR, TRUE_COLOR, painted_answer, ranked_place_chart
from stbtm.locate.reasons import covered_area, distance_between, pointing_words, text_topics
from stbtm.ui.choices import chosen
from stbtm.ui.figures import show_chart, show_map, street_map_switch
from stbtm.ui.locate.question import Question
from stbtm.ui.open_model import OpenModel
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.presenting import presented_at_a_place
from stbtm.ui.text import note, sentence, strong, swatch, topic_mention

_PLACES_SHOWN, _WORDS_SHOWN = 6, 5


def show_answer(model: OpenModel, question: Question) -> None:
    ranked = _ranked(model, question, "best")
    knows_author = as_handle(question.user or "") in model.fit.corpus.author_names
    is_finding = bool(ranked["informative"].iloc[0]) or knows_author
    _verdict(model, question, ranked.iloc[0], knows_author)
    overview, detail = st.columns([5, 4], gap="medium")
    with overview, st.container(gap="xsmall"):
        _map(model, ranked if is_finding else ranked[:0], question.true_place)
    with detail, st.container(gap="xsmall"):
        _methods(model, question, ranked, is_finding)
        _reasons(model, question, ranked, is_finding)


def _ranked(model: OpenModel, question: Question, method: str) -> pd.DataFrame:
    return model.ask(Model.locate, *question[:4], _PLACES_SHOWN, method)


def _verdict(model: OpenModel, question: Question, best: pd.Series, knows_author: bool) -> None:
    parts: list[str] = []
    if pd.notna(best["outside"]):
        parts += [strong(best["outside"]), " lies outside the area that this model covers. "]
    if best["informative"] or knows_author:
        lead = "Most likely " if best["informative"] else "The text tells nothing, but its author suggests "
        parts += [lead, strong(best["name"]), f" ({percent(best['probability'])}). "]
    elif pd.isna(best["outside"]):
        parts += ["Nothing in this text points to a place. "]
    if question.user and not knows_author:
        parts += ["The model does not know the author ", strong(question.user), ". "]
    if question.true_place:
        parts += ["It was written in ", swatch(TRUE_COLOR), strong(question.true_place)]
        km = distance_between(model, best["place"], question.true_place)
        hit = best["name"] == question.true_place
        parts += [
            ", the first choice." if hit else "." if pd.isna(km) else f", {km:,.0f} km from the first choice."
        ]
    sentence(*parts)


def _map(model: OpenModel, ranked: pd.DataFrame, true_name: str | None) -> None:
    places = model.fit.corpus.places.table
    if not model.has_coordinates:
        st.info("These places have no coordinates, so there is no map.", icon=":material/info:")
        return
    true_place = places[places["name"] == true_name]
    painted = painted_answer(model.ask(covered_area), ranked, true_place)
    likely = ranked[ranked["probability"] >= ranked["probability"].max() / 10].dropna(subset=["lat"])
    focus = None
    if len(likely) and not st.session_state.get("whole-area"):
        focus = pd.concat([likely, true_place])[["lat", "lon"]].dropna()
    ranks = likely[["lat", "lon"]].assign(text=likely["rank"].astype(str))
    show_map(painted, "likely places", 395, focus=focus, labels=ranks, weights=painted["posts"])
    with st.container(horizontal=True, vertical_alignment="center"):
        note(swatch(COVERED_COLOR), f"The model can name only its {counted(len(places), 'place')}.")
        st.toggle("Whole area", key="whole-area")
        street_map_switch()


def _methods(model: OpenModel, question: Question, ranked: pd.DataFrame, is_finding: bool) -> None:
    ours, papers = st.columns(2, gap="small")
    with ours, st.container(gap="xsmall"):
        note("Likeliest places" if is_finding else "Little more than the busiest places")
        chart = ranked_place_chart(ranked, LIKELY_COLOR if is_finding else COVERED_COLOR)
        show_chart(chart, "The likeliest places", chooses=["place"])
    with papers, st.container(gap="xsmall"):
        if model.settings.kind != "stbtm":
            note("The paper's equation 40 needs the space-time model.")
            return
        note("By the paper's equation 40")
        show_chart(
            ranked_place_chart(_ranked(model, question, "paper"), COVERED_COLOR), "The places by equation 40"
        )


def _reasons(model: OpenModel, question: Question, ranked: pd.DataFrame, is_finding: bool) -> None:
    place = chosen("place", ranked["place"], ranked["place"].iloc[0])
    name = ranked.set_index("place").at[place, "name"]
    words = model.ask(pointing_words, question.text, place, question.behavior).head(_WORDS_SHOWN)
    if is_finding and len(words):
        factors = [part for word, factor in words.to_numpy() for part in (strong(word), f" ×{factor:,.1f}  ")]
        note(f"Words that raise the odds of {name}: ", *factors)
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
    post_list(model, title, presented_at_a_place(posts), height=175)
