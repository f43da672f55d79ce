"""Renaming, merging and hiding topics."""

from collections.abc import Iterable
from dataclasses import replace

from stbtm.errors import InputError
from stbtm.model.edits import Edit
from stbtm.model.selection import AnyModel

LONGEST_LABEL = 200


def rename(model: AnyModel, topic: int, label: str) -> AnyModel:
    """The model with that label for the topic. An empty label brings the automatic one back."""
    label = " ".join(str(label).split())
    if len(label) > LONGEST_LABEL:
        raise InputError(f"The label has {len(label):,} characters. Keep it within {LONGEST_LABEL}.")
    return _then(model, Edit("rename", (model.check_topic(topic),), label))


def merge(model: AnyModel, topics: Iterable[int]) -> AnyModel:
    """The model with those topics as one, under the id of the first and the first name that was given."""
    topics = tuple(dict.fromkeys(map(model.check_topic, topics)))
    if len(topics) < 2:
        raise InputError("Merging needs at least two different topics.")
    return _then(model, Edit("merge", topics))


def hide(model: AnyModel, topic: int) -> AnyModel:
    """The model without that topic. Its posts count in no table until it is shown again."""
    if len(model.topic_ids) == 1:
        raise InputError("The last topic cannot be hidden. Show another one first.")
    return _then(model, Edit("hide", (model.check_topic(topic),)))


def show(model: AnyModel, topic: int) -> AnyModel:
    if topic not in model.edits.hidden:
        raise InputError(f"Topic {topic!r} is not hidden.")
    return _then(model, Edit("show", (int(topic),)))


def undo(model: AnyModel) -> AnyModel:
    """The model before its last edit."""
    if not model.edits.steps:
        raise InputError("There is no edit to undo.")
    return replace(model, edits=model.edits.undone())


def _then(model: AnyModel, step: Edit) -> AnyModel:
    return replace(model, edits=model.edits.then(step))
