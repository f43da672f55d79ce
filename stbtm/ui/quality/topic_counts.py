"""How many topics these posts bear."""

import streamlit as st

from stbtm import InputError
from stbtm.evaluation.charts import count_chart
from stbtm.evaluation.choosing import COUNTS, ENOUGH_GAIN, advice, choose_topics, parse_counts
from stbtm.ui.background import on_request
from stbtm.ui.choices import choose
from stbtm.ui.figures import show_chart
from stbtm.ui.open_model import OpenModel
from stbtm.ui.text import note, problem, sentence, strong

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
    typed = st.text_input(
        "Counts to try",
        st.query_params.get("counts", ", ".join(map(str, COUNTS))),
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
    note(
        "Each count is fitted without the same tenth of the posts. "
        f"The open model has {len(model.topic_ids)} topics."
    )
    cost = f"It takes {len(counts)} fits."
    table = on_request(model.unedited(), "Compare the counts", cost, choose_topics, counts=counts)
    if table is None:
        return
    sentence(advice(table))
    for column, (measure, (heading, meaning, style)) in zip(
        st.columns(3, gap="medium"), _MEASURES.items(), strict=True
    ):
        with column:
            note(strong(heading), f": {meaning}")
            figure = count_chart(table, measure, style, ENOUGH_GAIN if measure == "gain" else None)
            show_chart(figure, f"{heading} for each count of topics", data=table[["topics", measure]])
    headings = {name: name.capitalize() for name in table} | {
        "perplexity": st.column_config.NumberColumn("Perplexity", format="%.1f", help="Lower is better.")
    }
    numbers = {
        measure: st.column_config.NumberColumn(heading, format="percent" if "%" in style else "%.3f")
        for measure, (heading, _, style) in _MEASURES.items()
    }
    st.dataframe(table, hide_index=True, column_config=headings | numbers)
