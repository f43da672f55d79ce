"""What the kernels work on. Rows of the count table are given by their flat offset, `row * width`."""

from typing import NamedTuple

import numpy as np

from stbtm.sampling.layout import LANES, aligned_zeros


class Posts(NamedTuple):
    """One shard's data, which never changes."""

    starts: np.ndarray  # post p has the words starts[p]:starts[p + 1], repeats side by side
    word_rows: np.ndarray
    source_rows: np.ndarray  # posts by 3: the rows of its author, place and period
    behavior_rows: np.ndarray
    patterns: np.ndarray


class Assignments(NamedTuple):
    """One shard's hidden variables. The counts follow from these."""

    topics: np.ndarray  # z: for each post, or under LDA for each word
    sources: np.ndarray  # x, for each post
    topical: np.ndarray  # y, for each word


class Constants(NamedTuple):
    """Sizes and priors, fixed for one sweep."""

    topics: int
    width: int
    all_words: int
    topic_priors: tuple[np.float32, np.float32, np.float32]  # α, by source
    source_priors: np.ndarray  # γ, by pattern and source; 0 where the source is missing
    word_prior: np.float32  # β
    word_prior_sum: np.float32  # V·β
    background_prior: np.float32  # β′
    background_prior_sum: np.float32  # V·β′
    switch_prior: np.float32  # ρ
    behavior_prior: np.float32  # η
    behavior_prior_sum: np.float32  # B·η


class Scratch(NamedTuple):
    """Working space, so that kernels allocate nothing."""

    weights: np.ndarray
    exponents: np.ndarray
    first_exponents: np.ndarray  # so low in the lanes past the last topic that their weight is 0
    topic_at: np.ndarray  # the topics, in the order in which a draw passes them
    topical_rows: np.ndarray
    earlier_uses: np.ndarray


def make_scratch(topics: int, longest_post: int) -> Scratch:
    blocks = -(-topics // LANES)
    size = blocks * LANES
    first_exponents = aligned_zeros(size, np.int32)
    first_exponents[topics:] = -(2**30)
    # Rounding may carry a draw onto a lane with no topic, or past the end.
    topic_at = np.append(np.arange(size).reshape(blocks, LANES).T, size)
    topic_at = topic_at[np.maximum.accumulate(np.where(topic_at < topics, np.arange(size + 1), 0))]
    return Scratch(
        weights=aligned_zeros(size, np.float32),
        exponents=aligned_zeros(size, np.int32),
        first_exponents=first_exponents,
        topic_at=topic_at.astype(np.uint16),
        topical_rows=aligned_zeros(longest_post + LANES, np.uint32),
        earlier_uses=aligned_zeros(longest_post + LANES, np.float32),
    )
