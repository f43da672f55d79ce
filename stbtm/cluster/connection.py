"""Reaching a Dask cluster, giving it work that it can do again, and saying in plain words what is wrong."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from stbtm.errors import InputError

if TYPE_CHECKING:
    from distributed import Client
    from distributed.deploy import Cluster

ClusterLike: TypeAlias = "Client | Cluster | str"

CONNECT_SECONDS = 10.0
WORKER_SECONDS = 30.0

# Taken on import, so that a worker started before an upgrade still tells of the code that it runs.
_SOURCE_DIGEST = hashlib.sha256(
    b"".join(sorted(path.read_text("utf-8").encode() for path in Path(__file__).parents[1].rglob("*.py")))
).hexdigest()

if TYPE_CHECKING:
    from distributed import Client, Future


@contextmanager
def connected(cluster: ClusterLike) -> Iterator["Client"]:
    """A client whose workers run this very code. One that was given stays open; one opened here is closed."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            'A cluster needs Dask, which is not installed. Install it with: pip install "dask[distributed]"'
        ) from None
    with ExitStack() as opened:
        client = cluster if isinstance(cluster, Client) else opened.enter_context(_open(cluster))
        if client.asynchronous or client.status != "running":
            raise InputError("The Dask client is closed or asynchronous. Give a new Client(address).")
        with explained():
            require_workers(client)
            _require_same_source(client)
        yield client


@contextmanager
def explained() -> Iterator[None]:
    """Turns the failures that Dask cannot recover from into InputError."""
    from distributed import KilledWorker
    from distributed.client import ClosedClientError, FutureCancelledError, FuturesCancelledError
    from distributed.comm import CommClosedError

    try:
        yield
    except KilledWorker as error:
        raise InputError(
            f"Workers kept dying on the same task, the last at {error.last_worker.address}. "
            "Most often they run out of memory: see their logs, and raise dask worker's --memory-limit."
        ) from error
    except (ClosedClientError, FutureCancelledError, FuturesCancelledError, OSError) as error:
        # Dask reports an address that has gone silent as a plain OSError, caused by the closed connection.
        if isinstance(error, OSError) and CommClosedError not in (type(error), type(error.__cause__)):
            raise
        raise InputError(
            "The Dask scheduler was lost, or it dropped the work. Check that it is running, and try again."
        ) from error


# These two read a worker's `state`, which Dask does not promise to keep. Its version has an upper bound for that.


def cancellation() -> Callable[[], bool]:
    """In a task: tells whether nobody waits for it any more. Dask marks such a task, but cannot stop it."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return lambda: task.state == "cancelled"


def worker_threads() -> int:
    """In a task: how many threads its worker was given."""
    from distributed import get_worker

    return get_worker().state.nthreads


def source_digest() -> str:
    return _SOURCE_DIGEST


def require_source(digest: str) -> None:
    """In a task: refuse to work for a client whose `source_digest()` is not this worker's."""
    from distributed import get_worker

    if digest != _SOURCE_DIGEST:
        raise _other_source(f"worker at {get_worker().address}", _SOURCE_DIGEST)


def _open(cluster: object) -> "Client":
    address = getattr(cluster, "scheduler_address", cluster)
    if not isinstance(address, str) or not address.strip():
        raise InputError(
            f"cluster cannot be {cluster!r}. Give a Dask client, a Dask cluster, "
            "or a scheduler's address such as tcp://10.0.0.5:8786."
        )
    try:
        return _closed_on_failure(cluster)
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{address!r} is not an address that Dask can use ({error}). Write it as tcp://HOST:PORT."
        ) from error
    except (OSError, RuntimeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from error


def _closed_on_failure(cluster: object) -> "Client":
    """Left to the garbage collector, a client that failed to start can deadlock the start of the next."""
    from distributed import Client

    client = Client.__new__(Client)
    try:
        Client.__init__(client, cluster, timeout=CONNECT_SECONDS, set_as_default=False)
    except BaseException:
        with suppress(Exception):
            client.close()
        raise
    return client


def require_workers(client: "Client") -> None:
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError:
        address = client.scheduler.address
        raise InputError(
            f"The Dask scheduler at {address} has no workers. Start some with `dask worker {address}`."
        ) from None


def _require_same_source(client: "Client") -> None:
    answers = client.run(source_digest, on_error="return")
    # A worker that died just now is no fault of the installation.
    digests = {f"worker at {at}": answer for at, answer in answers.items() if not isinstance(answer, OSError)}
    try:  # the scheduler unpickles the tasks too
        digests["scheduler"] = client.run_on_scheduler(source_digest)
    except (ImportError, AttributeError) as error:
        digests["scheduler"] = error
    for process, digest in digests.items():
        if digest != _SOURCE_DIGEST:
            raise _other_source(process, digest)


def _other_source(process: str, digest: str | Exception) -> InputError:
    fault = (
        f"cannot import this version of stbtm ({digest})"
        if isinstance(digest, Exception)
        else "runs another version of stbtm than this machine, so results could differ"
    )
    return InputError(f"The Dask {process} {fault}. Install the same stbtm there, and restart it.")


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
