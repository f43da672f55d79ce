"""The answer for one tweet."""

import pandas as pd
import streamlit as st

from stbtm import Model
from stbtm.charts.wording import counted, percent, topic_name
from stbtm.locate.charts import COVERED_COLOR, LIKELY_COLOR, TRUE_COLOR, painted_answer, ranked_place_chart
from stbtm.locate.reasons import covered_area, distance_between, knows_author, pointing_words, text_topics
from stbtm.locate.tables import Levels, answer_by_level, places_outside
from stbtm.ui.choices import chosen, unchoose
from stbtm.ui.figures import show_chart, show_map, street_map_switch
from stbtm.ui.locate.question import Question
from stbtm.ui.open_model import OpenModel
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.text import note, sentence, strong, swatch, topic_mention

_PLACES_SHOWN, _WORDS_SHOWN = 6, 5
# A choice of its own, as a city that was clicked on Places, or for another text, is not the one asked about.
_EXPLAINED = "reasons"
_OUTSIDE_COLOR = "#832db6"


def show_answer(model: OpenModel, question: Question) -> None:
    if st.session_state.get("reasons-are-for") != question[:4]:
        st.session_state["reasons-are-for"] = question[:4]
        unchoose(_EXPLAINED)
    ranked = _ranked(model, question, "best")
    is_known = question.user is not None and model.ask(knows_author, question.user)
    levels = model.ask(answer_by_level, *question[:4])
    is_finding = bool(levels.supported["informative"].iloc[0]) or is_known
    _verdict(model, question, ranked.iloc[0], levels.supported.iloc[0], is_known)
    overview, detail = st.columns([5, 4], gap="medium")
    with overview, st.container(gap="xsmall"):
        _map(model, ranked if is_finding else ranked[:0], levels.within, question)
    with detail, st.container(gap="xsmall"):
        _methods(model, question, ranked, is_finding)
        if is_finding:
            _regions(levels)
        _reasons(model, question, ranked, is_finding)


def _ranked(model: OpenModel, question: Question, method: str) -> pd.DataFrame:
    text, user, behavior, time, _ = question
    return model.ask(Model.locate, text, user, behavior, time, _PLACES_SHOWN, method)


def _verdict(
    model: OpenModel, question: Question, best: pd.Series, supported: pd.Series, is_known: bool
) -> None:
    parts: list[str] = []
    if pd.notna(best["outside"]):
        parts += [
            swatch(_OUTSIDE_COLOR),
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
    if parts := [part for row in regions for part in (", ", f"{row['level']} ", *_with_chance(row))]:
        note("Likeliest ", *parts[1:])


def _map(model: OpenModel, ranked: pd.DataFrame, within: pd.DataFrame, question: Question) -> None:
    if not model.has_coordinates:
        st.info("These places have no coordinates, so there is no map.", icon=":material/info:")
        return
    area, true_place = model.ask(covered_area), question.true_place[["place", "name", "lat", "lon"]]
    likely = ranked[ranked["probability"] >= ranked["probability"].max() / 10].dropna(subset=["lat"])
    labels = likely[["lat", "lon"]].assign(text=likely["rank"].astype(str))
    if len(ranked) and len(within):
        ranked = pd.concat([ranked, within])
        # Far places with a trace of a chance would shrink the region to a dot.
        likely = within[
            within["probability"].cumsum().shift(fill_value=0) < 0.9 * within["probability"].sum()
        ]
        likely = pd.concat([ranked[:1], likely])
    painted = painted_answer(area, ranked, true_place)
    framed = [likely, true_place] if len(likely) and not st.session_state.get("whole-area") else []
    if len(outside := model.ask(places_outside, question.text).dropna()):
        tooltip = outside["name"] + ": outside the model's area"
        outside = outside.assign(place=tooltip, color=_OUTSIDE_COLOR, opacity=1.0, tooltip=tooltip)
        painted = pd.concat([outside, painted], ignore_index=True)
        labels = pd.concat([labels, outside[["lat", "lon"]].assign(text=outside["name"])])
        framed = [*(framed or [area]), outside]
    focus = pd.concat(framed)[["lat", "lon"]].dropna() if framed else None
    weights = painted["posts"].fillna(painted["posts"].max())  # a quiet place in the answer stays visible
    show_map(painted, "likely places", 395, _EXPLAINED, focus=focus, labels=labels, weights=weights)
    with st.container(horizontal=True, vertical_alignment="center"):
        note(swatch(COVERED_COLOR), f"The model can name only its {counted(model.info['places'], 'place')}.")
        st.toggle("Whole area", key="whole-area")
        street_map_switch()


def _methods(model: OpenModel, question: Question, ranked: pd.DataFrame, is_finding: bool) -> None:
    ours, papers = st.columns(2, gap="small")
    with ours, st.container(gap="xsmall"):
        note("Likeliest places" if is_finding else "Little more than the busiest places")
        chart = ranked_place_chart(ranked, LIKELY_COLOR if is_finding else COVERED_COLOR)
        show_chart(chart, "The likeliest places", chooses=[_EXPLAINED], data=ranked)
    with papers, st.container(gap="xsmall"):
        if model.info["kind"] != "stbtm":
            note("The paper's equation 40 needs the space-time model.")
            return
        note("By the paper's equation 40")
        by_paper = _ranked(model, question, "paper")
        show_chart(ranked_place_chart(by_paper, COVERED_COLOR), "The places by equation 40", data=by_paper)


def _reasons(model: OpenModel, question: Question, ranked: pd.DataFrame, is_finding: bool) -> None:
    place = chosen(_EXPLAINED, ranked["place"], ranked["place"].iloc[0])
    name = ranked.loc[ranked["place"] == place, "name"].iloc[0]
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
    post_list(model, title, posts, height=175)
