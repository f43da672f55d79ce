"""The feeds and follow lists of Bluesky accounts, from its public API."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any
from urllib.parse import unquote

import httpx
from atproto_client import exceptions
from atproto_client.request import Request as HttpClient
from atproto_client.request import Response

from stbtm.collecting.request import Request
from stbtm.collecting.store import Page, Record, Store
from stbtm.collecting.waiting import TIMEOUT, RateLimited, Unavailable, patiently
from stbtm.errors import InputError
from stbtm.progress import Progress, ProgressCallback

HIDDEN = "ask not to be shown to people who are logged out"
NOT_FOUND = "were not found"

_HIDING_LABELS = ("!no-unauthenticated", "!hide", "!takedown")
_PAGE, _PROFILES_AT_ONCE = 100, 25  # the most that the API allows
_ACTOR = r"did:[a-z]+:[\w.:%-]+|(?:[a-z0-9-]+\.)+[a-z][a-z0-9-]*"
_LIST, _STARTER_PACK = "app.bsky.graph.list", "app.bsky.graph.starterpack"
_LIST_LINKS = (
    (rf"/profile/({_ACTOR})/lists/([\w.:~-]+)", _LIST),
    (rf"/(?:starter-pack|start)/({_ACTOR})/([\w.:~-]+)", _STARTER_PACK),
    *((rf"^at://({_ACTOR})/{kind}/([\w.:~-]+)", kind) for kind in (_LIST, _STARTER_PACK)),
)


class Refused(InputError):
    """The server has no such account or list, or does not show it."""


class NotBluesky(InputError):
    """The server does not offer what was asked for."""


def failure(server: str, status: int, headers: Mapping[str, str], error: str = "") -> Exception:
    """What to raise for an answer that is not a success. `headers` has names in lower case."""
    if status == 429:
        limit = exceptions.RateLimitExceededError(Response(False, status, None, dict(headers)))
        until_reset = limit.reset_at.timestamp() - time.time() if limit.reset_at else None
        return RateLimited(limit.retry_after or until_reset)
    if status == 408 or (status >= 500 and status != 501):
        return Unavailable(f"reports a fault of its own ({status})")
    if 300 <= status < 400:
        return InputError(
            f"{server} points to {headers.get('location', 'another address')}, which was not asked. "
            "If you trust that server, name it instead."
        )
    if status in (401, 403):
        return NotBluesky(f"{server} does not answer without a login ({status}). Name a public server.")
    if status == 400:
        return Refused(f"{server} refused the request ({error or status}).")
    return NotBluesky(f"{server} does not answer as Bluesky does ({status}). Check the server's name.")


def unreachable(server: str) -> InputError:
    """For a server that has never answered, where trying again would only hide a mistyped name for minutes."""
    return InputError(f"{server} cannot be reached. Check its name, and your connection.")


class Api:
    """Gives answers as the server sent them, where the client's models would rename their fields."""

    def __init__(self, server: str, progress: ProgressCallback) -> None:
        self._server, self._progress = server, progress
        self._client = HttpClient(timeout=TIMEOUT, event_hooks={"response": [self._on_answer]})
        self._has_answered = False

    def close(self) -> None:
        self._client.close()

    def ask(self, method: str, wanted: str, **parameters: Any) -> Record:
        """An answer that has the field `wanted`."""
        given = {name: value for name, value in parameters.items() if value is not None}
        answer = patiently(partial(self._get, method, given), self._server, self._progress)
        if not isinstance(answer, dict) or not isinstance(answer.get(wanted), list | dict):
            raise failure(self._server, 200, {})
        return answer

    def profiles(self, actors: Sequence[str]) -> Iterator[Record]:
        """Of those handles and DIDs that the server knows."""
        for at in range(0, len(actors), _PROFILES_AT_ONCE):
            some = list(actors[at : at + _PROFILES_AT_ONCE])
            yield from self.ask("app.bsky.actor.getProfiles", "profiles", actors=some)["profiles"]

    def _get(self, method: str, parameters: Record) -> object:
        try:
            return self._client.get(f"{self._server}/xrpc/{method}", params=parameters).content
        except (exceptions.RequestErrorBase, httpx.RequestError) as error:
            if isinstance(error.__cause__, httpx.ConnectError) and not self._has_answered:
                raise unreachable(self._server) from error
            if not isinstance(response := getattr(error, "response", None), Response):
                raise Unavailable("does not answer") from error
            said = getattr(response.content, "message", None) or ""
            raise failure(self._server, response.status_code, response.headers, said) from error
        except InputError:  # a redirect
            raise
        except (ValueError, exceptions.ModelError) as error:
            raise Unavailable("sends broken answers") from error

    def _on_answer(self, response: httpx.Response) -> None:
        """Runs before the client would follow a redirect."""
        self._has_answered = True
        if response.is_redirect:
            raise failure(self._server, response.status_code, response.headers)


def key_of(item: Record) -> str:
    reposter = _repost(item).get("by", {}).get("did")
    return item["post"]["uri"] + (f" {reposter}" if reposter else "")


def is_hidden(view: object) -> bool:
    """Whether an account or a post, or a post's author, is kept from people who are logged out."""
    match view:  # any program may write a record, so no shape is taken for granted
        case {"author": author} if is_hidden(author):
            return True
        case {"labels": [*labels] | {"values": [*labels]}}:
            in_force = [label for label in labels if isinstance(label, dict) and not label.get("neg")]
            return any(label.get("val") in _HIDING_LABELS for label in in_force)
    return False


def handle_of(profile: Record) -> str:
    """All accounts whose handle has lapsed are called handle.invalid."""
    return profile["did"] if profile["handle"] == "handle.invalid" else profile["handle"]


def collect(request: Request, store: Store, progress: ProgressCallback) -> None:
    def feed_page(stage: Progress, did: str, cursor: str | None) -> Page:
        progress(stage)
        answer = api.ask("app.bsky.feed.getAuthorFeed", "feed", actor=did, limit=_PAGE, cursor=cursor)
        feed, earliest = answer["feed"], request.earliest
        recent = [item for item in feed if not earliest or _time_in_feed(item) >= earliest]
        has_gone_past = bool(feed) and feed[-1] not in recent
        shown = [_without_hidden(item) for item in recent if not is_hidden(item["post"])]
        return Page(posts=shown, cursor=None if has_gone_past else answer.get("cursor"))

    def follows_page(stage: Progress, did: str, cursor: str | None) -> Page:
        progress(stage)
        answer = api.ask("app.bsky.graph.getFollows", "follows", actor=did, limit=_PAGE, cursor=cursor)
        follows = [(handles[did], handle_of(other)) for other in answer["follows"] if not is_hidden(other)]
        return Page(follows=follows, cursor=answer.get("cursor"))

    progress(Progress("Finding the accounts"))
    store.left_out.clear()  # all accounts are looked up again
    with closing(Api(request.server, progress)) as api:
        handles = _shown_accounts(api, request, store)
        steps = {"posts": feed_page} | ({"follow lists": follows_page} if request.follows else {})
        for name, page in steps.items():
            for done, (did, handle) in enumerate(handles.items()):
                stage = Progress(f"Collecting the accounts' {name}", done, len(handles))
                try:
                    most = request.most_posts if page is feed_page else None
                    store.page_through(f"{name} of {did}", partial(page, stage, did), most)
                except Refused:
                    store.leave_out(handle, NOT_FOUND)


def _shown_accounts(api: Api, request: Request, store: Store) -> dict[str, str]:
    """Handles by DID."""
    if request.account_list:
        profiles = list(_members(api, request.account_list))
    else:
        actors = [_actor(account) for account in request.accounts]
        profiles = list(api.profiles(actors))
        found = {profile[name] for profile in profiles for name in ("did", "handle")}
        for actor in actors:
            if actor not in found:
                store.leave_out(actor, NOT_FOUND)
    for profile in filter(is_hidden, profiles):
        store.leave_out(handle_of(profile), HIDDEN)
    handles = {profile["did"]: handle_of(profile) for profile in profiles if not is_hidden(profile)}
    if not handles:
        reasons = " or ".join(store.left_out)
        raise InputError(
            f"None of the accounts can be collected: they {reasons}. Check their names, or choose others."
            if reasons
            else "The list has no members. Choose another."
        )
    return handles


def _actor(account: str) -> str:
    """From a handle, a DID or the link to a profile. Bluesky's app copies handles with invisible marks."""
    name = re.sub(r"[\u202a-\u202e\u2066-\u2069]|^.*/profile/", "", unquote(account)).lstrip("@")
    name = re.split(r"[/?#]", name)[0]
    name = name if name.startswith("did:") else name.lower()
    if not re.fullmatch(_ACTOR, name):
        raise InputError(f"{account!r} is not a Bluesky handle. Write it in full, as in name.bsky.social.")
    return name


def _members(api: Api, link: str) -> Iterator[Record]:
    found = [(*at.groups(), kind) for form, kind in _LIST_LINKS if (at := re.search(form, unquote(link)))]
    if not found:
        raise InputError(
            f"{link!r} is not the link to a list or a starter pack. Open it in a browser and copy the address, "
            "which has /lists/ or /starter-pack/ in it."
        )
    actor, key, kind = found[0]
    missing = InputError(f"There is no list or starter pack at {link}. Check the link.")
    owner = next(api.profiles([actor]), None)
    if owner is None:
        raise missing
    if is_hidden(owner):
        raise InputError(
            f"The maker of {link} asks not to be shown to people who are logged out. Choose another."
        )
    uri, cursors = f"at://{owner['did']}/{kind}/{key}", [None]
    try:
        if kind == _STARTER_PACK:
            pack = api.ask("app.bsky.graph.getStarterPack", "starterPack", starterPack=uri)["starterPack"]
            if "list" not in pack:
                raise missing
            uri = pack["list"]["uri"]
        for cursor in cursors:
            answer = api.ask("app.bsky.graph.getList", "items", list=uri, limit=_PAGE, cursor=cursor)
            yield from (item["subject"] for item in answer["items"] if not item.get("subjectOptedOut"))
            if (answer.get("cursor") or None) not in cursors:
                cursors.append(answer["cursor"])
    except Refused:
        raise missing from None


def _repost(item: Record) -> Record:
    reason = item.get("reason") or {}
    return reason if reason.get("$type", "").endswith("#reasonRepost") else {}


def _time_in_feed(item: Record) -> datetime:
    """A feed is sorted by the earlier of the time that the author states and the time that the server saw."""
    seen = datetime.fromisoformat((_repost(item) or item["post"])["indexedAt"])
    if not _repost(item):
        with suppress(KeyError, TypeError, ValueError):  # any program may write a record
            return min(seen, datetime.fromisoformat(item["post"]["record"]["createdAt"])).astimezone(UTC)
    return seen


def _without_hidden(view: Any) -> Any:
    """A post brings along those that it answers or quotes. Hidden ones become what a deleted one would be."""
    if isinstance(view, list):
        return [_without_hidden(part) for part in view]
    if not isinstance(view, dict):
        return view
    if "uri" in view and "author" in view and is_hidden(view):
        is_quoted = "value" in view
        kind = "app.bsky.embed.record#viewNotFound" if is_quoted else "app.bsky.feed.defs#notFoundPost"
        return {"$type": kind, "uri": view["uri"], "notFound": True}
    return {
        name: _without_hidden(part)
        for name, part in view.items()
        if not (name == "grandparentAuthor" and is_hidden(part))
    }
