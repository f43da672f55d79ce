"""The Data page's way from a platform to a file of posts: what to collect, and what has been collected."""

from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from stbtm import InputError
from stbtm.charts.wording import counted
from stbtm.collecting.collector import NO_COORDINATES
from stbtm.collecting.request import (
    BLUESKY_SERVER,
    BLUESKY_STREAM_SERVER,
    PLATFORMS,
    POSTS_IN_ALL,
    POSTS_PER_ACCOUNT,
    Request,
)
from stbtm.collecting.store import Collection
from stbtm.progress import Progress
from stbtm.ui.background import progress_bar
from stbtm.ui.presenting import is_presenting
from stbtm.ui.session import is_visitor
from stbtm.ui.text import note, problem, sentence, strong
from stbtm.workspace.collections import begun, collection_name, purge_deleted
from stbtm.workspace.jobs import Job
from stbtm.workspace.visitors import NO_COLLECTING
from stbtm.workspace.workspace import COLLECT, FIT, Workspace

FILES_TAB, COLLECTING_TAB, TAB = "Your files", "Get posts", "data-tab"
_SOURCES = {
    "bluesky": {
        "accounts": "Accounts",
        "account_list": "A list or starter pack",
        "stream": "The live stream",
    },
    "mastodon": {"hashtag": "A hashtag", "accounts": "Accounts"},
}
_EXAMPLE_ACCOUNTS = {"bluesky": "name.bsky.social", "mastodon": "name, or name@another.server"}
_REFUSAL = "collecting-refusal"


def collecting_tab(workspace: Workspace) -> None:
    if is_visitor():
        note(NO_COLLECTING)
    elif is_presenting():
        note("This tab names accounts, so it is hidden while “Hide names” is on.")
    else:
        try:
            _form_and_collections(workspace)
        except InputError as error:
            problem(error)


def _form_and_collections(workspace: Workspace) -> None:
    job = workspace.jobs.latest(COLLECT)
    running = job if job and job.running else None
    _form(workspace, running is not None)
    if refusal := st.session_state.pop(_REFUSAL, job and job.problem):
        problem(refusal)
    if running:
        _watch(workspace, running)
    for collection in workspace.collections.listed():
        if not (running and running.key == collection.folder.name):
            _card(workspace, collection, running is not None)


def _form(workspace: Workspace, is_busy: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        platform = _switch("Platform", PLATFORMS, "collect-platform")
        source = _switch("What to collect", _SOURCES[platform], f"collect-{platform}")
    fields = _fields(platform, source)
    with st.container(horizontal=True, vertical_alignment="center"):
        is_asked = st.button("Collect posts", type="primary", icon=":material/download:", disabled=is_busy)
        note(
            "Only public posts are collected, without a login, and none of accounts that ask not to be shown "
            f"or indexed. stbtm asks only the servers named above. {NO_COORDINATES}"
        )
    if is_asked:
        try:
            workspace.start_collecting(Request(platform, **fields))
        except InputError as error:
            st.session_state[_REFUSAL] = str(error)
        st.rerun()


def _switch(label: str, options: dict[str, str], key: str) -> str:
    return st.segmented_control(
        label,
        list(options),
        default=next(iter(options)),
        required=True,
        format_func=options.__getitem__,
        label_visibility="collapsed",
        key=key,
        persist_state="session",
    )


def _fields(platform: str, source: str) -> dict[str, Any]:
    """Those of a `Request`."""

    def kept(name: str) -> dict[str, Any]:
        return {"key": f"collect-{platform}-{source}-{name}", "persist_state": "session"}

    fields = _what(platform, source, kept)
    server, limit, last = st.columns([2, 1, 1])
    usual = BLUESKY_STREAM_SERVER if source == "stream" else BLUESKY_SERVER
    fields["server"] = server.text_input(
        "Server",
        usual if platform == "bluesky" else "",
        placeholder=usual if platform == "bluesky" else "Such as mastodon.social",
        help=None
        if platform == "bluesky"
        else "A server knows all about its own accounts, but only some of the posts and follows of others.",
        **kept("server"),
    )
    if source in ("stream", "hashtag"):
        fields["limit"] = limit.number_input("Most posts", 1, None, POSTS_IN_ALL, 1000, **kept("limit"))
    else:
        fields["limit"] = limit.number_input(
            "Most posts of each account", 1, None, POSTS_PER_ACCOUNT, 100, **kept("limit")
        )
        fields["follows"] = st.checkbox(
            "Also collect whom they follow, for Whom to follow", True, **kept("follows")
        )
    if source == "stream":
        fields["minutes"] = last.number_input("Most minutes", 1, None, 10, **kept("minutes"))
        fields["profile_server"] = st.text_input(
            "Server for profiles",
            placeholder=BLUESKY_SERVER if fields["server"] == usual else "The same as the stream's",
            help="The stream does not say which accounts ask not to be shown, so its authors are looked up here.",
            **kept("profile_server"),
        )
    else:
        fields["since"] = (
            last.date_input("First day (optional)", None, date(2016, 1, 1), **kept("since")) or ""
        )
    return fields


def _what(platform: str, source: str, kept: Callable[[str], dict[str, Any]]) -> dict[str, Any]:
    if source == "accounts":
        label, example = "Accounts, one a line or with commas", _EXAMPLE_ACCOUNTS[platform]
        return {source: st.text_area(label, placeholder=example, height=90, **kept(source))}
    if source == "account_list":
        return {source: st.text_input("The list's or starter pack's address", **kept(source))}
    if source == "hashtag":
        return {source: st.text_input("Hashtag", placeholder="#climate", **kept(source))}
    keywords, languages = st.columns(2)
    return {
        "stream": True,
        "keywords": keywords.text_input(
            "Any of these keywords, with commas", placeholder="All posts", **kept("keywords")
        ),
        "languages": languages.text_input(
            "Languages, such as en, de", placeholder="All languages", **kept("languages")
        ),
    }


@st.fragment(run_every=0.7)
def _watch(workspace: Workspace, job: Job) -> None:
    if not job.running:
        st.rerun()
    with st.container(border=True, gap="xsmall"):
        if collection := workspace.collections.find(job.key):
            _headline(collection, " so far")
        with st.container(horizontal=True, vertical_alignment="center"):
            progress_bar(Progress("Stopping") if job.cancelling else job.progress)
            st.button("Stop", on_click=job.cancel, disabled=job.cancelling, icon=":material/stop:")
        note("You can use other pages meanwhile. If you stop, the posts are kept and you can go on later.")


def _headline(collection: Collection, ending: str) -> None:
    follows = f" and {counted(collection.follows, 'follow')}" * bool(collection.follows)
    sentence(
        strong(collection_name(collection.request)),
        f": {counted(collection.posts, 'post')}{follows}{ending}.",
    )


def _card(workspace: Workspace, collection: Collection, is_busy: bool) -> None:
    key = collection.folder.name
    with st.container(border=True, gap="xsmall"):
        _headline(collection, "" if collection.finished else ", stopped before the end")
        note(
            f"From {collection.request.server}, begun on {begun(collection):%Y-%m-%d at %H:%M}.",
            *(f" {sentence}" for sentence in collection.who_was_left_out()),
            *(f" {each}" for each in collection.notes),
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            if collection.posts:
                st.button(
                    "Use these posts",
                    key=f"use-{key}",
                    type="primary",
                    icon=":material/arrow_forward:",
                    help=f"They take the place of what is under {FILES_TAB}, where you can fit a model.",
                    disabled=workspace.jobs.running(FIT),
                    on_click=_use,
                    args=(workspace, collection),
                )
            if not collection.finished and st.button(
                "Go on", key=f"go-on-{key}", icon=":material/play_arrow:", disabled=is_busy
            ):
                workspace.start_collecting(collection.request)
                st.rerun()
            _downloads(collection)
            with st.popover("Delete", icon=":material/delete:", type="tertiary", key=f"ask-{key}"):
                note("The collected posts are deleted for good. Models that were fitted to them stay.")
                if st.button("Delete these posts", key=f"delete-{key}"):
                    workspace.delete_collection(collection)
                    st.rerun()


def _downloads(collection: Collection) -> None:
    def content(file: Path) -> bytes:
        purge_deleted(collection)
        return file.read_bytes()

    posts_file = collection.posts_file if collection.posts else None
    for noun, file in (("posts", posts_file), ("follow list", collection.follows_file)):
        if file:
            st.download_button(
                f"Save the {noun}",
                partial(content, file),
                file.name,
                key=f"save-{noun}-{collection.folder.name}",
                on_click="ignore",
                type="tertiary",
                icon=":material/download:",
            )


def _use(workspace: Workspace, collection: Collection) -> None:
    try:
        workspace.upload_collection(collection)
    except InputError as error:
        st.session_state[_REFUSAL] = str(error)
    else:
        st.session_state[TAB] = FILES_TAB
