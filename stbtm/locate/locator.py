"""The default way to locate a post: a calibrated blend of its topics, words, named places, time and author."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from scipy.special import log_softmax

from stbtm.corpus.corpus import Corpus
from stbtm.corpus.observations import Observations
from stbtm.corpus.tokens import Tokens
from stbtm.errors import InputError
from stbtm.locate.calibration import cautious
from stbtm.locate.evidence import Evidence, Queries
from stbtm.locate.gazetteer import Gazetteer
from stbtm.locate.habits import Habits
from stbtm.locate.terms import TIMES_OF_WEEK
from stbtm.model.archive import ArchiveReader, ArchiveWriter
from stbtm.model.blend import blend
from stbtm.model.consistency import require_fitting, within
from stbtm.model.fit import Fit
from stbtm.model.inference import Inference

_CELLS_AT_ONCE = 300_000
_EVIDENCE_ARRAYS = ("regions", "popularity", "topic_lift", "pairs")


@dataclass(frozen=True)
class Locator:
    evidence: Evidence
    gazetteer: Gazetteer
    weights: dict[str, float]  # for an author whom the model has not seen
    known_author_weights: dict[str, float]
    caution: float  # for unseen authors; see `cautious`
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
            "caution": self.caution,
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
            and within(held_out, 0, corpus.posts)
            and ratios["time"].shape == (TIMES_OF_WEEK + sizes.periods, sizes.places),
            "locator",
        )
        gazetteer = Gazetteer(archive.table("gazetteer"), corpus.places.table)
        return cls(
            evidence, gazetteer, facts["weights"], facts["known_author_weights"], facts["caution"], held_out
        )

    def log_chances(
        self, corpus: Corpus, queries: Queries, check_in: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For a few queries at a time: their rows; their log-probabilities by place; and how much their text
        tells, as the divergence in nats of the answer with it from the answer without it."""
        habits = Habits(corpus, corpus.places.of_post >= 0, queries.posts.author, self.evidence.regions)
        known = habits.knows(queries.posts.author)
        caution = np.where(known | check_in, 0, self.caution)  # it was fitted on the others
        for is_known, weights in ((False, self.weights), (True, self.known_author_weights)):
            for rows in chunks(np.flatnonzero(known == is_known), len(corpus.places.table)):
                part = queries.take(rows)
                others = self.evidence.other_features(corpus, part) | (
                    habits.features(part) if is_known else {}
                )
                text = self.evidence.text_features(corpus, part)
                with_text = log_softmax(blend(text, self.weights) + self._prior, axis=1)
                told = (np.exp(with_text) * (with_text - self._prior)).sum(axis=1)
                yield rows, cautious(blend(text | others, weights), caution[rows]), told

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
