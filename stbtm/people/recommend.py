"""Whom an author might follow, and why."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from stbtm.corpus.corpus import as_handle
from stbtm.corpus.grouping import largest
from stbtm.errors import InputError
from stbtm.model.blend import blend
from stbtm.model.cache import cached
from stbtm.model.comparison_models import as_kind
from stbtm.model.selection import AnyModel, Selection
from stbtm.model.settings import check_choice, check_whole
from stbtm.people.graph import Graph, follow_graph, interaction_graph
from stbtm.people.neighbours import behavior_index, nearest_followees, set_distances, unit_space
from stbtm.people.recommend_reasons import explain
from stbtm.people.recommender import Recommender, fit_recommender
from stbtm.people.tables import require_authors
from stbtm.progress import Progress, ProgressCallback, ignore_progress
from stbtm.reading.side_tables import read_follows
from stbtm.sampling.kinds import KINDS

METHODS = ("best", "paper", "combined", *KINDS)


def with_follows(model: AnyModel, follows: Any) -> AnyModel:
    """The model with a follow list (a table or a file with `follower, followee`), prepared for `recommend`."""
    recommender = prepare(model, follow_graph(model.fit.corpus, read_follows(follows)))
    return replace(model, fit=model.fit.with_part(recommender))


def prepare(model: Selection, graph: Graph) -> Recommender:
    corpus = model.fit.corpus
    author_topics = Selection.of(model.fit).posts.count_by_topic(corpus.author, len(corpus.author_names))
    return fit_recommender(graph, corpus, author_topics, model.settings.seed)


def recommender_of(model: Selection, progress: ProgressCallback = ignore_progress) -> Recommender:
    """Of the model's follow list. Without one, of who replies to, retweets and mentions whom, prepared once."""
    if model.recommender is None:
        progress(Progress("Learning who interacts with whom"))
    return model.recommender or _interaction_recommender(model.unedited)


def graph_of(model: Selection, follows: Any = None) -> Graph:
    require_authors(model)
    if follows is not None:
        return follow_graph(model.fit.corpus, read_follows(follows))
    return model.recommender.signals.graph if model.recommender else _interactions(model.unedited)


@cached
def _interactions(model: Selection) -> Graph:
    return interaction_graph(model.fit.corpus)


@cached
def _interaction_recommender(model: Selection) -> Recommender:
    require_authors(model)
    return prepare(model, _interactions(model))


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
    """`user, score, reason`, best first, without the user and those already followed.

    `method="paper"` is Qiu's Algorithm 1 under this model, with K = `neighbours`. A kind's name runs it under
    that kind, and `"combined"` under B-LDA if the user's β_K reaches `tau` and else under LDA; those are fitted first.
    """
    check_choice("method", method, METHODS)
    top, neighbours = check_whole("top", top, 1), check_whole("neighbours", neighbours, 1)
    graph = graph_of(model, follows)
    account = account_id(graph, user)
    if method == "best":
        recommender = recommender_of(model, progress) if follows is None else prepare(model, graph)
        return _by_blend(model, recommender, account, top)
    followees = _followed_authors(model, graph, account)
    if method == "combined":
        index = _behavior_indices(model, graph, np.array([account]), neighbours, progress)["beta"].iloc[0]
        method = "blda" if index >= tau else "lda"
    under = model if method == "paper" else as_kind(model, method, progress=progress)
    return _by_algorithm_1(under, graph, account, followees, top, neighbours)


def behavior_indices(
    model: Selection, neighbours: int = 1, tau: float = 1.0, progress: ProgressCallback = ignore_progress
) -> pd.DataFrame:
    """Qiu's β_K for each author who follows an author, from LDA and B-LDA, which are fitted first.

    `user, followees, topic_distance, behavior_distance, beta, behavior_driven`. The distances are D_knn.
    """
    graph, authors = graph_of(model), len(model.fit.corpus.author_names)
    users = np.flatnonzero(np.diff(graph.edges[:authors, :authors].indptr))
    table = _behavior_indices(model, graph, users, check_whole("neighbours", neighbours, 1), progress)
    return table.assign(behavior_driven=table["beta"] >= tau)


def account_id(graph: Graph, user: str) -> int:
    handle = as_handle(user)
    if handle not in graph.accounts:
        raise InputError(
            f"The model knows no account {user!r}. Give an author's handle as the posts have it."
        )
    return graph.accounts.get_loc(handle)


def author_space(model: Selection) -> np.ndarray:
    return unit_space(model.unedited.estimates.user_topic[:-1])


def _behavior_indices(
    model: Selection, graph: Graph, users: np.ndarray, neighbours: int, progress: ProgressCallback
) -> pd.DataFrame:
    followed = graph.edges[users][:, : len(model.fit.corpus.author_names)]
    by_topic, by_behavior = (
        set_distances(author_space(as_kind(model, kind, progress=progress)), followed, neighbours)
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


def _followed_authors(model: Selection, graph: Graph, user: int) -> np.ndarray:
    followees = graph.followees(user)
    followees = followees[followees < len(model.fit.corpus.author_names)]
    if len(followees) == 0:
        does = "follows" if graph.is_follow_list else "replies to, retweets or mentions"
        raise InputError(
            f'{graph.accounts[user]} {does} no author, so the paper has no rule. Use method="best".'
        )
    return followees


def _by_algorithm_1(
    model: Selection, graph: Graph, user: int, followees: np.ndarray, top: int, neighbours: int
) -> pd.DataFrame:
    space = author_space(model)
    candidates = np.delete(np.arange(len(space)), np.append(followees, user))
    nearest = nearest_followees(space, candidates, followees, neighbours)
    closeness = 1 - nearest.mean_distance(neighbours)
    best = largest(closeness, top)
    link = "follows" if graph.is_follow_list else "interacts with"
    reasons = [
        f"Writes like @{graph.accounts[like]}, whom @{graph.accounts[user]} {link} ({KINDS[model.settings.kind]})."
        for like in nearest.followees[best, 0]
    ]
    return _table(graph, candidates[best], closeness[best], reasons)


def _by_blend(model: Selection, recommender: Recommender, user: int, top: int) -> pd.DataFrame:
    graph = recommender.signals.graph
    scores = blend(recommender.signals.features(np.array([user])), recommender.weights_for(user))[0]
    scores[np.append(graph.followees(user), user)] = -np.inf
    best = largest(scores, top)
    best = best[np.isfinite(scores[best])]
    return _table(
        graph, best, scores[best], [explain(model, recommender.signals, user, each) for each in best]
    )


def _table(graph: Graph, accounts: np.ndarray, scores: np.ndarray, reasons: list[str]) -> pd.DataFrame:
    return pd.DataFrame(
        {"user": graph.accounts[accounts], "score": scores.astype(float), "reason": pd.array(reasons, "str")}
    )
