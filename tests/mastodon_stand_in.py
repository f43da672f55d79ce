"""A Mastodon server on this machine, with synthetic posts.

Mastodon documents its entities in prose. Mastodon.py holds them as types, and every reply is checked against those.
"""

import json
import re
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Union, get_args, get_origin, get_type_hints
from urllib.parse import parse_qsl, unquote, urlsplit

from made_up import themed_follows, themed_posts
from mastodon import return_types, types_base

DOMAIN = "social.example"


@cache
def _fields(entity):
    return {name: kind for name, kind in get_type_hints(entity).items() if not name.startswith("_")}


def validate(value, kind):
    """An entity has every field that is not optional, no unknown one, and values of the declared types."""
    if kind in (types_base.IdType, types_base.MaybeSnowflakeIdType):
        assert isinstance(value, str)
    elif get_origin(kind) is Union:
        if value is None:
            assert type(None) in get_args(kind)
        else:
            validate(value, str if str in get_args(kind) else get_args(kind)[0])
    elif isinstance(value, list):
        assert issubclass(get_origin(kind) or kind, list)
        for each in value:
            validate(each, get_args(kind)[0])
    elif isinstance(value, dict):
        assert value.keys() <= _fields(kind).keys()
        for name, field in _fields(kind).items():
            validate(value.get(name), field)
    elif kind is datetime:
        datetime.fromisoformat(value)
    else:
        assert type(value) is kind, f"{value!r} is no {kind}"


def blank(kind):
    """The emptiest value of a type."""
    if get_origin(kind) is Union:
        return None if type(None) in get_args(kind) else ""
    kind = get_origin(kind) or kind
    if issubclass(kind, list):
        return []
    if issubclass(kind, dict):
        return {name: blank(field) for name, field in _fields(kind).items()}
    return {datetime: "2022-11-01T00:00:00.000Z", int: 0, bool: False}.get(kind, "")


def account(number, acct, **changes):
    name, _, domain = acct.partition("@")
    home = f"https://{domain or DOMAIN}"
    return {
        **blank(return_types.Account),
        "id": str(number),
        "username": name,
        "acct": acct,
        "url": f"{home}/@{name}",
        "uri": f"{home}/users/{name}",
        "discoverable": True,
        "indexable": True,
        "noindex": None if domain else False,  # a server knows this of its own accounts only
    } | changes


def status(number, author, text, time="2024-03-01T00:00:00.000Z", **changes):
    return {
        **blank(return_types.Status),
        "id": str(110_000_000_000_000_000 + 10 * number),
        "uri": f"{author['uri']}/statuses/{number}",
        "url": f"{author['url']}/{number}",
        "account": author,
        "content": f"<p>{text}</p>" if text else "",
        "created_at": time,
        "visibility": "public",
        "language": "en",
        "tags": [{"name": tag, "url": f"https://{DOMAIN}/tags/{tag}"} for tag in re.findall(r"#(\w+)", text)],
    } | changes


class Server:
    """`trouble` says what befalls the request of each number, from 0.

    That is a status code, "drop" in mid-reply, an "empty" page, a web "page", or the "last" that the limit allows.
    """

    def __init__(self, posts=120, authors=12):
        """Every post has #outdoors. A third of the authors are at home on another server."""
        self.accounts = {
            f"author{number}": account(number + 1, f"author{number}" + "@far.example" * (number % 3 == 2))
            for number in range(authors)
        }
        rows = themed_posts(posts, authors).sort_values("time").itertuples()
        self.statuses = [
            status(number, self.accounts[row.user], f"{row.text} #outdoors", f"{row.time:%FT%T}.000Z")
            for number, row in enumerate(rows)
        ]
        self.follows = list(themed_follows(authors).itertuples(index=False))
        self.reset_seconds = 0  # until the rate limit is lifted
        self.trouble, self.asked, self.invalid = {}, [], []
        self.page_size, self.hashtag_access, self.url = 40, "public", ""

    def answer(self, path, query):
        """The status code, the body, and the id from which the next page begins."""
        by_id = {each["id"]: each for each in self.accounts.values()}
        match path.strip("/").split("/")[2:]:
            case ["instance"]:
                instance = blank(return_types.InstanceV2) | {"domain": DOMAIN}
                access = blank(return_types.InstanceTimelinesAccessConfiguration)
                access["hashtag_feeds"] = dict.fromkeys(["local", "remote"], self.hashtag_access)
                instance["configuration"]["timelines_access"] = access
                validate(instance, return_types.InstanceV2)
                return 200, instance, None
            case ["accounts", "lookup"]:
                acct = query["acct"].lower().removesuffix(f"@{DOMAIN}")
                for each in self.accounts.values():
                    if each["acct"].lower() == acct:
                        validate(each, return_types.Account)
                        return 200, each, None
            case ["timelines", "tag", tag]:
                tagged = [each for each in self.statuses if tag.lower() in [t["name"] for t in each["tags"]]]
                return self._page({int(each["id"]): each for each in tagged}, query, return_types.Status)
            case ["accounts", number, "statuses"]:
                own = {int(each["id"]): each for each in self.statuses if each["account"]["id"] == number}
                return self._page(own, query, return_types.Status)
            case ["accounts", number, "following"]:
                followed = {  # paged by the follow's id, which only the Link header tells
                    9000 + 10 * row: self.accounts[followee]
                    for row, (follower, followee) in enumerate(self.follows)
                    if self.accounts[follower]["id"] == number and not by_id[number]["hide_collections"]
                }
                return self._page(followed, query, return_types.Account)
        return 404, {"error": "Record not found"}, None

    def _page(self, entities, query, kind):
        older = [key for key in sorted(entities, reverse=True) if key < int(query.get("max_id", 2**63))]
        keys = older[: min(int(query.get("limit", 20)), self.page_size)]
        for key in keys:
            validate(entities[key], kind)
        return 200, [entities[key] for key in keys], keys[-1] if keys else None


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, address = self.server.mastodon, urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        try:
            assert "Authorization" not in self.headers
            code, body, last = server.answer(unquote(address.path), query)
        except Exception as error:
            server.invalid.append(error)
            raise
        trouble = None
        if "instance" not in address.path:
            trouble = server.trouble.get(len(server.asked))
            server.asked.append(self.path)
        reset = datetime.now(UTC) + timedelta(seconds=server.reset_seconds)
        headers = {"X-RateLimit-Limit": 300, "X-RateLimit-Remaining": 299 * (trouble not in (429, "last"))}
        headers |= {"X-RateLimit-Reset": reset.isoformat(), "Content-Type": "application/json; charset=utf-8"}
        if isinstance(trouble, int):
            code, body, last = trouble, {"error": "Refused"}, None
            headers["Location"] = f"{server.url}/elsewhere"
        elif trouble == "empty":
            body, last = [], int(query.get("max_id", 2**62)) - 1  # what it held was filtered out
        if last:
            # Behind a proxy, a server's links can name another host than the one that was asked.
            headers["Link"] = f'<{server.url}/elsewhere?max_id={last}>; rel="next"'
        content = b"<html>Welcome</html>" if trouble == "page" else json.dumps(body).encode()
        self.send_response(code)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if trouble == "drop" else content)

    def log_message(self, *_):
        pass


@contextmanager
def serving(server):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as http:
        http.mastodon, server.url = server, f"http://127.0.0.1:{http.server_port}"
        threading.Thread(target=http.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            http.shutdown()
    assert not server.invalid
