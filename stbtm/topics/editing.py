"""Renaming, merging and hiding topics, and undoing any edit."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from stbtm.errors import InputError
from stbtm.model.edits import Edit
from stbtm.model.selection import AnyModel, Selection
from stbtm.model.splits import with_steps

LONGEST_LABEL = 200


def rename(model: AnyModel, topic: int, label: str) -> AnyModel:
    """Give a topic a label of your own.

    Parameters
    ----------
    topic
        A topic's id.
    label
        Up to 200 characters. An empty one brings the automatic label back.

    Returns
    -------
    A new model.

    Example
    -------
    >>> model.rename(0, "Weather").topics()
    """
    label = " ".join(str(label).split())
    if len(label) > LONGEST_LABEL:
        raise InputError(f"The label has {len(label):,} characters. Keep it within {LONGEST_LABEL}.")
    return _then(model, Edit("rename", (model.check_topic(topic),), label))


def merge(model: AnyModel, topics: Iterable[int]) -> AnyModel:
    """Make several topics one.

    Parameters
    ----------
    topics
        Their ids. The merged topic has the first id, and the first name that was given to any of them.

    Returns
    -------
    A new model, in which the other topics keep their ids.

    Example
    -------
    >>> model.merge([1, 2]).topics()
    """
    topics = tuple(dict.fromkeys(map(model.check_topic, topics)))
    if len(topics) < 2:
        raise InputError("Merging needs at least two different topics.")
    return _then(model, Edit("merge", topics))


def hide(model: AnyModel, topic: int) -> AnyModel:
    """Leave a topic out. Its posts have no topic until it is shown again.

    Parameters
    ----------
    topic
        A topic's id.

    Returns
    -------
    A new model, whose shares are of the other topics' posts.

    Example
    -------
    >>> model.hide(3).topics()
    """
    if len(model.topic_ids) == 1:
        raise InputError("The last topic cannot be hidden. Show another one first.")
    return _then(model, Edit("hide", (model.check_topic(topic),)))


def show(model: AnyModel, topic: int) -> AnyModel:
    """Bring a hidden topic back.

    Parameters
    ----------
    topic
        A topic's id.

    Returns
    -------
    A new model.

    Example
    -------
    >>> model.hide(3).show(3)
    """
    if topic not in model.edits.hidden:
        raise InputError(f"Topic {topic!r} is not hidden.")
    return _then(model, Edit("show", (int(topic),)))


def undo(model: AnyModel) -> AnyModel:
    """Take back the last edit, also after saving and reopening.

    Returns
    -------
    The model before that edit.

    Example
    -------
    >>> model.merge([1, 2]).undo()
    """
    if not model.edits.steps:
        raise InputError("There is no edit to undo.")
    return with_steps(model, model.edits.steps[:-1])


class EditSummary(NamedTuple):
    steps: int
    hidden: list[int]
    names: pd.DataFrame  # topic, label: those that the user gave
    keeps_handles: bool


def edit_summary(model: Selection) -> EditSummary:
    edits = model.edits
    names = pd.DataFrame(list(edits.names.items()), columns=["topic", "label"]).astype({"topic": int})
    return EditSummary(len(edits.steps), edits.hidden, names, model.settings.corpus.keep_handles)


def _then(model: AnyModel, step: Edit) -> AnyModel:
    return replace(model, edits=model.edits.then(step))
