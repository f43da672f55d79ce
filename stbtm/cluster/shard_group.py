"""One worker's shards, as a Dask actor. They stay there, and only changes in the shared counts travel."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from stbtm.cluster.connection import require_source, worker_threads
from stbtm.sampling.priors import Priors
from stbtm.sampling.sampler import Sampler
from stbtm.sampling.shards import Setup, Shard
from stbtm.sampling.state import Assignments, Posts
from stbtm.sampling.table import OwnAuthors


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
        numbers: Sequence[int],
        packed: Mapping[int, Assignments] | None,
        shards: Sequence[Shard],
    ) -> None:
        require_source(digest)  # this worker may have joined after the others were checked
        # Arrays that have crossed the network may be unaligned or read-only.
        usable = [
            Shard(each.authors, Posts(*(np.require(part, None, ["A", "W"]) for part in each.posts)))
            for each in shards
        ]
        self._sampler = Sampler(setup, dict(zip(numbers, usable, strict=True)), packed, worker_threads())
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

    def own_authors(self) -> list[OwnAuthors]:
        return self._sampler.own_authors()

    def assignments(self) -> dict[int, Assignments]:
        return self._sampler.assignments()
