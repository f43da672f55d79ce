"""Sweeping a set of shards on this machine's threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from stbtm.sampling.compiling import needs_compiling
from stbtm.sampling.counting import count_posts, count_words, merge
from stbtm.sampling.draws import stream
from stbtm.sampling.layout import AVAILABLE_SOURCES, FILLER, FILLER_COUNT, aligned_zeros
from stbtm.sampling.post_kernel import sweep_posts
from stbtm.sampling.priors import Priors
from stbtm.sampling.shards import ShardedPosts
from stbtm.sampling.state import Constants, make_scratch
from stbtm.sampling.table import CountTable
from stbtm.sampling.word_kernel import sweep_words


def must_compile(kind: str) -> bool:
    return needs_compiling(sweep_words if kind == "lda" else sweep_posts)


class Sampler:
    """Each shard sweeps its own copy of the counts, and the copies' changes are then added up.

    Sums of integers do not depend on their order, so neither does the model on the number of threads.
    """

    def __init__(self, posts: ShardedPosts, kind: str, authors: int, seed: int, threads: int | None) -> None:
        self._posts, self._authors, self._seed = posts, authors, seed
        self._kernel, self._count = (
            (sweep_words, count_words) if kind == "lda" else (sweep_posts, count_posts)
        )
        layout, shards = posts.layout, posts.shards
        self._threads = min(threads or os.cpu_count() or 1, len(shards))
        self._pool = ThreadPoolExecutor(self._threads)
        self._words = sum(len(shard.posts.word_rows) for shard in shards)
        self._scratch = [make_scratch(layout, shard.posts) for shard in shards]

        height = layout.height + max(len(shard.authors) for shard in shards)
        self._spare_rows = height * layout.width
        height += max(int(np.diff(shard.posts.repeat_starts).max(initial=0)) for shard in shards)
        self._copies = aligned_zeros(len(shards) * height * layout.width, np.int32).reshape(len(shards), -1)
        self._shared = aligned_zeros(layout.height * layout.width, np.int32)
        self.recount()

    def recount(self) -> None:
        """Build the counts from the shards' assignments."""
        layout = self._posts.layout
        self._shared[:], self._copies[:] = 0, 0
        self._copies[0, FILLER * layout.width :][: layout.width] = FILLER_COUNT
        for shard, copy in zip(self._posts.shards, self._copies, strict=True):
            self._count(shard.posts, shard.state, copy, layout.topics, layout.width)
        self._merge()

    def sweep(self, number: int, priors: Priors) -> None:
        model = self._constants(priors)
        work = [
            (shard.posts, shard.state, copy, model, scratch, stream(self._seed, number, shard.index))
            for shard, copy, scratch in zip(self._posts.shards, self._copies, self._scratch, strict=True)
        ]
        self._run(self._kernel, work)
        self._merge()

    def table(self) -> CountTable:
        layout = self._posts.layout
        shared = self._shared.reshape(-1, layout.width)
        authors = np.zeros((self._authors, layout.width), np.int32)
        authors[self._posts.shared_authors] = shared[layout.rows["user"]]
        for shard, copy in zip(self._posts.shards, self._copies, strict=True):
            authors[shard.authors] = copy.reshape(-1, layout.width)[layout.height :][: len(shard.authors)]
        return CountTable(layout, shared, authors)

    def close(self) -> None:
        self._pool.shutdown()

    def _merge(self) -> None:
        layout = self._posts.layout
        borders = [layout.height * part // self._threads * layout.width for part in range(self._threads + 1)]
        self._run(merge, [(self._shared, self._copies, start, end) for start, end in pairwise(borders)])

    def _run(self, kernel: Callable[..., None], work: list[tuple]) -> None:
        """The calling thread takes work too, which spares it a sleep and a waking."""
        queue = iter(work)

        def drain() -> None:
            for arguments in queue:
                kernel(*arguments)

        others = [self._pool.submit(drain) for _ in range(self._threads - 1)]
        drain()
        for other in others:
            other.result()

    def _constants(self, priors: Priors) -> Constants:
        layout, single = self._posts.layout, np.float32
        return Constants(
            topics=layout.topics,
            width=layout.width,
            spare_rows=self._spare_rows,
            batch=layout.batch,
            all_words=self._words,
            topic_priors=(single(priors.user), single(priors.place), single(priors.time)),
            source_priors=AVAILABLE_SOURCES * single(priors.source),
            word_prior=single(priors.word),
            word_prior_sum=single(priors.word * layout.words),
            background_prior=single(priors.background),
            background_prior_sum=single(priors.background * layout.words),
            switch_prior=single(priors.switch),
            behavior_prior=single(priors.behavior),
            behavior_prior_sum=single(priors.behavior * layout.behaviors),
        )
