"""The Data page's models: describe, open, download, upload, and go on with a fit that was stopped."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import BinaryIO

import streamlit as st

from stbtm import InputError, Model
from stbtm.charts.wording import counted, period_name
from stbtm.corpus.periods import periods_spanned
from stbtm.model.summary import origin_in_words
from stbtm.ui.actions import ignore_second_clicks, present_model
from stbtm.ui.choices import shown_model_id
from stbtm.ui.data.fitting_options import METHODS
from stbtm.ui.downloads import is_too_large_to_download, offer_file
from stbtm.ui.file_drop import file_drop, on_disk
from stbtm.ui.frame import open_model
from stbtm.ui.navigation import page
from stbtm.ui.presenting import is_presenting, presented_name, presented_text
from stbtm.ui.session import is_visitor
from stbtm.ui.text import note, problem, sentence, strong
from stbtm.ui.topics.basis import basis_of_topics
from stbtm.workspace.files import safe_file_name
from stbtm.workspace.fits import UnfinishedFit
from stbtm.workspace.library import SavedModel, save_whole
from stbtm.workspace.workspace import FIT, Workspace


def model_shelf(workspace: Workspace) -> Model | None:
    """Gives the open model, if it can be read."""
    st.subheader("The open model", anchor=False)
    card = st.container(border=True, gap="xsmall")
    others = [saved for saved in [*workspace.saved_models(), None] if saved != workspace.opened()]
    if others:
        st.subheader("Other models", anchor=False)
        with st.container(border=True, height=200 if len(others) > 3 else "content"):
            for saved in others:
                _shelf_row(workspace, saved)
    file_drop("Open a saved model (.stbtm)", "model", workspace.add_model_file)
    if not is_visitor():
        note("A very large model need not be uploaded. Start the dashboard with: stbtm app FILE.stbtm")
    ignore_second_clicks()
    # Last, because the demo may keep it waiting.
    with card:
        try:
            model = open_model(workspace)
            _describe(workspace, model)
        except InputError as error:
            problem(error)
            if opened := workspace.opened():
                _ways_out(workspace, opened)
            return None
    return model


def _ways_out(workspace: Workspace, unreadable: SavedModel) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        reopen = unreadable.is_link and unreadable.path.exists() and st.button("Open the file as it is now")
        _delete_button(workspace, unreadable)
    if reopen:
        _try_to_open(lambda: workspace.open_in_place(unreadable.path))


def _describe(workspace: Workspace, model: Model) -> None:
    opened, info = workspace.find(shown_model_id()), model.info
    name = opened.name if opened else "Demo"
    fit = workspace.jobs.latest(FIT)
    if fit and fit.state == "cancelled":
        note("The last fit was cancelled.")
    elif fit and fit.state == "done" and fit.result == opened:
        st.badge("Fitted and saved", icon=":material/check:", color="green")
    sentence(
        strong(presented_name(name)),
        _marks(info["synthetic"], model.is_shared),
        f": {counted(len(model.topic_ids), 'topic')} in {counted(info['posts'], 'post')}.",
    )
    authors = counted(info["authors"], "author") if model.has_authors else "No authors"
    authors = "Without its posts and authors" if model.is_shared else authors
    places = counted(info["places"], "place") if model.has_places else "no places"
    note(f"{authors}, {places}. {_span(model)}")
    if info["kind"] != "stbtm":
        note(f"Method: {METHODS[info['kind']]}.")
    note(basis_of_topics(info))
    if origins := model.settings.origins:
        if is_presenting():
            origins = tuple(replace(each.public(), model=presented_name(each.model)) for each in origins)
        note(*(f"{each} " for each in origin_in_words(origins)))
    if opened and opened.is_link:
        note(f"Read from {presented_name(str(opened.path))}, which is never changed.")
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Explore topics", type="primary" if opened else "secondary", icon=":material/forum:"):
            st.switch_page(page("topics"))
        _download_button(model, safe_file_name(f"{name}.stbtm"))
        if opened:
            _delete_button(workspace, opened)
    if model.has_authors:
        with st.expander("Add a table of authors"):
            note(
                "A row for each author: a column of handles called user, and others to filter and compare by."
            )
            if model.fit.author_table is not None:
                note("The model has: ", strong(", ".join(model.fit.author_table.columns)), ".")
            file_drop("Authors", "authors", partial(_add_authors, workspace, shown_model_id()))


def _marks(synthetic: bool, shared: bool = False) -> str:
    return " (synthetic)" * synthetic + " (shared copy)" * shared


def _download_button(model: Model, file_name: str) -> None:
    present = present_model()
    if is_too_large_to_download(model) or is_visitor():
        offer_file(model, "model", file_name, lambda path: save_whole(present())(path))
        return
    st.download_button(
        "Download",
        lambda: _as_bytes(present()),
        file_name=file_name,
        mime="application/zip",
        on_click="ignore",
        icon=":material/download:",
        help=None if model.is_shared else "The file holds the posts and their authors' names.",
    )


def _add_authors(workspace: Workspace, model_id: str, name: str, content: BinaryIO) -> None:
    with on_disk(name, content) as path:
        workspace.update(lambda model: model.with_authors(path), model_id)


def _delete_button(workspace: Workspace, saved: SavedModel) -> None:
    verb = "Remove" if saved.is_link else "Delete"
    with st.popover(verb, type="tertiary", key=f"delete-{saved.id}"):
        if saved.is_link:
            sentence(
                "Remove ",
                strong(presented_name(saved.name)),
                " from this list, with your edits? Its file stays.",
            )
        else:
            sentence(
                "Delete ",
                strong(presented_name(saved.name)),
                " with its posts and your edits? This cannot be undone.",
            )
        if any(fit.source == saved.id for fit in workspace.unfinished_fits()):
            sentence("Its unfinished refit is discarded too.")
        st.button(
            f"{verb} for good", on_click=workspace.delete, args=(saved,), key=f"delete-for-good-{saved.id}"
        )


def _span(model: Model) -> str:
    if not model.has_times:
        return "No times."
    periods = model.fit.corpus.periods
    first, last = (period_name(periods.starts[end], "day") for end in (0, -1))
    length = counted(periods_spanned(periods.starts, periods.unit), periods.unit)
    return f"{length} from {first} to {last}, time zone {periods.timezone}."


def _as_bytes(model: Model) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.stbtm"
        save_whole(model)(path)
        return path.read_bytes()


def _shelf_row(workspace: Workspace, saved: SavedModel | None) -> None:
    """None stands for the demo."""
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            name, marks = (
                (saved.name, _marks(saved.synthetic, saved.shared)) if saved else ("Demo", _marks(True))
            )
            sentence(strong(presented_name(name)), marks)
            if saved:
                when = datetime.fromisoformat(saved.saved).astimezone()
                note(
                    f"{counted(saved.posts, 'post')}, {counted(saved.topics, 'topic')}, {when:%d %b %H:%M %Z}"
                )
        clicked = st.button("Open", key=f"once-open-{saved.id if saved else 'demo'}")
        if saved:
            _delete_button(workspace, saved)
    if clicked:
        _try_to_open(lambda: workspace.open(saved))


def _try_to_open(opening: Callable[[], None]) -> None:
    try:
        opening()
    except InputError as error:
        problem(error)
    else:
        st.rerun()


def unfinished_fits(workspace: Workspace) -> None:
    if workspace.jobs.running(FIT):
        return
    for fit in workspace.unfinished_fits():
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            with st.container(gap=None):
                sentence(
                    f"The {'fit' if fit.files else 'refit'} of ",
                    strong(presented_name(fit.name)),
                    " is unfinished.",
                )
                note(_request(fit), " ", _way_on(fit))
            st.button(
                "Resume",
                on_click=workspace.resume,
                args=(fit,),
                type="primary",
                icon=":material/play_arrow:",
                key=f"resume-{fit.id}",
            )
            with st.popover("Discard", type="tertiary", key=f"discard-{fit.id}"):
                sentence("Discard its progress, its settings and its copy of any files?")
                discarding = st.button("Discard for good", key=f"discard-for-good-{fit.id}")
        if discarding:
            try:
                workspace.discard(fit)
            except InputError as error:
                problem(error)
            else:
                st.rerun()


def _request(fit: UnfinishedFit) -> str:
    files, topics, words = fit.files, fit.keywords.get("topics"), fit.keywords.get("stop_words")
    if fit.keywords.get("where"):
        return f"{counted(topics, 'topic') if topics else 'Topics'} from the posts of a filter."
    if not files:
        return (
            f"It leaves out: {presented_text(', '.join(words))}." if words else "It leaves out no more words."
        )
    source = presented_name(files[0].name) if len(files) == 1 else counted(len(files), "file")
    return f"{counted(topics, 'topic') if topics else 'Topics'} from {source}."


def _way_on(fit: UnfinishedFit) -> str:
    sweep = fit.last_sweep()
    if sweep is None:
        return "It stopped before any progress was saved, so it starts again."
    return f"It reads the posts again and goes on from pass {sweep:,} over them."
