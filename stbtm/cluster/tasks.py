"""Giving Dask work that it can do again when a worker is lost."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from distributed import Client, Future


def submit(
    client: "Client", function: Callable, *arguments: Any, near: str | None = None, **options: Any
) -> "Future":
    """On the worker at `near`, while that lives.

    Large data belongs in a `partial`, where Dask does not search it for tasks. Scattered, it would die with its worker.
    """
    import dask

    if near:
        options |= {"workers": near, "allow_other_workers": True}
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
        return client.submit(function, *arguments, pure=False, **options)


def share(client: "Client", data: object) -> "Future":
    """For tasks to take as an argument, so that it travels to each worker once."""
    return submit(client, partial(_same, data))


def _same(data: object) -> object:
    return data
