"""Checking a theme or a topic on a random sample."""

import pandas as pd
import streamlit as st

from stbtm import Model
from stbtm.charts.escaping import html_text
from stbtm.charts.wording import counted, percent
from stbtm.themes.checks import checks, labels_needed
from stbtm.ui.choices import choose, chosen, subject_id
from stbtm.ui.navigation import page
from stbtm.ui.open_model import OpenModel
from stbtm.ui.text import Html, note, sentence, strong
from stbtm.ui.themes.labelling import ask_next

_MARGINS = [0.1, 0.2, 0.5, 1, 2, 3, 5, 10]  # percentage points either way
_RARE = 0.02  # then a hundred labels meet two of its posts


def check_view(model: OpenModel, subject: int | str) -> None:
    question, results = st.columns([3, 2], gap="large")
    with question:
        ask_next(model, subject, check=True)
    with results, st.container(gap="small"):
        noun = "theme" if isinstance(subject, str) else "topic"
        found = model.ask(_check_of, subject)
        if found.empty:
            sentence(
                strong(f"This {noun} is unchecked."), " Label random posts to learn how often it is right."
            )
        else:
            _findings(found.iloc[0], noun)
        _more_labels(model, subject)
        note(
            f"The posts are drawn at random from the whole model, so most may be a no. The {noun}'s own guess is "
            "hidden, and these labels teach it nothing. The ranges are 95% intervals."
        )


def check_link(model: OpenModel, topic: int) -> None:
    """For the Topics page."""
    if not model.is_shared:
        there = {"themes-view": "check", "theme": subject_id(topic)}
        st.page_link(
            page("themes"),
            label="Check how often it is right",
            icon=":material/fact_check:",
            query_params=there,
        )


def _findings(found: pd.Series, noun: str) -> None:
    used = "" if found["used"] == found["labelled"] else f", {found['used']:,.0f} of them among those counted"
    sentence("You have labelled ", strong(counted(int(found["labelled"]), "random post")), f"{used}.")
    if pd.isna(found["precision"]):
        sentence(strong("Precision"), f" is not known yet: the {noun} holds none of those posts.")
    else:
        precision = _estimate(found, "precision", "precision_")
        sentence(strong("Precision: "), f"of the posts in the {noun}, ", precision, " are really about it.")
    if pd.isna(found["recall"]):
        sentence(strong("Recall"), " is not known yet: too few of those posts are about it.")
    else:
        recall = _estimate(found, "recall", "recall_")
        sentence(strong("Recall: "), f"of the posts that are about it, the {noun} finds ", recall, ".")
    if pd.notna(found["low"]):
        sentence(
            strong("Corrected share: "),
            _estimate(found, "share", ""),
            f" of the posts are about it. The {noun} itself holds {percent(found['uncorrected'])}.",
        )
    if 0 < found["uncorrected"] < _RARE:
        note(
            f"Only about 1 post in {1 / found['uncorrected']:,.0f} is in the {noun}, so precision and recall take many "
            "labels. They come sooner in a model of fewer posts: filter by a wide search, and press Fit these posts."
        )


def _estimate(found: pd.Series, measure: str, prefix: str) -> Html:
    low, high = (percent(found[prefix + end]) for end in ("low", "high"))
    return Html(f"{strong(percent(found[measure]))} ({html_text(low)} to {html_text(high)})")


def _more_labels(model: OpenModel, subject: int | str) -> None:
    key = "margin-slider"
    margin = st.session_state[key] = chosen("margin", _MARGINS, 3)
    st.select_slider(
        "How closely do you need its share? In percentage points",
        _MARGINS,
        format_func="±{:g}".format,
        key=key,
        on_change=lambda: choose("margin", st.session_state[key]),
    )
    if needed := model.ask(labels_needed, subject, 2 * margin / 100):
        sentence("That takes about ", strong(counted(needed, "more label")), ".")
    else:
        sentence("The labels so far are enough for that.")


def _check_of(model: Model, subject: int | str) -> pd.DataFrame:
    table = checks(model)
    return table[table["subject"] == subject].select_dtypes("number")
