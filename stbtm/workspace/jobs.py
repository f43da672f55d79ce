"""Background work that outlives a click, a change of page and a reload."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import Literal

from stbtm.errors import Cancelled, InputError
from stbtm.progress import Progress, ProgressCallback
from stbtm.workspace.limits import JobQueue, QueueFull

Work = Callable[[ProgressCallback], object]

_log = logging.getLogger(__name__)
_SECONDS_BEFORE_RETRY = 15
_MOST_KEPT = 20  # a result can be a whole model


class Job:
    """Runs `work(progress)` on a thread of its own: at once, or when its `owner`'s queue lets it."""

    def __init__(self, title: str, work: Work, key: str = "", owner: "Jobs | None" = None) -> None:
        self.title = title
        self.key = key  # what it works on
        self.question: str | None = None  # the reading option that would mend its problem
        self.state: Literal["running", "done", "failed", "cancelled"] = "running"
        self.progress = Progress("Starting")
        self.result: object = None
        self.problem = ""
        self.cancelling = False
        self.retry_at = float("inf")  # when a job that a full queue refused may be asked for again
        self._thread = threading.Thread(target=self._run, args=(work, owner), name="stbtm-job", daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self.state == "running"

    def cancel(self) -> None:
        """The work stops at its next report of progress."""
        self.cancelling = True

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the work has ended."""
        self._thread.join(seconds)
        return not self.running

    def _report(self, progress: Progress) -> None:
        if self.cancelling:
            raise Cancelled
        self.progress = progress

    def _run(self, work: Work, owner: "Jobs | None") -> None:
        queue = owner.queue if owner else None
        try:
            with queue.turn(owner, self._report) if queue else nullcontext(self._report) as progress:
                self.result = work(progress)
        except Cancelled:
            self.state = "cancelled"
        except InputError as error:
            if isinstance(error, QueueFull):
                self.retry_at = time.monotonic() + _SECONDS_BEFORE_RETRY
            self.question = getattr(error, "option", None)
            self.problem, self.state = str(error), "failed"
        except Exception as error:
            _log.exception("%s failed", self.title)
            cause = "" if queue else f": {error!r}"  # not for visitors' eyes
            self.problem = f"{self.title} failed{cause}. The terminal that runs stbtm has the details."
            self.state = "failed"
        else:
            self.state = "done"


class Jobs:
    """The latest job of each kind. Only one of a kind runs at a time."""

    def __init__(self, queue: JobQueue | None = None) -> None:
        self.queue = queue
        self._latest: dict[str, Job] = {}
        self._lock = threading.Lock()

    def start(self, kind: str, title: str, work: Work, key: str = "") -> Job:
        """Where one of this kind is running, as after a double click, returns that one instead."""
        with self._lock:
            if not self.running(kind):
                self._keep(kind, Job(title, work, key, self))
            return self._latest[kind]

    def replace(self, kind: str, title: str, work: Work, key: str) -> Job:
        """Starts a job in the place of the latest, which is cancelled."""
        with self._lock:
            self.cancel(kind)
            self._keep(kind, Job(title, work, key, self))
            return self._latest[kind]

    def _keep(self, kind: str, job: Job) -> None:
        self._latest.pop(kind, None)
        for oldest in [each for each, earlier in self._latest.items() if not earlier.running][:-_MOST_KEPT]:
            del self._latest[oldest]
        self._latest[kind] = job

    def cancel(self, kind: str) -> None:
        if job := self.latest(kind):
            job.cancel()

    def latest(self, kind: str) -> Job | None:
        job = self._latest.get(kind)
        return job if job and time.monotonic() < job.retry_at else None

    def busy(self) -> bool:
        return any(job.running for job in list(self._latest.values()))

    def running(self, kind: str) -> bool:
        job = self.latest(kind)
        return job is not None and job.running

    def dismiss(self, kind: str) -> None:
        """Forgets how the latest job ended."""
        with self._lock:
            if not self.running(kind):
                self._latest.pop(kind, None)
