"""Some of a model's posts. Every analysis counts these, and gets them from a `Selection`."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from stbtm.corpus.corpus import Corpus
from stbtm.corpus.observations import Observations
from stbtm.corpus.tokens import Tokens
from stbtm.model.post_store import PostStore

_POSTS_AT_ONCE = 100_000  # so that counting stays within the processor's cache
_BYTES_A_POST = 36  # once every column has been asked for


class PostTopics(NamedTuple):
    """For each input post. `topic` and `probability` mean nothing where `has_topic` is false."""

    topic: np.ndarray
    probability: np.ndarray
    has_topic: np.ndarray
    topics: int  # as fitted, so every id is below it


class Posts:
    """Each column has an entry for each of `rows`, the posts' positions in the input. None stands for all."""

    def __init__(
        self, corpus: Corpus, store: PostStore, assigned: PostTopics, rows: np.ndarray | None = None
    ) -> None:
        self._corpus, self._store, self._assigned, self._is_all = corpus, store, assigned, rows is None
        self.rows = np.arange(corpus.posts, dtype=np.int32) if rows is None else rows

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def nbytes(self) -> int:
        return len(self) * _BYTES_A_POST

    def where(self, keep: np.ndarray | slice) -> "Posts":
        """Those that a mask marks; or those at some positions among these, in that order."""
        return Posts(self._corpus, self._store, self._assigned, self.rows[keep])

    def on_topic(self, topic: int) -> "Posts":
        return self.where((self.topic == topic) & self.has_topic)

    def of(self, column: np.ndarray) -> np.ndarray:
        """These posts' entries of a column that has one for each input post."""
        return column if self._is_all else column.take(self.rows)

    def spread(self, values: np.ndarray | bool = True, elsewhere: int | bool = False) -> np.ndarray:
        """The reverse of `of`. By default, the mask of these posts among all."""
        column = np.full(self._corpus.posts, elsewhere, np.asarray(values).dtype)
        column[self.rows] = values
        return column

    @cached_property
    def topic(self) -> np.ndarray:
        return self.of(self._assigned.topic)

    @cached_property
    def has_topic(self) -> np.ndarray:
        return self.of(self._assigned.has_topic)

    @cached_property
    def probability(self) -> np.ndarray:
        return self.of(self._assigned.probability)

    @cached_property
    def author(self) -> np.ndarray:
        return self.of(self._corpus.author)

    @cached_property
    def author_group(self) -> np.ndarray:
        return self.of(self._corpus.author_group)

    @cached_property
    def behavior(self) -> np.ndarray:
        return self.of(self._corpus.behavior)

    @cached_property
    def place(self) -> np.ndarray:
        return self.of(self._corpus.places.of_post)

    @cached_property
    def period(self) -> np.ndarray:
        return self.of(self._corpus.periods.of_post)

    def first_and_last_period(self) -> list[int]:
        """Empty if no post is on the timeline."""
        dated = self.period[self.period >= 0]
        return [int(dated.min()), int(dated.max())] if len(dated) else []

    @cached_property
    def time(self) -> np.ndarray:
        return self.of(self._corpus.time)

    @cached_property
    def status(self) -> np.ndarray:
        return self.of(self._corpus.status)

    def tokens(self) -> Tokens:
        """A copy. For most of a large corpus, `spread` a column over the corpus's own words."""
        return self._corpus.tokens.take(self.rows)

    def observations(self) -> Observations:
        return self._corpus.observations.take(self.rows)

    def count_by_topic(self, group: np.ndarray | None = None, groups: int = 1) -> np.ndarray:
        """Posts with a topic, as groups by topic ids. Those in no group (-1) are left out."""
        columns = self._assigned.topics
        counts = np.zeros((groups + 1) * columns, np.int64)
        step = max(_POSTS_AT_ONCE, len(counts))
        for some in (slice(start, start + step) for start in range(0, len(self), step)):
            row = 0 if group is None else group[some].astype(np.int64)
            cells = (row + 1) * columns + self.topic[some].astype(np.int64)
            counts += np.bincount(cells * self.has_topic[some], minlength=len(counts))
        return counts.reshape(-1, columns)[1:]

    def read(self, columns: list[str] | None = None) -> pd.DataFrame:
        """The posts as they were read, indexed by `rows`."""
        return self._store.read(columns) if self._is_all else self._store.take(self.rows, columns)

    def batches(self, columns: list[str] | None = None) -> Iterator[pd.DataFrame]:
        """As `read`, a bounded number at a time. For posts in the order of the input."""
        start = 0
        for batch in self._store.batches(columns):
            first, last = np.searchsorted(self.rows, [start, start + len(batch)])
            if last > first:
                yield batch.take(self.rows[first:last] - start).set_axis(self.rows[first:last])
            start += len(batch)
