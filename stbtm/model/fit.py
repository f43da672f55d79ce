"""What one fit found. It never changes: a `Selection` lays edits and filters over it, and a split makes a new one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from typing import Any, ClassVar, Protocol, Self, TypeVar, cast

import numpy as np
import pandas as pd

from stbtm.corpus.corpus import Corpus
from stbtm.corpus.vectors import Vectors
from stbtm.errors import InputError
from stbtm.model.archive import ArchiveReader, ArchiveWriter
from stbtm.model.cache import Cache
from stbtm.model.inference import Inference
from stbtm.model.post_store import PostStore
from stbtm.model.settings import Settings
from stbtm.sampling.estimates import Estimates, Run


class Part(Protocol):
    """What a feature has learned beside the topics, such as the locator. It is saved with the model."""

    key: ClassVar[str]  # in the manifest

    @property
    def digest(self) -> str:
        """Tells two parts of one fit apart."""

    def write(self, archive: ArchiveWriter) -> dict[str, Any]:
        """Writes its arrays and tables, and returns the rest for the manifest."""

    @classmethod
    def read(cls, archive: ArchiveReader, facts: dict[str, Any], corpus: Corpus) -> Self:
        """Raises ValueError where it does not fit the corpus."""


class _Splits(Part, Protocol):
    """What a fit needs of its split topics. `stbtm.model.splits` has the class."""

    def taken_back(self, fit: "Fit") -> "Fit": ...

    def inference(self, fit: "Fit") -> Inference: ...


AnyPart = TypeVar("AnyPart", bound=Part)
SPLITS, LABELS = "splits", "labels"  # the keys of the parts that say what its topics are


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    fit_id: str
    settings: Settings
    corpus: Corpus
    store: PostStore
    estimates: Estimates
    run: Run
    word_scores: np.ndarray  # words by topics
    post_topic: np.ndarray  # read these two through a `Selection`
    post_probability: np.ndarray
    cache: Cache
    parts: Mapping[str, Part] = field(default_factory=dict)
    author_table: pd.DataFrame | None = None  # a row for each author

    cache_key: ClassVar[None] = None

    def part(self, kind: type[AnyPart]) -> AnyPart | None:
        part = self.parts.get(kind.key)
        return part if isinstance(part, kind) else None

    def with_part(self, part: Part) -> "Fit":
        return replace(self, parts={**self.parts, part.key: part})

    def own_embeddings(self, rows: np.ndarray) -> np.ndarray | None:
        """What another fit of those posts needs, if the user brought the embeddings."""
        return self.vectors.embeddings(rows) if self.vectors and self.vectors.encoder is None else None

    def lean(self) -> "Fit":
        """Without what no further fit needs, for sending to a cluster."""
        parts = {key: part for key, part in self.parts.items() if key in (SPLITS, LABELS)}
        return replace(self, parts=parts, author_table=None)

    @property
    def as_fitted(self) -> "Fit":
        """Before any split. The locator and the recommender go by these topics."""
        return self._before_splits or self

    @property
    def _splits(self) -> _Splits | None:
        return cast(_Splits | None, self.parts.get(SPLITS))

    @cached_property
    def _before_splits(self) -> "Fit | None":
        return self._splits.taken_back(self) if self._splits else None

    @cached_property
    def digest(self) -> str:
        authors = "" if self.author_table is None else self.author_table.to_csv()
        parts = sorted((key, part.digest) for key, part in self.parts.items())
        return blake2b(f"{self.fit_id} {parts} {authors}".encode(), digest_size=16).hexdigest()

    @cached_property
    def inference(self) -> Inference:
        if self._splits:
            return self._splits.inference(self)
        words = self.vectors.words if self.vectors else None
        return Inference(self.settings.kind, self.estimates, self.corpus.sizes, words)

    @property
    def vectors(self) -> Vectors | None:
        """The corpus's, if the topics go by them. A model to compare with shares the corpus, and does not."""
        return self.corpus.vectors if len(self.estimates.meaning_topic) else None

    @property
    def has_topic(self) -> np.ndarray:
        """A post has none if it has no usable word, which its status says, or else if it fits none."""
        return self.post_topic >= 0

    @property
    def nbytes(self) -> int:
        """Beside its corpus, which fits of other kinds share."""
        return sum(part.nbytes for part in (*self.estimates, self.word_scores, self.post_probability))

    @property
    def is_shared(self) -> bool:
        """No fit is without words, so one that has none came from `shareable`."""
        return len(self.corpus.tokens.words) == 0

    def require_posts(self) -> None:
        if self.is_shared:
            raise InputError("This is a shared copy, without its posts. Open the whole model for this.")
