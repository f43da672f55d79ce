"""The most memory that this process has held, on any system."""

import time
from collections import Counter
from threading import Thread

import psutil


class PeakMemory:
    """Looks 50 times a second, from now until the process ends."""

    def __init__(self) -> None:
        self.bytes = 0
        self.stage = ""  # set it as the work goes on
        self.anonymous: Counter[str] = (
            Counter()
        )  # by stage; without mapped files, which only Linux tells apart
        Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        process = psutil.Process()
        while True:
            stage, now = self.stage, process.memory_info()
            self.bytes = max(self.bytes, now.rss)
            self.anonymous[stage] = max(self.anonymous[stage], now.rss - getattr(now, "shared", 0))
            time.sleep(0.02)
