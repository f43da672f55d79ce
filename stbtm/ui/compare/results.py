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
_PERCENT = st.column_config.NumberColumn(format="percent", step=0.0001)
_CHANCE = st.column_config.NumberColumn(format="%.4f")


def subject_mention(model: OpenModel, row: Any) -> Html:
    """Of a row with `topic` and `label`. Beside themes, a topic's id may have become text."""
    by_id = {str(topic): topic for topic in model.labels}
    is_topic = str(row["topic"]) in by_id and row["topic"] != row["label"]
    return topic_mention(model, by_id[str(row["topic"])]) if is_topic else strong(row["label"])


def show_explained(model: OpenModel, figure: Figure, arguments: Mapping[str, Any]) -> pd.DataFrame:
    """The figure under its title and note, which say what was picked and left out. Gives the table that it draws."""
    caption = st.container()
    drawing = show_figure(model, figure, arguments)
    axes = [
        f"{way}: {title}. " for way, title in (("Across", drawing.x_title), ("Up", drawing.y_title)) if title
    ]
    with caption:
        note(strong(f"{drawing.title}."), " ", *axes, drawing.note)
    return drawing.table


def show_table(table: pd.DataFrame, name: str) -> None:
    """Under the names that Python and the download give its columns."""
    shown = table.head(_MOST_ROWS)
    shown = shown.astype(
        {column: "str" for column in shown if shown[column].dtype == object}
    )  # ids beside names
    in_shares = ("share", "estimate", "low", "high") if {"share", "estimate"} & set(table) else ()
    formats = dict.fromkeys(in_shares, _PERCENT) | dict.fromkeys(("p", "p_adjusted"), _CHANCE)
    for column, times in table.select_dtypes("datetimetz").items():
        is_days = (times == times.dt.normalize()).all()
        formats[column] = st.column_config.DatetimeColumn(
            format="YYYY-MM-DD" if is_days else "YYYY-MM-DD HH:mm"
        )
    st.dataframe(shown, hide_index=True, column_config=formats, placeholder="")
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
