"""How much of the server a visitor may take."""

from contextlib import suppress
from pathlib import Path

import psutil

from stbtm.errors import InputError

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
