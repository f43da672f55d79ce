"""The default way to locate a post: a calibrated blend of its words, meaning, named places, time and author."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import log_softmax, softmax

from stbtm.corpus.corpus import Corpus
from stbtm.corpus.observations import Observations
from stbtm.corpus.tokens import Tokens, marks, sum_rows
from stbtm.corpus.vectors import DIMENSIONS
from stbtm.errors import InputError
from stbtm.locate.evidence import TIMES_OF_WEEK, Evidence, Features, Queries, time_of_week
from stbtm.locate.gazetteer import Gazetteer
from stbtm.model.archive import ArchiveReader, ArchiveWriter
from stbtm.model.blend import Examples, blend
from stbtm.model.consistency import require_fitting, within
from stbtm.model.fit import Fit
from stbtm.model.inference import Inference

_CELLS_AT_ONCE = 300_000
_EVIDENCE_ARRAYS = ("regions", "popularity", "topic_lift", "pairs", "meaning")
_NEIGHBOURS = 6  # posts on each side in time
_FADING_HOURS = {"within the hour": 0.5, "that day": 12.0}
_SURE = 0.25  # lower probabilities hold as they are
_FLATTENING = 4
_SHRINKAGES = np.linspace(0, 0.9, 46)
_USUAL_SHRINKAGE, _ITS_SPREAD = 0.55, 0.08  # sure answers are rare, so a corpus may have few to learn from


@dataclass(frozen=True)
class Locator:
    evidence: Evidence
    gazetteer: Gazetteer
    weights: dict[str, float]  # for an author whom the model has not seen
    known_author_weights: dict[str, float]
    shrinkage: float  # for unseen authors; see `shrink`
    held_out: np.ndarray  # a few posts that neither evidence nor weights have seen, for users to try

    key: ClassVar[str] = "locator"
    digest: ClassVar[str] = ""  # a fit has only the one

    def write(self, archive: ArchiveWriter) -> dict[str, Any]:
        archive.put_arrays("evidence", {name: getattr(self.evidence, name) for name in _EVIDENCE_ARRAYS})
        for name, table in self.evidence.ratios.items():
            archive.put_sparse(f"ratios/{name}", table)
        archive.put_table("gazetteer", self.gazetteer.table)
        return {
            "ratios": list(self.evidence.ratios),
            "held_out": self.held_out.tolist(),
            "caution": self.shrinkage,
            "weights": self.weights,
            "known_author_weights": self.known_author_weights,
        }

    @classmethod
    def read(cls, archive: ArchiveReader, facts: dict[str, Any], corpus: Corpus) -> Self:
        ratios = {name: archive.sparse_table(f"ratios/{name}") for name in facts["ratios"]}
        evidence, sizes = Evidence(ratios=ratios, **archive.arrays("evidence")), corpus.sizes
        held_out = np.array(facts["held_out"], np.int64)
        require_fitting(
            evidence.regions.shape[1:] == evidence.popularity.shape == (sizes.places,)
            and within(evidence.regions, 0, sizes.places + 1)
            and evidence.meaning.shape in {(0, DIMENSIONS + 1), (sizes.places, DIMENSIONS + 1)}
            and within(held_out, 0, corpus.posts)
            and ratios["time"].shape == (TIMES_OF_WEEK + sizes.periods, sizes.places),
            "locator",
        )
        gazetteer = Gazetteer(archive.table("gazetteer"), corpus.places.table)
        weights = facts["weights"], facts["known_author_weights"]
        return cls(evidence, gazetteer, *weights, facts["caution"], held_out)

    def log_chances(
        self, corpus: Corpus, queries: Queries, check_in: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For a few queries at a time: their rows; their log-probabilities by place; and how much their text
        tells, as the divergence in nats of the answer with it from the answer without it."""
        history = AuthorHistory(
            corpus, corpus.places.of_post >= 0, queries.posts.author, self.evidence.regions
        )
        known = history.knows(queries.posts.author)
        shrinkage = np.where(known | check_in, 0, self.shrinkage)  # it was fitted on the others
        for is_known, weights in ((False, self.weights), (True, self.known_author_weights)):
            for rows in chunks(np.flatnonzero(known == is_known), len(corpus.places.table)):
                part = queries.take(rows)
                others = self.evidence.other_features(corpus, part)
                others |= history.features(part) if is_known else {}
                text = self.evidence.text_features(corpus, part)
                with_text = log_softmax(blend(text, self.weights) + self._prior, axis=1)
                told = (np.exp(with_text) * (with_text - self._prior)).sum(axis=1)
                yield rows, shrink(blend(text | others, weights), shrinkage[rows]), told

    @cached_property
    def _prior(self) -> np.ndarray:
        return log_softmax(np.float32(self.weights["popularity"]) * self.evidence.popularity)


def make_queries(
    inference: Inference, posts: Observations, targets: Tokens, time: np.ndarray, named: sparse.csr_array
) -> Queries:
    nothing = np.full(posts.tokens.posts, -1)
    topics = inference.probabilities(posts._replace(author=nothing, place=nothing, period=nothing))
    return Queries(posts, targets, time, topics, named)


def chunks(rows: np.ndarray, places: int) -> Iterator[np.ndarray]:
    """The rows, so few at a time that a table of them by places stays small."""
    step = max(1, _CELLS_AT_ONCE // places)
    return (rows[start : start + step] for start in range(0, len(rows), step))


def locator_of(fit: Fit) -> Locator:
    fit.require_posts()
    if (locator := fit.part(Locator)) is None:
        raise InputError("This model has no places. Fit posts that have coordinates or place names.")
    return locator


class AuthorHistory:
    """Where these authors wrote their `usable` posts: overall, by time of the week, and just before and after."""

    def __init__(self, corpus: Corpus, usable: np.ndarray, authors: np.ndarray, regions: np.ndarray) -> None:
        self._timezone, self._regions = corpus.periods.timezone, regions
        asked = np.zeros(len(corpus.author_names) + 1, bool)
        asked[authors[authors >= 0]] = True
        rows = np.flatnonzero(usable & asked[corpus.author]) if asked.any() else np.arange(0)
        self._authors = pd.Index(np.unique(corpus.author[rows]))
        author, place = self._authors.get_indexer(corpus.author[rows]), corpus.places.of_post[rows]
        visits = marks(np.arange(len(rows)), place, (len(rows), regions.shape[1]))
        self._overall = sum_rows(visits, author, len(self._authors))
        slot = time_of_week(corpus.time[rows], self._timezone)
        slots = len(self._authors) * TIMES_OF_WEEK
        self._by_slot = sum_rows(visits, np.where(slot >= 0, author * TIMES_OF_WEEK + slot, -1), slots)
        moments = _moments(author, corpus.time[rows])[slot >= 0]
        self._moments, self._places = np.sort(moments), place[slot >= 0][np.argsort(moments)]

    def knows(self, authors: np.ndarray) -> np.ndarray:
        return self._authors.get_indexer(authors) >= 0

    def features(self, queries: Queries) -> Features:
        """For queries whose authors it knows."""
        author = self._authors.get_indexer(queries.posts.author)
        own, slot = self._overall[author], time_of_week(queries.time, self._timezone)
        around = sum_rows(own.T.tocsr(), self._regions[1], self._regions[1].max() + 1).T.toarray()
        counts, timed = own.toarray(), (slot >= 0)[:, None]
        features = {
            "been there": (counts > 0).astype(np.float32),
            "own posts": np.log(np.maximum(counts, 1)),
            "own region": np.log1p(around)[:, self._regions[1]],
            "own hours": np.log1p(self._by_slot[author * TIMES_OF_WEEK + np.maximum(slot, 0)].toarray())
            * timed,
        }
        moment = _moments(author, queries.time)
        nearby = np.searchsorted(self._moments, moment)[:, None] + np.arange(-_NEIGHBOURS, _NEIGHBOURS)
        query, side = np.nonzero((nearby >= 0) & (nearby < len(self._moments)) & timed)
        post = nearby[query, side]
        hours = np.abs(self._moments[post] - moment[query]) / 3600
        for name, fading in _FADING_HOURS.items():
            features[name] = np.zeros_like(counts)
            np.maximum.at(features[name], (query, self._places[post]), np.exp(-np.sqrt(hours / fading)))
        return features


def _moments(author: np.ndarray, time: np.ndarray) -> np.ndarray:
    """Seconds, on one line along which the authors lie ages apart."""
    return (author.astype(np.int64) << 39) + np.where(
        np.isnat(time), 0, time.astype("datetime64[s]").view(np.int64)
    )


def shrink(scores: np.ndarray, shrinkage: np.ndarray) -> np.ndarray:
    """Log-probabilities. The top one loses its row's `shrinkage` of what it has beyond `_SURE`.

    Strong clues overlap, so their sum is too sure. Mixing it with a flatter copy keeps the order of places.
    """
    logs = log_softmax(scores, axis=1)
    top = np.exp(logs.max(axis=1))
    lost = shrinkage * (top - _SURE)
    rows = np.flatnonzero(lost > 0)
    flat = log_softmax(scores[rows] / _FLATTENING, axis=1)
    # With very few places, even the flatter copy is surer than that.
    room = np.maximum(top[rows] - np.exp(flat.max(axis=1)), lost[rows] * 1.001)
    share = (lost[rows] / room)[:, None]
    logs[rows] = np.logaddexp(logs[rows] + np.log1p(-share), flat + np.log(share))
    return logs


def fit_shrinkage(parts: list[Examples], weights: dict[str, float]) -> float:
    """The shrinkage under which the first choice is right as often as it claims to be."""
    if not parts:
        return _USUAL_SHRINKAGE
    features, log_stands_for = map(np.concatenate, zip(*parts, strict=True))
    scores = features @ np.array(list(weights.values()), np.float32)
    first = scores.argmax(axis=1)
    top = softmax(scores + log_stands_for, axis=1)[np.arange(len(scores)), first]
    claimed = (top - _SHRINKAGES[:, None] * np.maximum(top - _SURE, 0)).clip(1e-4, 1 - 1e-4)
    fit = np.log(np.where(first == 0, claimed, 1 - claimed)).sum(axis=1)
    return float(_SHRINKAGES[np.argmax(fit - ((_SHRINKAGES - _USUAL_SHRINKAGE) / _ITS_SPREAD) ** 2 / 2)])
