"""Renamed, merged, split and hidden topics. A topic's id never changes, and only a split makes a new fit."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from stbtm.model.inference import fold_topics
from stbtm.sampling.estimates import Estimates


class Edit(NamedTuple):
    action: (
        str  # "rename", "merge", "split", "hide" or "show"; and "drop", for topics that a shared copy lacks
    )
    topics: tuple[int, ...]  # of a split, its parts
    label: str = ""  # of a split, its mark in the fit


def read_steps(listed: list) -> tuple[Edit, ...]:
    return tuple(Edit(str(action), tuple(map(int, ids)), str(label)) for action, ids, label in listed)


@dataclass(frozen=True)
class Edits:
    topics: int  # as fitted, and the new parts of splits
    steps: tuple[Edit, ...] = ()
    fixed: tuple[Edit, ...] = ()  # a shared copy comes with these. They precede `steps`, and cannot be undone

    def then(self, step: Edit) -> "Edits":
        added = len(step.topics) - 1 if step.action == "split" else 0
        return replace(self, topics=self.topics + added, steps=(*self.steps, step))

    @property
    def every_step(self) -> tuple[Edit, ...]:
        return self.fixed + self.steps

    @property
    def splits(self) -> tuple[Edit, ...]:
        return tuple(step for step in self.every_step if step.action == "split")

    @property
    def fitted_topics(self) -> int:
        return self.topics - sum(len(step.topics) - 1 for step in self.splits)

    @property
    def regroupings(self) -> tuple[Edit, ...]:
        """The steps that change a count."""
        return tuple(step for step in self.every_step if step.action != "rename")

    @cached_property
    def into(self) -> np.ndarray:
        """For each topic of the fit, the one that it is merged into, or itself."""
        into = np.arange(self.topics)
        for step in self.every_step:
            if step.action == "merge":
                into[np.isin(into, step.topics)] = step.topics[0]
        return into

    @property
    def has_merges(self) -> bool:
        return any(step.action == "merge" for step in self.every_step)

    @cached_property
    def hidden(self) -> list[int]:
        last = {step.topics[0]: step.action for step in self.steps if step.action in ("hide", "show")}
        return sorted(topic for topic, action in last.items() if action == "hide")

    @cached_property
    def shown(self) -> np.ndarray:
        dropped = [topic for step in self.fixed if step.action == "drop" for topic in step.topics]
        return np.setdiff1d(self.into, self.hidden + dropped)

    @cached_property
    def names(self) -> dict[int, str]:
        """The labels given by the user. A merged topic has the first that was given to any of its parts.

        A split topic loses its name, which spoke of the whole.
        """
        last: dict[int, str] = {}
        for step in self.every_step:
            if step.action == "rename":
                last[step.topics[0]] = step.label
            elif step.action == "split":
                last.pop(step.topics[0], "")
            elif step.action == "merge":
                names = [last.pop(topic, "") for topic in step.topics]
                last[step.topics[0]] = next(filter(None, names), "")
        return {topic: label for topic, label in last.items() if label}

    def merged(self, estimates: Estimates) -> Estimates:
        """Chances of topics add up, and chances within topics are averaged by the topics' sizes."""
        into, sizes = self.into, estimates.source_topic.sum(axis=0) + 1
        part_of_merged = (sizes / np.bincount(into, sizes)[into]).astype(np.float32)
        within = {
            name: fold_topics(getattr(estimates, name) * part_of_merged, into)[:, into]
            for name in ("word_topic", "behavior_topic")
        }
        between = {
            name: fold_topics(getattr(estimates, name), into)
            for name in ("user_topic", "place_topic", "time_topic", "source_topic")
        }
        return estimates._replace(**within, **between)
