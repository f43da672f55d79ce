"""Fitting a model's posts again with other words, without losing the user's work on it."""

import os
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from stbtm.locate.training import fit_locator
from stbtm.model.edits import Edit, Edits
from stbtm.model.fitting import fit_batches
from stbtm.model.matching import match_topics
from stbtm.model.selection import AnyModel
from stbtm.model.settings import MOST_TOPICS, as_words, check_whole
from stbtm.model.summary import left_out_of
from stbtm.people.recommend import with_follows
from stbtm.people.recommender import Recommender
from stbtm.progress import ProgressCallback, ignore_progress
from stbtm.sampling.checkpoints import SECONDS_APART, choose_checkpoints

_SAME_TOPIC = 0.7


def refit(
    model: AnyModel,
    stop_words: Iterable[str] = (),
    keep_handles: bool | None = None,
    topics: int | None = None,
    progress: ProgressCallback = ignore_progress,
    *,
    checkpoint: str | os.PathLike | None = None,
    checkpoint_every: float = SECONDS_APART,
    resume: bool = False,
    memory: float | None = None,
) -> AnyModel:
    """Fit the posts that pass the filter again, with the model's settings.

    Parameters
    ----------
    stop_words
        Words to leave out, beside the model's own.
    keep_handles, topics
        As in `stbtm.fit`. By default, the model's own.
    progress, checkpoint, checkpoint_every, resume, memory
        As in `stbtm.fit`.

    Returns
    -------
    A new model of those posts alone; `info["left_out"]` counts the others. It keeps the follow list and the
    table of authors, and names carry over to the topics that match. Merges and hidden topics do not.

    Example
    -------
    >>> model.where(behaviors="reply").refit(topics=4)
    """
    model.fit.require_posts()
    old = model.settings
    cleaning = replace(
        old.corpus,
        stop_words=tuple(dict.fromkeys((*old.corpus.stop_words, *as_words(stop_words)))),
        keep_handles=old.corpus.keep_handles if keep_handles is None else keep_handles,
    )
    count = old.topics if topics is None else check_whole("topics", topics, 2, MOST_TOPICS)
    fitted = fit_batches(
        (batch.reset_index(drop=True) for batch in model.posts.batches()),
        replace(old, corpus=cleaning, topics=count, left_out=left_out_of(model, len(model.posts))),
        progress=progress,
        checkpoints=choose_checkpoints(checkpoint, resume, checkpoint_every),
        memory=memory,
        learners=[fit_locator],
        embeddings=model.fit.own_embeddings(model.posts.rows),
    )
    authors = model.fit.author_table
    if authors is not None:
        authors = authors.set_axis(model.fit.corpus.author_names).reindex(fitted.corpus.author_names)
    new = model.of(replace(fitted, author_table=None if authors is None else authors.reset_index(drop=True)))
    if recommender := model.fit.part(Recommender):
        graph = recommender.signals.graph
        follower, followee = (graph.accounts[ids] for ids in graph.edges.nonzero())
        if fitted.corpus.author_names.isin(follower.append(followee).unique()).any():
            new = with_follows(new, pd.DataFrame({"follower": follower, "followee": followee}))
    matches = match_topics(model, new)
    matches = matches[matches["similarity"] >= _SAME_TOPIC]
    names = tuple(
        Edit("rename", (match,), model.edits.names[topic])
        for topic, match in zip(matches["topic"].tolist(), matches["match"].tolist(), strict=True)
        if topic in model.edits.names
    )
    return replace(new, edits=Edits(count, names))
