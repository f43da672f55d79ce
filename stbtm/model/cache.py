"""The one cache. It belongs to a fit, so it goes when the fit does, and no other model can read it."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

import pandas as pd
from scipy import sparse

_MOST_BYTES, _MORE_BYTES_A_POST = 256_000_000, 100
_MOST_RESULTS = 1024

Options = ParamSpec("Options")
Result = TypeVar("Result")


class _Entry:
    def __init__(self) -> None:
        self.lock, self.is_known, self.size = threading.Lock(), False, 0
        self.result: Any = None


class Cache:
    """The latest results, within a limit of memory. A second caller waits for the first."""

    def __init__(self, posts: int = 0) -> None:
        self._posts, self._lock = posts, threading.Lock()
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()  # the last used comes last

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Cache, (self._posts,)  # results do not travel to a cluster

    def get(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        with self._lock:
            entry = self._entries.setdefault(key, _Entry())
            self._entries.move_to_end(key)
        with entry.lock:
            if not entry.is_known:
                entry.result = compute()
                entry.is_known, entry.size = True, _size_of(entry.result)
                self._make_room()
        return entry.result

    def _make_room(self) -> None:
        with self._lock:
            excess = sum(entry.size for entry in self._entries.values())
            excess -= _MOST_BYTES + _MORE_BYTES_A_POST * self._posts
            while len(self._entries) > 1 and (excess > 0 or len(self._entries) > _MOST_RESULTS):
                excess -= self._entries.popitem(last=False)[1].size


class Cached(Protocol):
    @property
    def cache(self) -> Cache: ...
    @property
    def cache_key(self) -> Hashable: ...


Owner = TypeVar("Owner", bound=Cached)


def cached(
    work: Callable[Concatenate[Owner, Options], Result],
) -> Callable[Concatenate[Owner, Options], Result]:
    """For a function of a `Fit` or a `Selection`. Callers share the result, and must not change it.

    It must hold no label, as renamed models share it, and not the model, which would then outlive its use.
    """

    @wraps(work)
    def remembered(owner: Owner, /, *args: Options.args, **kwargs: Options.kwargs) -> Result:
        key = (work, owner.cache_key, args, *kwargs.items())
        return owner.cache.get(key, lambda: work(owner, *args, **kwargs))

    return remembered


def _size_of(result: Any) -> int:
    if isinstance(result, pd.DataFrame):
        return int(result.memory_usage().sum())
    if sparse.issparse(result):
        return 2 * result.data.nbytes
    if isinstance(result, dict | list | tuple):
        return sum(map(_size_of, result.values() if isinstance(result, dict) else result))
    return getattr(result, "nbytes", 0)
