"""Each worker's shards as a Dask actor, and the pool of those, swept together.

Shards stay on their workers, and only changes in the shared counts travel. Losing a worker ends the pool.
"""

import logging
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import CancelledError
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from distributed import Client, Future

from stbtm.cluster.connection import require_source, require_workers, source_digest, submit, worker_threads
from stbtm.corpus.vectors import OwnVectors
from stbtm.sampling.priors import Priors
from stbtm.sampling.sampler import Sampler
from stbtm.sampling.shards import Setup, Shard, ShardPlan
from stbtm.sampling.state import Assignments, Posts
from stbtm.sampling.table import OwnAuthors

CutShards = Callable[[ShardPlan, Sequence[str]], list[Future]]  # each shard, on the worker at that address

_log = logging.getLogger(__name__)
_SECONDS_BETWEEN_LOOKS = 1.0
# How Dask tells of a missing actor depends on when its worker went.
_LOSS = (OSError, RuntimeError, KeyError, CancelledError)


class Change(NamedTuple):
    """The cells in which two flat tables differ, and by how much."""

    cells: np.ndarray
    amounts: np.ndarray

    @classmethod
    def between(cls, before: np.ndarray, after: np.ndarray) -> "Change":
        cells = np.flatnonzero(before != after)
        amounts = after[cells] - before[cells]
        small = amounts.astype(np.int16)
        return cls(cells.astype(np.uint32), small if np.array_equal(small, amounts) else amounts)

    @property
    def nbytes(self) -> int:
        return self.cells.nbytes + self.amounts.nbytes

    def add_to(self, table: np.ndarray) -> None:
        table[self.cells] += self.amounts


class ShardGroup:
    """Each step returns what it changed in the counts that all groups last agreed on."""

    def __init__(
        self,
        digest: str,
        setup: Setup,
        word_vectors: np.ndarray | None,
        numbers: Sequence[int],
        packed: Mapping[int, Assignments] | None,
        shards: Sequence[Shard],
    ) -> None:
        require_source(digest)  # this worker may have joined after the others were checked
        usable = [
            Shard(
                each.authors, Posts(*_usable(each.posts)), each.vectors and OwnVectors(*_usable(each.vectors))
            )
            for each in shards
        ]
        self._sampler = Sampler(
            setup, dict(zip(numbers, usable, strict=True)), packed, worker_threads(), word_vectors
        )
        self._agreed, self._steps = setup.layout.empty_table(), 0

    def step(self, steps_before: int, method: str, *arguments: object) -> object:
        """Dask may build an actor anew on a restarted worker, and that one must not be taken for the old."""
        if steps_before != self._steps:
            raise ConnectionResetError("The worker has restarted.")
        self._steps += 1
        return getattr(self, method)(*arguments)

    def counts(self) -> Change:
        return Change.between(self._agreed, self._sampler.shared)

    def sweep(self, of_all_groups: Change, number: int, priors: Priors) -> Change:
        of_all_groups.add_to(self._agreed)
        self._sampler.adopt(self._agreed)
        self._sampler.sweep(number, priors)
        return self.counts()

    def join_topics(self, new_ids: np.ndarray) -> Change:
        self._sampler.join_topics(new_ids)
        self._agreed = self._sampler.setup.layout.empty_table()
        return self.counts()

    def vector_sums(self) -> np.ndarray:
        return self._sampler.vector_sums()

    def aim(self, sums: np.ndarray) -> None:
        self._sampler.aim(sums)

    def start_from(self, sums: np.ndarray) -> Change:
        self._sampler.start_from(sums)
        self._agreed = self._sampler.setup.layout.empty_table()
        return self.counts()

    def own_authors(self) -> list[OwnAuthors]:
        return self._sampler.own_authors()

    def assignments(self) -> dict[int, Assignments]:
        return self._sampler.assignments()


def _usable(arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Arrays that have crossed the network may be unaligned or read-only."""
    return [np.require(array, None, ["A", "W"]) for array in arrays]


class WorkerLost(Exception):
    pass


class WorkerPool:
    def __init__(
        self, client: Client, cut_shards: CutShards, plan: ShardPlan, packed: Mapping[int, Assignments] | None
    ) -> None:
        require_workers(client)
        self._client, self._setup, self._steps = client, plan.setup, 0
        self._homes = sorted(client.nthreads())[: len(plan.rows)]
        if not self._homes:
            raise WorkerLost
        home = [self._homes[number % len(self._homes)] for number in range(len(plan.rows))]
        shards, self._futures = cut_shards(plan, home), []
        for address in self._homes:
            numbers = [number for number in range(len(shards)) if home[number] == address]
            start = partial(
                ShardGroup,
                source_digest(),
                plan.setup,
                plan.word_vectors,
                numbers,
                packed and {number: packed[number] for number in numbers},
            )
            self._futures.append(
                submit(client, start, [shards[n] for n in numbers], workers=address, actor=True)
            )
        with client.as_current():  # which an actor takes for its own
            self._groups = [self._await(future) for future in self._futures]
        self._start_over(self._step("counts"))

    def sweep(self, number: int, priors: Priors) -> None:
        sent, changes = self._unsent, self._step("sweep", self._unsent, number, priors)
        self._add(changes)
        to_workers, from_workers = sent.nbytes * len(changes), sum(change.nbytes for change in changes)
        _log.debug("Sweep %d sent %d bytes to the workers and %d back", number, to_workers, from_workers)

    def join_topics(self, new_ids: np.ndarray) -> None:
        self._setup = self._setup.with_topics(int(new_ids.max()) + 1)
        self._start_over(self._step("join_topics", new_ids))

    def vector_sums(self) -> np.ndarray:
        return np.sum(self._step("vector_sums"), axis=0)

    def aim(self, sums: np.ndarray) -> None:
        self._step("aim", sums)

    def start_from(self, sums: np.ndarray) -> None:
        self._start_over(self._step("start_from", sums))

    def own_authors(self) -> list[OwnAuthors]:
        return [rows for group in self._step("own_authors") for rows in group]

    def assignments(self) -> dict[int, Assignments]:
        return {number: state for group in self._step("assignments") for number, state in group.items()}

    def close(self) -> None:
        self._groups = []
        for future in self._futures:
            future.release()

    def _start_over(self, counts: list[Change]) -> None:
        self.shared = self._setup.layout.empty_table()
        self._add(counts)

    def _add(self, changes: list[Change]) -> None:
        before = self.shared.copy()
        for change in changes:
            change.add_to(self.shared)
        self._unsent = Change.between(before, self.shared)

    def _step(self, method: str, *arguments: object) -> list[Any]:
        try:
            calls = [group.step(self._steps, method, *arguments) for group in self._groups]
        except _LOSS as error:
            raise WorkerLost from error
        self._steps += 1
        return [self._await(call) for call in calls]

    def _await(self, future: Any) -> Any:
        """Dask waits without end for work that only a lost worker may do."""
        while True:
            try:
                return future.result(timeout=_SECONDS_BETWEEN_LOOKS)
            except TimeoutError:
                is_whole = all(each.status in ("pending", "finished") for each in self._futures)
                if not (is_whole and self._client.nthreads().keys() >= set(self._homes)):
                    raise WorkerLost from None
            except _LOSS as error:
                raise WorkerLost from error
