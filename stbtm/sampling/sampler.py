"""Sweeping a set of shards on this machine's threads. The loop treats this site and a cluster alike."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Protocol

import numpy as np

from stbtm.corpus.blocks import LocalWords, Words
from stbtm.errors import InputError
from stbtm.jit import needs_compiling
from stbtm.sampling.draws import stream
from stbtm.sampling.layout import AVAILABLE_SOURCES, LANES, PATTERNS, TOPIC_WORDS, aligned_zeros
from stbtm.sampling.meaning import ShardMeaning, products
from stbtm.sampling.post_kernel import sweep_posts
from stbtm.sampling.priors import Priors
from stbtm.sampling.shards import Setup, Shard, ShardPlan
from stbtm.sampling.state import Assignments, Constants, make_scratch, random_assignments
from stbtm.sampling.table import OwnAuthors, count_posts, count_words, merge
from stbtm.sampling.word_kernel import sweep_words

_SOURCE_LANES = np.pad(AVAILABLE_SOURCES.T, ((0, 0), (0, LANES - PATTERNS))).ravel()


def must_compile(kind: str) -> bool:
    return needs_compiling(sweep_words if kind == "lda" else sweep_posts)


class Sampler:
    """Each shard sweeps its own copy of the counts, and the copies' changes are then added up.

    Sums of integers do not depend on their order, so neither does the model on the threads or the machines.
    """

    def __init__(
        self,
        setup: Setup,
        shards: Mapping[int, Shard],
        packed: Mapping[int, Assignments] | None,
        threads: int,
        word_vectors: np.ndarray | None,
    ) -> None:
        """All shards of a fit or some, by their numbers. Without `packed` assignments, they start at random."""
        self.setup, self._numbers, self._shards = setup, list(shards), list(shards.values())
        self.states = [
            packed[number].unpacked(shard.posts)
            if packed
            else random_assignments(
                shard.posts, setup.kind, setup.layout.topics, np.random.default_rng([setup.seed, 0, number])
            )
            for number, shard in shards.items()
        ]
        self._kernel, self._count = (
            (sweep_words, count_words) if setup.kind == "lda" else (sweep_posts, count_posts)
        )
        self._threads = min(threads, len(shards))
        self._word_vectors = np.zeros((0, 0)) if word_vectors is None else word_vectors
        self._meanings = [
            ShardMeaning(each.posts, each.vectors, setup.layout) for each in self._shards if each.vectors
        ]
        self._pool = ThreadPoolExecutor(self._threads)
        self._allocate()

    def recount(self) -> None:
        """Build the counts from the shards' assignments."""
        layout = self.setup.layout
        self._copies[:] = 0
        self.adopt(layout.empty_table())
        parts = zip(self._shards, self.states, self._copies, strict=True)
        self._run(self._count, [(shard.posts, *rest, layout.topics, layout.width) for shard, *rest in parts])
        self._merge()

    def adopt(self, shared: np.ndarray) -> None:
        """Take these as the shared counts, as when they include those of shards on other machines."""
        self.shared[:] = self._copies[:, : len(shared)] = shared

    def sweep(self, number: int, priors: Priors) -> None:
        model = self._constants(priors)
        parts = zip(self._numbers, self._shards, self.states, self._copies, self._scratch, strict=True)
        work = [
            (shard.posts, state, copy, model, scratch, stream(self.setup.seed, number, index))
            for index, shard, state, copy, scratch in parts
        ]
        self._run(self._kernel, work)
        self._merge()

    def join_topics(self, new_ids: np.ndarray) -> None:
        """Renumber the topics. Fewer topics make narrower rows, so every offset changes."""
        old_width = self.setup.layout.width
        self.setup = self.setup.with_topics(int(new_ids.max()) + 1)
        for shard, state in zip(self._shards, self.states, strict=True):
            state.topics[:] = new_ids[state.topics]
            for rows in (shard.posts.word_rows, shard.posts.source_rows, shard.posts.behavior_rows):
                rows //= old_width
                rows *= self.setup.layout.width
        del self._copies, self.shared
        self._allocate()

    def vector_sums(self) -> np.ndarray:
        """Topics by dimensions."""
        word_uses = np.zeros((len(self._word_vectors), self.setup.layout.topics))
        own = sum(
            each.add_up(state.topics, word_uses)
            for each, state in zip(self._meanings, self.states, strict=True)
        )
        return own + word_uses.T @ self._word_vectors

    def aim(self, sums: np.ndarray, holds_the_posts: bool = True) -> None:
        """Point each topic along its sum of vectors, for the sweeps to come."""
        by_word = products(self._word_vectors, sums)
        work = [
            (meaning, sums, by_word, state.topics if holds_the_posts else None, scratch.meaning_factors)
            for meaning, state, scratch in zip(self._meanings, self.states, self._scratch, strict=True)
        ]
        self._run(ShardMeaning.tabulate, work)

    def start_from(self, sums: np.ndarray) -> None:
        """Put each post in the topic whose sum it is most like."""
        self.aim(sums, holds_the_posts=False)
        for state, scratch in zip(self.states, self._scratch, strict=True):
            state.topics[:] = scratch.meaning_factors.argmax(axis=1)
        self.recount()

    def own_authors(self) -> list[OwnAuthors]:
        layout = self.setup.layout
        return [
            (shard.authors, copy.reshape(-1, layout.width)[layout.height :][: len(shard.authors)])
            for shard, copy in zip(self._shards, self._copies, strict=True)
        ]

    def assignments(self) -> dict[int, Assignments]:
        return {number: state.packed() for number, state in zip(self._numbers, self.states, strict=True)}

    def close(self) -> None:
        self._pool.shutdown()

    def _allocate(self) -> None:
        layout, shards = self.setup.layout, self._shards
        self._scratch = [make_scratch(layout, shard.posts, bool(self._meanings)) for shard in shards]
        height = layout.height + max(len(shard.authors) for shard in shards)
        self._spare_rows = height * layout.width
        height += max(int(np.diff(shard.posts.repeat_starts).max(initial=0)) for shard in shards)
        self._copies = aligned_zeros(len(shards) * height * layout.width, np.int32).reshape(len(shards), -1)
        self.shared = layout.empty_table()
        self.recount()

    def _merge(self) -> None:
        layout = self.setup.layout
        borders = [layout.height * part // self._threads * layout.width for part in range(self._threads + 1)]
        self._run(merge, [(self.shared, self._copies, start, end) for start, end in pairwise(borders)])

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
        layout, single = self.setup.layout, np.float32
        topic_words = self.shared[TOPIC_WORDS * layout.width :][: layout.topics]
        if topic_words.min() < 0:
            raise InputError(
                "A topic has grown past the sampler's 32-bit counts. Fit more topics, or fewer posts."
            )
        return Constants(
            topics=layout.topics,
            width=layout.width,
            spare_rows=self._spare_rows,
            batch=layout.batch,
            all_words=self.setup.words,
            background_words=self.setup.words - int(topic_words.sum()),
            topic_priors=(single(priors.user), single(priors.place), single(priors.time)),
            source_priors=_SOURCE_LANES * single(priors.source),
            word_prior=single(priors.word),
            word_prior_sum=single(priors.word * layout.words),
            background_prior=single(priors.background),
            background_prior_sum=single(priors.background * layout.words),
            switch_prior=single(priors.switch),
            behavior_prior=single(priors.behavior),
            behavior_prior_sum=single(priors.behavior * layout.behaviors),
        )


class AnySampler(Protocol):
    """What the loop asks of a `Sampler` that holds all shards."""

    @property
    def shared(self) -> np.ndarray: ...

    def sweep(self, number: int, priors: Priors) -> None: ...

    def join_topics(self, new_ids: np.ndarray) -> None: ...

    def vector_sums(self) -> np.ndarray: ...

    def aim(self, sums: np.ndarray) -> None: ...

    def start_from(self, sums: np.ndarray) -> None: ...

    def own_authors(self) -> list[OwnAuthors]: ...

    def assignments(self) -> dict[int, Assignments]: ...

    def close(self) -> None: ...


class Site(Words, Protocol):
    def sampler(self, plan: ShardPlan, packed: Mapping[int, Assignments] | None) -> AnySampler: ...


class ThisMachine(LocalWords):
    def sampler(self, plan: ShardPlan, packed: Mapping[int, Assignments] | None) -> Sampler:
        shards = dict(enumerate(self.map(plan.cut, plan.rows, *plan.columns)))
        return Sampler(plan.setup, shards, packed, self.threads, plan.word_vectors)
