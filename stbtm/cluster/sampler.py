"""A sampler on a cluster that outlives its workers."""

import time
from collections.abc import Callable, Mapping
from operator import methodcaller
from typing import Any

import numpy as np
from distributed import Client

from stbtm.cluster.worker_pool import CutShards, WorkerLost, WorkerPool
from stbtm.errors import InputError
from stbtm.sampling.priors import Priors
from stbtm.sampling.shards import ShardPlan
from stbtm.sampling.state import Assignments
from stbtm.sampling.table import OwnAuthors

SECONDS_AT_RISK = 60.0
_MOST_LOSSES_IN_A_ROW = 5


class ClusterSampler:
    """Keeps recent assignments and the steps since. After a loss, a new pool takes those steps again.

    A sweep's random numbers follow from the seed, the sweep and the shard, so it ends as it did the first time.
    """

    def __init__(
        self, client: Client, cut_shards: CutShards, plan: ShardPlan, packed: Mapping[int, Assignments] | None
    ) -> None:
        self._client, self._cut_shards, self._plan = client, cut_shards, plan
        self._pool: WorkerPool | None = None
        self._keep(packed)

    @property
    def shared(self) -> np.ndarray:
        return self._ask(lambda pool: pool.shared)

    def sweep(self, number: int, priors: Priors) -> None:
        if self._plan.word_vectors is None:  # or the sweep would rest on an `aim` from before what is kept
            self._keep_if_at_risk()
        self._take(methodcaller("sweep", number, priors))

    def join_topics(self, new_ids: np.ndarray) -> None:
        self._take(methodcaller("join_topics", new_ids))
        self._plan = self._plan.with_topics(int(new_ids.max()) + 1)

    def vector_sums(self) -> np.ndarray:
        return self._ask(WorkerPool.vector_sums)

    def aim(self, sums: np.ndarray) -> None:
        self._keep_if_at_risk()
        self._take(methodcaller("aim", sums))

    def start_from(self, sums: np.ndarray) -> None:
        self._take(methodcaller("start_from", sums))

    def own_authors(self) -> list[OwnAuthors]:
        return self._ask(WorkerPool.own_authors)

    def assignments(self) -> dict[int, Assignments]:
        packed = self._ask(WorkerPool.assignments)
        self._keep(packed)
        return packed

    def close(self) -> None:
        if self._pool:
            self._pool.close()
        self._pool = None

    def _keep_if_at_risk(self) -> None:
        if time.monotonic() - self._kept_at > SECONDS_AT_RISK:
            self.assignments()

    def _keep(self, packed: Mapping[int, Assignments] | None) -> None:
        self._kept, self._kept_at = (self._plan, packed), time.monotonic()
        self._steps_since: list[Callable[[WorkerPool], None]] = []

    def _take(self, step: Callable[[WorkerPool], None]) -> None:
        self._ask(step)
        self._steps_since.append(step)

    def _ask(self, question: Callable[[WorkerPool], Any]) -> Any:
        for _ in range(_MOST_LOSSES_IN_A_ROW):
            try:
                if self._pool is None:
                    self._pool = WorkerPool(self._client, self._cut_shards, *self._kept)
                    for step in self._steps_since:
                        step(self._pool)
                return question(self._pool)
            except WorkerLost as loss:
                cause = loss.__cause__
                self.close()
        raise InputError(
            f"Workers were lost {_MOST_LOSSES_IN_A_ROW} times in a row. Most often they run out of memory: "
            "see their logs, and raise dask worker's --memory-limit or add workers."
        ) from cause
