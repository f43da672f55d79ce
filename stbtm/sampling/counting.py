"""Compiled passes over the count table."""

from functools import partial

import numpy as np
from numpy import uint64

from stbtm.sampling.compiling import kernel
from stbtm.sampling.lanes import load, store
from stbtm.sampling.layout import LANES, SWITCHES, TOPIC_WORDS
from stbtm.sampling.state import Assignments, Posts


@kernel
def count_posts(posts: Posts, state: Assignments, counts: np.ndarray, topics: int, width: int) -> None:
    """Add a shard's assignments to the table, for the models with a topic per post."""
    for post in range(len(posts.patterns)):
        topic, source = state.topics[post], state.sources[post]
        counts[posts.behavior_rows[post] + topic] += 1
        counts[posts.source_rows[post, source] + topic] += 1
        counts[posts.source_rows[post, source] + topics] += 1
        counts[(SWITCHES + posts.patterns[post]) * width + source] += 1
        for at in range(posts.starts[post], posts.starts[post + 1]):
            column = np.int64(topic) if state.topical[at] else topics
            counts[posts.word_rows[at] + column] += 1
            counts[TOPIC_WORDS * width + column] += 1


@kernel
def count_words(posts: Posts, state: Assignments, counts: np.ndarray, topics: int, width: int) -> None:
    """The same for LDA."""
    for post in range(len(posts.patterns)):
        for at in range(posts.starts[post], posts.starts[post + 1]):
            counts[posts.source_rows[post, 0] + state.topics[at]] += 1
            counts[posts.word_rows[at] + state.topics[at]] += 1
            counts[TOPIC_WORDS * width + state.topics[at]] += 1


@kernel
def merge(shared: np.ndarray, copies: np.ndarray, start: int, end: int) -> None:
    """Add what each copy has changed to `shared[start:end]`, and bring the copies up to date."""
    for at in range(start, end, LANES):
        before = merged = load(shared, at)
        for copy in range(len(copies)):
            merged += load(copies[copy], at) - before
        store(shared, at, merged)
        for copy in range(len(copies)):
            store(copies[copy], at, merged)


# The signature lets one compiled form serve tables of any stride.
@partial(kernel, signature="int64(int32[:, :], int32[:, ::1], int32[::1])")
def histogram(table: np.ndarray, small: np.ndarray, large: np.ndarray) -> int:
    """Count in `small[column, n]` the cells that hold n; list those past its end in `large`, and say how many."""
    listed = 0
    for row in range(uint64(table.shape[0])):
        for column in range(uint64(table.shape[1])):
            count = uint64(table[row, column])
            if count < uint64(small.shape[1]):
                small[column, count] += 1
            else:
                large[listed] = count
                listed += 1
    return listed
