"""Keeping accounts' names, and words that only a few people use, out of what is published."""

from dataclasses import replace

import numpy as np

from stbtm.corpus.blocks import LocalWords
from stbtm.corpus.vocabulary import authors_and_uses
from stbtm.model.selection import AnyModel, Selection
from stbtm.privacy.masker import Masker
from stbtm.privacy.pooling import LEAST_AUTHORS, people


def is_handle(model: Selection) -> np.ndarray:
    """For each word of the vocabulary, whether it is a handle, or spells one, bare or as a hashtag.

    An account that is only named may be @love or @obama, so it counts only with a digit or an underscore.
    """
    corpus = model.fit.corpus
    names = corpus.author_names.append(corpus.other_handles[corpus.other_handles.str.contains("[0-9_]")])
    words = corpus.vocabulary.words
    return words.str.contains("@", regex=False) | (names.get_indexer(words.str.lstrip("#")) >= 0)


def authors_of_words(model: Selection) -> np.ndarray:
    """How many people use each of the topics' words."""
    corpus = model.fit.corpus
    authors, _ = authors_and_uses(LocalWords(corpus.tokens), len(corpus.vocabulary.words), people(model))
    return authors[: corpus.vocabulary.size]


def with_public_words(model: AnyModel, masker: Masker) -> AnyModel:
    """The model with its words, labels and places masked, and no handle or one person's word shown for a topic."""
    shown = ~is_handle(model)[: len(model.word_scores)]
    # The topics of a handful of accounts are about those accounts, and would be left without words.
    if not model.is_shared and np.count_nonzero(np.bincount(people(model))) >= LEAST_AUTHORS:
        shown &= authors_of_words(model) > 1
    edits = tuple(edit._replace(label=masker.text(edit.label)) for edit in model.edits)
    corpus = masker.corpus(model.fit.corpus)
    return replace(model, corpus=corpus, word_scores=model.word_scores * shown[:, None], edits=edits)
