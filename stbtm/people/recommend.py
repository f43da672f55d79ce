"""Whom an author might follow, and why."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from stbtm.corpus.corpus import as_handle
from stbtm.corpus.grouping import largest
from stbtm.errors import InputError, advice
from stbtm.model.cache import cached
from stbtm.model.comparison_models import as_kind
from stbtm.model.fit import Fit
from stbtm.model.inference import fold_topics
from stbtm.model.selection import AnyModel, Selection
from stbtm.model.settings import check_choice, check_whole
from stbtm.model.splits import splits_of
from stbtm.people.graph import Graph, follow_graph, interaction_graph
from stbtm.people.neighbours import behavior_index, nearest_followees, set_distances, unit_space
from stbtm.people.recommender import Recommender, Signals, fit_recommender
from stbtm.people.tables import count_authors, require_authors
from stbtm.progress import Progress, ProgressCallback, ignore_progress
from stbtm.reading.side_tables import read_follows
from stbtm.roles import Role, with_roles
from stbtm.sampling.kinds import KINDS

METHODS = ("best", "paper", "combined", *KINDS)
_USER, _FOLLOWEE = "\ue000", "\ue001"  # where a reason names them
_ALIKE_INTERESTS = 0.3
_MOST_REASONS = 3
_USE_BEST = advice('Use method="best".', command="Use --method best.", page="Go back to the usual method.")


def with_follows(model: AnyModel, follows: Any) -> AnyModel:
    """The model with a follow list, prepared for `recommend`.

    Parameters
    ----------
    follows
        A table or a file with the columns `follower, followee`.

    Returns
    -------
    A new model. The list is saved with it.

    Example
    -------
    >>> users = model.authors()["user"]
    >>> follows = pd.DataFrame({"follower": users, "followee": users.shift(1)}).dropna()
    >>> model.with_follows(follows).recommend(users[0])
    """
    graph = follow_graph(model.fit.corpus, read_follows(follows))
    return replace(model, fit=model.fit.with_part(fit_recommender(model.fit.as_fitted, graph)))


def without_follows(model: AnyModel) -> AnyModel:
    """The model without its follow list, so that `recommend` goes by interactions again.

    Returns
    -------
    A new model.

    Example
    -------
    >>> model.without_follows().recommend(model.authors()["user"][0], top=3)
    """
    parts = {key: part for key, part in model.fit.parts.items() if key != Recommender.key}
    return replace(model, fit=replace(model.fit, parts=parts))


def follow_count(model: Selection) -> int | None:
    """How many follows the model's list has, if it has one."""
    recommender = model.fit.part(Recommender)
    return recommender.signals.graph.edges.nnz if recommender else None


def prepare_method(model: Selection, method: str, progress: ProgressCallback = ignore_progress) -> bool:
    """Does the slow work that `recommend` needs for "best" or a kind, so that a page can wait for it."""
    return bool(
        _recommender(model.fit) if method == "best" else as_kind(model.fit, method, progress=progress)
    )


def graph_of(model: Selection, follows: Any = None) -> Graph:
    """Of `follows`, else of the model's follow list, else of who replies to, retweets and mentions whom."""
    require_authors(model)
    if follows is not None:
        return follow_graph(model.fit.corpus, read_follows(follows))
    recommender = model.fit.part(Recommender)
    return recommender.signals.graph if recommender else _interactions(model.fit)


@cached
def _interactions(fit: Fit) -> Graph:
    return interaction_graph(fit.corpus)


def _recommender(fit: Fit) -> Recommender:
    fit = fit.as_fitted
    return fit.part(Recommender) or fit.cache.get(
        _recommender, lambda: fit_recommender(fit, _interactions(fit))
    )


def recommend(
    model: Selection,
    user: str,
    follows: Any = None,
    top: int = 10,
    method: str = "best",
    neighbours: int = 1,
    tau: float = 1.0,
    progress: ProgressCallback = ignore_progress,
) -> pd.DataFrame:
    """Whom an author might follow. It learns from all posts; a filter narrows who is suggested.

    Parameters
    ----------
    user
        The author's handle.
    follows
        A follow list. By default the model's own, or else who replies to, retweets and mentions whom.
    top
        The most accounts to give.
    method
        `"best"` blends the graph and the topics. `"paper"` is Qiu's Algorithm 1 under this model, and a kind's name
        runs it under that kind. `"combined"` takes B-LDA or LDA by the user's β_K. Other kinds are fitted first.
    neighbours, tau
        The paper's K, and the β_K from which a user is behavior-driven.

    Returns
    -------
    `user, score, reason`, best first, without the user and those already followed.

    Example
    -------
    >>> model.recommend(model.authors()["user"][0], top=3)
    """
    return with_handles(
        suggestions(model, user, follows, top, method, neighbours, tau, progress), as_handle(user)
    )


def with_handles(table: pd.DataFrame, user: str) -> pd.DataFrame:
    """`suggestions` with the handles written into its reasons."""
    reasons = [
        reason.replace(_USER, f"@{user}").replace(_FOLLOWEE, f"@{followee}")
        for reason, followee in zip(table["reason"], table["followee"], strict=True)
    ]
    return table.drop(columns="followee").assign(reason=pd.array(reasons, "str"))


def suggestions(
    model: Selection,
    user: str,
    follows: Any,
    top: int,
    method: str,
    neighbours: int,
    tau: float,
    progress: ProgressCallback = ignore_progress,
) -> pd.DataFrame:
    """As `recommend`, with handles kept out of the reasons: one with a space could not be masked in a sentence."""
    check_choice("method", method, METHODS)
    top, neighbours = check_whole("top", top, 1), check_whole("neighbours", neighbours, 1)
    graph = graph_of(model, follows)
    if as_handle(user) not in graph.accounts:
        raise InputError(
            f"The model knows no account {user!r}. Give an author's handle as the posts have it."
        )
    fit, account = model.fit, graph.accounts.get_loc(as_handle(user))
    candidates = (
        np.flatnonzero(count_authors(model, model.posts)) if model.filters else np.arange(len(graph.accounts))
    )
    candidates = candidates[~np.isin(candidates, np.append(graph.followees(account), account))]
    if method == "best":
        progress(Progress("Learning from the graph"))
        recommender = _recommender(fit) if follows is None else fit_recommender(fit, graph)
        scores = recommender.scores(np.array([account]))[0]
        best = candidates[largest(scores[candidates], top)]
        reasons = [_reason(model, recommender.signals, account, each) for each in best]
        return _table(graph, best, scores[best], reasons)
    followees = _followed_authors(fit, graph, account)
    if method == "combined":
        index = _behavior_indices(fit, graph, np.array([account]), neighbours, progress)["beta"].iloc[0]
        method = "blda" if index >= tau else "lda"
    under = fit if method == "paper" else as_kind(fit, method, progress=progress)
    space = author_space(under)
    candidates = candidates[candidates < len(space)]
    nearest = nearest_followees(space, candidates, followees, neighbours)
    closeness = 1 - nearest.mean_distance(neighbours)
    best = largest(closeness, top)
    link = "follows" if graph.is_follow_list else "interacts with"
    reason = f"Writes like {_FOLLOWEE}, whom {_USER} {link} ({KINDS[under.settings.kind]})."
    reasons = [(reason, like) for like in graph.accounts[nearest.followees[best, 0]]]
    return _table(graph, candidates[best], closeness[best], reasons)


def behavior_indices(
    model: Selection, neighbours: int = 1, tau: float = 1.0, progress: ProgressCallback = ignore_progress
) -> pd.DataFrame:
    """Qiu's β_K for each author of these posts who follows an author. LDA and B-LDA are fitted first.

    Parameters
    ----------
    neighbours, tau
        The paper's K, and the β_K from which an author is behavior-driven.

    Returns
    -------
    `user, followees, topic_distance, behavior_distance, beta, behavior_driven`. The distances are D_knn.

    Example
    -------
    >>> model.behavior_indices(neighbours=2)
    """
    graph, authors = graph_of(model), len(model.fit.corpus.author_names)
    users = np.flatnonzero(
        np.diff(graph.edges[:authors, :authors].indptr) * count_authors(model, model.posts)
    )
    table = _behavior_indices(model.fit, graph, users, check_whole("neighbours", neighbours, 1), progress)
    return table.assign(behavior_driven=table["beta"] >= tau)


def author_space(fit: Fit) -> np.ndarray:
    return unit_space(fit.estimates.user_topic[:-1])


def _behavior_indices(
    fit: Fit, graph: Graph, users: np.ndarray, neighbours: int, progress: ProgressCallback
) -> pd.DataFrame:
    followed = graph.edges[users][:, : len(fit.corpus.author_names)]
    by_topic, by_behavior = (
        set_distances(author_space(as_kind(fit, kind, progress=progress)), followed, neighbours)
        for kind in ("lda", "blda")
    )
    return pd.DataFrame(
        {
            "user": graph.accounts[users],
            "followees": np.diff(followed.indptr).astype(np.int64),
            "topic_distance": by_topic,
            "behavior_distance": by_behavior,
            "beta": behavior_index(by_topic, by_behavior),
        }
    )


def _followed_authors(fit: Fit, graph: Graph, user: int) -> np.ndarray:
    followees = graph.followees(user)
    followees = followees[followees < len(fit.corpus.author_names)]
    if len(followees) == 0:
        does = "follows" if graph.is_follow_list else "replies to, retweets or mentions"
        raise InputError(f"This account {does} no author, so the paper has no rule. {_USE_BEST}")
    return followees


def _table(
    graph: Graph, accounts: np.ndarray, scores: np.ndarray, reasons: list[tuple[str, str]]
) -> pd.DataFrame:
    table = pd.DataFrame({"user": graph.accounts[accounts], "score": scores.astype(float)})
    table = table.join(pd.DataFrame(reasons, columns=["reason", "followee"], dtype="str"))
    return with_roles(table, reason=Role.TEXT, followee=Role.AUTHOR)


def _reason(model: Selection, signals: Signals, user: int, account: int) -> tuple[str, str]:
    """Facts that a reader can check, and the followee whom they name."""
    graph = signals.graph
    follows, followed = ("follows", "followed") if graph.is_follow_list else ("interacts with", "named")
    audience = "followers" if graph.is_follow_list else "correspondents"
    followees, partner, reasons = graph.followees(user), account, []
    followers = graph.reverse[[account]].indices
    if user in graph.followees(account):
        reasons.append(f"{follows} {_USER}")
    elif signals.named_by[user, account]:
        reasons.append(f"has named {_USER} in posts")
    if len(followees):
        partner = followees[np.argmax(signals.co_follow[followees] @ signals.co_follow[account])]
        theirs = graph.reverse[[partner]].indices
        if both := len(np.intersect1d(followers, theirs)):
            shared_followee = f"{_FOLLOWEE}, whom {_USER} {follows}"
            reasons.append(f"{followed} by {both:,} of the {len(theirs):,} {audience} of {shared_followee}")
    # Interests go by the topics as fitted, so they do not tell which part of a split topic is shared.
    interests = np.zeros((2, model.edits.topics), np.float32)
    interests[:, : signals.interests.shape[1]] = signals.interests[[user, account]]
    interests[:, [topic for split in splits_of(model.fit) for topic in split.members]] = 0
    mine, theirs = fold_topics(interests, model.edits.into)[:, model.topic_ids]
    if mine @ theirs >= _ALIKE_INTERESTS and (shared := np.minimum(mine, theirs)).max() > 0:
        reasons.append(f"also writes much on “{model.labels[model.topic_ids[shared.argmax()]]}”")
    if len(reasons) < _MOST_REASONS and len(followers):
        reasons.append(f"{followed} by {len(followers):,} in all")
    sentence = "; ".join(reasons) or "among the nearest in topics, though little speaks for anyone"
    return f"{sentence[0].upper()}{sentence[1:]}.", graph.accounts[partner]
