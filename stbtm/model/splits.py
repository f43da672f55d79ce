"""What a fit keeps of its split topics: enough to give new posts their part, and to go back exactly.

A split gives a fit more topic columns, so that analyses need not know of it. A post still gets its topic as fitted
first, and only then a part of that, so no split moves a post into or out of another topic.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from typing import Any, ClassVar, Self

import numpy as np

from stbtm.corpus.corpus import Corpus
from stbtm.corpus.observations import Observations
from stbtm.corpus.vectors import OwnVectors
from stbtm.model.archive import ArchiveReader, ArchiveWriter
from stbtm.model.cache import Cache
from stbtm.model.consistency import check_consistency, estimate_shapes, require_fitting, within
from stbtm.model.edits import Edit, Edits
from stbtm.model.fit import SPLITS, Fit
from stbtm.model.inference import Inference
from stbtm.model.labels import LabelFacts
from stbtm.model.selection import AnyModel
from stbtm.sampling.estimates import Estimates

Columns = dict[str, np.ndarray]  # some topics' columns of each table that has one for each topic


@dataclass(frozen=True, eq=False)
class Split:
    members: list[int]  # the topic, and those that were merged into it
    ids: list[int]  # of its parts, the largest first
    estimates: Estimates  # of the parts, as fitted to the topic's posts alone
    rows: np.ndarray  # those posts
    # As they were before:
    post_topic: np.ndarray
    post_probability: np.ndarray
    columns: Columns  # of the members
    labels: LabelFacts | None  # format 1 has none

    @cached_property
    def step(self) -> Edit:
        """It names this very split, as steps may be kept apart from the fit."""
        mark = blake2b(f"{self.members}".encode(), digest_size=8)
        for array in (self.rows, self.estimates.word_topic):
            mark.update(array.tobytes())
        return Edit("split", tuple(self.ids), mark.hexdigest())

    def taken_back(self, fit: Fit) -> Fit:
        topics = fit.settings.topics - len(self.ids) + 1
        fit = with_columns(fit, topics, self.members, self.columns)
        fit = with_posts(fit, self.rows, self.post_topic, self.post_probability)
        return fit.with_part(self.labels) if self.labels else fit

    def write(self, archive: ArchiveWriter, folder: str) -> dict[str, Any]:
        archive.put_arrays(f"{folder}/estimates", self.estimates._asdict())
        archive.put_arrays(f"{folder}/columns", self.columns)
        posts = {name: getattr(self, name) for name in ("rows", "post_topic", "post_probability")}
        archive.put_arrays(f"{folder}/posts", posts)
        if self.labels:
            archive.put_table(f"{folder}/phrases", self.labels.phrases)
        labels = self.labels and {"common": self.labels.common, "mixed": self.labels.mixed}
        return {"members": self.members, "ids": self.ids, "labels": labels}

    @classmethod
    def read(cls, archive: ArchiveReader, folder: str, facts: dict[str, Any]) -> Self:
        labels = facts["labels"] and LabelFacts.checked(archive.table(f"{folder}/phrases"), facts["labels"])
        return cls(
            members=list(map(int, facts["members"])),
            ids=list(map(int, facts["ids"])),
            estimates=Estimates(**archive.arrays(f"{folder}/estimates")),
            columns=archive.arrays(f"{folder}/columns"),
            labels=labels,
            **archive.arrays(f"{folder}/posts"),
        )


@dataclass(frozen=True, eq=False)
class Splits:
    made: tuple[Split, ...]  # in order
    cache: Cache  # of the fit as fitted, whose results outlast its splits

    key: ClassVar[str] = SPLITS

    @property
    def digest(self) -> str:
        return " ".join(split.step.label for split in self.made)

    @property
    def emptied(self) -> list[int]:
        """Topics that were merged into one that was then split. Their posts are now its parts'."""
        return [topic for split in self.made for topic in split.members if topic != split.ids[0]]

    def write(self, archive: ArchiveWriter) -> dict[str, Any]:
        return {"made": [split.write(archive, f"splits/{at}") for at, split in enumerate(self.made)]}

    @classmethod
    def read(cls, archive: ArchiveReader, facts: dict[str, Any], corpus: Corpus) -> Self:
        made = (Split.read(archive, f"splits/{at}", each) for at, each in enumerate(facts["made"]))
        return cls(tuple(made), Cache(corpus.posts))

    def taken_back(self, fit: Fit, keeping: int = 0) -> Fit:
        """The fit with only its first so many splits."""
        for split in reversed(self.made[keeping:]):
            fit = split.taken_back(fit)
        if keeping:
            fit = fit.with_part(replace(self, made=self.made[:keeping]))
            return replace(fit, cache=Cache(fit.corpus.posts))
        parts = {key: part for key, part in fit.parts.items() if key != self.key}
        return replace(fit, parts=parts, cache=self.cache)

    def inference(self, fit: Fit) -> Inference:
        return _InTurn(fit, self.made)


class _InTurn(Inference):
    """The topics as fitted, and then each split, which shares out its topic's chance among the parts."""

    def __init__(self, fit: Fit, splits: tuple[Split, ...]) -> None:
        kind, sizes, words = fit.settings.kind, fit.corpus.sizes, fit.vectors.words if fit.vectors else None
        super().__init__(kind, fit.estimates, sizes, words)
        self._fitted = fit.as_fitted.inference
        self._splits = [(split, Inference(kind, split.estimates, sizes, words)) for split in splits]

    def probabilities(self, posts: Observations) -> np.ndarray:
        chances = self._fitted.probabilities(posts)
        for split, inference in self._splits:
            chances = _shared_out(chances, split, inference.probabilities(posts))
        return chances

    def weigh(self, posts: Observations, own: OwnVectors) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        chances, best, likeness = self._fitted.weigh(posts, own)
        for split, inference in self._splits:
            of_parts, part, _ = inference.weigh(posts, own)
            chances = _shared_out(chances, split, of_parts)
            best = np.where(np.isin(best, split.members), np.array(split.ids)[part], best)
        return chances, best, likeness


def _shared_out(chances: np.ndarray, split: Split, of_parts: np.ndarray) -> np.ndarray:
    wider = np.pad(chances, ((0, 0), (0, len(split.ids) - 1)))
    wider[:, split.members] = 0
    wider[:, split.ids] = chances[:, split.members].sum(axis=1, keepdims=True) * of_parts
    return wider


def splits_of(fit: Fit) -> tuple[Split, ...]:
    splits = fit.part(Splits)
    return splits.made if splits else ()


def with_split(fit: Fit, split: Split) -> Fit:
    """For a fit whose columns and posts are those after the split, and whose cache is still that of before."""
    earlier = fit.part(Splits) or Splits((), fit.cache)
    fit = fit.with_part(replace(earlier, made=(*earlier.made, split)))
    return replace(fit, cache=Cache(fit.corpus.posts))


def with_steps(model: AnyModel, steps: tuple[Edit, ...]) -> AnyModel:
    """The model under other steps, less the splits that they lack. They end before a split that the fit lacks."""
    fit, made, kept = model.fit, splits_of(model.fit), 0
    for at, step in enumerate(steps):
        if step.action == "split":
            if kept == len(made) or step != made[kept].step:
                steps = steps[:at]
                break
            kept += 1
    if (splits := fit.part(Splits)) and kept < len(made):
        fit = splits.taken_back(fit, kept)
    return replace(model, fit=fit, edits=Edits(fit.settings.topics, steps, model.edits.fixed))


def topic_tables(fit: Fit) -> Columns:
    tables = {name: table for name, table in fit.estimates._asdict().items() if name.endswith("_topic")}
    return tables | {"word_scores": fit.word_scores}


def with_columns(fit: Fit, topics: int, ids: list[int], columns: Columns) -> Fit:
    """Cut or widened to so many topics, of which those with these ids get these columns."""
    tables = {}
    for name, table in topic_tables(fit).items():
        tables[name] = np.pad(table[:, :topics], ((0, 0), (0, max(topics - table.shape[1], 0))))
        tables[name][:, ids] = columns[name]
    scores, settings = tables.pop("word_scores"), replace(fit.settings, topics=topics)
    return replace(fit, settings=settings, estimates=fit.estimates._replace(**tables), word_scores=scores)


def with_posts(fit: Fit, rows: np.ndarray, topic: np.ndarray, probability: np.ndarray) -> Fit:
    topics, probabilities = fit.post_topic.copy(), fit.post_probability.copy()
    topics[rows], probabilities[rows] = topic, probability
    return replace(fit, post_topic=topics, post_probability=probabilities)


def check_splits(fit: Fit, edits: Edits) -> None:
    """Raises ValueError unless each split of a saved model has its step, and leads back to a whole fit."""
    made = splits_of(fit)
    require_fitting(
        [split.step for split in made] == [step for step in edits.steps if step.action == "split"], "splits"
    )
    for split in reversed(made):
        before = fit.settings.topics - len(split.ids) + 1
        shapes = estimate_shapes(fit, len(split.ids), len(split.estimates.meaning_topic) > 0)
        require_fitting(
            split.ids[0] in split.members
            and split.ids[1:] == list(range(before, fit.settings.topics))
            and within(np.array(split.members), 0, before)
            and within(split.rows, 0, fit.corpus.posts)
            and {name: table.shape for name, table in split.estimates._asdict().items()} == shapes,
            "splits",
        )
        fit = split.taken_back(fit)
        check_consistency(fit)
