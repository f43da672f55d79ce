"""How well the model locates posts that it has not seen."""

import pandas as pd
import streamlit as st

from stbtm.charts.wording import counted, percent
from stbtm.evaluation import figures
from stbtm.evaluation.charts import METHOD_NAMES, full_names
from stbtm.evaluation.figures import SUBSETS, TYPED, of_subset
from stbtm.evaluation.location_tables import LocationScores
from stbtm.evaluation.locations import evaluate_locations, posts_at
from stbtm.ui.background import on_request
from stbtm.ui.choices import switch
from stbtm.ui.figures import show_figure
from stbtm.ui.frame import missing
from stbtm.ui.open_model import OpenModel
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.text import note, sentence, strong

_SPLITS = {"author": "Unseen authors", "post": "Random posts", "time": "Latest posts"}
_HELD_OUT = {
    "author": "a fifth of the authors, which is the fair test for a text that you type",
    "post": "a fifth of the posts at random, which rewards knowing an author's habits",
    "time": "the latest fifth of the posts",
}
_DETAILS = {
    "methods": "All measures",
    "confidence": "By confidence",
    "tests": "Significance",
    "posts": "Posts",
}
_EFFECT = "From −1 to 1. Above 0, the method ranks the true place ahead of the other."
_INTERVAL = "The 95% interval, which allows for an author's posts being alike."
# Each column's heading, format and help.
_COLUMNS = {
    "surest": (
        "Surest",
        "percent",
        "Equation 40 is sorted by Qu's s(d), the others by their top probability.",
    ),
    "posts": ("Posts", "localized", None),
    "mean_rank": (
        "Mean rank",
        "%.3f",
        "The true place's rank, divided by the number of places. Lower is better.",
    ),
    "median_rank": ("Median rank", "%.3f", "The median of the same."),
    "mrr": ("Score (MRR)", "%.3f", "The mean of 1 / rank. Higher is better."),
    "top_1": ("Right", "%.3f", "The share of posts whose true place comes first."),
    "top_1_low": ("Right, low", "%.3f", _INTERVAL),
    "top_1_high": ("Right, high", "%.3f", _INTERVAL),
    "median_km": ("Median km", "%.1f", "From the post to the top place."),
    "within_161_km": ("Within 161 km", "%.3f", "The share of posts that close to the top place."),
    "calibration_error": (
        "Calibration error",
        "%.3f",
        "The mean gap between stated probability and hit rate.",
    ),
    "effect": ("Effect", "%.2f", _EFFECT),
    "p": ("p", "%.1e", "Wilcoxon's signed-rank test over posts, two-sided."),
    "author_effect": ("Effect over authors", "%.2f", _EFFECT),
    "author_p": ("p over authors", "%.1e", "On each author's mean rank, as an author's posts are alike."),
}


def show_locations(model: OpenModel) -> None:
    if not model.has_places:
        missing("These posts have no places, so locating cannot be tested.", "Fit a file that has places.")
    with st.container(horizontal=True, vertical_alignment="center"):
        explanation = st.container()
        split, subset, priors = _options(model)
    with explanation:
        note(f"The test hides where some posts were written, and guesses it. It takes {_HELD_OUT[split]}.")
    cost = "It takes over a dozen fits." if priors else "It takes longer than the fit did."
    scores = on_request(
        model.unedited(), "Test locating", cost, evaluate_locations, split=split, priors=priors
    )
    if scores is None:
        return
    methods = of_subset(scores.methods, subset)
    if methods.empty:
        st.info(
            "None of the tested posts is of this sort. Choose “All posts” under Options.",
            icon=":material/info:",
        )
        return
    _verdict(methods.set_index("method"))
    arguments = {"split": split, "subset": subset, "priors": priors}
    ranking, calibration = st.columns([3, 2], gap="medium")
    with ranking:
        note("Each method's score: 1 if the true place always comes first, ½ if always second.")
        show_figure(model, figures.location_methods, arguments, grows=0.25)
    with calibration:
        note("On the dotted line, the top place for a text alone is right as often as it says.")
        show_figure(model, figures.location_calibration, arguments, grows=0.25)
    with st.expander("Details: all measures, significance and example posts", "detail" in st.query_params):
        _details(model, scores, methods)


def _options(model: OpenModel) -> tuple[str, str, bool]:
    with st.popover("Options", icon=":material/tune:"):
        note("Which posts to test on")
        splits = {name: label for name, label in _SPLITS.items() if name != "time" or model.has_times}
        split = switch("split", splits, "author")
        note("A check-in names its own place, as in “I'm at the station”, and so is easy.")
        subset = switch("subset", SUBSETS, "no_check_ins")
        priors = model.info["kind"] == "stbtm" and st.toggle(
            "Search the priors",
            key="search-priors",
            persist_state="session",
            help="Tunes equation 40 of Qu et al. as their paper does. Each setting that is tried takes a fit.",
        )
    return split, subset, priors


def _verdict(methods: pd.DataFrame) -> None:
    ours, bayes, majority = (methods.loc[name] for name in (TYPED, "naive_bayes_handles", "majority"))
    sentence(
        "From the text alone, as if you typed it, the model puts ",
        strong(percent(ours["top_1"])),
        f" of {counted(int(ours['posts']), 'unseen post')} in the right place (95% interval: "
        f"{percent(ours['top_1_low'])} to {percent(ours['top_1_high'])}). Always naming the busiest place gets ",
        strong(percent(majority["top_1"])),
        f", and plain counting of words and handles {percent(bayes['top_1'])}.",
    )
    if pd.notna(ours["median_km"]) and pd.notna(majority["median_km"]):
        note(
            f"Half of its answers lie within {max(ours['median_km'], 1):,.0f} km of the post, and "
            f"{percent(ours['within_161_km'])} within 161 km (100 miles). For the busiest place, those are "
            f"{max(majority['median_km'], 1):,.0f} km and {percent(majority['within_161_km'])}."
        )


def _details(model: OpenModel, scores: LocationScores, methods: pd.DataFrame) -> None:
    detail = switch("detail", _DETAILS | ({"priors": "Priors"} if len(scores.priors) else {}), "methods")
    if detail == "posts":
        _surest_posts(model, scores.outcomes)
    else:
        _table(methods if detail == "methods" else getattr(scores, detail))
    fold = scores.folds.iloc[0]
    note(
        "" if detail == "methods" else "This view ignores the choice about check-ins. ",
        f"Each method ranks {counted(fold['places'], 'place')}. Tested posts from any other place count as "
        f"misses: there are {fold['unseen_place_posts']:,}.",
    )


def _surest_posts(model: OpenModel, outcomes: pd.DataFrame) -> None:
    ours = outcomes[(outcomes["method"] == TYPED) & ~outcomes["check_in"]]
    ours = ours.sort_values("probability", ascending=False).drop_duplicates(["author_group", "right"])
    for column, right in zip(st.columns(2, gap="medium"), (True, False), strict=True):
        rows = ours.loc[ours["right"] == right, "post"].to_numpy()[:POSTS_SHOWN]
        with column:
            title = f"Surest and {'right' if right else 'wrong'}, without check-ins"
            post_list(model, title, model.ask(posts_at, rows.tolist()), height=360)


def _table(table: pd.DataFrame) -> None:
    table = table.drop(columns="fold", errors="ignore").dropna(axis="columns", how="all")
    named = {name: full_names(table[name], METHOD_NAMES) for name in ("method", "against") if name in table}
    numbers = {
        name: st.column_config.NumberColumn(heading, format=style, help=meaning)
        for name, (heading, style, meaning) in _COLUMNS.items()
    }
    headings = {name: name.capitalize() for name in table.columns}
    st.dataframe(
        table.assign(**named),
        hide_index=True,
        height="content",
        column_config=headings | numbers,
        placeholder="",
    )
