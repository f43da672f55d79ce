"""What to collect, and from which server."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from urllib.parse import urlsplit

from stbtm.errors import InputError

PLATFORMS = {"bluesky": "Bluesky", "mastodon": "Mastodon"}
BLUESKY_SERVER = "https://public.api.bsky.app"
BLUESKY_STREAM_SERVER = "https://jetstream.us-east.bsky.network"
POSTS_PER_ACCOUNT = 500
POSTS_IN_ALL = 10_000

_SOURCES = {
    "bluesky": ({"accounts", "account_list", "stream"}, "accounts, a list or starter pack, or the stream"),
    "mastodon": ({"accounts", "hashtag"}, "accounts or a hashtag"),
}


@dataclass(frozen=True)
class Request:
    """`stbtm.collect` explains the fields. A request is checked and tidied as it is made."""

    platform: str
    server: str = ""  # becomes scheme://host[:port]
    accounts: tuple[str, ...] = ()
    account_list: str = ""
    hashtag: str = ""
    stream: bool = False
    keywords: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    limit: int | None = None
    minutes: float | None = None
    since: str = ""  # becomes YYYY-MM-DD
    follows: bool = True
    profile_server: str = ""  # where the stream's authors are looked up

    def __post_init__(self) -> None:
        if self.platform not in PLATFORMS:
            raise InputError(f"Posts cannot be collected from {self.platform!r}. Choose bluesky or mastodon.")
        tidied = {
            "server": _origin(self.server or self._usual_server()),
            "accounts": _distinct(name.lstrip("@") for name in _items(self.accounts, r"[\s,;]+")),
            "account_list": self.account_list.strip(),
            "hashtag": self.hashtag.strip().lstrip("#"),
            "keywords": _distinct(_items(self.keywords, r"[\n,]+")),
            "languages": _distinct(code.lower() for code in _items(self.languages, r"[\s,;]+")),
            "since": _day(self.since),
        }
        for name, value in tidied.items():
            object.__setattr__(self, name, value)
        if self.stream:
            # Whoever names a server of their own must not have Bluesky's asked behind their back.
            usual = BLUESKY_SERVER if self.server == BLUESKY_STREAM_SERVER else self.server
            object.__setattr__(self, "profile_server", _origin(self.profile_server or usual))
        self._check()

    @property
    def most_posts(self) -> int | None:
        """Of each account, or in all for a hashtag or the stream."""
        if self.limit or self.minutes:
            return self.limit
        return POSTS_IN_ALL if self.stream or self.hashtag else POSTS_PER_ACCOUNT

    @property
    def servers(self) -> tuple[str, ...]:
        """All that are asked."""
        return _distinct((self.server, self.profile_server))

    @property
    def earliest(self) -> datetime | None:
        return datetime.fromisoformat(self.since).replace(tzinfo=UTC) if self.since else None

    def continues(self, earlier: "Request") -> bool:
        """Whether it asks for the same posts, if perhaps for more of them."""
        return replace(self, limit=earlier.limit, minutes=earlier.minutes, follows=earlier.follows) == earlier

    def _usual_server(self) -> str:
        if self.platform == "mastodon":
            raise InputError("Mastodon has many servers. Name the one to ask, such as mastodon.social.")
        return BLUESKY_STREAM_SERVER if self.stream else BLUESKY_SERVER

    def _check(self) -> None:
        offered, in_words = _SOURCES[self.platform]
        chosen = {name for name in ("accounts", "account_list", "hashtag", "stream") if getattr(self, name)}
        if len(chosen) != 1 or not chosen <= offered:
            raise InputError(f"Choose one thing to collect from {PLATFORMS[self.platform]}: {in_words}.")
        if not self.stream and (self.keywords or self.languages or self.minutes is not None):
            raise InputError("Keywords, languages and minutes are for Bluesky's stream only. Leave them out.")
        if self.profile_server and not self.stream:
            raise InputError("A server for profiles is for Bluesky's stream only. Leave it out.")
        for keyword in self.keywords:
            if not keyword.strip('*"“” ') or re.search(r"\s(OR|AND)\s|(^|\s)-\w|[^*\s]\*+[^*\"”]", keyword):
                raise InputError(
                    f"{keyword!r} is not a keyword. Put commas between words or phrases, and * only at their ends. "
                    "A post is kept if it has any of them."
                )
        if self.stream and self.since:
            raise InputError(
                "The stream has only posts that are written from now on. Leave the first day out."
            )
        for name, amount in (("posts", self.limit), ("minutes", self.minutes)):
            if amount is not None and not 0 < amount < math.inf:
                raise InputError(f"The {name} must be a number above 0, and is {amount}.")
        for code in self.languages:
            if not re.fullmatch(r"[a-z]{2,3}(-[a-z0-9]+)*", code):
                raise InputError(f"{code!r} is not a language's code. Write en for English, de for German.")


def listed(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _items(given: str | Iterable[str], separator: str) -> list[str]:
    return [item.strip() for text in listed(given) for item in re.split(separator, text)]


def _distinct(items: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, items)))


def _day(given: str | date) -> str:
    try:
        return datetime.fromisoformat(str(given)).date().isoformat() if given else ""
    except ValueError:
        raise InputError(f"{given!r} is not a day. Write it as 2026-03-31.") from None


def _origin(server: str) -> str:
    server = server.strip()
    try:
        parts = urlsplit(server if "://" in server else f"https://{server}")
        scheme = {"https": "https", "wss": "https", "http": "http", "ws": "http"}.get(parts.scheme)
        is_host = re.fullmatch(r"([\w-]+\.)*[\w-]+\.?(:\d+)?|\[[\da-fA-F:.]+\](:\d+)?", parts.netloc)
        if scheme and is_host and parts.port != 0:
            return f"{scheme}://{parts.netloc.lower()}"
    except ValueError:
        pass
    raise InputError(f"{server!r} is not a server's address. Write its name alone, such as example.org.")
