"""Splitting the posts into shards. The split depends on the data alone, never on the machine."""

from dataclasses import dataclass

import numpy as np

from stbtm.corpus.observations import Observations, Sizes
from stbtm.errors import InputError
from stbtm.sampling.kinds import source_patterns
from stbtm.sampling.layout import NOWHERE, Layout, available_sources
from stbtm.sampling.state import Assignments, Posts

_WORDS_FOR_A_SECOND_SHARD = 50_000
_WORDS_PER_SHARED_ROW = 60  # a shard with fewer would spend too long merging
_MOST_SHARDS = 256
_POST_COST_IN_WORDS = 5
_MOST_WORDS = 2**31 - 1


@dataclass
class Shard:
    index: int
    authors: np.ndarray  # whose rows follow the shared ones in this shard's table
    posts: Posts
    state: Assignments


@dataclass
class ShardedPosts:
    layout: Layout
    shared_authors: np.ndarray  # those that a shard's border splits
    shards: list[Shard]


def shard_count(words: int, sizes: Sizes) -> int:
    """A power of two, which shares out evenly among the usual numbers of cores."""
    if words < _WORDS_FOR_A_SECOND_SHARD:
        return 1
    affordable = words // (_WORDS_PER_SHARED_ROW * (sizes.words + sizes.places + sizes.periods))
    return min(1 << (max(affordable, 2).bit_length() - 1), _MOST_SHARDS)


def split_posts(
    posts: Observations, sizes: Sizes, kind: str, topics: int, seed: int, count: int | None = None
) -> ShardedPosts:
    """Shards of equal work, made of whole authors but for those on a border, with random first assignments."""
    lengths = posts.tokens.lengths
    count = count or shard_count(len(posts.tokens.words), sizes)
    by_author = np.argsort(posts.author, kind="stable")
    work = np.cumsum(lengths[by_author] + _POST_COST_IN_WORDS)
    parts = np.split(by_author, np.searchsorted(work, work[-1] * np.arange(1, count) / count, side="right"))
    authors = [np.unique(posts.author[rows]) for rows in parts]
    shared_authors = np.flatnonzero(np.bincount(np.concatenate(authors)) > 1)
    layout = Layout(topics, sizes.behaviors, sizes.words, sizes.places, sizes.periods, len(shared_authors))
    if len(posts.tokens.words) > _MOST_WORDS or (layout.height + sizes.authors) * layout.width >= 2**32:
        raise InputError("This fit is past the sampler's 32-bit counts. Fit fewer posts or fewer topics.")

    author_rows = np.zeros(sizes.authors, np.int64)
    author_rows[shared_authors] = layout.rows["user"].start + np.arange(len(shared_authors))
    shards = []
    for index, rows in enumerate(parts):
        own = np.setdiff1d(authors[index], shared_authors)
        author_rows[own] = layout.height + np.arange(len(own))
        # Posts of one length in a row make the kernels' loops predictable.
        part = _as_rows(posts.take(rows[np.argsort(lengths[rows], kind="stable")]), author_rows, layout)
        random = np.random.default_rng([seed, 0, index])
        shards.append(Shard(index, own, part, _random_assignments(part, kind, topics, random)))
    return ShardedPosts(layout, shared_authors, shards)


def _as_rows(posts: Observations, author_rows: np.ndarray, layout: Layout) -> Posts:
    def offsets(name: str, ids: np.ndarray) -> np.ndarray:
        rows = np.where(ids < 0, NOWHERE, ids.astype(np.int32) + layout.rows[name].start)
        return rows.astype(np.uint32) * np.uint32(layout.width)

    authors = (author_rows[posts.author] * layout.width).astype(np.uint32)
    return Posts(
        starts=posts.tokens.offsets.astype(np.uint32),
        word_rows=offsets("word", posts.tokens.sorted().words),
        source_rows=np.column_stack([authors, offsets("place", posts.place), offsets("time", posts.period)]),
        behavior_rows=offsets("behavior", posts.behavior),
        patterns=source_patterns(posts),
    )


def _random_assignments(posts: Posts, kind: str, topics: int, random: np.random.Generator) -> Assignments:
    words = len(posts.word_rows)
    if kind == "lda":
        return Assignments(random.integers(topics, size=words, dtype=np.uint16), *np.zeros((2, 0), np.uint8))
    chances = random.random((len(posts.patterns), 3), np.float32) * available_sources()[posts.patterns]
    return Assignments(
        topics=random.integers(topics, size=len(posts.patterns), dtype=np.uint16),
        sources=chances.argmax(axis=1).astype(np.uint8),
        topical=random.integers(2, size=words, dtype=np.uint8),
    )
