"""A fitted model: its data, and the few facts about it that every analysis starts from."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from stbtm.corpus.corpus import Corpus
from stbtm.errors import InputError
from stbtm.model.following.recommender import Recommender
from stbtm.model.inference import Inference
from stbtm.model.locating.locator import Locator
from stbtm.model.post_store import PostStore
from stbtm.model.settings import Settings
from stbtm.sampling.estimates import Estimates, Run

WORDS_SHOWN = 10
_WORDS_IN_A_LABEL = 3


@dataclass(frozen=True, eq=False, repr=False)
class Fitted:
    fit_id: str
    settings: Settings
    corpus: Corpus
    posts: PostStore
    estimates: Estimates
    run: Run
    word_scores: np.ndarray  # words by topics
    post_topic: np.ndarray  # -1 for a post with no usable word
    post_probability: np.ndarray
    locator: Locator | None  # None without places
    recommender: Recommender | None = None  # None without a follow list

    @property
    def digest(self) -> str:
        """A key for caches: it differs whenever any result would."""
        return f"{self.fit_id} {self.recommender and self.recommender.signals.graph.digest}"

    @cached_property
    def inference(self) -> Inference:
        return Inference(self.settings.kind, self.estimates, self.corpus.sizes)

    @property
    def topic_ids(self) -> np.ndarray:
        return np.arange(self.settings.topics)

    @cached_property
    def topic_posts(self) -> np.ndarray:
        """The number of posts, by topic id."""
        return np.bincount(self.post_topic + 1, minlength=self.settings.topics + 1)[1:]

    @cached_property
    def shown_words(self) -> dict[int, list[str]]:
        shown = {}
        for topic in self.topic_ids.tolist():
            scores = self.word_scores[:, topic]
            best = largest(scores, WORDS_SHOWN)
            shown[topic] = self.corpus.vocabulary.words[best[scores[best] > 0]].tolist()
        return shown

    @cached_property
    def labels(self) -> dict[int, str]:
        labels: dict[int, str] = {}
        for topic, words in self.shown_words.items():
            label = ", ".join(words[:_WORDS_IN_A_LABEL]) or "no posts"
            labels[topic] = f"{label} ({topic})" if label in labels.values() else label
        return labels

    @property
    def has_authors(self) -> bool:
        return len(self.corpus.author_names) > 0

    @property
    def has_places(self) -> bool:
        return len(self.corpus.places.table) > 0

    @property
    def has_coordinates(self) -> bool:
        return bool(self.corpus.places.table["lat"].notna().any())

    @property
    def has_times(self) -> bool:
        return len(self.corpus.periods.starts) > 0

    def require_locator(self) -> Locator:
        if self.locator is None:
            raise InputError("This model has no places. Fit posts that have coordinates or place names.")
        return self.locator

    def check_topic(self, topic: Any) -> int:
        if not isinstance(topic, Integral) or topic not in self.topic_ids:
            raise InputError(f"The model has no topic {topic!r}. topics() lists their ids.")
        return int(topic)

    def count_by_topic(self, group_of_post: np.ndarray, groups: int) -> np.ndarray:
        """Posts, as groups by topic ids. Posts of group -1 or without a topic are left out."""
        columns = self.settings.topics + 1
        cells = (group_of_post.astype(np.int64) + 1) * columns + (self.post_topic + 1)
        return np.bincount(cells, minlength=(groups + 1) * columns).reshape(-1, columns)[1:, 1:]


def largest(values: np.ndarray, n: int) -> np.ndarray:
    """The positions of the n largest values, largest first; ties go to the earlier one."""
    if 0 < n < len(values):
        candidates = np.flatnonzero(values >= np.partition(values, -n)[-n])
        return candidates[np.argsort(-values[candidates], kind="stable")[:n]]
    return np.argsort(-values, kind="stable")[:n]
