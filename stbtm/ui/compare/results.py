"""How the views of Compare name a topic or theme, and show a figure and a table."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from stbtm.charts.drawing import Figure
from stbtm.publishing.spreadsheets import as_csv
from stbtm.ui.figures import show_figure
from stbtm.ui.open_model import OpenModel
from stbtm.ui.text import Html, note, strong, topic_mention

_MOST_ROWS = 5_000
_INTERVAL = "An end of the 95% interval."
# A column's heading and help.
_COLUMNS = {
    "label": ("Name", None),
    "total": ("Out of", "All the group's posts that have a topic."),
    "mean": ("Average", None),
    "term": ("Comparison", None),
    "reference": ("Against", None),
    "estimate": ("Difference", "Of the two shares."),
    "low": ("At least", _INTERVAL),
    "high": ("At most", _INTERVAL),
    "p": ("p", "How often chance alone would give so large a difference."),
    "p_adjusted": (
        "p, corrected",
        "Allows for the number of comparisons. Under 0.05, chance is an unlikely cause.",
    ),
    "score": ("Score", "The difference in standard errors. Above 0, the word is typical of the first group."),
    "first_rate": ("First: uses", "In 1,000 words."),
    "second_rate": ("Second: uses", "In 1,000 words."),
    "first_authors": ("First: authors", None),
    "second_authors": ("Second: authors", None),
}


def subject_mention(model: OpenModel, row: Any) -> Html:
    """Of a row with `topic` and `label`. Beside themes, a topic's id may have become text."""
    by_id = {str(topic): topic for topic in model.labels}
    is_topic = str(row["topic"]) in by_id and row["topic"] != row["label"]
    return topic_mention(model, by_id[str(row["topic"])]) if is_topic else strong(row["label"])


def show_explained(
    model: OpenModel, figure: Figure, arguments: Mapping[str, Any], grows: float = 0
) -> pd.DataFrame:
    """The figure under its title and note, which say what was picked and left out. Gives the table that it draws."""
    caption = st.container()
    drawing = show_figure(model, figure, arguments, grows=grows)
    axes = [
        f"{way}: {title}. " for way, title in (("Across", drawing.x_title), ("Up", drawing.y_title)) if title
    ]
    with caption:
        note(strong(f"{drawing.title}."), " ", *axes, drawing.note)
    return drawing.table


def show_table(table: pd.DataFrame, name: str) -> None:
    """The download keeps the names that Python gives its columns."""
    shown = table.head(_MOST_ROWS)
    shown = shown.astype(
        {column: "str" for column in shown if shown[column].dtype == object}
    )  # ids beside names
    columns = {column: _column(table, column) for column in table}
    st.dataframe(shown, hide_index=True, column_config=columns, placeholder="")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Download the table",
            lambda: as_csv(table),
            f"{name}.csv",
            "text/csv",
            on_click="ignore",
            icon=":material/table:",
        )
        if len(table) > _MOST_ROWS:
            note(f"These are the first {_MOST_ROWS:,} of its {len(table):,} rows.")


def _column(table: pd.DataFrame, name: str) -> Any:
    heading, meaning = _COLUMNS.get(name, (name.replace("_", " ").capitalize(), None))
    values = table[name]
    if isinstance(values.dtype, pd.DatetimeTZDtype):
        is_days = (values == values.dt.normalize()).all()
        return st.column_config.DatetimeColumn(
            heading, format="YYYY-MM-DD" if is_days else "YYYY-MM-DD HH:mm"
        )
    if name in ("share", "estimate", "low", "high") and {"share", "estimate"} & set(table):
        return st.column_config.NumberColumn(heading, help=meaning, format="percent", step=0.0001)
    if name in ("p", "p_adjusted"):
        return st.column_config.NumberColumn(heading, help=meaning, format="%.4f")
    return st.column_config.Column(heading, help=meaning)
