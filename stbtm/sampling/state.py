"""What the kernels work on. Rows of the count table are given by their flat offset, `row * width`."""

from typing import NamedTuple

import numpy as np

from stbtm.sampling.layout import AVAILABLE_SOURCES, BATCH, LANES, SOURCES, Layout, aligned_zeros


class Posts(NamedTuple):
    """One shard's data, which never changes. The posts are in order of length."""

    starts: np.ndarray  # post p has the words starts[p]:starts[p + 1], repeats side by side
    word_rows: np.ndarray
    word_slots: np.ndarray  # for each word, its post's position in the batch
    repeats: (
        np.ndarray
    )  # for each word that its post has used before: where the first use is, and where it is
    repeat_starts: np.ndarray  # where each batch's repeats begin
    source_rows: np.ndarray  # posts by 3: the rows of its author, place and period
    behavior_rows: np.ndarray
    patterns: np.ndarray


class Assignments(NamedTuple):
    """One shard's hidden variables. The counts follow from these."""

    topics: np.ndarray  # z: for each post, or under LDA for each word
    sources: np.ndarray  # x, for each post
    topical: np.ndarray  # y, for each word

    def packed(self) -> "Assignments":
        """A copy to keep, with y in bits."""
        return Assignments(self.topics.copy(), self.sources.copy(), np.packbits(self.topical))

    def unpacked(self, posts: Posts) -> "Assignments":
        topical = np.unpackbits(self.topical)[: len(posts.word_rows)]
        return Assignments(self.topics.copy(), self.sources.copy(), topical)


class Constants(NamedTuple):
    """Sizes and priors, fixed for one sweep."""

    topics: int
    width: int
    batch: int
    spare_rows: int  # where the table's rows for repeated words begin
    all_words: int
    background_words: int  # as the sweep began; the table's own cell wraps around past 2³¹
    topic_priors: tuple[np.float32, np.float32, np.float32]  # α, by source
    source_priors: (
        np.ndarray
    )  # γ, for each source with a lane for each pattern; 0 where the source is missing
    word_prior: np.float32  # β
    word_prior_sum: np.float32  # V·β
    background_prior: np.float32  # β′
    background_prior_sum: np.float32  # V·β′
    switch_prior: np.float32  # ρ
    behavior_prior: np.float32  # η
    behavior_prior_sum: np.float32  # B·η


class Scratch(NamedTuple):
    """Working space for one batch, so that kernels allocate nothing."""

    # By topic, in whole blocks:
    is_topic: np.ndarray  # 0 in the lanes past the last topic
    topic_at: np.ndarray  # the topics, in the order in which a draw passes them
    exponents: np.ndarray
    own_lanes: np.ndarray  # zeros around one -1; read from `topics - k` on, it marks topic k
    # Factors that the whole batch shares, as they stand [0] and with the post itself taken out [1]:
    behavior_factors: np.ndarray
    length_factors: np.ndarray
    # By post:
    list_starts: np.ndarray
    pulls: np.ndarray  # for each source, then the pull of the post's own source, then that of the priors
    weights: np.ndarray
    lane_sums: np.ndarray  # of the weights
    chances: np.ndarray
    patterns: np.ndarray
    own_sources: np.ndarray  # in whose counts the posts are; above 2 for none
    drawn_topics: np.ndarray
    drawn_sources: np.ndarray
    meaning_factors: np.ndarray  # all of the shard's posts by topics; empty with words alone
    # By word:
    topical: np.ndarray  # as the batch began
    topical_rows: np.ndarray
    listed_before: np.ndarray
    # By post or by word:
    looked_up: np.ndarray  # counts gathered side by side, so that the arithmetic on them is vectorised
    marks: np.ndarray
    chosen: np.ndarray  # a list of those with some mark


class Work(NamedTuple):
    """All that the steps of one shard's sweep share."""

    posts: Posts
    state: Assignments
    counts: np.ndarray
    model: Constants
    scratch: Scratch


def random_assignments(posts: Posts, kind: str, topics: int, random: np.random.Generator) -> Assignments:
    words = len(posts.word_rows)
    if kind == "lda":
        return Assignments(random.integers(topics, size=words, dtype=np.uint16), *np.zeros((2, 0), np.uint8))
    chances = random.random((len(posts.patterns), 3), np.float32) * AVAILABLE_SOURCES[posts.patterns]
    return Assignments(
        topics=random.integers(topics, size=len(posts.patterns), dtype=np.uint16),
        sources=chances.argmax(axis=1).astype(np.uint8),
        topical=random.integers(2, size=words, dtype=np.uint8),
    )


def make_scratch(layout: Layout, posts: Posts, has_meaning: bool) -> Scratch:
    topics, batch = layout.topics, layout.batch
    size = -(-topics // LANES) * LANES
    borders = np.append(posts.starts[::batch], posts.starts[-1])
    words = max(int(np.diff(borders).max()), batch) + 2 * LANES
    # Rounding may carry a draw onto a lane with no topic, or past the end.
    topic_at = np.append(np.arange(size).reshape(-1, LANES).T, size)
    topic_at = topic_at[np.maximum.accumulate(np.where(topic_at < topics, np.arange(size + 1), 0))]

    def pair(rows: int) -> np.ndarray:
        return aligned_zeros(2 * rows * layout.width, np.float32).reshape(2, -1)

    return Scratch(
        is_topic=(np.arange(size) < topics).astype(np.float32),
        topic_at=topic_at.astype(np.uint16),
        exponents=aligned_zeros(size, np.int32),
        own_lanes=-(np.arange(topics + size) == topics).astype(np.int32),
        behavior_factors=pair(layout.behaviors),
        length_factors=pair(int(np.diff(posts.starts).max(initial=0)) + 1),
        list_starts=np.zeros(batch + 1, np.int32),
        pulls=aligned_zeros((len(SOURCES) + 2) * BATCH, np.float32),
        weights=aligned_zeros(batch * layout.width, np.float32),
        lane_sums=aligned_zeros(batch * LANES, np.float32),
        chances=np.zeros(BATCH, np.float32),
        patterns=np.zeros(BATCH, np.uint8),
        own_sources=np.zeros(BATCH, np.uint8),
        drawn_topics=np.zeros(batch, np.uint16),
        drawn_sources=np.zeros(BATCH, np.uint32),
        meaning_factors=np.zeros((len(posts.patterns) * has_meaning, size), np.uint8),
        topical=np.zeros(words, np.uint8),
        topical_rows=np.zeros(words, np.uint32),
        listed_before=np.zeros(words, np.uint32),
        marks=np.zeros(words, np.int32),
        looked_up=np.zeros((len(SOURCES), words), np.int32),
        chosen=np.zeros(words, np.uint32),
    )
