"""The default way to recommend: a blend of the graph and what accounts write, weighed on held-out edges."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

from stbtm.corpus.corpus import Corpus
from stbtm.corpus.tokens import sum_rows
from stbtm.corpus.vectors import unit_rows
from stbtm.model.archive import ArchiveReader, ArchiveWriter
from stbtm.model.blend import Examples, blend, fit_weights, make_examples
from stbtm.model.fit import Fit
from stbtm.model.selection import Selection
from stbtm.people.ease import ease_factors, ease_scores, kernel_factors, leverage_of, usual_penalty
from stbtm.people.graph import Graph

FEW = 4  # followees; users with no more get weights of their own
_HELD_PER_USER = 6
_SHARE_CUT_TO_FEW = 0.2
_MOST_USERS, _FEWEST_USERS, _MOST_CELLS, _CELLS_AT_ONCE = 1500, 100, 10_000_000, 200_000
_MEANING_AXES, _SPREAD_KEPT = 32, 0.3
_SIGNAL_ARRAYS = ("interests", "meanings", "co_follow", "circle", "likeness")
_LEAST_AT_ONCE = 8  # users, who share one pass over the factors
# Where fitting starts, and stays when there is little to learn from.
_START = {
    "co-follows": 1.0,
    "faint co-follows": 0.5,
    "sure co-follows": 0.5,
    "neighbours' follows": 0.5,
    "like the followed": 1.0,
    "odds of being like the followed": 0.0,
    "circle of followees": 1.0,
    "circle of followers": 0.5,
    "same circle": 0.2,
    "follows back": 1.0,
    "follows back against the odds": 0.0,
    "does not follow back": 0.2,
    "names the user": 0.5,
    "same topics": 1.0,
    "same meaning": 0.5,
    "followed for those topics": 0.5,
    "popular": 0.3,
    "little known": 0.0,
}


@dataclass(frozen=True)
class Signals:
    """What speaks for an account as someone to follow."""

    graph: Graph
    interests: np.ndarray  # accounts by topics: unit departures from the usual mix; 0 without posts
    meanings: np.ndarray  # likewise, of their words' vectors; no columns in a model without meaning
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
        alike = self._like_the_followed(followed)
        popularity = np.log1p(graph.in_degree, dtype=np.float32)[None, :]
        return {
            "co-follows": together,
            "faint co-follows": np.log1p(10 * per_followee * together),
            "sure co-follows": -np.log(1.05 - together),
            "neighbours' follows": np.log1p(per_followee * self._walk(followed)),
            "like the followed": alike,
            "odds of being like the followed": np.log((alike.clip(0, 1) + 0.03) / (1.03 - alike.clip(0, 1))),
            "circle of followees": ease_scores(followed, self.circle, self._leverage[1]),
            "circle of followers": ease_scores(followers, self.circle, self._leverage[1]),
            "same circle": _standardized(self.circle[users] @ self.circle.T, users),
            "follows back": follows_back,
            "follows back against the odds": self._surprise(users, followers),
            "does not follow back": (follows_back - 1) * (graph.out_degree > 0),
            "names the user": np.log1p(self.named_by[users].toarray()),
            "same topics": self.interests[users] @ self.interests.T,
            "same meaning": self.meanings[users] @ self.meanings.T,
            "followed for those topics": self.interests[users] @ self._audience.T,
            "popular": popularity,
            "little known": -popularity,
        }

    def _like_the_followed(self, followed: sparse.csr_array) -> np.ndarray:
        """Regressed around the share of all accounts that each user follows."""
        share = followed.mean(axis=1)[:, None]
        return ease_scores(followed, self.likeness, self._leverage[2]) + share * self._unexplained

    def _surprise(self, users: np.ndarray, followers: sparse.csr_array) -> np.ndarray:
        """How little each follower's other followees are like the user. Such a follow is likely a friend's."""
        surprise, alike = np.zeros(followers.shape, np.float32), self.likeness[users] @ self.likeness.T
        for row, user in enumerate(users):
            own = followers.indices[followers.indptr[row] : followers.indptr[row + 1]]
            theirs, leverage = self.graph.edges[own], self._leverage[2][user]
            others = theirs @ alike[row] - leverage  # without that follow itself
            share = self.graph.out_degree[own] / len(self.graph.accounts)
            expected = others / (1 - leverage) + share * self._unexplained[user]
            surprise[row, own] = -np.log(expected.clip(0, 0.95) + 0.05)
        return surprise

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


@dataclass(frozen=True)
class Recommender:
    signals: Signals
    weights: dict[str, float]
    few_weights: dict[str, float]

    key: ClassVar[str] = "follows"

    @property
    def digest(self) -> str:
        return self.signals.graph.digest

    def write(self, archive: ArchiveWriter) -> dict[str, Any]:
        signals = self.signals
        archive.put_table("accounts", pd.DataFrame({"account": signals.graph.accounts}))
        archive.put_sparse("follows", signals.graph.edges)
        archive.put_sparse("named_by", signals.named_by)
        archive.put_arrays("signals", {name: getattr(signals, name) for name in _SIGNAL_ARRAYS})
        return {"weights": self.weights, "few_weights": self.few_weights}

    @classmethod
    def read(cls, archive: ArchiveReader, facts: dict[str, Any], corpus: Corpus) -> Self:
        accounts = pd.Index(archive.table("accounts")["account"].array)
        graph = Graph(accounts, archive.sparse_table("follows"), True)
        # Format 1 has no meanings, and no weights for the later features.
        arrays = {"meanings": np.zeros((len(accounts), 0), np.float32), **archive.arrays("signals")}
        weights = {name: dict.fromkeys(_START, 0.0) | own for name, own in facts.items()}
        return cls(Signals(graph, named_by=archive.sparse_table("named_by"), **arrays), **weights)

    def scores(self, users: np.ndarray) -> np.ndarray:
        """Users by accounts."""
        features = self.signals.features(users)
        has_few = self.signals.graph.out_degree[users, None] <= FEW
        return np.where(has_few, blend(features, self.few_weights), blend(features, self.weights))


def fit_recommender(fit: Fit, graph: Graph) -> Recommender:
    """It is saved with the fit, so it learns from all posts under their topics as fitted."""
    corpus, seed, size, posts = fit.corpus, fit.settings.seed, len(graph.accounts), Selection.of(fit).posts
    author_topics = posts.count_by_topic(posts.author, len(corpus.author_names))
    uses = sum_rows(corpus.tokens.counts(len(corpus.vocabulary.words)), corpus.author, size)
    from_posts = (
        _interests(author_topics, size),
        _meanings(corpus, uses),
        _named_by(graph, corpus),
        _word_profiles(corpus, uses),
    )
    # BLAS's own threads gain little here, and beside a running fit they wait on each other for minutes.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(1) as pool:
        signals = pool.submit(gather_signals, graph, *from_posts)
        weights = _fit_weights(graph, len(author_topics), from_posts, np.random.default_rng([seed, 2]))
        return Recommender(signals.result(), *weights)


def _fit_weights(
    graph: Graph, authors: int, from_posts: tuple, random: np.random.Generator
) -> tuple[dict[str, float], dict[str, float]]:
    """For users with many followees and with few, from how well the rest of the graph finds held-out edges."""
    most = int(np.clip(_MOST_CELLS // len(graph.accounts), _FEWEST_USERS, _MOST_USERS))
    users = random.permutation(np.flatnonzero(graph.out_degree[:authors] > 0))[:most]
    if len(users) == 0:
        return _START, _START
    held = [_held_out(graph.followees(user), random) for user in users]
    rest = graph.without(users.repeat(list(map(len, held))), np.concatenate(held))
    signals = gather_signals(rest, *from_posts)
    targets = dict(zip(users.tolist(), (each[:_HELD_PER_USER] for each in held), strict=True))
    has_few = rest.out_degree[users] <= FEW
    many, few = (
        list(_examples(signals, graph, users[some], targets, random)) for some in (~has_few, has_few)
    )
    return fit_weights(many, _START), fit_weights(few, _START)


def few_at_a_time(users: int, graph: Graph) -> Iterator[slice]:
    """Runs of users, short enough for their tables of users by accounts to stay small."""
    step = max(_LEAST_AT_ONCE, _CELLS_AT_ONCE // len(graph.accounts))
    return (slice(start, start + step) for start in range(0, users, step))


def _held_out(followees: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A few of a user's followees; for some users, all but a few."""
    count = min(_HELD_PER_USER, len(followees) // 10 + 1)
    if random.random() < _SHARE_CUT_TO_FEW:
        count = max(1, len(followees) - int(random.integers(FEW + 1)))
    return random.permutation(followees)[:count]


def _examples(
    signals: Signals,
    whole: Graph,
    users: np.ndarray,
    targets: dict[int, np.ndarray],
    random: np.random.Generator,
) -> Iterator[Examples]:
    for some in (users[rows] for rows in few_at_a_time(len(users), whole)):
        row = np.arange(len(some)).repeat([len(targets[user]) for user in some])
        truth = np.concatenate([targets[user] for user in some])
        excluded = whole.edges[some].toarray() > 0
        excluded[np.arange(len(some)), some] = True
        yield make_examples(signals.features(some), _START, truth, random, row, excluded)


def _interests(author_topics: np.ndarray, accounts: int) -> np.ndarray:
    posts = author_topics.sum(axis=1, keepdims=True)
    roots = np.sqrt(author_topics / np.maximum(posts, 1))
    departures = (roots - roots.mean(axis=0)) * (posts > 0)
    interests = np.zeros((accounts, author_topics.shape[1]), np.float32)
    interests[: len(roots)] = departures / (np.linalg.norm(departures, axis=1, keepdims=True) + 1e-9)
    return interests


def _meanings(corpus: Corpus, uses: sparse.csr_array) -> np.ndarray:
    """The main ways in which authors differ are damped, or those alone would decide who is alike."""
    if corpus.vectors is None:
        return np.zeros((uses.shape[0], 0), np.float32)
    sums = unit_rows(uses[:, : len(corpus.vectors.words)].log1p() @ corpus.vectors.words.astype(np.float32))
    wrote = np.count_nonzero(sums, axis=1, keepdims=True) > 0
    departures = unit_rows(sums - sums.sum(axis=0) / max(wrote.sum(), 1)) * wrote
    squares, axes = (each[..., -_MEANING_AXES:] for each in np.linalg.eigh(departures.T @ departures))
    return unit_rows(departures @ (axes * (squares.clip(1e-6) ** ((_SPREAD_KEPT - 1) / 2)))).astype(
        np.float32
    )


def _word_profiles(corpus: Corpus, words: sparse.csr_array) -> sparse.csr_array:
    """Accounts by words, as tf-idf of unit length. Handles are never among them."""
    authors = np.bincount(words.indices, minlength=words.shape[1])
    shared = (authors > 1) & ~corpus.vocabulary.words.str.startswith("@")
    words = words[:, np.flatnonzero(shared)].log1p() * np.log(len(corpus.author_names) / authors[shared])
    return (words * (1 / (np.sqrt(words.power(2).sum(axis=1)) + 1e-9))[:, None]).tocsr().astype(np.float32)


def _named_by(graph: Graph, corpus: Corpus) -> sparse.csr_array:
    """Empty for a graph of interactions, whose own edges these would be."""
    size = len(graph.accounts)
    if not graph.is_follow_list:
        return sparse.csr_array((size, size), dtype=np.float32)
    named = corpus.targets.renumber(graph.accounts.get_indexer(corpus.handles))
    return sum_rows(named.counts(size), corpus.author, size).T.tocsr()


def gather_signals(
    graph: Graph,
    interests: np.ndarray,
    meanings: np.ndarray,
    named_by: sparse.csr_array,
    words: sparse.csr_array,
) -> Signals:
    both = sparse.vstack([graph.edges, graph.reverse], "csr")
    penalty = usual_penalty(graph.edges)
    factors = (
        ease_factors(graph.edges, penalty),
        ease_factors(both, penalty),
        kernel_factors(graph.edges, words),
    )
    return Signals(graph, interests, meanings, named_by, *factors)


def _share(degrees: np.ndarray) -> np.ndarray:
    return (1 / np.maximum(degrees, 1)).astype(np.float32)


def _standardized(scores: np.ndarray, users: np.ndarray) -> np.ndarray:
    scores[np.arange(len(users)), users] = 0
    return np.arcsinh(scores / (scores.std(axis=1, keepdims=True) + 1e-9))
