"""What the training posts say about places, and the features that this gives a query."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy
from scipy import sparse
from scipy.special import softmax

from stbtm.corpus.corpus import Corpus
from stbtm.corpus.globe import EARTH_RADIUS_KM, FINEST, cells_at, unit_vectors
from stbtm.corpus.observations import Observations
from stbtm.corpus.periods import Periods
from stbtm.corpus.tokens import PlaceWords, Tokens, marks, sum_rows
from stbtm.corpus.vectors import DIMENSIONS, UNIT, word_weights
from stbtm.model.fit import Fit

_TOPIC_VOTES_OF_PRIOR = 50

Features = dict[str, np.ndarray]  # each is queries by places, or one row that holds for all queries
LEVELS = 3  # the places themselves, and two sizes of region
_SHRINK = 3
_SLOTS_A_DAY = 8
TIMES_OF_WEEK = 2 * _SLOTS_A_DAY  # on working days and at weekends
# How many votes of pure popularity a term's own votes are mixed with, and how likely each strength is at first.
# The last is that of a term which tells nothing, and which so takes no room.
_STRENGTHS = np.array([0.5, 2, 8, 32, 128, 512, np.inf], np.float32)
_LOG_PRIOR = np.log(np.array([0.01, 0.02, 0.05, 0.1, 0.2, 0.31, 0.31], np.float32))
_NEGLIGIBLE = 0.02
_WORTH_OF_A_VOTE = (0.3, 0.4, 0.4)  # by level, against popularity's 1
_NEAR_PLACES, _PLACE_AT_REACH, _LONGEST_REACH_KM = 20, 5, 50  # nearness fades over the way to the fifth place
_SMALL_CIRCLE = 8  # authors; more who name one handle need not know each other
_MEANING_VOTES_OF_PRIOR = 200
_MEANING_RIDGE = 0.1  # of the mean variance
_POSTS_FOR_COVARIANCE = 20_000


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
    ratios: dict[str, sparse.csr_array]  # terms by regions, by feature; `nearby`; and the `circles`
    # Places by a direction and a level, as `meaning_by_place` gives them. Empty where the fit has no vectors.
    meaning: np.ndarray = field(default_factory=lambda: np.zeros((0, DIMENSIONS + 1), np.float32))

    @cached_property
    def _pair_index(self) -> pd.Index:
        return pd.Index(self.pairs)

    def text_features(self, corpus: Corpus, queries: Queries) -> Features:
        tokens = queries.posts.tokens
        has_words = (tokens.below(corpus.vocabulary.size).lengths > 0)[:, None]
        features = {"topics": np.log(queries.topics @ self.topic_lift.T) * has_words}
        terms = word_terms(tokens, len(corpus.vocabulary.words), self._pair_index)
        if len(self.meaning) and corpus.vectors:
            vectors = weighted_uses(tokens, len(corpus.vectors.words)) @ corpus.vectors.words
            features["meaning"] = (vectors @ self.meaning[:, :-1].T + self.meaning[:, -1]) * has_words
        named = queries.targets.counts(len(corpus.handles))
        if "nearby" in self.ratios:  # a locator of format 1 has none
            features["words nearby"] = self._words_nearby(terms, tokens.distinct().lengths)
            features["handles nearby"] = self._handles_nearby(named)
        # A post's words say much the same, so a long one is not that much surer than a short one.
        terms.data /= np.sqrt(tokens.lengths.repeat(np.diff(terms.indptr)))
        votes = [self.ratios[f"handles {level}"] for level in range(len(self.regions))]
        handles = handle_features(named, votes, self.regions)
        for level, region in enumerate(self.regions):
            by_region = (terms @ self.ratios[f"words {level}"]).toarray()
            features[f"words {level}"] = by_region.take(region, axis=1) if level else by_region
            features[f"handles {level}"] = handles[level]
        # Where the posts have taught a town's name as a word, it must not count twice.
        features["named places"] = np.minimum(queries.named.toarray(), 1) / (1 + features["words 0"] / 2)
        return features

    def _words_nearby(self, terms: sparse.csr_array, words: np.ndarray) -> np.ndarray:
        """A mixture, so that one telling word among many idle ones can decide. `words` counts each post's."""
        used = np.unique(terms.indices)
        mixture = terms[:, used] @ self.ratios["words 0"][used].expm1() @ self.ratios["nearby"]
        return np.log1p(mixture.toarray() / np.maximum(words, 1).astype(np.float32)[:, None])

    def _handles_nearby(self, named: sparse.csr_array) -> np.ndarray:
        used, ratios = np.unique(named.indices), self.ratios
        authors = ratios["namers"][used] + ratios["small circles"][used] @ ratios["friends"]
        return np.log1p((named[:, used] @ (authors @ ratios["homes"]) @ ratios["nearby"]).toarray())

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


class TrainingPosts(NamedTuple):
    """All that evidence needs of the training posts, but for their words."""

    author_group: np.ndarray
    author: np.ndarray
    place: np.ndarray
    topic: np.ndarray
    time: np.ndarray
    targets: Tokens
    place_words: PlaceWords
    periods: Periods
    words: int
    handles: int

    @classmethod
    def of(cls, fit: Fit) -> "TrainingPosts":
        corpus = fit.corpus
        columns = corpus.author_group, corpus.author, corpus.places.of_post, fit.post_topic, corpus.time
        return cls(
            *columns,
            corpus.targets,
            corpus.place_words,
            corpus.periods,
            len(corpus.vocabulary.words),
            len(corpus.handles),
        )

    def take(self, rows: np.ndarray) -> "TrainingPosts":
        taken = {name: getattr(self, name).take(rows) for name in self._fields[:7]}
        return self._replace(periods=replace(self.periods, of_post=self.periods.of_post[rows]), **taken)


def gather_evidence(
    topics: int,
    regions: np.ndarray,
    near: sparse.csr_array,
    word_vectors: np.ndarray | None,
    tokens: Tokens,
    posts: TrainingPosts,
) -> Evidence:
    """From posts that all have a place. A visit is all of one author's posts in one place."""
    places, tokens = regions.shape[1], posts.place_words.put_back(tokens)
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
    named = posts.targets.counts(posts.handles)
    handles, shares = by_visit(named + own_handle), softmax(popularity)
    ratios = circles(named, own_handle, posts.author_group, posts.place, shares)
    ratios["nearby"] = _as_shares(near @ sparse.diags_array(shares)).T.tocsr()
    for level, votes in enumerate(handle_votes(handles, author_group, place, regions, shares)):
        ratios[f"words {level}"] = log_ratios(
            words, author_group, regions[level][place], regions[level].max() + 1
        )
        ratios[f"handles {level}"] = votes
    times = by_visit(time_terms(posts.time, posts.periods.of_post, posts.periods))
    evidence = Evidence(
        regions=regions,
        popularity=popularity,
        topic_lift=(mixed / mixed.sum(axis=1, keepdims=True) / overall).astype(np.float32),
        pairs=pairs,
        ratios=ratios | {"time": log_ratios(times, author_group, place, places)},
    )
    if word_vectors is None:
        return evidence
    in_visit = np.bincount(visit).astype(np.float32)
    votes = (np.log2(1 + in_visit) / in_visit)[visit]
    return replace(evidence, meaning=meaning_by_place(tokens, word_vectors, posts.place, votes, places))


def weighted_uses(tokens: Tokens, words: int) -> sparse.csr_array:
    """Posts by words. Times the words' vectors, it gives the posts' vectors, with 1 for `UNIT`."""
    tokens = tokens.below(words)
    return sparse.diags_array(word_weights(tokens).astype(np.float32) / UNIT**2) @ tokens.counts(words)


def meaning_by_place(
    tokens: Tokens, word_vectors: np.ndarray, place: np.ndarray, votes: np.ndarray, places: int
) -> np.ndarray:
    """A linear discriminant: a post's vector and a 1, times a place's row, is log p(vector | place) / p(vector).

    Every post has here the vector of its words, as a typed text does, so that locating needs no encoder.
    A place's mean is drawn toward that of all posts.
    """
    uses, of_words = weighted_uses(tokens, len(word_vectors)), word_vectors.astype(np.float32)
    sums = sum_rows(sparse.diags_array(votes) @ uses, place, places) @ of_words
    in_place = np.bincount(place, votes, places)[:, None]
    centre = sums.sum(axis=0) / in_place.sum()
    shifts = (sums - in_place * centre) / (in_place + _MEANING_VOTES_OF_PRIOR)
    covariance = np.cov((uses[:: 1 + tokens.posts // _POSTS_FOR_COVARIANCE] @ of_words).T, bias=True)
    ridge = _MEANING_RIDGE * np.trace(covariance) / DIMENSIONS + 1e-6
    directions = np.linalg.solve(covariance + ridge * np.eye(DIMENSIONS), shifts.T).T
    levels = -np.sum(directions * (centre + shifts / 2), axis=1)
    return np.column_stack([directions, levels]).astype(np.float32)


def circles(
    named: sparse.csr_array,
    own_handle: sparse.csr_array,
    author_group: np.ndarray,
    place: np.ndarray,
    popularity: np.ndarray,
) -> dict[str, sparse.csr_array]:
    """The steps from a handle to places. Their product would be far larger. The first two are posts by handles.

    `namers` and `small circles` lead from a handle to its owner and the authors who name it, `friends` from an
    author to those who share a small circle with them, and `homes` to where an author posts, over its popularity.
    """
    author, authors = pd.factorize(author_group)
    namers = sum_rows(named, author, len(authors)).log1p() / np.float32(np.log(2))
    namers = (namers + sum_rows(own_handle, author, len(authors)).sign()).T.tocsr().astype(np.float32)
    size = np.diff(namers.indptr)
    small = (
        sparse.diags_array(((size <= _SMALL_CIRCLE) / np.maximum(size, 1)).astype(np.float32)) @ namers.sign()
    )
    friends = namers.sign().T.tocsr() @ small
    friends -= sparse.diags_array(friends.diagonal())
    homes = sum_rows(marks(np.arange(len(place)), place, (len(place), len(popularity))), author, len(authors))
    return {
        "namers": namers,
        "small circles": small,
        "friends": _as_shares(friends, prior=1),
        "homes": _as_shares(homes) @ sparse.diags_array(_WORTH_OF_A_VOTE[0] / popularity),
    }


def _as_shares(table: sparse.csr_array, prior: float = 0) -> sparse.csr_array:
    return (sparse.diags_array(1 / (table.sum(axis=1) + prior)) @ table).astype(np.float32).tocsr()


def near_places(places: pd.DataFrame) -> sparse.csr_array:
    """Places by places: 1 for a place itself, fading with distance. One without coordinates is near no other."""
    located = np.flatnonzero(places["lat"].notna())
    itself = sparse.eye_array(len(places), dtype=np.float32, format="csr")
    if len(located) == 0:
        return itself
    points = unit_vectors(places["lat"].to_numpy()[located], places["lon"].to_numpy()[located])
    distance, nearest = scipy.spatial.KDTree(points).query(
        points, np.arange(min(_NEAR_PLACES, len(located))) + 1
    )
    reach = distance[:, : _PLACE_AT_REACH + 1].max(axis=1).clip(1e-7, _LONGEST_REACH_KM / EARTH_RADIUS_KM)
    fading = np.exp(-distance / reach[:, None]).astype(np.float32)
    cells = located.repeat(nearest.shape[1]).astype(np.int32), located[nearest].ravel().astype(np.int32)
    return sparse.csr_array((fading.ravel(), cells), itself.shape).maximum(itself)


def nested_regions(places: pd.DataFrame) -> np.ndarray:
    """Levels by places: each place's region. A level has at most a third as many regions as the one before."""
    lat, lon = places["lat"].to_numpy(), places["lon"].to_numpy()
    located = ~np.isnan(lat)
    regions = np.zeros((LEVELS, len(places)), np.int32)
    regions[0] = np.arange(len(places))
    level, count = 1, located.sum()
    for resolution in range(FINEST, -1, -1):
        of_place, cells = cells_at(lat[located], lon[located], resolution)
        if level < LEVELS and len(cells) * _SHRINK <= count:
            regions[level] = len(cells)  # one region for all that have no coordinates
            regions[level, located] = of_place
            level, count = level + 1, len(cells)
    return regions


def pair_keys(tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
    """For each two neighbouring words: their post, and a number that names the pair."""
    post = tokens.post_of_word()
    within = post[1:] == post[:-1]
    return post[1:][within], ((tokens.words[:-1].astype(np.int64) << 32) | tokens.words[1:])[within]


def common_pairs(tokens: Tokens, author_group: np.ndarray) -> np.ndarray:
    """The keys, ascending, of the pairs that more than one author uses."""
    post, keys = pair_keys(tokens)
    # The author goes into the bits that the pair leaves free, as a plain sort is far quicker than any grouping.
    words = int(tokens.words.max(initial=0)) + 1
    room = (2**63 - 1) // words**2
    uses = ((keys >> 32) * words + (keys & 0xFFFFFFFF)) * room + author_group[post] % np.int64(room)
    uses.sort()
    pair = uses // room
    first, second = np.divmod(np.unique(pair[1:][(pair[1:] == pair[:-1]) & (uses[1:] != uses[:-1])]), words)
    return np.sort((first << 32) | second)


def word_terms(tokens: Tokens, words: int, pairs: pd.Index) -> sparse.csr_array:
    """Posts by terms, the words and then the `pairs`: 1 where the post has the term."""
    post, keys = pair_keys(tokens)
    pair = pairs.get_indexer(keys)
    rows = np.append(tokens.post_of_word(), post[pair >= 0])
    return marks(rows, np.append(tokens.words, words + pair[pair >= 0]), (tokens.posts, words + len(pairs)))


def time_of_week(time: np.ndarray, timezone: str) -> np.ndarray:
    """Below TIMES_OF_WEEK; -1 where there is no time."""
    clock = pd.DatetimeIndex(time, tz="UTC").tz_convert(timezone).tz_localize(None)
    slot = (clock.day_of_week >= 5) * _SLOTS_A_DAY + clock.hour * _SLOTS_A_DAY // 24
    return np.nan_to_num(slot, nan=-1).astype(np.int32)


def time_terms(time: np.ndarray, period: np.ndarray, periods: Periods) -> sparse.csr_array:
    """Posts by terms, the times of the week and then the periods."""
    slot = time_of_week(time, periods.timezone)
    timed, dated = np.flatnonzero(slot >= 0), np.flatnonzero(period >= 0)
    columns = np.append(slot[timed], TIMES_OF_WEEK + period[dated])
    return marks(np.append(timed, dated), columns, (len(time), TIMES_OF_WEEK + len(periods.starts)))


def log_ratios(
    uses: sparse.csr_array, author: np.ndarray, region: np.ndarray, regions: int
) -> sparse.csr_array:
    """Terms by regions: log p(region | term) / p(region), less a constant for each term, so that it is sparse.

    `uses` has a row for each pair of `author` and `region`. An author's uses are damped by a logarithm. A term
    is trusted as far as its other authors predict where each one used it, so that one person's habit, or a word
    that is used everywhere, points nowhere.
    """
    span = int(author.max(initial=0)) + 1
    voter, pairs = pd.factorize(region.astype(np.int64) * span + author, sort=True)
    votes = sum_rows(uses, voter, len(pairs)).tocsc()
    terms, term = votes.shape[1], np.repeat(np.arange(votes.shape[1], dtype=np.int32), np.diff(votes.indptr))
    weight, where = np.log2(1 + votes.data), (pairs // span).astype(np.int32)[votes.indices]
    if len(weight) == 0:
        return sparse.csr_array((terms, regions), dtype=np.float32)

    # Within a term the voters are in order of region, so each cell of the table is one run.
    starts = np.flatnonzero(np.r_[True, (term[1:] != term[:-1]) | (where[1:] != where[:-1])])
    in_cell = np.add.reduceat(weight, starts)
    popularity = (np.bincount(where, weight, regions) / weight.sum()).astype(np.float32)
    others_here = (np.repeat(in_cell, np.diff(starts, append=len(weight))) - weight) / popularity[where]
    used = np.flatnonzero(np.diff(votes.indptr))
    others = np.bincount(term, weight, terms).astype(np.float32)[term] - weight
    fits = np.zeros((len(_STRENGTHS), terms), np.float32)
    for fit, mix in zip(fits, _STRENGTHS[:-1], strict=False):
        fit[used] = np.add.reduceat(np.log((others_here + mix) / (others + mix)), votes.indptr[used])
    belief = np.exp(fits - fits.max(axis=0) + _LOG_PRIOR[:, None])
    trust = (1 / _STRENGTHS) @ belief / belief.sum(axis=0)

    term, where = term[starts], where[starts]
    values = np.log1p(trust[term] * in_cell / popularity[where]).astype(np.float32)
    kept = values > _NEGLIGIBLE
    return sparse.csr_array((values[kept], (term[kept], where[kept])), shape=(terms, regions))


def handle_votes(
    uses: sparse.csr_array, author: np.ndarray, place: np.ndarray, regions: np.ndarray, popularity: np.ndarray
) -> list[sparse.csr_array]:
    """For each level, handles by regions: log(1 + votes there / the region's share of `popularity`).

    `uses` has a row for each pair of `author` and `place`. An author's vote for a handle grows with the logarithm
    of all their uses, and is shared among the places of those.
    """
    cells = uses.tocoo()
    voter = np.unique(author[cells.row].astype(np.int64) * uses.shape[1] + cells.col, return_inverse=True)[1]
    in_all = np.bincount(voter, cells.data)[voter]
    shares = (cells.data / in_all * np.log2(1 + in_all)).astype(np.float32)
    votes, tables = sparse.csr_array((shares, cells.coords), uses.shape), []
    for region, worth in zip(regions, _WORTH_OF_A_VOTE, strict=True):
        table = sum_rows(votes, region[place], region.max() + 1).T.tocsr()
        table.data = np.log1p(worth * table.data / np.bincount(region, popularity)[table.indices], dtype="f4")
        tables.append(table)
    return tables


def handle_features(
    named: sparse.csr_array, tables: list[sparse.csr_array], regions: np.ndarray
) -> np.ndarray:
    """Levels by posts by places: what each level adds to the larger ones. `named` is posts by handles.

    People write to their neighbours, who often live in the next cell, and five friends from one street say little
    more than one. So handles and sizes of region are added up as one mixture, where words are multiplied.
    """
    features = np.zeros((len(regions), named.shape[0], regions.shape[1]), np.float32)
    rows = np.flatnonzero(np.diff(named.indptr))
    if len(rows) == 0:
        return features
    handles = np.unique(named.indices)
    named, mixture, before = named[rows][:, handles], np.float32(1), np.float32(0)
    for level in reversed(range(len(regions))):
        mixture = mixture + (named @ tables[level][handles].expm1()).toarray().take(regions[level], axis=1)
        after = np.log(mixture)
        features[level, rows], before = after - before, after
    return features
