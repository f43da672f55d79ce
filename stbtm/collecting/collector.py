"""Runs a request on its platform.

A platform is a module of this package with `key_of(record)` and `collect(request, store, progress)`.
"""

import os
from collections.abc import Iterable
from datetime import date
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import cast

from stbtm.collecting.request import Request, listed
from stbtm.collecting.store import Collection, open_store, read_collection
from stbtm.errors import InputError
from stbtm.progress import ProgressCallback, ignore_progress

NO_COORDINATES = "These posts have no coordinates, so there will be no maps."


def run(
    request: Request, folder: str | os.PathLike, progress: ProgressCallback = ignore_progress
) -> Collection:
    """Goes on where the folder's collection was left. After Cancelled or an error, what was saved stays."""
    folder = Path(folder).expanduser()
    if request.platform == "bluesky" and find_spec("atproto_client") is None:
        raise InputError("Bluesky's client, atproto, is not installed. It needs Python 3.14 or earlier.")
    platform = import_module(f"stbtm.collecting.{'jetstream' if request.stream else request.platform}")
    with open_store(folder, request, platform.key_of) as store:
        platform.collect(request, store, progress)
        store.save(finished=True)
    return cast(Collection, read_collection(folder))


def collect(
    platform: str,
    folder: str | os.PathLike,
    *,
    accounts: str | Iterable[str] = (),
    account_list: str | None = None,
    hashtag: str | None = None,
    stream: bool = False,
    keywords: str | Iterable[str] = (),
    languages: str | Iterable[str] = (),
    limit: int | None = None,
    minutes: float | None = None,
    since: str | date | None = None,
    follows: bool = True,
    server: str | None = None,
    profile_server: str | None = None,
    progress: ProgressCallback | None = None,
) -> Collection:
    """Collect public posts from Bluesky or Mastodon, without a login. They have no coordinates.

    Give one of `accounts`, `account_list`, `hashtag` and `stream`. After a cut, the same call goes on.

    Parameters
    ----------
    platform
        "bluesky" or "mastodon".
    folder
        Gets posts.jsonl, with the raw records, and follows.csv.
    accounts
        Handles, or links to profiles.
    account_list
        The link to a Bluesky list or starter pack.
    hashtag
        On Mastodon.
    stream
        Listen to Bluesky's new posts.
    keywords, languages
        A post of the stream is kept if it has any of the keywords, and is in any of the languages, such as "en".
    limit
        Posts of each account (500 by default), or in all for a hashtag or the stream (10,000).
    minutes
        How long to listen to the stream. Given alone, it lifts the limit.
    since
        The first day, in UTC.
    follows
        Also collect whom the accounts follow.
    server
        Mastodon needs one. For Bluesky the default is its public server.
    profile_server
        Where the stream's authors are looked up, if you name a `server` that has no profiles.
    progress
        Called with a `Progress`. It stops the collecting by raising `Cancelled`.

    Returns
    -------
    A `Collection`: `posts_file`, `follows_file` (or None), the counts `posts` and `follows`, the accounts that were
    `left_out`, by reason, and `notes` on gaps.

    Example
    -------
    >>> collection = stbtm.collect("bluesky", "news", accounts=["bsky.app", "atproto.com"], limit=200)
    >>> posts = stbtm.read_posts(collection.posts_file)
    """
    request = Request(
        platform,
        server=server or "",
        accounts=listed(accounts),
        account_list=account_list or "",
        hashtag=hashtag or "",
        stream=stream,
        keywords=listed(keywords),
        languages=listed(languages),
        limit=limit,
        minutes=minutes,
        since=str(since or ""),
        follows=follows,
        profile_server=profile_server or "",
    )
    return run(request, folder, progress or ignore_progress)
