"""Which column holds what, for each layout among the uploaded files: what was found, why, and the user's changes."""

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from stbtm.charts.wording import counted
from stbtm.errors import AmbiguousInput
from stbtm.reading import Preview, preview
from stbtm.reading.layouts import FileLayout, columns_by_layout, find_layouts
from stbtm.reading.options import Columns
from stbtm.roles import Role, with_roles
from stbtm.ui.data.reading_options import kept
from stbtm.ui.presenting import presented_name, shown
from stbtm.ui.text import note, sentence, strong

FIELD_LABELS = {
    "text": "Text (required)",
    "title": "Title",
    "user": "Author",
    "time": "Time",
    "behavior": "Behavior",
    "lat": "Latitude",
    "lon": "Longitude",
    "coordinates": "Coordinates",
    "place": "Place name",
    "id": "Post id",
}
_NOUNS = {field: label.lower() for field, label in FIELD_LABELS.items()} | {
    "text": "text",
}
_HELP = {
    "title": "A headline, which is read together with the text.",
    "behavior": "Whether a post is a retweet, a reply or a mention. Without a column, the text tells.",
    "coordinates": "For files with latitude and longitude in one column.",
    "id": "Rows with the same id are read once.",
}
_IN_A_ROW = 5
_NAMED_FILES = 3
_NO_COLUMN = ""  # as a choice is kept, where None is no choice


def choose_columns(paths: list[Path], version: str, reading: dict[str, Any]) -> tuple[Columns, Preview]:
    """The option `columns` for all the files, and the first rows of the layout that is shown."""
    layouts = _layouts(paths, version, **reading)
    open_layouts = [layout for layout in layouts if layout.format]
    if not open_layouts:
        return {}, _preview(paths, version, None, **reading)  # which names the cause
    choices = [_choices(layout, version) for layout in layouts]
    columns = columns_by_layout(layouts, choices)

    def preview_of(layout: FileLayout) -> Preview:
        return _preview(paths, version, layout.files, columns=columns or None, **reading)

    asking = next((each for each in layouts if each.is_in_doubt and _doubt(preview_of(each))), None)
    layout = _pick_layout(open_layouts, asking, version)
    first_rows = preview_of(layout)
    is_read = [_is_read(each, chosen) for each, chosen in zip(layouts, choices, strict=True)]
    is_passed_over = any(is_read) and not is_read[layouts.index(layout)]
    mapping = {} if is_passed_over else first_rows.mapping
    if not is_passed_over and (doubt := _doubt(first_rows)):
        _ask(doubt, layout, version)
    _fields(first_rows.available, mapping, layout, version)
    if mapping:
        _explain(first_rows.reasons)
    if any(is_read):
        _name_passed_files([each for each, read in zip(layouts, is_read, strict=True) if not read])
    return columns, replace(first_rows, posts=None, question=None) if is_passed_over else first_rows


def as_given(raw: pd.DataFrame) -> pd.DataFrame:
    """A column's name says nothing here of what it holds."""
    return shown(with_roles(raw, **dict.fromkeys(raw.columns, Role.UNKNOWN)))


@st.cache_data(max_entries=4, show_spinner="Looking at the files")
def _layouts(paths: list[Path], version: str, **reading: Any) -> list[FileLayout]:
    return find_layouts(paths, **reading)


@st.cache_data(max_entries=32, show_spinner="Reading the first rows")
def _preview(paths: list[Path], version: str, files: list[str] | None, **reading: Any) -> Preview:
    return preview(paths, files=files, **reading)


def _key(field: str, layout: FileLayout, version: str) -> str:
    """By its columns, so that a choice outlasts the removal of a file."""
    return str(kept(f"column-{field}-{layout.mark}", version)["key"])


def _choices(layout: FileLayout, version: str) -> dict[str, str | None]:
    """The fields whose column the user changed; None leaves a field out."""
    chosen = {field: st.session_state.get(_key(field, layout, version)) for field in FIELD_LABELS}
    return {field: column or None for field, column in chosen.items() if column is not None}


def _choose(field: str, column: str | None, layout: FileLayout, version: str) -> None:
    found = layout.mapping.get(field)
    is_as_found = column == found and not layout.is_in_doubt
    st.session_state[_key(field, layout, version)] = None if is_as_found else column or _NO_COLUMN


def _is_read(layout: FileLayout, chosen: dict[str, str | None]) -> bool:
    return not layout.passed_over if "text" not in chosen else chosen["text"] is not None


def _doubt(first_rows: Preview) -> AmbiguousInput | None:
    return first_rows.doubt if first_rows.question == "columns" else None


def _files(names: list[str], most: int = 1) -> str:
    others = f" and {counted(len(names) - most, 'other file')}" if names[most:] else ""
    return ", ".join(map(presented_name, names[:most])) + others


def _pick_layout(layouts: list[FileLayout], asking: FileLayout | None, version: str) -> FileLayout:
    if len(layouts) == 1:
        return layouts[0]
    labels = {
        each.mark: f"{number}. {_files(each.files)} ({each.format})" for number, each in enumerate(layouts, 1)
    }
    key, asked = f"{version}-layout", f"{version}-layout-asked"
    if asking and st.session_state.get(asked) != asking.mark:
        st.session_state[key] = st.session_state[asked] = asking.mark
    mark = st.selectbox(
        f"The files come in {len(layouts)} layouts, each with its own columns. Show those of",
        list(labels),
        format_func=labels.__getitem__,
        key=key,
    )
    return next(each for each in layouts if each.mark == mark)


def _ask(doubt: AmbiguousInput, layout: FileLayout, version: str) -> None:
    field = str(doubt.field)
    with st.container(border=True, gap="xsmall"):
        sentence(strong(f"Which column holds the {_NOUNS.get(field, field)}?"))
        cells = st.columns(min(len(doubt.candidates), _IN_A_ROW))
        for cell, (name, values) in zip(cells, doubt.candidates.items(), strict=False):
            cell.dataframe(as_given(pd.DataFrame({name: values})), hide_index=True, row_height=28)
            key = f"{version}-answer-{name}"
            cell.button("This one", key=key, on_click=_choose, args=(field, name, layout, version))
        if field != "text":
            st.button("None of them", type="tertiary", on_click=_choose, args=(field, None, layout, version))


def _fields(available: list[str], mapping: dict[str, str], layout: FileLayout, version: str) -> None:
    """The boxes show the mapping as it now is, as one choice can change what the other fields get."""
    options = [None, *dict.fromkeys([*available, *mapping.values()])]
    boxes = st.container(key="column-boxes")
    for field, label in FIELD_LABELS.items():
        key = f"{version}-box-{field}-{layout.mark}"
        st.session_state[key] = mapping.get(field)
        boxes.selectbox(
            label,
            options,
            format_func=lambda name: name or "(none)",
            placeholder="(none)",
            help=_HELP.get(field),
            key=key,
            on_change=lambda field=field, key=key: _choose(field, st.session_state[key], layout, version),
        )


def _explain(reasons: dict[str, str]) -> None:
    alike: dict[str, list[str]] = {}
    for field in filter(reasons.__contains__, FIELD_LABELS):
        alike.setdefault(reasons[field], []).append(_NOUNS[field])
    parts = [(strong(", ".join(nouns).capitalize()), f": {reason}. ") for reason, nouns in alike.items()]
    note("Why these columns? ", *chain.from_iterable(parts))


def _name_passed_files(layouts: list[FileLayout]) -> None:
    if names := [name for layout in layouts for name in layout.files]:
        mend = " To read a file after all, show its layout and choose its text." * any(
            each.format for each in layouts
        )
        note("No posts were found in ", strong(_files(names, _NAMED_FILES)), f".{mend}")
