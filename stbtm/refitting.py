"""Fitting a model's posts again, all or some, without losing the user's work on it."""

import math
import os
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from stbtm.charts.wording import counted
from stbtm.errors import InputError
from stbtm.locate.training import fit_locator
from stbtm.model.edits import Edit, Edits
from stbtm.model.fitting import fit_batches
from stbtm.model.labels import LabelFacts
from stbtm.model.matching import match_topics
from stbtm.model.search import positive_words
from stbtm.model.selection import AnyModel, Selection
from stbtm.model.settings import MOST_TOPICS, Origin, Settings, as_words, check_whole, with_encoder
from stbtm.model.summary import left_out_of
from stbtm.notebook import shown_progress
from stbtm.people.recommend import with_follows
from stbtm.people.recommender import Recommender
from stbtm.preparing import prepared
from stbtm.privacy.policy import Policy
from stbtm.progress import ProgressCallback
from stbtm.publishing.sharing import public_name
from stbtm.sampling.checkpoints import SECONDS_APART, choose_checkpoints
from stbtm.themes.carrying import carry_coding

_SAME_TOPIC = 0.7
_POSTS_FOR_A_TOPIC = 50
SAME_ENCODER = "same"


def refit(
    model: AnyModel,
    stop_words: Iterable[str] = (),
    keep_handles: bool | None = None,
    topics: int | None = None,
    progress: ProgressCallback | None = None,
    *,
    name: str | None = None,
    encoder: str | os.PathLike | None = SAME_ENCODER,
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
        As in `stbtm.fit`. By default, the model's own, but no more topics than a filter's posts can bear.
    name
        By default, the model's own with a few words added.
    encoder
        As in `stbtm.fit`. By default, the model's own. Given one, a model of stbtm 0.1 is also cleaned and counted
        as a new model is.
    progress, checkpoint, checkpoint_every, resume, memory
        As in `stbtm.fit`.

    Returns
    -------
    A new model of those posts alone; `info["left_out"]` counts the others, and `info["origin"]` says where they
    came from. A word that a search asked for leads only the topics that it tells apart. It keeps the follow list
    and the table of authors, and names carry over to the topics that match. Merges, hidden topics and pins do not.

    Example
    -------
    >>> model.where(behaviors="reply").refit(topics=4)
    """
    model.fit.require_posts()
    if len(model.posts) == 0:
        raise InputError("No post passes the filter, so there is nothing to fit. Widen it.")
    if not (name is None or (isinstance(name, str) and name.strip())):
        raise InputError(f"name cannot be {name!r}. Give a few words, or leave it out.")
    old = model.settings if encoder == SAME_ENCODER else _with_new_encoder(model, encoder)
    old = replace(old, name=(name or default_name(model)).strip(), origins=(*old.origins, _origin(model)))
    cleaning = replace(
        old.corpus,
        stop_words=tuple(dict.fromkeys((*old.corpus.stop_words, *as_words(stop_words)))),
        keep_handles=old.corpus.keep_handles if keep_handles is None else keep_handles,
    )
    count = default_topics(model) if topics is None else check_whole("topics", topics, 2, MOST_TOPICS)
    with shown_progress(progress) as shown:
        fitted = fit_batches(
            (batch.reset_index(drop=True) for batch in model.posts.batches()),
            replace(old, corpus=cleaning, topics=count, left_out=left_out_of(model, len(model.posts))),
            progress=shown,
            checkpoints=choose_checkpoints(checkpoint, resume, checkpoint_every),
            memory=memory,
            learners=[fit_locator],
            embeddings=model.fit.own_embeddings(model.posts.rows) if encoder == SAME_ENCODER else None,
        )
        fitted = prepared(fitted, shown)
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
    return replace(new, edits=Edits(count, names), coding=carry_coding(model, new.fit))


def default_name(model: Selection) -> str:
    added = counted(len(model.posts), "chosen post") if model.filters else "refitted"
    return f"{model.settings.name}, {added}" if model.settings.name else added


def default_topics(model: Selection) -> int:
    """4 for 200 different posts, 16 for 1,000, and never more than the model has."""
    if not model.filters:
        return model.settings.topics
    posts = int(np.count_nonzero(~model.posts.of(model.fit.corpus.is_repeat)))
    return max(2, min(model.settings.topics, posts // _POSTS_FOR_A_TOPIC, round(math.sqrt(posts) / 2)))


def predates_meaning(model: Selection) -> bool:
    """A model of stbtm 0.1 that an encoder could serve."""
    settings = model.settings
    return model.fit.part(LabelFacts) is None and settings.kind == "stbtm" and settings.preset != "paper"


def _with_new_encoder(model: Selection, encoder: str | os.PathLike | None) -> Settings:
    settings = with_encoder(model.settings, encoder, has_embeddings=False)
    if not predates_meaning(model):
        return settings
    counting = "all" if settings.corpus.keep_repeats else "fitted"
    return replace(settings, corpus=replace(settings.corpus, keep_place_names=False), counting=counting)


def describe_filters(model: Selection, policy: Policy) -> str:
    """In words that follow "posts", as the policy lets them be shown."""
    labels = policy.redact(model.labelled()).set_index("topic")["label"].to_dict()
    return ", and ".join(policy.redact(each).describe(labels) for each in model.filters)


def _origin(model: Selection) -> Origin:
    policy = Policy.for_publishing(model)
    searches = [each.search for each in model.filters if each.search]
    return Origin(
        model.settings.name,
        describe_filters(model, Policy(model)),
        policy.redact(public_name(model)),
        describe_filters(model, policy),
        tuple(word for search in searches for word in positive_words(model.fit, search)),
    )
