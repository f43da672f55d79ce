"""A collection's folder: the raw posts, the follow list, and how far the collecting has come.

Records reach the disk before the position that follows them. After a cut the last page is therefore asked for again,
and posts that are already there are known by their keys.
"""

import csv
import io
import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from stbtm.collecting.request import Request
from stbtm.errors import InputError
from stbtm.files import explained_writing, replacing

POSTS, FOLLOWS = "posts.jsonl", "follows.csv"
_STATE, _LOCK = ".collection.json", ".collection.lock"
_FOLLOW_COLUMNS = ("follower", "followee")

Record = dict[str, Any]
Follow = tuple[str, str]


@dataclass(frozen=True)
class Collection:
    """What a folder holds. `left_out` names, for each reason, the accounts that were not collected."""

    request: Request
    posts_file: Path
    follows_file: Path | None
    posts: int
    follows: int
    finished: bool
    left_out: dict[str, list[str]]
    notes: list[str]  # sentences on what may be missing

    @property
    def folder(self) -> Path:
        return self.posts_file.parent

    def who_was_left_out(self, most: int = 10) -> Iterator[str]:
        """A sentence for each reason."""
        for reason, accounts in self.left_out.items():
            more = f" and {len(accounts) - most:,} more" * (len(accounts) > most)
            yield f"Left out, as they {reason}: {', '.join(accounts[:most])}{more}."


class Page(NamedTuple):
    """One answer of a server. `cursor` asks for the next, and is None on the last."""

    posts: Sequence[Record] = ()
    follows: Sequence[Follow] = ()
    cursor: str | None = None


def read_collection(folder: Path) -> Collection | None:
    """None where nothing was collected. It can be called while the collecting runs."""
    state = _read_state(folder)
    if state is None:
        return None
    return Collection(
        Request(**state["request"]),
        folder / POSTS,
        folder / FOLLOWS if state["follows"] else None,
        *(state[name] for name in ("posts", "follows", "finished", "left_out", "notes")),
    )


def _read_state(folder: Path) -> dict[str, Any] | None:
    try:
        return json.loads((folder / _STATE).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError) as error:
        raise InputError(f"{folder / _STATE} cannot be read ({error}). Collect into a new folder.") from None


@contextmanager
def open_store(folder: Path, request: Request, key_of: Callable[[Record], str]) -> Iterator["Store"]:
    """`key_of` gives what tells a post from all others."""
    if read_collection(folder) is None and any((folder / name).exists() for name in (POSTS, FOLLOWS)):
        raise InputError(
            f"{folder} has a {POSTS} or {FOLLOWS} that stbtm did not collect. Choose another folder."
        )
    with explained_writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(folder / _LOCK).acquire(blocking=False)
        except Timeout:
            raise InputError(f"Posts are being collected into {folder} already. Stop that first.") from None
    with lock:
        store = Store(folder, request, key_of)
        try:
            yield store
        finally:
            store.purge()


class Store:
    def __init__(self, folder: Path, request: Request, key_of: Callable[[Record], str]) -> None:
        earlier = read_collection(folder)
        if earlier and (earlier.posts or earlier.follows) and not request.continues(earlier.request):
            raise InputError(f"{folder} holds a collection of other posts. Choose another folder.")
        state = (earlier and request.continues(earlier.request) and _read_state(folder)) or {}
        self._folder, self._request, self._key_of = folder, request, key_of
        # What the collector must remember, as JSON. It is written by the next `save`.
        self.positions: dict[str, Any] = state.get("positions", {})
        self.left_out: dict[str, list[str]] = state.get("left_out", {})
        self.notes: list[str] = state.get("notes", [])
        self._dropped: set[str] = set(state.get("dropped", ()))
        self.keys = {self._key_of_line(line) for line in self._lines(POSTS)} - self._dropped
        rows = csv.reader(line.decode() for line in self._lines(FOLLOWS))
        self._follows = {tuple(row) for row in rows} - {_FOLLOW_COLUMNS}
        for name, count in ((POSTS, "posts"), (FOLLOWS, "follows")):
            if state.get(count) and not (folder / name).exists():
                raise self._changed(name)
        self.save()

    def save(
        self, posts: Iterable[Record] = (), follows: Iterable[Follow] = (), finished: bool = False
    ) -> None:
        """Adds the posts and follows that are new, and then writes `positions`."""
        new_posts = {key: post for post in posts if (key := self._key_of(post)) not in self.keys}
        if not self._dropped.isdisjoint(new_posts):
            self.purge()
        self._append(
            POSTS, "".join(json.dumps(post, ensure_ascii=False) + "\n" for post in new_posts.values())
        )
        self.keys.update(new_posts)
        if new_follows := [follow for follow in dict.fromkeys(follows) if follow not in self._follows]:
            rows = io.StringIO()
            has_header = (self._folder / FOLLOWS).exists() and (self._folder / FOLLOWS).stat().st_size
            csv.writer(rows, lineterminator="\n").writerows(
                ([] if has_header else [_FOLLOW_COLUMNS]) + new_follows
            )
            self._append(FOLLOWS, rows.getvalue())
            self._follows.update(new_follows)
        state = {
            "request": asdict(self._request),
            "posts": len(self.keys),
            "follows": len(self._follows),
            "finished": finished,
            "left_out": self.left_out,
            "notes": self.notes,
            "dropped": sorted(self._dropped),
            "positions": self.positions,
        }
        with replacing(self._folder / _STATE) as file:
            file.write(json.dumps(state).encode())

    def page_through(self, name: str, ask: Callable[[str | None], Page], most: int | None = None) -> None:
        """Saves the pages that `ask(cursor)` gives, from where `name` was left, up to `most` posts."""
        at = self.positions.get(name, {"cursor": None, "posts": 0, "ended": False, "filled": 0})
        seen = {at["cursor"]}
        while not at["ended"] and (most is None or max(at["posts"], at["filled"]) < most):
            page = ask(at["cursor"])
            posts = page.posts if most is None else page.posts[: most - at["posts"]]
            if len(posts) < len(page.posts):
                at = {**at, "filled": most}  # the cursor stays, so that a higher limit gets the page's rest
            else:
                ended = not page.cursor or page.cursor in seen
                at = {**at, "cursor": page.cursor, "posts": at["posts"] + len(posts), "ended": ended}
                seen.add(page.cursor)
            self.positions[name] = at
            self.save(posts, page.follows)

    def leave_out(self, account: str, reason: str) -> None:
        """`reason` completes "Left out, as they ...", as in "were not found"."""
        if account not in self.left_out.setdefault(reason, []):
            self.left_out[reason].append(account)

    def drop(self, keys: Iterable[str]) -> None:
        """The file is written anew once a twentieth of it is to go, and when the store is closed."""
        dropped = self.keys.intersection(keys)
        self.keys -= dropped
        self._dropped |= dropped
        if 20 * len(self._dropped) > len(self.keys):
            self.purge()

    def purge(self) -> None:
        if self._dropped:
            with replacing(self._folder / POSTS) as file:
                file.writelines(line for line in self._lines(POSTS) if self._key_of_line(line) in self.keys)
            self._dropped.clear()

    def _key_of_line(self, line: bytes) -> str:
        try:
            return self._key_of(json.loads(line))
        except (ValueError, LookupError, TypeError):
            raise self._changed(POSTS) from None

    def _changed(self, name: str) -> InputError:
        return InputError(
            f"{self._folder / name} was changed after it was collected. Collect into a new folder."
        )

    def _lines(self, name: str) -> Iterator[bytes]:
        """Takes off the half line that a cut can leave."""
        path = self._folder / name
        if path.exists():
            with explained_writing(path), path.open("r+b") as file:
                for line in file:
                    if line.endswith(b"\n"):
                        yield line
                    else:
                        file.truncate(file.tell() - len(line))

    def _append(self, name: str, text: str) -> None:
        if text:
            with explained_writing(self._folder / name), (self._folder / name).open("ab") as file:
                file.write(text.encode(errors="backslashreplace"))  # half an emoji stays a JSON escape
                file.flush()
                os.fsync(file.fileno())
