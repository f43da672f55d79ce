"""The topics of posts, given the estimates. Fitted, set-aside and new posts all take this one path."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from stbtm.corpus.observations import Observations, Sizes
from stbtm.corpus.vectors import (
    EMBEDDING_PART,
    EMBEDDING_WEIGHT,
    UNIT,
    OwnVectors,
    unit_rows,
    without_self,
    word_weights,
)
from stbtm.sampling.estimates import CONCENTRATION, Estimates
from stbtm.sampling.kinds import seen_by, source_patterns

_CELLS_AT_ONCE = 2_000_000
# A post's likeness is the cosine of its embedding with the mean of its topic's other posts.
# One that is estimated from its words gets a higher bar, as the same words chose the topic.
LEAST_LIKENESS, LEAST_ESTIMATED_LIKENESS = 0.15, 0.2
_EVEN_LIKENESS, _LIKENESS_SCALE = 0.2, 0.08  # at which a post is as likely to fit its topic as not
_TEMPERATURE = 3.0  # words and vector say much the same, so their product is too sure


class Assigned(NamedTuple):
    topic: np.ndarray  # the likeliest
    probability: np.ndarray
    likeness: np.ndarray  # infinite with words alone
    is_readable: np.ndarray  # it has a usable word, or its own vector
    fits: np.ndarray  # it is readable, and like enough


class Inference:
    def __init__(
        self, kind: str, estimates: Estimates, sizes: Sizes, word_vectors: np.ndarray | None = None
    ) -> None:
        self._kind, self._estimates, self._sizes = kind, estimates, sizes
        self._word_vectors = word_vectors if len(estimates.meaning_topic) else None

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
        """Posts by topics, leaving meaning aside. Under LDA, the topics of the post's words on average."""
        posts, _ = seen_by(self._kind, posts, self._sizes)
        if self._kind != "lda":
            return softmax(self._scores(posts), axis=1)
        prior, uses = self._prior(posts), posts.tokens.counts(self._sizes.words)
        weights = prior * (self._over_word_chances(uses, posts, prior) @ self._estimates.word_topic)
        weights[posts.tokens.lengths == 0] = prior[posts.tokens.lengths == 0]
        return weights / weights.sum(axis=1, keepdims=True)

    def in_chunks(self, posts: Observations) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Row numbers and their `probabilities`, a bounded number at a time."""
        return ((rows, self.probabilities(posts.take(rows))) for rows in self._chunks(posts))

    def best_topics(
        self, posts: Observations, own: OwnVectors | None = None, into: np.ndarray | None = None
    ) -> Assigned:
        """With `into`, the probability is that of all the topics merged with the likeliest."""
        count = posts.tokens.posts
        own = own or OwnVectors.none(count)
        found = Assigned(
            np.empty(count, np.int16),
            np.empty(count, np.float32),
            np.full(count, np.inf, np.float32),
            posts.tokens.below(self._sizes.words).lengths > 0,
            np.empty(count, bool),
        )
        for rows in self._chunks(posts):
            chances, best, found.likeness[rows] = self.weigh(posts.take(rows), own.take(rows))
            found.topic[rows] = best
            if self._word_vectors is not None:
                found.is_readable[rows] |= own.row[rows] >= 0
            if into is not None:
                chances, best = fold_topics(chances, into), into[best]
            found.probability[rows] = chances[np.arange(len(rows)), best]
        found.probability[:] *= expit((found.likeness - _EVEN_LIKENESS) / _LIKENESS_SCALE)
        found.fits[:] = found.is_readable & (found.likeness >= self._estimates.least_likeness[0])
        return found

    def likeliest(self, posts: Observations, own: OwnVectors | None) -> tuple[np.ndarray, np.ndarray]:
        """Each post's topic and its chance, however unlike it the post is."""
        own = own or OwnVectors.none(posts.tokens.posts)
        weighed = (self.weigh(posts.take(rows), own.take(rows)) for rows in self._chunks(posts))
        found = [(best, chances[np.arange(len(best)), best]) for chances, best, _ in weighed]
        topic, chance = map(np.concatenate, zip(*found, strict=True))
        return topic, chance

    def weigh(self, posts: Observations, own: OwnVectors) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Posts by topics; each post's likeliest; and its likeness to that."""
        if self._word_vectors is None:
            chances, likeness = self.probabilities(posts), np.full(posts.tokens.posts, np.inf)
        else:
            chances, likeness = self._with_meaning(posts, own)
        return chances, chances.argmax(axis=1), likeness

    def _chunks(self, posts: Observations) -> Iterator[np.ndarray]:
        count = posts.tokens.posts
        rows_per_post = len(posts.tokens.words) / max(count, 1) if self._kind == "lda" else 1
        step = max(1, int(_CELLS_AT_ONCE / self._estimates.topics / max(rows_per_post, 1)))
        return (np.arange(start, min(start + step, count)) for start in range(0, count, step))

    def _scores(self, posts: Observations) -> np.ndarray:
        prior = self._prior(posts)
        by_behavior = np.vstack([self._estimates.behavior_topic, np.ones(prior.shape[1], np.float32)])
        by_words = posts.tokens.counts(self._sizes.words) @ self._log_word_given_topic
        return by_words + np.log(prior * by_behavior[posts.behavior])

    def _with_meaning(self, posts: Observations, own: OwnVectors) -> tuple[np.ndarray, np.ndarray]:
        """Posts by topics, and each post's likeness to its likeliest."""
        posts, _ = seen_by(self._kind, posts, self._sizes)
        tokens, encoded, (directions, embedding_directions, by_word, likeness_by_word) = (
            posts.tokens,
            own.row >= 0,
            self._directions,
        )
        weight, vectors = word_weights(tokens).astype(np.float32) / UNIT, own.table.astype(np.float32) / UNIT
        products = tokens.counts(self._sizes.words) @ by_word * weight[:, None]
        products[encoded] = np.einsum(
            "ij,jk->ik", vectors, directions
        )  # BLAS's last digits depend on its threads
        scores = self._scores(posts) + np.float32(CONCENTRATION) * products
        best, post = scores.argmax(axis=1), tokens.post_of_word()
        likeness = np.bincount(post, likeness_by_word[tokens.words, best[post]], len(best)) * weight
        embeddings, topic = vectors[:, :EMBEDDING_PART] / EMBEDDING_WEIGHT, best[encoded]
        length = np.linalg.norm(self._estimates.meaning_topic[:EMBEDDING_PART], axis=0) / EMBEDDING_WEIGHT
        cosine = np.einsum("ij,ji->i", embeddings, embedding_directions[:, topic])
        likeness[encoded] = without_self(cosine, length[topic], np.square(embeddings).sum(axis=1))
        return softmax(scores / np.float32(_TEMPERATURE), axis=1), likeness

    @cached_property
    def _directions(self) -> tuple[np.ndarray, ...]:
        """Of the topics, and of their embeddings' part alone; then each word's products with those two."""
        sums, words = self._estimates.meaning_topic, np.asarray(self._word_vectors, np.float32) / UNIT
        whole, part = unit_rows(sums.T).T, unit_rows(sums[:EMBEDDING_PART].T).T
        by_part = np.einsum("ij,jk->ik", words[:, :EMBEDDING_PART] / EMBEDDING_WEIGHT, part)
        return whole, part, np.einsum("ij,jk->ik", words, whole), by_part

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
