"""A cluster as the site of a fit: the posts' words stay on its workers, and work goes to them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from distributed import Client, Future

from stbtm.cluster.connection import share, submit
from stbtm.cluster.sampler import ClusterSampler
from stbtm.corpus.blocks import Result, in_order
from stbtm.corpus.columns import join_tokens
from stbtm.corpus.tokens import Tokens
from stbtm.sampling.shards import ShardPlan
from stbtm.sampling.state import Assignments


class Workers:
    """Each part is a future of `Tokens`, which Dask makes again if the worker that holds it is lost."""

    def __init__(self, client: Client, parts: Sequence[Future], posts: Sequence[int]) -> None:
        self.client, self._parts, self._starts = client, parts, np.cumsum([0, *posts])

    @classmethod
    def holding(cls, client: Client, tokens: Tokens) -> "Workers":
        """For words that were read on this machine."""
        blocks = in_order(tokens.posts)
        parts = [share(client, tokens.take(rows)) for rows in blocks]
        return cls(client, parts, [len(rows) for rows in blocks])

    @property
    def posts(self) -> int:
        return int(self._starts[-1])

    @cached_property
    def tokens(self) -> Tokens:
        """For the model's file. They pass a part at a time to this machine's disk, and are not held."""
        return join_tokens(part.result() for part in self._parts)

    def map(
        self, function: Callable[..., Result], blocks: Sequence[np.ndarray], *columns: Any
    ) -> Iterator[Result]:
        futures = self._start(function, blocks, columns, [None] * len(blocks))[::-1]
        while futures:
            yield futures.pop().result()

    def renumber(self, new_ids: np.ndarray) -> None:
        shared = share(self.client, new_ids)
        self._parts = [submit(self.client, Tokens.renumber, part, shared) for part in self._parts]

    def sampler(self, plan: ShardPlan, packed: Mapping[int, Assignments] | None) -> ClusterSampler:
        return ClusterSampler(self.client, self._cut_shards, plan, packed)

    def _cut_shards(self, plan: ShardPlan, homes: Sequence[str | None]) -> list[Future]:
        return self._start(plan.cut, plan.rows, plan.columns, homes)

    def _start(
        self,
        function: Callable,
        blocks: Sequence[np.ndarray],
        columns: Sequence[Any],
        homes: Sequence[str | None],
    ) -> list[Future]:
        shared = share(self.client, function)
        futures = []
        for rows, home in zip(blocks, homes, strict=True):
            part = np.searchsorted(self._starts, rows, side="right") - 1
            by_part = np.argsort(part, kind="stable")
            used, firsts = np.unique(part[by_part], return_index=True)
            pieces = [
                submit(
                    self.client, Tokens.take, self._parts[each], (own - self._starts[each]).astype(np.int32)
                )
                for each, own in zip(used, np.split(rows[by_part], firsts[1:]), strict=False)
            ]
            work = partial(_apply, by_part.astype(np.int32), [column.take(rows) for column in columns])
            futures.append(submit(self.client, work, shared, pieces, near=home))
        return futures


def _apply(
    by_part: np.ndarray, columns: list[Any], function: Callable[..., Result], pieces: list[Tokens]
) -> Result:
    joined = Tokens.join(pieces) if pieces else Tokens.from_lengths(np.zeros(0, int), np.zeros(0))
    return function(joined.take(np.argsort(by_part)), *columns)
