"""Results of passes over all posts, kept for as long as their model lives."""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from stbtm.model.fitted import Fitted

Options = ParamSpec("Options")
Result = TypeVar("Result")


class _Slot:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.results: list[Any] = []  # none, or the one


_slots: WeakKeyDictionary[Fitted, dict[tuple, _Slot]] = WeakKeyDictionary()


def once_a_model(
    work: Callable[Concatenate[Fitted, Options], Result],
) -> Callable[Concatenate[Fitted, Options], Result]:
    """A second caller waits for the first, and neither may change the result.

    It holds no label, as renamed models share it, and no entry for each post, as nothing frees it.
    """

    @wraps(work)
    def remembered(model: Fitted, /, *args: Options.args, **kwargs: Options.kwargs) -> Result:
        slot = _slots.setdefault(model, {}).setdefault((work, args, *kwargs.items()), _Slot())
        with slot.lock:
            if not slot.results:
                slot.results.append(work(model, *args, **kwargs))
        return slot.results[0]

    return remembered


def share_results(model: Fitted, renamed: Fitted) -> None:
    _slots[renamed] = _slots.setdefault(model, {})
