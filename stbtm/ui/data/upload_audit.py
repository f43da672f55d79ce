"""The Data page's account of the whole upload: what became of each row, and the audit of the posts."""

from pathlib import Path
from typing import Any, cast

import pandas as pd
import streamlit as st

from stbtm.charts.wording import counted, left_off, percent
from stbtm.inspection.figures import posts_by_column, posts_on_a_map, posts_over_time
from stbtm.inspection.tables import Audit, inspect
from stbtm.reading import Fate
from stbtm.roles import Role, with_roles
from stbtm.ui.background import watch
from stbtm.ui.figures import show_drawing
from stbtm.ui.presenting import shown
from stbtm.ui.text import note, sentence
from stbtm.workspace.workspace import AUDIT, FIT, Workspace

_COLUMNS: dict[str, Any] = {
    "what": "What",
    "records": st.column_config.NumberColumn("Rows", format="localized"),
    "kept": "Kept as posts",
    "record": "What it holds",
    "share": st.column_config.NumberColumn("Share of posts", format="percent"),
    "lat": "Latitude",
    "lon": "Longitude",
} | {name: name.capitalize() for name in ("file", "line", "text", "place", "posts", "authors")}


def current_audit(
    workspace: Workspace, paths: list[Path], version: str, timezone: str, reading: dict[str, Any]
) -> Audit | None:
    """Starts the audit of these files with these options. Until it is done: None, and its progress."""
    key, job = f"{version} {[path.name for path in paths]} {timezone} {reading}", workspace.jobs.latest(AUDIT)
    if (job is None or job.key != key or job.state == "cancelled") and not workspace.jobs.running(FIT):
        job = workspace.jobs.replace(
            AUDIT,
            "Checking every row",
            lambda progress: inspect(paths, timezone, progress, **reading),
            key,
        )
    if job is None or job.key != key:
        return None
    if not job.wait(0.3):
        watch(job)
    return cast(Audit, job.result) if job.state == "done" else None


def sum_up(audit: Audit) -> None:
    ledger = audit.ledger
    formats = list(ledger.formats)
    sentence(
        f"{counted(ledger.records, 'row')} read as {', '.join(formats)}: {counted(ledger.posts, 'post')}, "
        f"and {ledger.records - ledger.posts:,} left out."
    )
    if assumed := ledger.counts[Fate.NO_ZONE]:
        note(
            f"{counted(assumed, 'time')} without a zone, read as {ledger.zone}. Reading options can change that."
        )
    if audit.off_timeline:
        note(left_off(audit.off_timeline))


def show_audit(audit: Audit) -> None:
    views = {"What became of each row": _records, "Time": _time, "Map": _map, "Behavior": _behavior,
             "Authors": _authors, "Repeats": _repeats, "Shared coordinates": _shared_coordinates}  # fmt: skip
    for tab, view in zip(
        st.tabs(list(views), key="audit-view", on_change="rerun"), views.values(), strict=True
    ):
        if tab.open:
            with tab:
                view(audit)


def _bars(audit: Audit, table: pd.DataFrame, column: str, description: str) -> None:
    show_drawing(posts_by_column(audit, table, column, description), description)


def _records(audit: Audit) -> None:
    table = audit.ledger.table()
    st.dataframe(table.drop(columns="examples"), hide_index=True, placeholder="", column_config=_COLUMNS)
    examples = [(fate.value, *each) for fate, found in audit.ledger.examples.items() for each in found]
    if examples:
        note("The first few of each:")
        rows = pd.DataFrame(examples, columns=["what", "file", "line", "record"])
        rows = with_roles(rows, what=Role.PLAIN, file=Role.UNKNOWN, line=Role.PLAIN, record=Role.UNKNOWN)
        st.dataframe(shown(rows), hide_index=True, column_config=_COLUMNS)


def _time(audit: Audit) -> None:
    if audit.over_time.empty:
        note("No post has a time, so there will be no timelines and no bursts.")
        return
    empty = audit.empty_periods
    note(
        f"Posts by {audit.period}, in {audit.timezone} time. Without any post: {counted(empty, audit.period)}."
    )
    show_drawing(posts_over_time(audit), "Posts over time")


def _map(audit: Audit) -> None:
    places = shown(audit.places)
    note(f"{percent(places['share'].sum())} of the posts have a place, in {counted(len(places), 'place')}.")
    if places["lat"].notna().any():
        show_drawing(posts_on_a_map(places), "the upload", height=380)
    elif len(places):
        _bars(audit, places.nlargest(10, "posts"), "name", "The busiest places")


def _behavior(audit: Audit) -> None:
    _bars(audit, shown(audit.behaviors), "behavior", "Posts by behavior")


def _authors(audit: Audit) -> None:
    if audit.accounts.empty:
        note("No post has an author.")
        return
    note(f"These authors wrote {percent(audit.accounts['share'].sum())} of the posts.")
    _bars(audit, shown(audit.accounts), "user", "The busiest authors")


def _repeats(audit: Audit) -> None:
    note(
        "These posts are not used to find topics, as copies would drown out the rest and some have no usable word. "
        "Those with such a word still get a topic."
    )
    if not audit.is_thorough:
        note(
            "Among so many posts, only texts that are the same are counted here. The fit also finds near repeats."
        )
    _bars(audit, audit.set_aside, "reason", "Posts not used to find topics")
    if len(audit.repeats):
        st.dataframe(shown(audit.repeats), hide_index=True, column_config=_COLUMNS)


def _shared_coordinates(audit: Audit) -> None:
    if audit.piles.empty:
        note("No two posts have the same coordinates.")
        return
    note("Many authors on one point suggest a town's centre standing in for it; one author, a home or a bot.")
    st.dataframe(shown(audit.piles), hide_index=True, column_config=_COLUMNS)
