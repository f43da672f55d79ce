"""How much of the server a visitor may take, and the one bounded queue for all visitors' heavy work."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from stbtm.errors import InputError
from stbtm.progress import Progress, ProgressCallback

DISK_BYTES = 10**9
MEMORY_GB = 2.0  # for a job


def require_disk(folder: Path, more: int = 0) -> None:
    """Raises InputError if the folder's files, and so many `more` bytes, pass the limit."""
    # A fit holds its upload by a hard link, which takes no room.
    sizes = {}
    for file in folder.rglob("*"):
        with suppress(FileNotFoundError):  # a job has removed it meanwhile
            status = file.stat()
            sizes[status.st_ino] = status.st_size
    if sum(sizes.values()) + more > DISK_BYTES:
        raise InputError(
            f"A visitor can keep {DISK_BYTES / 1e9:g} GB on this server, and this would be more. "
            "Delete a model or an unfinished fit, or run stbtm on your own computer."
        )


def require_memory(ceiling: float) -> None:
    if memory_in_use() > ceiling:
        raise InputError(
            "This needs more memory than the server gives a visitor. "
            "Use fewer posts, or run stbtm on your own computer."
        )


def memory_in_use() -> int:
    """Bytes, without the pages of mapped files where the system tells them apart."""
    memory = psutil.Process().memory_info()
    return memory.rss - getattr(memory, "shared", 0)


class QueueFull(InputError):
    """Worth trying again later."""


class _Ticket(NamedTuple):
    owner: object
    job: object


class JobQueue:
    def __init__(self, running: int = 2, waiting: int = 8, each: int = 3) -> None:
        self._running, self._waiting, self._each = running, waiting, each
        self._line: list[_Ticket] = []  # the first few are running
        self._moved = threading.Condition()

    @contextmanager
    def turn(self, owner: object, progress: ProgressCallback) -> Iterator[ProgressCallback]:
        """Reports the place in the queue until the turn comes. `progress` cancels the wait by raising.

        The work reports to the callback that it is given, which stops it once it takes too much memory.
        """
        ticket = _Ticket(owner, object())
        try:
            with self._moved:
                self._join(ticket)
                while (place := self._line.index(ticket) - self._running + 1) > 0:
                    progress(Progress(f"Waiting for the server: number {place} in the queue"))
                    self._moved.wait(0.2)
            progress(Progress("Starting"))
            # Threads share their memory, so only the running jobs' total can be seen.
            ceiling = memory_in_use() + self._running * MEMORY_GB * 1e9

            def watched(report: Progress) -> None:
                require_memory(ceiling)
                progress(report)

            yield watched
        finally:
            with self._moved:
                self._line = [other for other in self._line if other is not ticket]
                self._moved.notify_all()

    def _join(self, ticket: _Ticket) -> None:
        if sum(other.owner is ticket.owner for other in self._line) >= self._each:
            raise QueueFull("You have as many jobs under way as one visitor may. Wait for one, or cancel it.")
        if len(self._line) >= self._running + self._waiting:
            raise QueueFull("The server's queue is full. Nothing is lost: reload and try again in a minute.")
        self._line.append(ticket)
