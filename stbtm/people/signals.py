"""What speaks for an account as someone to follow."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from stbtm.people.ease import ease_factors, ease_scores, kernel_factors, leverage_of, usual_penalty
from stbtm.people.graph import Graph


@dataclass(frozen=True)
class Signals:
    graph: Graph
    interests: (
        np.ndarray
    )  # accounts by topics: unit vectors of departures from the usual mix; 0 without posts
    named_by: sparse.csr_array  # accounts by the accounts whose posts name them
    co_follow: np.ndarray  # EASE factors of the lists of followees
    circle: np.ndarray  # and of those together with the lists of followers
    likeness: np.ndarray  # and of the kernel

    def features(self, users: np.ndarray) -> dict[str, np.ndarray]:
        """Users by accounts. Whom a user's own posts name is left out, as that would give follows away."""
        graph = self.graph
        followed, followers = graph.edges[users], graph.reverse[users]
        per_followee = (len(graph.accounts) / (graph.out_degree[users, None] + 1)).astype(np.float32)
        together = ease_scores(followed, self.co_follow, self._leverage[0]).clip(0, 1)
        follows_back = followers.toarray()
        popularity = np.log1p(graph.in_degree, dtype=np.float32)[None, :]
        return {
            "co-follows": together,
            "faint co-follows": np.log1p(10 * per_followee * together),
            "sure co-follows": -np.log(1.05 - together),
            "neighbours' follows": np.log1p(per_followee * self._walk(followed)),
            "like the followed": self._like_the_followed(followed),
            "circle of followees": ease_scores(followed, self.circle, self._leverage[1]),
            "circle of followers": ease_scores(followers, self.circle, self._leverage[1]),
            "same circle": _standardized(self.circle[users] @ self.circle.T, users),
            "follows back": follows_back,
            "does not follow back": (follows_back - 1) * (graph.out_degree > 0),
            "names the user": np.log1p(self.named_by[users].toarray()),
            "same topics": self.interests[users] @ self.interests.T,
            "followed for those topics": self.interests[users] @ self._audience.T,
            "popular": popularity,
            "little known": -popularity,
        }

    def _like_the_followed(self, followed: sparse.csr_array) -> np.ndarray:
        """Regressed around the share of all accounts that each user follows."""
        share = followed.mean(axis=1)[:, None]
        return ease_scores(followed, self.likeness, self._leverage[2]) + share * self._unexplained

    @cached_property
    def _unexplained(self) -> np.ndarray:
        return (1 - self.likeness @ self.likeness.sum(axis=0)) / (1 - self._leverage[2])

    def _walk(self, followed: sparse.csr_array) -> np.ndarray:
        """To a followee, on to another of its followers, and on to one of theirs. It finds small circles."""
        graph = self.graph
        peers = (followed * _share(graph.in_degree)) @ graph.reverse
        return ((peers * _share(graph.out_degree)) @ graph.edges).toarray()

    @cached_property
    def _leverage(self) -> list[np.ndarray]:
        return [leverage_of(factors) for factors in (self.co_follow, self.circle, self.likeness)]

    @cached_property
    def _audience(self) -> np.ndarray:
        """The mean interests of each account's followers."""
        return self.graph.reverse @ self.interests * _share(self.graph.in_degree + 2)[:, None]


def gather_signals(
    graph: Graph, interests: np.ndarray, named_by: sparse.csr_array, words: sparse.csr_array
) -> Signals:
    both = sparse.vstack([graph.edges, graph.reverse], "csr")
    penalty = usual_penalty(graph.edges)
    factors = (
        ease_factors(graph.edges, penalty),
        ease_factors(both, penalty),
        kernel_factors(graph.edges, words),
    )
    return Signals(graph, interests, named_by, *factors)


def _share(degrees: np.ndarray) -> np.ndarray:
    return (1 / np.maximum(degrees, 1)).astype(np.float32)


def _standardized(scores: np.ndarray, users: np.ndarray) -> np.ndarray:
    scores[np.arange(len(users)), users] = 0
    return np.arcsinh(scores / (scores.std(axis=1, keepdims=True) + 1e-9))
