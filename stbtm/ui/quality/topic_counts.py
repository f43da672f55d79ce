"""How many topics these posts bear."""

import pandas as pd
import streamlit as st

from stbtm import InputError
from stbtm.evaluation.charts import count_chart
from stbtm.evaluation.choosing import advice, choose_topics, parse_counts, usual_counts, usual_rounds
from stbtm.ui.actions import model_button
from stbtm.ui.background import on_request
from stbtm.ui.choices import choose, shown_model_id
from stbtm.ui.figures import show_chart
from stbtm.ui.open_model import OpenModel
from stbtm.ui.session import current_workspace
from stbtm.ui.text import note, problem, sentence, strong
from stbtm.workspace.workspace import FIT

# Each measure's heading, meaning and format.
_MEASURES = {
    "gain": ("Gain", "how much topics help on unseen posts; the best is 100%.", ".0%"),
    "capped_npmi": ("Coherence", "how often a topic's top words share a post; higher reads better.", ".2f"),
    "diversity": (
        "Diversity",
        "the share of top words that are distinct; it falls as topics overlap.",
        ".0%",
    ),
}


def show_topic_counts(model: OpenModel) -> None:
    fitted = model.info["fitted_posts"]
    typed = st.text_input(
        "Counts to try",
        st.query_params.get("counts", ", ".join(map(str, usual_counts(fitted)))),
        key="counts-typed",
        persist_state="session",
        on_change=lambda: choose("counts", st.session_state["counts-typed"]),
        width=420,
    )
    try:
        counts = tuple(parse_counts(typed))
    except InputError as error:
        problem(error)
        return
    rounds = usual_rounds(fitted)
    note(
        f"Each count is fitted {rounds} times, each time without another tenth of the posts, and tested on "
        f"that tenth's words. The open model has {len(model.topic_ids)} topics."
    )
    cost = f"It takes {len(counts) * rounds} fits."
    table = on_request(model.unedited(), "Compare the counts", cost, choose_topics, counts=counts)
    if table is None:
        return
    sentence(advice(table))
    _offer_a_fit(table)
    for column, (measure, (heading, meaning, style)) in zip(
        st.columns(3, gap="medium"), _MEASURES.items(), strict=True
    ):
        with column:
            note(strong(heading), f": {meaning}")
            figure = count_chart(table, measure, style)
            drawn = table[["topics", measure, "recommended", "in_range"]]
            show_chart(figure, f"{heading} for each count of topics", data=drawn)
    headings = {name: name.replace("_", " ").capitalize() for name in table} | {
        "perplexity": st.column_config.NumberColumn("Perplexity", format="%.1f", help="Lower is better."),
        "margin": st.column_config.NumberColumn(
            "Margin", format="percent", help="Two gains can differ by this much by chance."
        ),
    }
    numbers = {
        measure: st.column_config.NumberColumn(heading, format="percent" if "%" in style else "%.3f")
        for measure, (heading, _, style) in _MEASURES.items()
    }
    st.dataframe(table, hide_index=True, column_config=headings | numbers)


def _offer_a_fit(table: pd.DataFrame) -> None:
    workspace = current_workspace()
    with st.container(horizontal=True, vertical_alignment="center"):
        for row in table[table["in_range"]].itertuples():
            if model_button(
                f"Fit {row.topics} topics",
                f"once-fit-{row.topics}",
                type="primary" if row.recommended else "secondary",
                disabled=workspace.jobs.running(FIT),
            ):
                workspace.start_refit(shown_model_id(), topics=int(row.topics))
                st.rerun()
        note("This makes a new model, and keeps the open one.")
