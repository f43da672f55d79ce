"""The most memory that this process has held, on any system."""

import time
from threading import Thread

import psutil


class PeakMemory:
    """Looks 50 times a second, from now until the process ends."""

    def __init__(self) -> None:
        self.bytes = 0
        Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        process = psutil.Process()
        while True:
            self.bytes = max(self.bytes, process.memory_info().rss)
            time.sleep(0.02)
