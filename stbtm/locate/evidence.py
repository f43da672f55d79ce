"""What the training posts say about places, and the features that this gives a query."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from stbtm.corpus.corpus import Corpus
from stbtm.corpus.observations import Observations
from stbtm.corpus.periods import Periods
from stbtm.corpus.tokens import Tokens, marks, sum_rows
from stbtm.locate.neighbours import handle_features, handle_votes
from stbtm.locate.ratios import log_ratios
from stbtm.locate.terms import common_pairs, time_terms, word_terms

_TOPIC_VOTES_OF_PRIOR = 50

Features = dict[str, np.ndarray]  # each is queries by places, or one row that holds for all queries


class Queries(NamedTuple):
    posts: Observations
    targets: Tokens  # the handles that each post names
    time: np.ndarray
    topics: np.ndarray  # posts by topics, from the words and the behavior alone
    named: sparse.csr_array  # posts by places: nearness to the places that the text names

    def take(self, rows: np.ndarray) -> "Queries":
        return Queries(self.posts.take(rows), self.targets.take(rows), *(part[rows] for part in self[2:]))


@dataclass(frozen=True)
class Evidence:
    regions: np.ndarray  # levels by places
    popularity: np.ndarray  # log of the sum over authors of the square root of their posts
    topic_lift: np.ndarray  # places by topics
    pairs: np.ndarray
    ratios: dict[str, sparse.csr_array]  # terms by regions, under the name of their feature

    @cached_property
    def _pair_index(self) -> pd.Index:
        return pd.Index(self.pairs)

    def text_features(self, corpus: Corpus, queries: Queries) -> Features:
        tokens = queries.posts.tokens
        has_words = (tokens.below(corpus.vocabulary.size).lengths > 0)[:, None]
        features = {"topics": np.log(queries.topics @ self.topic_lift.T) * has_words}
        terms = word_terms(tokens, len(corpus.vocabulary.words), self._pair_index)
        # A post's words say much the same, so a long one is not that much surer than a short one.
        terms.data /= np.sqrt(tokens.lengths.repeat(np.diff(terms.indptr)))
        votes = [self.ratios[f"handles {level}"] for level in range(len(self.regions))]
        handles = handle_features(queries.targets.counts(len(corpus.handles)), votes, self.regions)
        for level, region in enumerate(self.regions):
            by_region = (terms @ self.ratios[f"words {level}"]).toarray()
            features[f"words {level}"] = by_region.take(region, axis=1) if level else by_region
            features[f"handles {level}"] = handles[level]
        # Where the posts have taught a town's name as a word, it must not count twice.
        features["named places"] = np.minimum(queries.named.toarray(), 1) / (1 + features["words 0"] / 2)
        return features

    def local_pull(self, corpus: Corpus, names: list[str]) -> np.ndarray:
        """The `term_pulls` of names of one or two words."""
        ids = corpus.vocabulary.ids([word for name in names for word in (name.split()[0], name.split()[-1])])
        first, last = ids.astype(np.int64).reshape(-1, 2).T
        pair = self._pair_index.get_indexer((first << 32) | last)
        term = np.where(first == last, first, np.where(pair >= 0, len(corpus.vocabulary.words) + pair, -1))
        return self.term_pulls()[term] * (term >= 0)

    def term_pulls(self) -> np.ndarray:
        """For each word and pair: how many times its own use in the posts outweighs popularity."""
        return self.ratios["words 0"].expm1() @ softmax(self.popularity)

    def other_features(self, corpus: Corpus, queries: Queries) -> Features:
        times = time_terms(queries.time, queries.posts.period, corpus.periods)
        return {"popularity": self.popularity[None, :], "time": (times @ self.ratios["time"]).toarray()}


class Witnesses(NamedTuple):
    """All that evidence needs of the training posts, but for their words."""

    author_group: np.ndarray
    author: np.ndarray
    place: np.ndarray
    topic: np.ndarray
    time: np.ndarray
    targets: Tokens
    periods: Periods
    words: int
    handles: int

    @classmethod
    def of(cls, corpus: Corpus, post_topic: np.ndarray) -> "Witnesses":
        columns = (
            corpus.author_group,
            corpus.author,
            corpus.places.of_post,
            post_topic,
            corpus.time,
            corpus.targets,
        )
        return cls(*columns, corpus.periods, len(corpus.vocabulary.words), len(corpus.handles))

    def take(self, rows: np.ndarray) -> "Witnesses":
        taken = {name: getattr(self, name).take(rows) for name in self._fields[:6]}
        return self._replace(periods=replace(self.periods, of_post=self.periods.of_post[rows]), **taken)


def gather_evidence(topics: int, regions: np.ndarray, tokens: Tokens, posts: Witnesses) -> Evidence:
    """From posts that all have a place. A visit is all of one author's posts in one place."""
    places = regions.shape[1]
    visit, visits = pd.factorize(posts.author_group.astype(np.int64) * places + posts.place)
    author_group, place = np.divmod(visits, places)

    def by_visit(by_post: sparse.csr_array) -> sparse.csr_array:
        return sum_rows(by_post, visit, len(visits))

    post = np.arange(tokens.posts)
    by_topic = by_visit(marks(post, posts.topic + 1, (len(post), topics + 1))[:, 1:])
    topic_votes = sum_rows(by_topic.log1p(), place, places).toarray()
    overall = (topic_votes.sum(axis=0) + 1) / (topic_votes.sum() + topics)
    mixed = topic_votes + _TOPIC_VOTES_OF_PRIOR * overall

    popularity = np.log(np.bincount(place, np.sqrt(np.bincount(visit)), places) + 0.5, dtype=np.float32)
    pairs, signed = common_pairs(tokens, posts.author_group), posts.author >= 0
    words = by_visit(word_terms(tokens, posts.words, pd.Index(pairs)))
    own_handle = marks(post[signed], posts.author[signed], (len(post), posts.handles))
    handles = by_visit(posts.targets.counts(posts.handles) + own_handle)
    ratios = {}
    for level, votes in enumerate(handle_votes(handles, author_group, place, regions, softmax(popularity))):
        ratios[f"words {level}"] = log_ratios(
            words, author_group, regions[level][place], regions[level].max() + 1
        )
        ratios[f"handles {level}"] = votes
    times = by_visit(time_terms(posts.time, posts.periods.of_post, posts.periods))
    return Evidence(
        regions=regions,
        popularity=popularity,
        topic_lift=(mixed / mixed.sum(axis=1, keepdims=True) / overall).astype(np.float32),
        pairs=pairs,
        ratios=ratios | {"time": log_ratios(times, author_group, place, places)},
    )
