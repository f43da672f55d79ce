"""Bluesky's live stream, by keywords and language.

The client's own loop follows redirects, retries for ever and cannot be stopped while it waits. We therefore use its
parser, on a connection of our own.
"""

import socket
import ssl
import time
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime

import regex
from atproto_jetstream.exceptions import JetstreamDecodingError
from atproto_jetstream.models import ErrorFrame, parse_frame
from atproto_subscription.websocket import build_websocket_uri
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, reconnect
from websockets.typing import Subprotocol

from stbtm.collecting import waiting
from stbtm.collecting.bluesky import Api, NotBluesky, failure, handle_of, is_hidden, unreachable
from stbtm.collecting.request import Request
from stbtm.collecting.store import Record, Store
from stbtm.collecting.waiting import Unavailable, patiently, wait
from stbtm.errors import InputError
from stbtm.progress import Progress, ProgressCallback
from stbtm.reading.column_values import UNSPACED

BATCH_SECONDS = 1.0  # authors are looked up, and posts saved, this often
_BATCH_EVENTS = 2000
_LONGEST_SILENCE = 60  # seconds; Bluesky is never that quiet, so the connection is dead
_LARGEST_EVENT = 32 << 20  # bytes
_NO_SUCH_SERVER = (socket.gaierror, ConnectionRefusedError, ssl.SSLCertVerificationError)
_METHOD = "network.bsky.jetstream.subscribeEvents"
_POST, _PROFILE = "app.bsky.feed.post", "app.bsky.actor.profile"

# Scripts that join words, or words and their endings, have no edge of a word to look for.
_LETTER = rf"[\w--[{UNSPACED}\p{{Hangul}}]]"
_EDGE = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"


def key_of(item: Record) -> str:
    return item["post"]["uri"]


def _key(event: Record) -> str:
    return f"at://{event['did']}/{_POST}/{event['rkey']}"


def _as_feed_item(event: Record, handle: str) -> Record:
    """An event names its author by DID alone. In this form, which loses nothing of it, results show handles."""
    post = {"uri": _key(event), "author": {"did": event["did"], "handle": handle}, "record": event["record"]}
    return {"post": post, "event": {name: value for name, value in event.items() if name != "record"}}


def collect(request: Request, store: Store, progress: ProgressCallback) -> None:
    with closing(Api(request.profile_server, progress)) as api:
        stream = _Stream(request, store, progress, api)
        while not stream.is_done():
            patiently(stream.listen, request.server, progress)
            if not stream.is_done():
                wait(waiting.PAUSES[0], "Connecting again", progress)


class Filter:
    """A post passes with any of the keywords, in any of the languages."""

    def __init__(self, keywords: Sequence[str], languages: Sequence[str]) -> None:
        self._keywords = regex.compile("|".join(map(_pattern, keywords)), regex.V1)
        self._languages = tuple(f"{code}-" for code in languages)

    def passes(self, post: Record) -> bool:
        text, languages = post.get("text"), post.get("langs")
        stated = languages if isinstance(languages, list) else []
        if self._languages and not any(f"{code}-".lower().startswith(self._languages) for code in stated):
            return False
        return isinstance(text, str) and bool(self._keywords.search(_folded(text)))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def _pattern(keyword: str) -> str:
    typed = _folded(keyword).strip('"“” ')
    words = r"\s+".join(map(regex.escape, typed.strip("*").split()))
    return ("" if typed.startswith("*") else _EDGE) + words + ("" if typed.endswith("*") else _EDGE)


class _Connector(reconnect):
    def process_redirect(self, exc: Exception) -> Exception:
        """Only the chosen server is asked."""
        return exc


class _Stream:
    def __init__(self, request: Request, store: Store, progress: ProgressCallback, api: Api) -> None:
        self._request, self._store, self._progress, self._api = request, store, progress, api
        self._filter = Filter(request.keywords, request.languages)
        self._at = store.positions.setdefault("stream", {"cursor": None, "seconds": 0.0})
        self._handles: dict[str, str | None] = {}  # by DID; None for those who ask not to be shown
        self._keys_by_author = defaultdict(list)
        for key in store.keys:
            self._keys_by_author[key.split("/")[2]].append(key)

    def is_done(self) -> bool:
        minutes = self._request.minutes
        return self._room() <= 0 or (minutes is not None and self._at["seconds"] >= 60 * minutes)

    def _room(self) -> float:
        return (self._request.most_posts or float("inf")) - len(self._store.keys)

    def listen(self) -> None:
        """Until we are done or the connection ends. One that ends without having brought anything is a failure."""
        self._report()
        start = self._at["cursor"]
        parameters = {"collections": [_POST, _PROFILE]} | ({} if start is None else {"cursor": start})
        address = build_websocket_uri(
            _METHOD, f"ws{self._request.server.removeprefix('http')}/xrpc", parameters
        )
        try:
            with _Connector(
                address,
                subprotocols=[Subprotocol("xrpc.v1.json")],
                open_timeout=waiting.TIMEOUT,
                close_timeout=0.1,
                max_size=_LARGEST_EVENT,
            ) as connection:
                self._read(connection)
        except InvalidStatus as refusal:
            response = refusal.response
            if start is None or b"CursorTooOld" not in response.body:
                headers = {name.lower(): value for name, value in response.headers.raw_items()}
                raise failure(self._request.server, response.status_code, headers) from None
            self._note_gap()
            self._at["cursor"] = None
        except (OSError, WebSocketException) as error:
            if start is None and isinstance(error, _NO_SUCH_SERVER):
                raise unreachable(self._request.server) from error
            raise Unavailable("does not answer") from error
        if self._at["cursor"] == start and not self.is_done():
            raise Unavailable("sends no posts")

    def _read(self, connection: ClientConnection) -> None:
        heard = counted = time.monotonic()
        is_open = True
        while is_open and not self.is_done() and counted - heard < _LONGEST_SILENCE:
            events, is_open = _next_events(connection)
            now = time.monotonic()
            self._at["seconds"] += now - counted
            heard, counted = now if events else heard, now
            while (events := self._take(events)) and self._room() > 0:
                pass  # a deletion has made room again
            self._report()

    def _report(self) -> None:
        if (minutes := self._request.minutes) and not self._request.limit:
            seconds = round(60 * minutes)
            self._progress(Progress("Listening, in seconds", min(int(self._at["seconds"]), seconds), seconds))
        else:
            self._progress(Progress("Collecting posts", len(self._store.keys), self._request.most_posts))

    def _take(self, events: list[Record]) -> list[Record]:
        """Returns those that came after the limit was reached. Their deletions hold all the same."""
        wanted = {event["seq"] for event in events if self._is_wanted(event)}
        self._look_up([event["did"] for event in events if event.get("seq") in wanted])
        new: dict[str, Record] = {}
        cursor = self._at["cursor"]
        beyond: list[Record] = []
        for event in events:
            if "seq" not in event:
                if event.get("name") in ("OutdatedCursor", "FutureCursor"):
                    self._note_gap()
                continue
            if beyond or len(new) >= self._room():
                beyond.append(event)
            else:
                cursor = event["seq"]
                handle = self._handles.get(event["did"])
                if cursor in wanted and handle and _key(event) not in self._store.keys:
                    new[_key(event)] = _as_feed_item(event, handle)
                    self._keys_by_author[event["did"]].append(_key(event))
            if withdrawn := self._withdrawn_by(event):
                self._store.drop(withdrawn)
                new = {key: item for key, item in new.items() if key not in withdrawn}
        self._at["cursor"] = cursor
        self._store.save(new.values())
        return beyond

    def _is_wanted(self, event: Record) -> bool:
        is_new_post = event.get("collection") == _POST and event.get("operation") == "create"
        post = event.get("record")
        return is_new_post and isinstance(post, dict) and self._filter.passes(post) and not is_hidden(post)

    def _withdrawn_by(self, event: Record) -> set[str]:
        """The keys of a deleted post, or of all posts of an account that closes or asks not to be shown."""
        if event.get("collection") == _POST:
            return {_key(event)} if event["operation"] == "delete" else set()
        if event.get("collection") == _PROFILE and is_hidden(event.get("record")):
            self._handles[event["did"]] = None
        elif event.get("account", {}).get("active", True):
            return set()
        return set(self._keys_by_author.pop(event["did"], ()))

    def _look_up(self, dids: list[str]) -> None:
        """The stream has neither handles nor accounts' wishes. An author who is not found is not collected."""
        try:
            for profile in self._api.profiles(
                [did for did in dict.fromkeys(dids) if did not in self._handles]
            ):
                self._handles[profile["did"]] = None if is_hidden(profile) else handle_of(profile)
        except NotBluesky:
            raise InputError(
                f"{self._request.profile_server} does not say which accounts ask not to be shown. Leave the "
                "server out, or also name a server for profiles."
            ) from None

    def _note_gap(self) -> None:
        self._store.notes.append(
            f"Some posts before {datetime.now(UTC):%Y-%m-%d %H:%M} UTC are missing, and some deleted ones may remain, "
            "as the server could not go back to where the stream was left."
        )


def _next_events(connection: ClientConnection) -> tuple[list[Record], bool]:
    """A batch, and whether the stream goes on."""
    events: list[Record] = []
    end = time.monotonic() + BATCH_SECONDS
    try:
        while len(events) < _BATCH_EVENTS and (left := end - time.monotonic()) > 0:
            with suppress(
                JetstreamDecodingError, TimeoutError
            ):  # a newer server may send other kinds of frame
                frame = parse_frame(connection.recv(left))
                if isinstance(frame, ErrorFrame):
                    return events, False
                events.append(frame.payload)
    except ConnectionClosed:
        return events, False
    return events, True
