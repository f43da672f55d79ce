"""How long work reports on itself."""

from collections.abc import Callable
from typing import NamedTuple


class Progress(NamedTuple):
    stage: str
    done: int = 0
    total: int | None = None  # None where the end is not known


# A callback cancels the work by raising stbtm.Cancelled.
ProgressCallback = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    """The default callback."""
