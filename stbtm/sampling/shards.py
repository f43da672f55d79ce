"""Splitting the posts into shards. The split depends on the data alone, never on the machine."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stbtm.corpus.columns import by_runs, looked_up, rows_where, sorted_by
from stbtm.corpus.observations import Observations, Sizes
from stbtm.corpus.tokens import Tokens
from stbtm.corpus.vectors import OwnVectors, Vectors
from stbtm.errors import InputError, advice
from stbtm.sampling.kinds import seen_by, sizes_seen_by, source_patterns, with_stand_in
from stbtm.sampling.layout import BATCH, NOWHERE, Layout
from stbtm.sampling.state import Posts

_WORDS_FOR_A_SECOND_SHARD = 50_000
_WORDS_PER_SHARED_ROW = 60  # a shard with fewer would spend too long merging
_MOST_SHARDS = 256
_POST_COST_IN_WORDS = 5
_MOST_WORDS_PER_TOPIC = 2**28  # on average, which leaves a large topic eight times that
_SMALLER_TABLE = advice(
    "Fit fewer topics, or raise min_authors.",
    command="Fit fewer topics, or raise --min-authors.",
    page="Fit fewer topics.",
)


class Shard(NamedTuple):
    authors: np.ndarray  # whose rows follow the shared ones in this shard's table
    posts: Posts
    vectors: OwnVectors | None


class Setup(NamedTuple):
    """What every shard must know of the whole fit."""

    kind: str
    seed: int
    words: int  # sampled in a sweep
    layout: Layout

    def with_topics(self, topics: int) -> "Setup":
        return self._replace(layout=replace(self.layout, topics=topics))


@dataclass(frozen=True)
class ShardPlan:
    """Which posts go in which shard. It needs none of their words, so shards can be cut where those lie."""

    setup: Setup
    sizes: Sizes  # of the corpus
    shared_authors: np.ndarray  # those that a shard's border splits
    rows: list[np.ndarray]  # by shard
    columns: tuple[Any, ...]  # those of `Observations` after the tokens, and then any own vectors
    word_vectors: np.ndarray | None

    @property
    def cut(self) -> Callable[..., Shard]:
        """Makes a shard of the tokens and the `columns` of its `rows`."""
        return partial(_cut_shard, self.setup, self.sizes, self.shared_authors)

    def with_topics(self, topics: int) -> "ShardPlan":
        return replace(self, setup=self.setup.with_topics(topics))


def shard_count(words: int, sizes: Sizes) -> int:
    """A power of two, which shares out evenly among the usual numbers of cores."""
    if words < _WORDS_FOR_A_SECOND_SHARD:
        return 1
    affordable = words // (_WORDS_PER_SHARED_ROW * (sizes.words + sizes.places + sizes.periods))
    return min(1 << (max(affordable, 2).bit_length() - 1), _MOST_SHARDS)


def plan_shards(
    posts: Observations,
    lengths: np.ndarray,
    sizes: Sizes,
    kind: str,
    topics: int,
    seed: int,
    count: int | None = None,
    vectors: Vectors | None = None,
) -> ShardPlan:
    """Shards of equal work, made of whole authors but for those on a border.

    `lengths` has the number of words to sample in each post, and is negative for a post to leave out.
    """
    rows, seen = rows_where(lengths >= 0), sizes_seen_by(kind, sizes)
    author = by_runs(partial(with_stand_in, sizes=sizes), posts.author)
    words = int(lengths[rows].sum(dtype=np.int64))
    count = count or shard_count(words, seen)
    by_author = sorted_by(author, rows)
    work = np.add(looked_up(lengths, by_author), _POST_COST_IN_WORDS, dtype=np.int64)
    np.cumsum(work, out=work)
    parts = np.split(by_author, np.searchsorted(work, work[-1] * np.arange(1, count) // count, side="right"))
    shared = np.flatnonzero(np.bincount(np.concatenate([np.unique(author[part]) for part in parts])) > 1)
    batch = 1 if count == 1 else BATCH
    layout = Layout(topics, seen.behaviors, seen.words, seen.places, seen.periods, len(shared), batch)
    if words > _MOST_WORDS_PER_TOPIC * topics:
        raise InputError("This fit is past the sampler's 32-bit counts. Fit fewer posts, or more topics.")
    if (layout.height + seen.authors) * layout.width >= 2**32:
        raise InputError(f"This fit is past the sampler's 32-bit table. {_SMALLER_TABLE}")
    columns = (*posts[1:], vectors.own) if vectors else posts[1:]
    word_vectors = vectors.words if vectors else None
    return ShardPlan(Setup(kind, seed, words, layout), sizes, shared, parts, columns, word_vectors)


def _cut_shard(
    setup: Setup, sizes: Sizes, shared_authors: np.ndarray, tokens: Tokens, *columns: Any
) -> Shard:
    posts, seen = seen_by(setup.kind, Observations(tokens, *columns[:4]), sizes)
    own = np.setdiff1d(posts.author, shared_authors)
    author_rows = np.zeros(seen.authors, np.int64)
    author_rows[shared_authors] = setup.layout.rows["user"].start + np.arange(len(shared_authors))
    author_rows[own] = setup.layout.height + np.arange(len(own))
    order = _sweep_order(posts.tokens.lengths, posts.author)
    vectors = columns[4].take(order) if columns[4:] else None
    return Shard(own, _as_rows(posts.take(order), author_rows, setup.layout), vectors)


def _sweep_order(lengths: np.ndarray, author: np.ndarray) -> np.ndarray:
    """By length, which makes the kernels' loops predictable; then authors take turns, to fall in different batches."""
    turn = pd.Series(author).groupby([lengths, author]).cumcount().to_numpy()
    return np.lexsort((turn, lengths))


def _as_rows(posts: Observations, author_rows: np.ndarray, layout: Layout) -> Posts:
    def offsets(name: str, ids: np.ndarray) -> np.ndarray:
        rows = np.where(ids < 0, NOWHERE, ids.astype(np.int32) + layout.rows[name].start)
        return rows.astype(np.uint32) * np.uint32(layout.width)

    authors = (author_rows[posts.author] * layout.width).astype(np.uint32)
    words, post = posts.tokens.sorted().words, posts.tokens.post_of_word()
    again = np.flatnonzero((words[1:] == words[:-1]) & (post[1:] == post[:-1])) + 1
    first_use = np.maximum.accumulate(np.where(np.diff(again, prepend=-2) > 1, again - 1, 0))
    return Posts(
        repeats=np.column_stack([first_use, again]).astype(np.uint32),
        repeat_starts=np.searchsorted(
            post[again], np.arange(0, posts.tokens.posts + layout.batch, layout.batch)
        ),
        starts=posts.tokens.offsets.astype(np.uint32),
        word_rows=offsets("word", words),
        source_rows=np.column_stack([authors, offsets("place", posts.place), offsets("time", posts.period)]),
        behavior_rows=offsets("behavior", posts.behavior),
        patterns=source_patterns(posts),
        word_slots=(post % layout.batch).astype(np.uint8),
    )
