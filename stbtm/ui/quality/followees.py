"""How well the model finds followees that were hidden from it."""

import pandas as pd
import streamlit as st

from stbtm.charts.wording import counted
from stbtm.evaluation import figures
from stbtm.evaluation.charts import FOLLOWEE_NAMES, full_names
from stbtm.evaluation.followees import followee_results
from stbtm.people.recommend import follow_count
from stbtm.ui.background import on_request
from stbtm.ui.choices import switch
from stbtm.ui.figures import show_figure
from stbtm.ui.frame import missing
from stbtm.ui.open_model import OpenModel
from stbtm.ui.text import note, sentence, strong

_DETAILS = {
    "methods": "All measures",
    "by_neighbours": "By K",
    "kappa": "Choosing K",
    "tests": "Significance",
}
_COLUMNS = {
    "neighbours": st.column_config.NumberColumn("K", help="How many nearest followees are compared."),
    "mean_rank": st.column_config.NumberColumn("Mean rank", format="%.1f", help="Lower is better."),
    "mrr": st.column_config.NumberColumn("Score (MRR)", format="%.3f", help="The mean of 1 / rank."),
    "paper_mrr": st.column_config.NumberColumn(
        "Qiu's MRR", format="%.3f", help="The mean of 1 / a user's mean rank."
    ),
    "kappa": st.column_config.NumberColumn(
        format="%.2f", help="Does a tight set of followees go with a good rank?"
    ),
    "effect": st.column_config.NumberColumn(
        format="%.2f", help="From −1 to 1. Above 0, the method is ahead."
    ),
    "p": st.column_config.NumberColumn(
        format="%.1e", help="Wilcoxon's signed-rank test over users, two-sided."
    ),
}


def show_followees(model: OpenModel) -> None:
    if not model.has_authors:
        missing(
            "These posts have no authors, so there is nobody to follow.",
            "Fit a file with a column of authors.",
        )
    edge = (
        "account that they follow"
        if model.ask(follow_count)
        else "account that they replied to, retweeted or mentioned"
    )
    note(
        f"For every user, the test hides one {edge} among up to 1,000 other authors, and asks each method to "
        "find it. It does so ten times."
    )
    results = on_request(model, "Test recommending", "It takes three fits with 80 topics.", followee_results)
    if results is None:
        return
    tables, neighbours = results
    users = switch("users", figures.USERS, "all")
    methods = figures.followee_table(tables, users)
    if methods.empty:
        st.info("No tested user is in this group.", icon=":material/info:")
        return
    ours = methods.set_index("method").loc["best"]
    sentence(
        f"For {counted(int(ours['users']), 'user')}, this model puts the hidden account at rank ",
        strong(f"{ours['mean_rank']:.0f}"),
        " on average, where 1 is best.",
    )
    ranking, curves = st.columns(2, gap="medium")
    with ranking:
        note("Each method's score: 1 if the hidden account always comes first, ½ if always second.")
        show_figure(model, figures.followee_methods, {"among": users}, grows=0.25)
    if users in figures.CURVES:
        with curves:
            note("The share of users whose hidden accounts rank at least this well.")
            show_figure(model, figures.followee_ranks, {"among": users}, grows=0.25)
    with st.expander("Details: all measures and significance", "detail" in st.query_params):
        detail = switch("detail", _DETAILS, "methods")
        _table(methods if detail == "methods" else tables[detail])
        note(
            f"The methods of Qiu et al. compare the K = {neighbours} nearest followees, as Cohen's kappa chose."
        )


def _table(table: pd.DataFrame) -> None:
    names = {name: full_names(table[name], FOLLOWEE_NAMES) for name in ("method", "against") if name in table}
    headings = {name: name.replace("_", " ").capitalize() for name in table}
    st.dataframe(table.assign(**names), hide_index=True, column_config=headings | _COLUMNS)
