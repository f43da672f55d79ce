"""Fits that do not depend on each other, side by side on a cluster."""

import math
import time
from collections.abc import Iterable
from functools import partial
from itertools import cycle
from threading import Semaphore
from typing import TYPE_CHECKING, Any

from stbtm.cluster.connection import (
    ClusterLike,
    cancellation,
    connected,
    explained,
    require_source,
    share,
    source_digest,
    submit,
    worker_threads,
)
from stbtm.model.executor import Executor, Result, Shared, Task, Work, in_turn, one_blas_thread
from stbtm.progress import Progress, ProgressCallback, ignore_progress

if TYPE_CHECKING:
    from distributed import Client, Future


_POLL_SECONDS = 0.05
_turns: dict[tuple[str, int], Semaphore] = {}  # on a worker: by its address and the number of fits at once


def executor_for(cluster: "ClusterLike | None") -> Executor:
    return in_turn if cluster is None else partial(_on_cluster, cluster)


def _on_cluster(
    cluster: ClusterLike,
    work: Work[Shared, Task, Result],
    shared: Shared,
    tasks: Iterable[Task],
    threads: int | None = None,
    progress: ProgressCallback = ignore_progress,
) -> list[Result]:
    """`shared` travels to each worker once."""
    tasks = list(tasks)
    progress(Progress("Connecting to the cluster"))
    with connected(cluster) as client, explained():
        data, workers = share(client, shared), list(client.nthreads())
        at_once = math.ceil(len(tasks) / max(len(workers), 1))
        # Left to itself, Dask would put the fits where the data already is.
        futures = [
            submit(
                client,
                partial(_fit_on_worker, work, task, threads, at_once, source_digest()),
                data,
                near=worker,
            )
            for task, worker in zip(tasks, cycle(workers or [None]))
        ]
        try:
            return _collect(client, futures, progress)
        finally:
            for future in (*futures, data):
                future.release()


def _collect(client: "Client", futures: list["Future"], progress: ProgressCallback) -> list[Any]:
    """Each result is fetched as soon as it is there, so that it cannot be lost and a failure ends the rest."""
    results: dict[int, Any] = {}
    while len(results) < len(futures):
        stage = "Fitting on the cluster" if client.nthreads() else "Waiting for a worker"
        progress(Progress(stage, len(results), len(futures)))
        time.sleep(_POLL_SECONDS)
        for number, future in enumerate(futures):
            if number not in results and future.done():
                results[number] = future.result()
                future.release()
    return [results[number] for number in range(len(futures))]


def _fit_on_worker(
    work: Work[Shared, Task, Result],
    task: Task,
    most_threads: int | None,
    at_once: int,
    digest: str,
    shared: Shared,
) -> Result:
    from distributed import Reschedule, get_worker

    require_source(digest)  # this worker may have joined after the others were checked
    is_cancelled = cancellation()

    def stop_if_cancelled(progress: Progress) -> None:
        if is_cancelled():
            raise Reschedule

    threads = max(worker_threads() // at_once, 1)
    # The fits that a lost worker leaves to this one wait, as its threads are already dealt out.
    with _turns.setdefault((get_worker().address, at_once), Semaphore(at_once)), one_blas_thread():
        return work(shared, task, min(threads, most_threads or threads), stop_if_cancelled)
