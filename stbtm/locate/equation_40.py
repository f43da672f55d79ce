"""Qu's way to locate a post: p(l) Σ_z θ_lz ψ_zb Π_w φ_zw, with every word taken as topical."""

import numpy as np

from stbtm.corpus.observations import Observations
from stbtm.sampling.estimates import Estimates


def equation_40(
    estimates: Estimates, popularity: np.ndarray, posts: Observations
) -> tuple[np.ndarray, np.ndarray]:
    """Log-probabilities, as posts by places; and the log of each post's sum before normalising, Qu's s(d).

    A post without a known behavior leaves ψ out.
    """
    words = len(estimates.word_topic)
    used, position = np.unique(posts.tokens.below(words).words, return_inverse=True)
    uses = posts.tokens.below(words)._replace(words=position.astype(np.int32)).counts(len(used))
    by_behavior = np.vstack([estimates.behavior_topic, np.ones(estimates.topics)])
    log_given_topic = uses @ np.log(estimates.word_topic[used], dtype=float) + np.log(
        by_behavior[posts.behavior]
    )
    highest = log_given_topic.max(axis=1, keepdims=True)
    weights = np.exp(log_given_topic - highest) @ estimates.place_topic.T * (popularity / popularity.sum())
    total = weights.sum(axis=1, keepdims=True)
    return np.log(weights / total), (np.log(total) + highest)[:, 0]
