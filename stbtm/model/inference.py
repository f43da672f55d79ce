"""The topics of posts, given the estimates. Fitted, set-aside and new posts all take this one path."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from stbtm.corpus.observations import Observations, Sizes
from stbtm.sampling.estimates import Estimates
from stbtm.sampling.kinds import seen_by, source_patterns

_CELLS_AT_ONCE = 2_000_000


class Inference:
    def __init__(self, kind: str, estimates: Estimates, sizes: Sizes) -> None:
        self._kind, self._estimates, self._sizes = kind, estimates, sizes

    @cached_property
    def word_given_topic(self) -> np.ndarray:
        """Words by topics, with the chance that the word is background summed in."""
        background, topical = self._estimates.word_switch
        return background * self._estimates.background[:, None] + topical * self._estimates.word_topic

    @cached_property
    def topic_shares(self) -> np.ndarray:
        drawn = self._estimates.source_topic.sum(axis=0) + 1
        return drawn / drawn.sum()

    def probabilities(self, posts: Observations) -> np.ndarray:
        """Posts by topics. Under LDA, the topics of the post's words on average."""
        posts, _ = seen_by(self._kind, posts, self._sizes)
        prior = self._prior(posts)
        uses = posts.tokens.counts(self._sizes.words)
        if self._kind == "lda":
            weights = prior * (self._over_word_chances(uses, posts, prior) @ self._estimates.word_topic)
            weights[posts.tokens.lengths == 0] = prior[posts.tokens.lengths == 0]
        else:
            by_behavior = np.vstack([self._estimates.behavior_topic, np.ones(prior.shape[1], np.float32)])
            scores = uses @ self._log_word_given_topic + np.log(prior * by_behavior[posts.behavior])
            weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    def in_chunks(self, posts: Observations) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Row numbers and their `probabilities`, a bounded number at a time."""
        rows_per_post = len(posts.tokens.words) / max(posts.tokens.posts, 1) if self._kind == "lda" else 1
        step = max(1, int(_CELLS_AT_ONCE / self._estimates.topics / max(rows_per_post, 1)))
        for start in range(0, posts.tokens.posts, step):
            rows = np.arange(start, min(start + step, posts.tokens.posts))
            yield rows, self.probabilities(posts.take(rows))

    def best_topics(
        self, posts: Observations, into: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each post's likeliest topic and its probability; -1 and NaN for a post with no usable word.

        With `into`, the probability is that of all the topics merged with it.
        """
        topic, probability = np.empty(posts.tokens.posts, np.int16), np.empty(posts.tokens.posts, np.float32)
        for rows, chances in self.in_chunks(posts):
            topic[rows] = best = chances.argmax(axis=1)
            if into is not None:
                chances, best = fold_topics(chances, into), into[best]
            probability[rows] = chances[np.arange(len(rows)), best]
        wordless = posts.tokens.below(self._sizes.words).lengths == 0
        topic[wordless], probability[wordless] = -1, np.nan
        return topic, probability

    @cached_property
    def _log_word_given_topic(self) -> np.ndarray:
        logs = np.log(self.word_given_topic)
        # Only differences between topics count, and small numbers add up more exactly.
        return logs - logs.max(axis=1, keepdims=True)

    def _prior(self, posts: Observations) -> np.ndarray:
        """The topics to expect before reading the post."""
        estimates = self._estimates
        switch = estimates.source_switch[source_patterns(posts)]
        prior = estimates.user_topic[posts.author]
        prior[posts.author == self._sizes.authors] = self.topic_shares
        prior *= switch[:, :1]
        for source, table, ids in (
            (1, estimates.place_topic, posts.place),
            (2, estimates.time_topic, posts.period),
        ):
            if len(table):
                prior += switch[:, source, None] * table[ids]
        return prior

    def _over_word_chances(
        self, uses: sparse.csr_array, posts: Observations, prior: np.ndarray
    ) -> sparse.csr_array:
        """Each use of a word divided by that word's chance in its post."""
        topics, words = prior[posts.tokens.post_of_word()], self._estimates.word_topic[posts.tokens.words]
        return sparse.csr_array(
            (1 / np.einsum("ij,ij->i", topics, words), uses.indices, uses.indptr), uses.shape
        )


def fold_topics(table: np.ndarray, into: np.ndarray) -> np.ndarray:
    """Each topic's column added to that of the topic it is merged `into`, and emptied.

    Where nothing is merged, this is the table itself.
    """
    merged = np.flatnonzero(into != np.arange(len(into)))
    folded = table.copy() if len(merged) else table
    for topic in merged:
        folded[:, into[topic]] += folded[:, topic]
        folded[:, topic] = 0
    return folded
