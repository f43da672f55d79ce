"""Reading labels that were given elsewhere, as spreadsheets save them."""

import re
from typing import Any

import pandas as pd

from stbtm.errors import InputError
from stbtm.model.selection import Selection
from stbtm.reading.fields import list_columns
from stbtm.reading.side_tables import read_table

_OTHER_MODEL = "Import labels into the model that they came from, with their rows and texts unchanged."
_LABELS = {
    **dict.fromkeys(("yes", "y", "true", "1", "1.0"), True),
    **dict.fromkeys(("no", "n", "false", "0", "0.0"), False),
}


def as_label(value: Any, row: int) -> bool:
    label = _LABELS.get(str(value).strip().lower())
    if label is None:
        raise InputError(
            f"The post in row {row} has {value!r} where yes or no belongs. 1, 0, true and false do too."
        )
    return label


def read_sheet(model: Selection, subject: int | str, source: Any, check: bool) -> dict[bool, dict[int, bool]]:
    """The labels that teach (False) and those that check (True), by row. One bad row refuses them all."""
    sheet = _filled_in(source, subject)
    rows = pd.to_numeric(sheet["row"], errors="coerce")
    if not (is_row := rows.between(0, model.fit.corpus.posts - 1) & (rows % 1 == 0)).all():
        raise InputError(f"This model has no post in row {sheet['row'][~is_row].iloc[0]!r}. {_OTHER_MODEL}")
    sheet["row"] = rows.astype(int)
    texts = model.fit.store.take(sheet["row"].to_numpy(), ["text"])["text"].fillna("")
    labels: dict[bool, dict[int, bool]] = {}
    for post, text in zip(sheet.to_dict("records"), texts, strict=True):
        row = post["row"]
        if _bare(post["text"]) != _bare(text):
            raise InputError(f"The text of row {row} is not that of the model's post. {_OTHER_MODEL}")
        label, checks = as_label(post["label"], row), as_label(post.get("check") or check, row)
        if check and not checks:
            raise InputError(f"The post in row {row} was chosen to teach, not at random, so it cannot check.")
        if labels.setdefault(checks, {}).setdefault(row, label) != label:
            raise InputError(f"The post in row {row} is labelled both yes and no. Keep one.")
    return labels


def _filled_in(source: Any, subject: int | str) -> pd.DataFrame:
    """The subject's rows that have a label."""
    sheet = read_table(source, "row").fillna("").rename(columns=lambda name: name.strip().lower())
    if not {"row", "text", "label"} <= set(sheet) or sheet.columns.has_duplicates:
        raise InputError(
            f"Labels need the columns row, text and label, once each. {list_columns(list(sheet))}"
        )
    if "subject" in sheet:
        sheet = sheet[sheet["subject"].map(_bare).isin(["", _bare(str(subject))])]
    sheet = sheet[sheet["label"].str.strip() != ""]
    if sheet.empty:
        raise InputError(f"The table has no label for {subject!r}. Write yes or no in its column label.")
    return sheet


def _bare(text: str) -> str:
    """Without what a spreadsheet may change: spaces, control characters, and the apostrophe before a formula."""
    return re.sub(r"[\s\x00-\x1f]", "", text).lstrip("'")
