"""Where each count lies in the one table that holds them all.

A row has a column for each of the K topics. Column K holds what belongs to no topic: in a word's row and in
TOPIC_WORDS the uses as a background word, and in the row of an author, place or period the row's total.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

LANES = 8  # topics that the kernels weigh at once
CACHE_LINE = 16  # in cells
BATCH = 128  # the most posts that are weighed before they are moved; a slot must fit in a byte
SOURCES = ("user", "place", "time")
PATTERNS = 4  # which of place (1) and time (2) a post has
# Patterns by sources: whether a post of that pattern can draw from that source.
AVAILABLE_SOURCES = np.array([[True, pattern & 1, pattern & 2] for pattern in range(PATTERNS)], bool)

TOPIC_WORDS = 0  # N_k
NOWHERE = 1  # stands in for a missing place or period, and stays empty
SWITCHES = 2  # a row for each source, with a column for each pattern
FIRST_BEHAVIOR = SWITCHES + len(SOURCES)


@dataclass(frozen=True)
class Layout:
    """The rows that all shards share. Each shard's own authors follow them in its copy of the table."""

    topics: int
    behaviors: int
    words: int
    places: int
    periods: int
    shared_authors: int
    batch: int  # posts that a shard weighs before it moves them; 1 is exact

    @property
    def width(self) -> int:
        return (self.topics // LANES + 1) * LANES

    @cached_property
    def rows(self) -> dict[str, slice]:
        sizes = {
            "behavior": self.behaviors,
            "word": self.words,
            "place": self.places,
            "time": self.periods,
            "user": self.shared_authors,
        }
        ends = FIRST_BEHAVIOR + np.cumsum(list(sizes.values()))
        return {name: slice(int(end) - sizes[name], int(end)) for name, end in zip(sizes, ends, strict=True)}

    @property
    def height(self) -> int:
        return self.rows["user"].stop

    def empty_table(self) -> np.ndarray:
        """The shared rows, flat, before any post is counted."""
        return aligned_zeros(self.height * self.width, np.int32)


def aligned_zeros(size: int, dtype: type) -> np.ndarray:
    """A flat array of 4-byte items that starts on a cache line, so that no block of topics straddles two."""
    spare: np.ndarray = np.zeros(size + CACHE_LINE, dtype)
    skip = -spare.ctypes.data % (4 * CACHE_LINE) // 4
    return spare[skip : skip + size]
