"""Who is asking, the computer's owner or a visitor, and which workspace is theirs."""

import ipaddress
import os
import re
import tempfile
import threading
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

import streamlit as st

from stbtm.resources import ROOT
from stbtm.workspace.visitors import Visitors
from stbtm.workspace.workspace import Workspace, own_workspace

_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via", "cf-connecting-ip", "true-client-ip")
_VISITOR = "stbtm_visitor"  # names both the cookie and the session's copy of it


def current_workspace() -> Workspace:
    """The only way in which pages reach a workspace."""
    if not is_visitor():
        return own_workspace()
    token = st.session_state.get(_VISITOR) or st.context.cookies.get(_VISITOR)
    st.session_state[_VISITOR], workspace = _visitors().admit(token)
    return workspace


def welcome_visitor() -> None:
    """Gives a visitor's browser the key to their workspace: in a cookie, so that no link carries it.

    Raises InputError if there is no room.
    """
    if not is_visitor():
        return
    current_workspace()
    cookie = f"{_VISITOR}={st.session_state[_VISITOR]}; Path=/; SameSite=Strict"
    script = f'document.cookie = "{cookie}" + (location.protocol === "https:" ? "; Secure" : "")'
    st.html(
        '<p class="note">Your uploads and models are private and temporary. Download what you want to keep.</p>'
        f"<script>{script}</script>",
        unsafe_allow_javascript=True,
    )


@st.cache_resource(show_spinner=False)
def _visitors() -> Visitors:
    st.set_option("client.showErrorDetails", "none")  # a traceback names the server's files
    visitors = Visitors()
    threading.Thread(target=visitors.keep_tidy, name="stbtm-tidy", daemon=True).start()
    return visitors


def is_visitor() -> bool:
    return is_hosted() or not is_local(st.get_option("server.address"), st.context.headers)


def is_hosted() -> bool:
    return os.environ.get("STBTM_HOSTED") == "1"


def is_local(address: str | None, headers: Mapping[str, str]) -> bool:
    """The page's origin counts too: a proxy may rewrite the host and add no header of its own."""
    headers = {name.lower(): value for name, value in headers.items()}
    if not is_loopback(address) or any(name.startswith(_PROXY_HEADERS) for name in headers):
        return False
    urls = f"//{headers.get('host', 'localhost')}", headers.get("origin", "//localhost")
    try:
        return all(is_loopback(urlsplit(url).hostname) for url in urls)
    except ValueError:
        return False


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def without_folders(message: str) -> str:
    """Files keep their names, and lose their place on the server."""
    roots = "|".join(re.escape(str(root)) for root in (tempfile.gettempdir(), ROOT, Path.home()))
    return re.sub(rf"(?:{roots})(?:[/\\][^\s/\\]+)*[/\\]", "", message)
