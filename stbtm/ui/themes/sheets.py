"""Labels as files: to keep, or to have posts coded elsewhere."""

from collections.abc import Callable
from typing import BinaryIO

import pandas as pd
import streamlit as st

from stbtm.publishing.spreadsheets import as_csv
from stbtm.themes.labelling import blank_sheet
from stbtm.ui.actions import present_model, save_change
from stbtm.ui.choices import shown_model_id, subject_id
from stbtm.ui.file_drop import file_drop, on_disk
from stbtm.ui.filtering import chosen_counting, chosen_filter
from stbtm.ui.open_model import OpenModel
from stbtm.ui.presenting import presented_name
from stbtm.ui.text import note
from stbtm.workspace.files import safe_file_name

_MOST_POSTS = 10_000  # of a sheet


def sheet_controls(model: OpenModel, subject: int | str, check: bool) -> None:
    present, chosen = present_model(), chosen_filter()
    counting = chosen_counting(present()).settings.counting
    name = presented_name(subject[:60]) if isinstance(subject, str) else f"topic {subject}"
    purpose = "check" if check else "teach"

    def download(label: str, file: str, table: Callable[[], pd.DataFrame]) -> None:
        file = safe_file_name(f"{name} {file}.csv")
        st.download_button(
            label, lambda: as_csv(table()), file, "text/csv", on_click="ignore", icon=":material/download:"
        )

    def keep(file: str, content: BinaryIO) -> None:
        with on_disk(file, content) as path:
            save_change(lambda real: real.with_labels(subject, path, check))
        st.toast("The labels are saved.")

    with st.popover("Spreadsheet", icon=":material/table:", key="label-files"), st.container(width=440):
        note(
            "To label in a spreadsheet, download the next posts, write yes or no in the column “label”, and upload it."
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            n = st.number_input("Posts", 1, _MOST_POSTS, 200 if check else 50, step=50, width=140)
            download(
                "Download a sheet",
                f"to {purpose}",
                lambda: blank_sheet(present().counting(counting).filtered(chosen), subject, n, check),
            )
        download(
            "Download the labels so far",
            f"{purpose}ing labels",
            lambda: present().coded_posts(subject).query(f"check == {check}"),
        )
        file_drop("Upload labels", f"labels-{shown_model_id()}-{subject_id(subject)}-{purpose}", keep)
