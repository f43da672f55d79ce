"""Running fits that do not depend on each other. `stbtm.cluster` has the executor that does so on Dask."""

from collections.abc import Callable, Iterable
from typing import Protocol, TypeAlias, TypeVar

from threadpoolctl import threadpool_limits

from stbtm.progress import ProgressCallback, ignore_progress

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")
Work: TypeAlias = Callable[[Shared, Task, int | None, ProgressCallback], Result]


class Executor(Protocol):
    def __call__(
        self,
        work: Work[Shared, Task, Result],
        shared: Shared,
        tasks: Iterable[Task],
        threads: int | None = None,
        progress: ProgressCallback = ignore_progress,
    ) -> list[Result]:
        """`work(shared, task, threads, progress)` for each task, in order. Only `shared` should be large."""


def in_turn(
    work: Work[Shared, Task, Result],
    shared: Shared,
    tasks: Iterable[Task],
    threads: int | None = None,
    progress: ProgressCallback = ignore_progress,
) -> list[Result]:
    """The executor for this process."""
    with one_blas_thread():
        return [work(shared, task, threads, progress) for task in tasks]


def one_blas_thread() -> threadpool_limits:
    """A matrix product's last digits depend on the number of threads, which differs between machines."""
    return threadpool_limits(1, "blas")
