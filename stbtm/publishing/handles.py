"""Keeping accounts' names out of what is published."""

import re
from dataclasses import replace

import numpy as np

from stbtm.model.edits import AnyModel
from stbtm.model.fitted import Fitted

_HANDLE = re.compile(r"[@＠]\w+(?:[.@-]\w+)*")
_LINK = re.compile(r"(?i)(?:https?://|www\.|pic\.twitter\.com/)\S+")


def is_handle(model: Fitted) -> np.ndarray:
    """For each word of the vocabulary, whether it is a handle, or spells an author's, bare or as a hashtag."""
    words = model.corpus.vocabulary.words
    return words.str.contains("@", regex=False) | words.str.lstrip("#").isin(model.corpus.author_names)


def masked(text: str) -> str:
    return _HANDLE.sub("@…", _LINK.sub("[link]", text))


def without_handles(model: AnyModel) -> AnyModel:
    """The model with no handle among its topics' shown words or in their labels."""
    scores = model.word_scores * ~is_handle(model)[: len(model.word_scores), None]
    edits = tuple(edit._replace(label=masked(edit.label)) for edit in model.edits)
    return replace(model, word_scores=scores, edits=edits)
