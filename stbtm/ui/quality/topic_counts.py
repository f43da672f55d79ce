"""How many topics these posts bear."""

import pandas as pd
import streamlit as st

from stbtm import InputError
from stbtm.evaluation import figures
from stbtm.evaluation.choosing import advice, choose_topics, parse_counts, usual_counts, usual_rounds
from stbtm.evaluation.figures import COUNT_MEASURES
from stbtm.ui.actions import model_button
from stbtm.ui.background import on_request
from stbtm.ui.choices import choose, shown_model_id
from stbtm.ui.figures import show_figure
from stbtm.ui.open_model import OpenModel
from stbtm.ui.session import current_workspace
from stbtm.ui.text import note, problem, sentence, strong
from stbtm.workspace.workspace import FIT


def show_topic_counts(model: OpenModel) -> None:
    fitted = model.info["fitted_posts"]
    typed = st.text_input(
        "Numbers of topics to try",
        st.query_params.get("counts", ", ".join(map(str, usual_counts(fitted)))),
        key="counts-typed",
        persist_state="session",
        on_change=lambda: choose("counts", st.session_state["counts-typed"]),
        width=340,
    )
    try:
        counts = parse_counts(typed)
    except InputError as error:
        problem(error)
        return
    rounds = usual_rounds(fitted)
    note(
        f"Each number is fitted {rounds} times, each time without another tenth of the posts, and tested on "
        f"that tenth's words. The open model has {len(model.topic_ids)} topics."
    )
    cost = f"It takes {len(counts) * rounds} fits."
    table = on_request(model.unedited(), "Compare the numbers", cost, choose_topics, counts=counts)
    if table is None:
        return
    sentence(advice(table))
    _offer_a_fit(table)
    for column, (measure, (heading, meaning, _)) in zip(
        st.columns(3, gap="medium"), COUNT_MEASURES.items(), strict=True
    ):
        with column:
            note(strong(heading), f": {meaning}")
            show_figure(
                model, figures.choose_topics, {"counts": counts, "measure": measure}, key=heading, grows=0.5
            )
    headings = {name: name.replace("_", " ").capitalize() for name in table} | {
        "perplexity": st.column_config.NumberColumn("Perplexity", format="%.1f", help="Lower is better."),
        "margin": st.column_config.NumberColumn(
            "Margin", format="percent", help="Two numbers' predictions can differ by this much by chance."
        ),
    }
    numbers = {
        measure: st.column_config.NumberColumn(heading, format="percent" if "%" in style else "%.3f")
        for measure, (heading, _, style) in COUNT_MEASURES.items()
    }
    with st.expander("All measures"):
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
