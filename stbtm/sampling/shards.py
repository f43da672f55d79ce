"""Splitting the posts into shards. The split depends on the data alone, never on the machine."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from stbtm.corpus.observations import Observations, Sizes
from stbtm.errors import InputError
from stbtm.sampling.kinds import source_patterns
from stbtm.sampling.layout import AVAILABLE_SOURCES, NOWHERE, Layout
from stbtm.sampling.state import Assignments, Posts

_WORDS_FOR_A_SECOND_SHARD = 50_000
_WORDS_PER_SHARED_ROW = 60  # a shard with fewer would spend too long merging
_MOST_SHARDS = 256
_BATCH = 128  # posts; a slot must fit in a byte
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

    def join_topics(self, new_ids: np.ndarray) -> None:
        """Renumber the topics in place. Fewer topics make narrower rows, so every offset changes."""
        old_width = self.layout.width
        self.layout = replace(self.layout, topics=int(new_ids.max()) + 1)
        for shard in self.shards:
            shard.state.topics[:] = new_ids[shard.state.topics]
            for rows in (shard.posts.word_rows, shard.posts.source_rows, shard.posts.behavior_rows):
                rows //= old_width
                rows *= self.layout.width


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
    layout = Layout(
        topics,
        sizes.behaviors,
        sizes.words,
        sizes.places,
        sizes.periods,
        len(shared_authors),
        1 if count == 1 else _BATCH,
    )
    if len(posts.tokens.words) > _MOST_WORDS or (layout.height + sizes.authors) * layout.width >= 2**32:
        raise InputError("This fit is past the sampler's 32-bit counts. Fit fewer posts or fewer topics.")

    author_rows = np.zeros(sizes.authors, np.int64)
    author_rows[shared_authors] = layout.rows["user"].start + np.arange(len(shared_authors))
    shards = []
    for index, rows in enumerate(parts):
        own = np.setdiff1d(authors[index], shared_authors)
        author_rows[own] = layout.height + np.arange(len(own))
        part = _as_rows(
            posts.take(rows[_sweep_order(lengths[rows], posts.author[rows])]), author_rows, layout
        )
        random = np.random.default_rng([seed, 0, index])
        shards.append(Shard(index, own, part, _random_assignments(part, kind, topics, random)))
    return ShardedPosts(layout, shared_authors, shards)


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
        word_slots=(posts.tokens.post_of_word() % layout.batch).astype(np.uint8),
    )


def _random_assignments(posts: Posts, kind: str, topics: int, random: np.random.Generator) -> Assignments:
    words = len(posts.word_rows)
    if kind == "lda":
        return Assignments(random.integers(topics, size=words, dtype=np.uint16), *np.zeros((2, 0), np.uint8))
    chances = random.random((len(posts.patterns), 3), np.float32) * AVAILABLE_SOURCES[posts.patterns]
    return Assignments(
        topics=random.integers(topics, size=len(posts.patterns), dtype=np.uint16),
        sources=chances.argmax(axis=1).astype(np.uint8),
        topical=random.integers(2, size=words, dtype=np.uint8),
    )
