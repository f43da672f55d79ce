"""Asking a server again after a rate limit or a dropped connection, without ever blocking a stop."""

import math
import time
from collections.abc import Callable
from typing import TypeVar

from stbtm.errors import InputError
from stbtm.progress import Progress, ProgressCallback

PAUSES = (1.0, 2.0, 5.0, 15.0, 30.0, 60.0)  # seconds between attempts; after the last, we give up
LONGEST_WAIT = 3600  # seconds
TIMEOUT = 20  # seconds for one answer
_GO_ON = "What was collected is kept. Start the same collection again later, and it goes on."

Answer = TypeVar("Answer")


class Unavailable(Exception):
    """A failure that may pass. The message completes "The server ...", as in "does not answer"."""


class RateLimited(Unavailable):
    def __init__(self, seconds: float | None) -> None:
        """`seconds` is how long the server asks us to wait, if it says."""
        super().__init__("limits how often it may be asked")
        self.seconds = seconds


def patiently(ask: Callable[[], Answer], server: str, progress: ProgressCallback) -> Answer:
    """What `ask` returns, once it no longer raises Unavailable."""
    pauses = iter(PAUSES)
    while True:
        try:
            return ask()
        except Unavailable as failure:
            pause = next(pauses, None)
            asked = (failure.seconds or 0) if isinstance(failure, RateLimited) else 0
            if pause is None or asked > LONGEST_WAIT:
                raise InputError(f"{server} {failure}. {_GO_ON}") from failure
            wait(max(pause, asked), f"Waiting, as the server {failure}", progress)


def wait(seconds: float, stage: str, progress: ProgressCallback) -> None:
    start = time.monotonic()
    while (waited := time.monotonic() - start) < seconds:
        progress(Progress(stage, int(waited), math.ceil(seconds)))
        time.sleep(min(0.2, seconds - waited))
