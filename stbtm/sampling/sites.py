"""Where a fit runs. The sweep loop treats this machine and a cluster alike."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from stbtm.corpus.blocks import LocalWords, Words
from stbtm.sampling.priors import Priors
from stbtm.sampling.sampler import Sampler
from stbtm.sampling.shards import ShardPlan
from stbtm.sampling.state import Assignments
from stbtm.sampling.table import OwnAuthors


class AnySampler(Protocol):
    """What the loop asks of a `Sampler` that holds all shards."""

    @property
    def shared(self) -> np.ndarray: ...

    def sweep(self, number: int, priors: Priors) -> None: ...

    def join_topics(self, new_ids: np.ndarray) -> None: ...

    def own_authors(self) -> list[OwnAuthors]: ...

    def assignments(self) -> dict[int, Assignments]: ...

    def close(self) -> None: ...


class Site(Words, Protocol):
    def sampler(self, plan: ShardPlan, packed: Mapping[int, Assignments] | None) -> AnySampler: ...


class ThisMachine(LocalWords):
    def sampler(self, plan: ShardPlan, packed: Mapping[int, Assignments] | None) -> Sampler:
        shards = dict(enumerate(self.map(plan.cut, plan.rows, *plan.columns)))
        return Sampler(plan.setup, shards, packed, self.threads)
