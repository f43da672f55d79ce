"""A local stand-in for Bluesky's public API and its stream, on one port. Its accounts and posts are synthetic.

    with BlueskyStandIn() as bluesky:
        bluesky.post("ferry.test", "The ferry stops tonight")
        bluesky.follow("ferry.test", "harbor.test")
        stbtm.collect("bluesky", folder, server=bluesky.url, accounts=["ferry.test"])

Requests and answers are checked against the published lexicons, which lexrpc ships. It lacks the stream's, so events
are checked against the models that atproto generates from that lexicon.
"""

import base64
import hashlib
import json
import logging
import socket
import threading
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from urllib.parse import parse_qsl, urlsplit

from atproto_jetstream.models import MessageFrame, parse_subscribe_events_message
from lexrpc.base import Base
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

CID = "bafyreie5737gdxlw5i64vzichcalba3z2v5n6icifvx5xytvske7mr3hpm"
POST, PROFILE, STREAM = (
    "app.bsky.feed.post",
    "app.bsky.actor.profile",
    "network.bsky.jetstream.subscribeEvents",
)
START = datetime(2026, 3, 1, tzinfo=UTC)
HIDING = "!no-unauthenticated"

lexicons = cache(Base)
_quiet = logging.Logger("stand-in", logging.CRITICAL)


def did_of(handle):
    return "did:plc:" + base64.b32encode(hashlib.sha256(handle.encode()).digest()).decode().lower()[:24]


def _stamp(time):
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


class BlueskyStandIn:
    """`faults` maps a request's number, from 0, to "drop", "empty", or a status and its headers.

    A stream without a cursor starts at the first event, as if all that was posted happened once it had connected.
    Each of `stream_cuts` is how many events a connection sends before it is dropped.
    """

    def __init__(self, page_size=100):
        self.page_size = page_size
        self.faults, self.stream_cuts, self.requests = {}, [], []
        self.oldest_event = 0
        self.has_profiles = True
        self.profiles, self.lists, self.events = {}, {}, []
        self.feeds, self.follows = defaultdict(list), defaultdict(list)
        self._errors = []

    def __enter__(self):
        self._server = serve(
            self._stream,
            "127.0.0.1",
            0,
            process_request=self._answer,
            subprotocols=["xrpc.v1.json"],
            logger=_quiet,
        )
        self.url = f"http://127.0.0.1:{self._server.socket.getsockname()[1]}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        assert not self._errors, self._errors

    def account(self, handle, hidden=False):
        did = did_of(handle)
        profile = self.profiles.setdefault(did, {"did": did, "handle": handle, "labels": []})
        if hidden:
            profile["labels"] = [
                {"src": did, "uri": f"at://{did}/{PROFILE}/self", "val": HIDING, "cts": _stamp(START)}
            ]
        return profile

    def post(self, handle, text, time=None, language="en", reply_to=None, quoting=None):
        """Adds it to the account's feed and to the stream, and returns its view."""
        author, key = self.account(handle), f"3k{len(self.events):011}"
        stamp = _stamp(time or START + timedelta(minutes=len(self.events)))
        record = {"$type": POST, "text": text, "createdAt": stamp, "langs": [language]}
        uri = f"at://{author['did']}/{POST}/{key}"
        view = {"uri": uri, "cid": CID, "author": author, "record": record, "indexedAt": stamp}
        item = {"post": view}
        if reply_to:
            record["reply"] = dict.fromkeys(("root", "parent"), {"uri": reply_to["uri"], "cid": CID})  # noqa: RUF024
            parent = {"$type": "app.bsky.feed.defs#postView", **reply_to}
            item["reply"] = {"root": parent, "parent": parent, "grandparentAuthor": reply_to["author"]}
        if quoting:
            record["embed"] = {
                "$type": "app.bsky.embed.record",
                "record": {"uri": quoting["uri"], "cid": CID},
            }
            quoted = {"value" if name == "record" else name: part for name, part in quoting.items()}
            quoted["$type"] = "app.bsky.embed.record#viewRecord"
            view["embed"] = {"$type": "app.bsky.embed.record#view", "record": quoted}
        self.feeds[author["did"]].insert(0, item)
        self._commit(author["did"], "create", POST, key, record=record, cid=CID)
        return view

    def repost(self, handle, view):
        reason = {"$type": "app.bsky.feed.defs#reasonRepost", "by": self.account(handle)}
        reason["indexedAt"] = _stamp(START + timedelta(minutes=len(self.events)))
        self.feeds[did_of(handle)].insert(0, {"post": view, "reason": reason})

    def follow(self, follower, followee):
        self.follows[self.account(follower)["did"]].append(self.account(followee))

    def make_list(self, owner, members, key="3laaaaaaaaaaa"):
        """The links to the list, and to a starter pack of it."""
        self.lists[self.account(owner)["did"], key] = [self.account(member) for member in members]
        return f"https://bsky.app/profile/{owner}/lists/{key}", f"https://bsky.app/starter-pack/{owner}/{key}"

    def delete(self, view):
        self._commit(view["author"]["did"], "delete", POST, view["uri"].rsplit("/", 1)[1])

    def hide(self, handle):
        """The stream tells of it before the profile shows it."""
        labels = {"$type": "com.atproto.label.defs#selfLabels", "values": [{"val": HIDING}]}
        self._commit(
            did_of(handle), "update", PROFILE, "self", record={"$type": PROFILE, "labels": labels}, cid=CID
        )

    def deactivate(self, handle):
        status = {
            "did": did_of(handle),
            "seq": 1,
            "time": _stamp(START),
            "active": False,
            "status": "deactivated",
        }
        self._event("account", did_of(handle), account=status)

    def _commit(self, did, operation, collection, rkey, **rest):
        if "record" in rest:
            lexicons().validate(collection, "record", rest["record"])
        self._event(
            "commit", did, rev="3kaaaaaaaaaaa", operation=operation, collection=collection, rkey=rkey, **rest
        )

    def _event(self, kind, did, **rest):
        event = {
            "$type": f"{STREAM}#{kind}",
            "seq": len(self.events) + 1,
            "did": did,
            "time": _stamp(START),
            **rest,
        }
        parse_subscribe_events_message(MessageFrame(json.loads(json.dumps(event))))
        self.events.append(event)

    def _answer(self, connection, request):
        address = urlsplit(request.path)
        method, pairs = address.path.removeprefix("/xrpc/"), parse_qsl(address.query)
        fault = self.faults.pop(len(self.requests), None)
        self.requests.append((method, pairs))
        status, headers, body = 200, {}, {"error": "Failure", "message": "As the test asked"}
        if fault == "drop":
            connection.socket.shutdown(socket.SHUT_RDWR)
        elif isinstance(fault, tuple):
            status, headers = fault
        elif method == STREAM:
            if int(dict(pairs).get("cursor", self.oldest_event)) >= self.oldest_event:
                return None
            status, body = 400, {"error": "CursorTooOld", "message": f"The floor is {self.oldest_event}"}
        elif not self.has_profiles:
            status = 404
        else:
            try:
                assert "Authorization" not in request.headers
                parameters = lexicons().decode_params(method, pairs)
                lexicons().validate(method, "parameters", parameters)
                body = self._query(method, parameters, is_empty=fault == "empty")
                if body is None:
                    status, body = 400, {"error": "InvalidRequest", "message": "Not found"}
                else:
                    lexicons().validate(method, "output", body)
            except Exception as error:
                self._errors.append(error)
                status = 418
        response = connection.respond(status, json.dumps(body))
        del response.headers["Content-Type"]
        response.headers.update({"Content-Type": "application/json; charset=utf-8", **headers})
        return response

    def _query(self, method, parameters, is_empty):
        def page(name, items):
            # The cursor counts from the oldest, so new posts do not move it. The last full page has one too.
            left = int(parameters.get("cursor", str(len(items))).split("-")[0])
            size = 0 if is_empty else min(parameters.get("limit", 50), self.page_size)
            found = items[len(items) - left :][:size]
            return {name: found} | ({"cursor": f"{left - size}-{len(self.requests)}"} if left >= size else {})

        if method == "app.bsky.actor.getProfiles":
            dids = [actor if actor.startswith("did:") else did_of(actor) for actor in parameters["actors"]]
            return {"profiles": [self.profiles[did] for did in dids if did in self.profiles]}
        if method == "app.bsky.feed.getAuthorFeed":
            return (
                page("feed", self.feeds[parameters["actor"]])
                if parameters["actor"] in self.profiles
                else None
            )
        if method == "app.bsky.graph.getFollows":
            subject = self.profiles.get(parameters["actor"])
            return subject and {"subject": subject, **page("follows", self.follows[subject["did"]])}
        owner, kind, key = (parameters.get("list") or parameters["starterPack"]).split("/")[2:]
        if (owner, key) not in self.lists:
            return None
        shared = {"cid": CID, "creator": self.profiles[owner], "indexedAt": _stamp(START)}
        uri = f"at://{owner}/app.bsky.graph.list/{key}"
        view = {**shared, "uri": uri, "name": "Synthetic", "purpose": "app.bsky.graph.defs#curatelist"}
        if method == "app.bsky.graph.getList":
            assert kind == "app.bsky.graph.list"
            item = f"at://{owner}/app.bsky.graph.listitem/{key}"
            return {
                "list": view,
                **page("items", [{"uri": item, "subject": one} for one in self.lists[owner, key]]),
            }
        assert (method, kind) == ("app.bsky.graph.getStarterPack", "app.bsky.graph.starterpack")
        record = {"$type": kind, "name": "Synthetic", "list": uri, "createdAt": _stamp(START)}
        return {"starterPack": {**shared, "uri": parameters["starterPack"], "record": record, "list": view}}

    def _stream(self, connection):
        pairs = parse_qsl(urlsplit(connection.request.path).query)
        collections = [None, *(value for name, value in pairs if name == "collections")]
        sent = max(int(dict(pairs).get("cursor", self.oldest_event)) - 1, 0)
        cut = sent + self.stream_cuts.pop(0) if self.stream_cuts else None
        with suppress(ConnectionClosed):
            while sent != cut:
                if sent < len(self.events):
                    if self.events[sent].get("collection") in collections:
                        connection.send(json.dumps({"$type": "message", "payload": self.events[sent]}))
                    sent += 1
                else:
                    with suppress(TimeoutError):
                        connection.recv(0.02)
            connection.socket.shutdown(socket.SHUT_RDWR)
