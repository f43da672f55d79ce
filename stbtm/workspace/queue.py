"""One bounded queue for all visitors' heavy work."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from stbtm.errors import InputError
from stbtm.progress import Progress, ProgressCallback
from stbtm.workspace import limits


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
            ceiling = limits.memory_in_use() + self._running * limits.MEMORY_GB * 1e9

            def watched(report: Progress) -> None:
                limits.require_memory(ceiling)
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
