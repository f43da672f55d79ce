"""The latest answers of analyses, within a limit of memory. Streamlit's cache limits only their number."""

import pickle
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import TypeVar

Answer = TypeVar("Answer")


class Answers:
    def __init__(self, most_bytes: int = 256_000_000, most_answers: int = 512) -> None:
        self._most_bytes, self._most_answers = most_bytes, most_answers
        self._packed: OrderedDict[Hashable, bytes] = OrderedDict()  # the last used comes last
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], Answer]) -> Answer:
        """Each caller gets a copy of its own, and may change it."""
        with self._lock:
            packed = self._packed.get(key)
        packed = packed or pickle.dumps(compute())
        with self._lock:
            self._packed[key] = packed
            self._packed.move_to_end(key)
            while len(self._packed) > 1 and self._is_overfull():
                self._packed.popitem(last=False)
        return pickle.loads(packed)

    def _is_overfull(self) -> bool:
        size = sum(map(len, self._packed.values()))
        return size > self._most_bytes or len(self._packed) > self._most_answers
