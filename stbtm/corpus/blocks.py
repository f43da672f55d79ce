"""Work on the posts' words a block at a time, so that it needs little memory and can run where the words lie.

Blocks depend on the data alone, so results do not depend on the threads or the machines that work on them.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Protocol, TypeVar

import numpy as np

from stbtm.corpus.columns import join_column, looked_up, sorted_by
from stbtm.corpus.tokens import Tokens

POSTS_PER_BLOCK = 500_000
MOST_BLOCKS = 256  # larger corpora get larger blocks
BLOCKS_AT_ONCE = 4  # on one machine; more would cost memory and gain little

Result = TypeVar("Result")


class Words(Protocol):
    """The words of all posts, on this machine or on a cluster's."""

    @property
    def posts(self) -> int: ...

    @property
    def tokens(self) -> Tokens: ...

    def map(
        self, function: Callable[..., Result], blocks: Sequence[np.ndarray], *columns: Any
    ) -> Iterator[Result]:
        """For each block of rows in turn: `function(tokens.take(rows), *(c.take(rows) for c in columns))`."""

    def renumber(self, new_ids: np.ndarray) -> None:
        """As `Tokens.renumber`, in place."""


class LocalWords:
    def __init__(self, tokens: Tokens, threads: int | None = None) -> None:
        self.tokens, self.threads = tokens, threads or os.cpu_count() or 1

    @property
    def posts(self) -> int:
        return self.tokens.posts

    def map(
        self, function: Callable[..., Result], blocks: Sequence[np.ndarray], *columns: Any
    ) -> Iterator[Result]:
        def apply(rows: np.ndarray) -> Result:
            return function(self.tokens.take(rows), *(column.take(rows) for column in columns))

        if len(blocks) == 1:
            yield apply(blocks[0])
            return
        with ThreadPoolExecutor(min(self.threads, BLOCKS_AT_ONCE)) as pool:
            yield from pool.map(apply, blocks)

    def renumber(self, new_ids: np.ndarray) -> None:
        self.tokens = Tokens.join(
            [*self.map(partial(Tokens.renumber, new_ids=new_ids), in_order(self.posts))]
        )


def cut(rows: np.ndarray) -> list[np.ndarray]:
    """The rows in that order, in runs of equal length."""
    return np.array_split(rows, int(np.clip(-(-len(rows) // POSTS_PER_BLOCK), 1, MOST_BLOCKS)))


def in_order(posts: int) -> list[np.ndarray]:
    return cut(np.arange(posts, dtype=np.int32))


def by_group(group: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
    """Blocks that split no group, such as an author's posts. Each group's rows keep their order."""
    rows = sorted_by(group, rows)
    borders = np.searchsorted(looked_up(group, rows), group[[block[0] for block in cut(rows)[1:]]])
    return np.split(rows, np.unique(borders[borders > 0]))


def lengths_below(words: Words, vocabulary_size: int) -> np.ndarray:
    """How many of each post's words are among the first `vocabulary_size`."""
    return join_column(words.map(partial(_lengths_below, vocabulary_size), in_order(words.posts)))


def _lengths_below(vocabulary_size: int, tokens: Tokens) -> np.ndarray:
    return tokens.below(vocabulary_size).lengths.astype(np.int32)
