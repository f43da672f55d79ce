"""Renaming, merging and hiding topics. The fit itself never changes, and neither does a topic's id."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from stbtm.errors import InputError
from stbtm.model.fitted import Edit, Fitted
from stbtm.model.inference import fold_topics
from stbtm.model.remembered import share_results
from stbtm.sampling.estimates import Estimates

LONGEST_LABEL = 200
AnyModel = TypeVar("AnyModel", bound=Fitted)


def rename(model: AnyModel, topic: int, label: str) -> AnyModel:
    """The model with that label for the topic. An empty label brings the automatic one back."""
    label = " ".join(str(label).split())
    if len(label) > LONGEST_LABEL:
        raise InputError(f"The label has {len(label):,} characters. Keep it within {LONGEST_LABEL}.")
    return with_edits(model, (*model.edits, Edit("rename", (model.check_topic(topic),), label)))


def merge(model: AnyModel, topics: Iterable[int]) -> AnyModel:
    """The model with those topics as one, under the id of the first and the first name that was given."""
    topics = tuple(dict.fromkeys(map(model.check_topic, topics)))
    if len(topics) < 2:
        raise InputError("Merging needs at least two different topics.")
    return with_edits(model, (*model.edits, Edit("merge", topics)))


def hide(model: AnyModel, topic: int) -> AnyModel:
    """The model without that topic. Its posts count in no table until it is shown again."""
    if len(model.topic_ids) == 1:
        raise InputError("The last topic cannot be hidden. Show another one first.")
    return with_edits(model, (*model.edits, Edit("hide", (model.check_topic(topic),))))


def show(model: AnyModel, topic: int) -> AnyModel:
    if topic not in model.hidden_topics:
        raise InputError(f"Topic {topic!r} is not hidden.")
    return with_edits(model, (*model.edits, Edit("show", (int(topic),))))


def undo(model: AnyModel) -> AnyModel:
    """The model before its last edit."""
    if not model.edits:
        raise InputError("There is no edit to undo.")
    return with_edits(model, model.edits[:-1])


def with_edits(model: AnyModel, edits: tuple[Edit, ...]) -> AnyModel:
    """The model as fitted, then edited so. Its follow list, table of authors and filter stay."""
    base = model.unedited
    edited = replace(model, original=base, edits=edits)
    if _regroupings(edits) == _regroupings(model.edits):
        share_results(model, edited)
        return edited
    into = edited.topic_into
    topic, probability = base.post_topic, base.post_probability
    estimates, scores = base.estimates, base.word_scores
    if (into != np.arange(len(into))).any():
        estimates, scores = _merged(base.estimates, into), fold_topics(base.word_scores, into)
        probability = probability.copy()
        rows = np.flatnonzero(np.append(np.bincount(into)[into] > 1, False)[topic])
        probability[rows] = base.inference.best_topics(base.corpus.observations.take(rows), into)[1]
    topic = edited.shown_as(topic)
    if model.selected is not None:
        topic = np.where(model.selected, topic, -1)
    return replace(
        edited, estimates=estimates, word_scores=scores, post_topic=topic, post_probability=probability
    )


def read_edits(listed: list) -> tuple[Edit, ...]:
    """From the JSON of a model's `edits`."""
    return tuple(Edit(str(action), tuple(map(int, topics)), str(label)) for action, topics, label in listed)


def _regroupings(edits: tuple[Edit, ...]) -> list[Edit]:
    """The edits that change a count."""
    return [edit for edit in edits if edit.action != "rename"]


def _merged(estimates: Estimates, into: np.ndarray) -> Estimates:
    """Chances of topics add up, and chances within topics are averaged by the topics' sizes."""
    sizes = estimates.source_topic.sum(axis=0) + 1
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
