"""Compiling with numba, and keeping the result on disk where that is possible.

numba takes the first folder that it can write to: NUMBA_CACHE_DIR, `__pycache__` beside the source, or the
user's cache folder.
"""

import inspect
import sys
import threading
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any


class _Compiled:
    """Stands in for numba's dispatcher until that is needed, as most commands would import numba for nothing."""

    def __init__(self, function: Callable) -> None:
        self._function, self._dispatcher, self._lock = function, None, threading.Lock()

    def __call__(self, *arguments: Any) -> Any:
        return self._ready()(*arguments)

    def __getattr__(self, name: str) -> Any:
        """By `_numba_type_`, one compiled function can call another."""
        if name.startswith("__"):  # tools that look through a module ask for these
            raise AttributeError(name)
        return getattr(self._ready(), name)

    def _ready(self) -> Any:
        with self._lock:
            self._dispatcher = self._dispatcher or dispatcher_of(self._function)
        return self._dispatcher


def compiled(function: Callable) -> Any:
    return _Compiled(function)


def dispatcher_of(
    function: Callable, *, signature: str | None = None, helpers: Iterable[Path] = (), **options: Any
) -> Any:
    """`helpers` are the other files whose code the function takes in. numba's cache does not watch those."""
    import numba

    source = Path(inspect.getfile(function))
    contents = [numba.__version__.encode(), *map(Path.read_bytes, (source, *helpers))]
    digest = f"{zlib.crc32(b''.join(contents)):08x}"
    function.__qualname__ += f"_{digest}"  # the cached files are named after it
    try:
        dispatcher = numba.njit(signature, cache=True, nogil=True, **options)(function)
    except RuntimeError:  # no folder can be written to, so every process compiles anew
        return numba.njit(signature, nogil=True, **options)(function)
    for file in _cached_files(dispatcher, f"{source.stem}."):
        if digest not in file.name:
            with suppress(OSError):  # another process has it open, or was quicker
                file.unlink()
    return dispatcher


def needs_compiling(dispatcher: Any) -> bool:
    """Whether neither this process nor an earlier one has compiled that function."""
    return not (dispatcher.signatures or _cached_files(dispatcher, f"*.{dispatcher.__qualname__}-"))


def _cached_files(dispatcher: Any, start: str) -> list[Path]:
    """Of this version of Python only: a checkout may serve several."""
    folder = dispatcher.stats.cache_path
    python = f"py{sys.version_info.major}{sys.version_info.minor}"
    return list(Path(folder).glob(f"{start}*.{python}*.nb[ic]")) if folder else []
