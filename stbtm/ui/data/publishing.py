"""The Data page's exports, report and shareable model. Each is made only when asked for."""

import streamlit as st

from stbtm import InputError, Model
from stbtm.charts.wording import counted
from stbtm.privacy.words import LEAST_AUTHORS
from stbtm.publishing.export import FORMATS, export, tables_of
from stbtm.publishing.report import report
from stbtm.publishing.sharing import require_selected, shareable
from stbtm.ui.actions import present_model
from stbtm.ui.choices import unchoose
from stbtm.ui.downloads import Writer, offer_file
from stbtm.ui.filtering import FILTER, chosen_counting, chosen_filter
from stbtm.ui.pins import pin_list
from stbtm.ui.text import note, problem

_FORMAT_NAMES = dict(zip(FORMATS, ("CSV", "Excel", "Parquet", "GeoJSON"), strict=True))
_POOLING = f"Places with under {LEAST_AUTHORS} authors are pooled."
_CONTENTS = {
    "posts": "Each post with its own columns, its topic and how sure that is. It names authors and places.",
    "topics": "Each topic's label, size, words and behaviors.",
    "bursts": "Each burst's time, size, words and place.",
    "authors": "Each author's handle, posts and behaviors.",
    "places": f"Each topic's share in each place. {_POOLING}",
    "labels": "Each post that you labelled, with its text and your answer, whatever the filter.",
}


def publish_controls(model: Model) -> None:
    note("These make files of the open model, for you to keep or pass on. Nothing is put online.")
    try:
        model = chosen_counting(model).filtered(chosen_filter())
        require_selected(model)
    except InputError as error:
        problem(error)
        st.button("Clear the filter", on_click=unchoose, args=(FILTER,))
        return
    if model.filters:
        with st.container(horizontal=True, vertical_alignment="center"):
            note(
                f"A filter is on: these files hold only its {counted(len(model.posts), 'post')}, "
                f"of {model.fit.corpus.posts:,}."
            )
            st.button("Clear the filter", on_click=unchoose, args=(FILTER,))
    whole = present_model()

    def present() -> Model:
        return whole().counting(model.settings.counting).filtered(*model.filters)

    with st.container(border=True):
        tables, reporting, sharing = st.tabs(["Export", "Report", "Share"])
    with tables:
        with st.container(horizontal=True):
            table = st.selectbox("Table", tables_of(model), format_func=str.capitalize)
            mapped = table == "places" and model.has_coordinates
            formats = [each for each in FORMATS if mapped or each != "geojson"]
            ending = st.selectbox("Format", formats, format_func=_FORMAT_NAMES.__getitem__)
        note(_CONTENTS[table])
        _offer(model, "table", f"{table}.{ending}", lambda path: export(present(), path, table))
    with reporting:
        note(f"One web page that works offline, with no handles and no exact coordinates. {_POOLING}")
        quotes = not model.is_shared and st.checkbox(
            "Quote typical posts", help="A search for a post's words can find its author."
        )
        offensive = st.checkbox("Show offensive words")
        name = f"report{' with quotes' * quotes}{' unmasked' * offensive}.html"
        _offer(model, "report", name, lambda path: report(present(), path, quotes, offensive))
        pin_list(model)
    with sharing:
        note(f"A copy of the model without posts' texts, authors or exact times. {_POOLING}")
        _offer(model, "copy", "shared.stbtm", lambda path: shareable(present()).save(path))


def _offer(model: Model, noun: str, name: str, write: Writer) -> None:
    # The model's name may hold a handle, and the report and the copy are for others.
    own = model.settings.name[:60] if noun == "table" else ""
    prefix = f"{own}{' synthetic' * model.settings.synthetic}{' filtered' * bool(model.filters)}"
    offer_file(model, noun, f"{prefix} {name}".strip(), write)
