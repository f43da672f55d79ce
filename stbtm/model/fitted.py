"""A fitted model: its data, and the few facts about it that every analysis starts from."""

from dataclasses import dataclass, fields
from functools import cached_property
from hashlib import blake2b
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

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
_COMMON_WORDS = 2000
POSTS_AT_ONCE = 100_000  # so that counting stays within the processor's cache


class Edit(NamedTuple):
    action: str  # "rename", "merge", "hide" or "show"
    topics: tuple[int, ...]
    label: str = ""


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
    author_table: pd.DataFrame | None = None  # a row for each author
    # Where topics are edited or posts filtered, the estimates, scores and posts' topics above follow that.
    edits: tuple[Edit, ...] = ()
    selected: np.ndarray | None = None
    original: "Fitted | None" = None

    @classmethod
    def of(cls, fitted: "Fitted") -> Self:
        """The same fit, as this class."""
        return cls(**{field.name: getattr(fitted, field.name) for field in fields(fitted)})

    @property
    def unedited(self) -> "Fitted":
        """The topics as fitted, over all posts."""
        return self.original or self

    @cached_property
    def digest(self) -> str:
        """A key for caches: it differs whenever any result would."""
        follows = self.recommender and self.recommender.signals.graph.digest
        digest = blake2b(f"{self.fit_id} {follows} {self.edits}".encode(), digest_size=16)
        if self.selected is not None:
            digest.update(np.packbits(self.selected).tobytes())
        if self.author_table is not None:
            digest.update(self.author_table.to_csv().encode())
        return digest.hexdigest()

    @cached_property
    def inference(self) -> Inference:
        """Over the topics as fitted."""
        if self.original:
            return self.original.inference
        return Inference(self.settings.kind, self.estimates, self.corpus.sizes)

    @cached_property
    def topic_into(self) -> np.ndarray:
        """For each topic as fitted, the one that it is merged into, or itself."""
        into = np.arange(self.settings.topics)
        for edit in self.edits:
            if edit.action == "merge":
                into[np.isin(into, edit.topics)] = edit.topics[0]
        return into

    @cached_property
    def hidden_topics(self) -> list[int]:
        last = {edit.topics[0]: edit.action for edit in self.edits if edit.action in ("hide", "show")}
        return sorted(topic for topic, action in last.items() if action == "hide")

    @cached_property
    def given_labels(self) -> dict[int, str]:
        """A merged topic has the first name that was given to any of its parts."""
        last: dict[int, str] = {}
        for edit in self.edits:
            if edit.action == "rename":
                last[edit.topics[0]] = edit.label
            elif edit.action == "merge":
                names = [last.pop(topic, "") for topic in edit.topics]
                last[edit.topics[0]] = next(filter(None, names), "")
        return {topic: label for topic, label in last.items() if label}

    @cached_property
    def topic_ids(self) -> np.ndarray:
        return np.setdiff1d(self.topic_into, self.hidden_topics)

    def shown_as(self, fitted_topics: np.ndarray) -> np.ndarray:
        """Topics as fitted → topics as edited, and -1 for none or a hidden one."""
        shown = np.where(np.isin(self.topic_into, self.hidden_topics), -1, self.topic_into)
        return np.append(shown, -1).astype(np.int16)[fitted_topics]

    @cached_property
    def topic_posts(self) -> np.ndarray:
        """The number of posts, by topic id."""
        return self.count_by_topic(np.broadcast_to(0, self.post_topic.shape), 1)[0]

    @cached_property
    def shown_words(self) -> dict[int, list[str]]:
        # The commonest words come first, and set a bar that few of the others pass.
        scores = self.word_scores
        bar = np.sort(scores[:_COMMON_WORDS], axis=0)[-min(WORDS_SHOWN, len(scores))]
        word, of_topic = np.divmod(np.flatnonzero(scores >= np.maximum(bar, 1e-30)), scores.shape[1])
        shown = {}
        for topic in self.topic_ids.tolist():
            passed = word[of_topic == topic]
            shown[topic] = self.corpus.vocabulary.words[
                passed[largest(scores[passed, topic], WORDS_SHOWN)]
            ].tolist()
        return shown

    @cached_property
    def labels(self) -> dict[int, str]:
        labels: dict[int, str] = {}
        for topic, words in self.shown_words.items():
            label = self.given_labels.get(topic) or ", ".join(words[:_WORDS_IN_A_LABEL]) or "no posts"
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

    @property
    def is_shared(self) -> bool:
        """No fit is without words, so a model that has none came from `shareable`."""
        return len(self.corpus.tokens.words) == 0

    def require_posts(self) -> None:
        if self.is_shared:
            raise InputError(
                "This model was saved for sharing, without its posts. Open the whole model for this."
            )

    def require_locator(self) -> Locator:
        self.require_posts()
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
        counts = np.zeros((groups + 1) * columns, np.int64)
        step = max(POSTS_AT_ONCE, len(counts))
        for start in range(0, len(self.post_topic), step):
            cells = (group_of_post[start : start + step].astype(np.int64) + 1) * columns
            cells += self.post_topic[start : start + step] + 1
            counts += np.bincount(cells, minlength=len(counts))
        return counts.reshape(-1, columns)[1:, 1:]


def largest(values: np.ndarray, n: int) -> np.ndarray:
    """The positions of the n largest values, largest first; ties go to the earlier one."""
    if 0 < n < len(values):
        candidates = np.flatnonzero(values >= np.partition(values, -n)[-n])
        return candidates[np.argsort(-values[candidates], kind="stable")[:n]]
    return np.argsort(-values, kind="stable")[:n]
