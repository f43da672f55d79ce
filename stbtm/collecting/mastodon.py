"""A hashtag's or some accounts' public posts, as far as one Mastodon server knows them."""

import re
import string
import time
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any
from urllib.parse import parse_qs, urlsplit

import requests
from mastodon import Mastodon, MastodonError
from urllib3.exceptions import NameResolutionError

from stbtm.collecting.request import Request
from stbtm.collecting.store import Page, Record, Store
from stbtm.collecting.waiting import LONGEST_WAIT, TIMEOUT, RateLimited, Unavailable, patiently, wait
from stbtm.errors import InputError
from stbtm.progress import Progress, ProgressCallback
from stbtm.reading.formats.open_networks import mastodon_address

_POSTS_PER_PAGE, _FOLLOWS_PER_PAGE = 40, 80  # the most that a server gives
_NOT_IN_HASHTAGS = set(string.punctuation + string.whitespace) - {"_"}
_OPTED_OUT = "ask not to be indexed or shown"
_UNKNOWN = "are not known to this server"


def key_of(record: Record) -> str:
    return record["uri"]


def collect(request: Request, store: Store, progress: ProgressCallback) -> None:
    with requests.Session() as session:
        server = _Server(request.server, session, progress)
        collect_part = _collect_hashtag if request.hashtag else _collect_accounts
        collect_part(server, request, store, progress)


class _NotFound(Exception):
    pass


class _Server:
    """The client makes the requests. Its results fill in and convert fields, so we keep the replies as they came."""

    def __init__(self, address: str, session: requests.Session, progress: ProgressCallback) -> None:
        session.max_redirects = 0  # only the chosen host is asked
        session.hooks["response"].append(self._keep)
        # Its own waiting could not be stopped, so it throws.
        self.client = Mastodon(
            api_base_url=address,
            session=session,
            ratelimit_method="throw",
            request_timeout=TIMEOUT,
            user_agent="stbtm",
        )
        self.address, self._progress = address, progress
        self._reply = requests.Response()
        self._has_answered = False

    def ask(self, call: Callable[..., object], *arguments: str, **options: Any) -> tuple[Any, str | None]:
        """The JSON that a method of the client receives, and the cursor of the next page."""
        if self.client.ratelimit_remaining <= 0:
            seconds = min(self._seconds_to_wait(), LONGEST_WAIT)
            wait(seconds, "Waiting, as the server limits how often it may be asked", self._progress)
        patiently(partial(self._attempt, partial(call, *arguments, **options)), self.address, self._progress)
        body = self._reply.json()
        entities = body if isinstance(body, list) else [body]
        if not all(isinstance(each, dict) and "id" in each for each in entities):
            raise InputError(_not_mastodon(self.address))
        link = urlsplit(self._reply.links.get("next", {}).get("url", ""))
        return body, parse_qs(link.query).get("max_id", [None])[0]

    def _keep(self, reply: requests.Response, **_: object) -> None:
        self._reply, self._has_answered = reply, True

    def _seconds_to_wait(self) -> float:
        reset, after = self.client.ratelimit_reset, self._reply.headers.get("Retry-After", "")
        return max(reset - time.time() if reset else 0, int(after) if after.isdecimal() else 0)

    def _attempt(self, call: Callable[[], object]) -> None:
        self._reply = requests.Response()
        try:
            call()
        except MastodonError as error:
            raise self._explained(error.__context__) from error

    def _explained(self, cause: BaseException | None) -> Exception:
        code = self._reply.status_code
        if isinstance(cause, requests.TooManyRedirects):
            return InputError(
                f"{self.address} points to {self._reply.headers['Location']}, and stbtm asks no server "
                "but the one you name. If that is the right one, name it."
            )
        if isinstance(cause, requests.ConnectionError) and not self._has_answered:
            if isinstance(cause, requests.exceptions.SSLError):
                return InputError(f"No secure connection to {self.address} can be made. Check its name.")
            if isinstance(getattr(cause.args[0], "reason", None), NameResolutionError):
                return InputError(f"{self.address} was not found. Check its name, and your connection.")
        if isinstance(cause, OSError) and not isinstance(cause, requests.JSONDecodeError):
            return Unavailable("does not answer")
        if code == 429:
            return RateLimited(self._seconds_to_wait())
        if code >= 500:
            return Unavailable(f"has a fault (error {code})")
        if code in (401, 403, 422):
            return InputError(_needs_login(self.address))
        if code in (404, 410) and "json" in self._reply.headers.get("Content-Type", ""):
            return _NotFound()
        return InputError(_not_mastodon(self.address))


def _needs_login(address: str) -> str:
    return f"{address} shows these posts only after a login, and stbtm uses none. Name another server."


def _not_mastodon(address: str) -> str:
    return f"{address} does not answer as a Mastodon server does. Check its name."


def _collect_hashtag(server: _Server, request: Request, store: Store, progress: ProgressCallback) -> None:
    if _NOT_IN_HASHTAGS.intersection(request.hashtag):
        raise InputError(f"{request.hashtag!r} is not a hashtag. Give one, without spaces or punctuation.")
    if not server.client.timeline_is_available("hashtag"):  # it would look like a hashtag that nobody uses
        raise InputError(_needs_login(server.address))

    def ask(cursor: str | None) -> Page:
        progress(Progress("Collecting posts", len(store.keys), request.most_posts))
        answer = server.ask(
            server.client.timeline_hashtag, request.hashtag, max_id=cursor, limit=_POSTS_PER_PAGE
        )
        return _page_of_posts(*answer, request, store)

    try:
        store.page_through("hashtag", ask, request.most_posts)
    except _NotFound:
        raise InputError(_not_mastodon(server.address)) from None


def _collect_accounts(server: _Server, request: Request, store: Store, progress: ProgressCallback) -> None:
    for done, name in enumerate(request.accounts):
        report = partial(progress, Progress("Collecting accounts", done, len(request.accounts)))
        report()
        try:
            account, _ = server.ask(server.client.account_lookup, _as_acct(name))
            if account.get("suspended"):
                store.leave_out(name, "are suspended")
            elif _has_opted_out(account):
                store.leave_out(name, _OPTED_OUT)
            else:
                _collect_account(server, account, request, store, report)
        except _NotFound:
            store.leave_out(name, _UNKNOWN)


def _collect_account(
    server: _Server, account: Record, request: Request, store: Store, report: Callable[[], None]
) -> None:
    client, number, follower = server.client, account["id"], str(mastodon_address(account))

    def posts(cursor: str | None) -> Page:
        report()
        answer = server.ask(client.account_statuses, number, max_id=cursor, limit=_POSTS_PER_PAGE)
        return _page_of_posts(*answer, request, store)

    def follows(cursor: str | None) -> Page:
        report()
        found, cursor = server.ask(client.account_following, number, max_id=cursor, limit=_FOLLOWS_PER_PAGE)
        followees = [str(mastodon_address(each)) for each in found if not _has_opted_out(each)]
        return Page(follows=[(follower, followee) for followee in followees if followee], cursor=cursor)

    store.page_through(f"posts {number}", posts, request.most_posts)
    if request.follows and not account.get("hide_collections"):
        store.page_through(f"follows {number}", follows)


def _page_of_posts(statuses: list[Record], cursor: str | None, request: Request, store: Store) -> Page:
    earliest = request.earliest
    recent = [each for each in statuses if not earliest or _time(each) >= earliest]
    for status in recent:
        if _has_opted_out(status["account"]):
            store.leave_out(status["account"]["acct"], _OPTED_OUT)
    posts = [_without_private_quote(status) for status in recent if _may_keep(status)]
    # A post that reached the server late can be out of order, so only a whole page of old ones is the end.
    return Page(posts, cursor=None if statuses and not recent else cursor)


def _time(status: Record) -> datetime:
    return datetime.fromisoformat(status["created_at"])


def _has_opted_out(account: Record) -> bool:
    """Of search engines, of Mastodon's search or of its suggestions. Older servers say nothing of some."""
    return bool(account.get("noindex")) or False in (account.get("indexable"), account.get("discoverable"))


def _may_keep(status: Record) -> bool:
    """An unlisted post can be read without a login, but its author has kept it out of searches."""
    is_open = status["visibility"] == "public" and not _has_opted_out(status["account"])
    return is_open and (not status.get("reblog") or _may_keep(status["reblog"]))


def _without_private_quote(status: Record) -> Record:
    if boosted := status.get("reblog"):
        return status | {"reblog": _without_private_quote(boosted)}
    quote = status.get("quote") or {}
    if (quoted := quote.get("quoted_status")) and not _may_keep(quoted):
        return status | {"quote": quote | {"quoted_status": None}}
    return status


def _as_acct(name: str) -> str:
    """A profile's address, as browsers show it, names an account too."""
    if profile := re.fullmatch(r"(?:https?://)?([^/@]+)/(?:@|users/)([^/?#]+)/?", name):
        host, user = profile.groups()
        return user if "@" in user else f"{user}@{host}"
    return name
