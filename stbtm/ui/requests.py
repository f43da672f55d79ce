"""Tells the computer's owner from a visitor."""

import ipaddress
import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

import streamlit as st

from stbtm.resources import ROOT

_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via", "cf-connecting-ip", "true-client-ip")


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
