"""Section 4.2 of Qiu et al.: hide one followee of each user, and see how high each method ranks it."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stbtm.cluster.connection import ClusterLike
from stbtm.cluster.executor import executor_for
from stbtm.errors import InputError
from stbtm.evaluation.followee_tables import NEIGHBOURS, PAPER_KINDS, TABLES, FolloweeScores
from stbtm.evaluation.ranks import true_ranks
from stbtm.model.comparison_models import as_kind
from stbtm.model.fit import Fit
from stbtm.model.selection import Selection
from stbtm.model.settings import check_whole
from stbtm.people.ease import ease_factors, ease_scores, gram_root, leverage_of, shrunk, usual_penalty
from stbtm.people.graph import Graph
from stbtm.people.neighbours import nearest_followees, set_distance
from stbtm.people.recommend import author_space, graph_of
from stbtm.people.recommender import FEW, few_at_a_time, fit_recommender
from stbtm.progress import Progress, ProgressCallback, ignore_progress
from stbtm.roles import Role, with_roles

_OTHERS, _MOST_USERS = 1000, 1000
_PENALTIES = (0.1, 0.3, 0.6, 1, 1.5, 3, 10)  # times the usual one
_TUNING_RUNS = 3
_PARTS_CUT_IN_TURN = 5

Lists = dict[int, np.ndarray]  # by user


class _PaperTrial(NamedTuple):
    """All that the test of one of the paper's models needs."""

    fit: Fit
    topics: int
    followees: Lists
    others: Lists
    hidden: np.ndarray  # users by runs


def evaluate_followees(
    model: Selection,
    follows: Any = None,
    *,
    runs: int = 10,
    topics: int = 80,
    tau: float = 1.0,
    seed: int = 0,
    cluster: "ClusterLike | None" = None,
    progress: ProgressCallback = ignore_progress,
) -> FolloweeScores:
    """Hides one followee of each of up to 1,000 authors among up to 1,000 strangers, and ranks it by every method.

    It tests the whole fit, whatever the filter and the edits.

    Parameters
    ----------
    follows
        A follow list. By default the model's own, or else interactions.
    runs, seed
        How often a followee is hidden, and the seed of the draw.
    topics, tau
        The topics of the paper's three models, and the β_K from which a user is behavior-driven.
    cluster
        A Dask cluster, on which those models are fitted side by side.

    Returns
    -------
    Scores with the tables `methods, by_neighbours, kappa, behavior_driven, tests, cdr, beta, few_followees`.

    Example
    -------
    >>> from stbtm.evaluation import evaluate_followees
    >>> evaluate_followees(model, runs=1, topics=5).methods
    """
    runs, random = check_whole("runs", runs, 1), np.random.default_rng([check_whole("seed", seed, 0), 3])
    if model.settings.corpus.keep_handles:
        raise InputError(
            "This model has handles among its words, which give follows away. Fit it without them."
        )
    graph, authors = graph_of(model, follows), len(model.fit.corpus.author_names)
    counts = np.diff(graph.edges[:authors, :authors].indptr)
    users = np.sort(random.permutation(np.flatnonzero((counts >= 2) & (counts < authors - 1)))[:_MOST_USERS])
    if len(users) == 0:
        raise InputError(
            "No author follows, or interacts with, two other authors. Give a follow list that has some."
        )
    followees = {user: each[each < authors] for user in users.tolist() for each in [graph.followees(user)]}
    others = {
        user: random.permutation(np.delete(np.arange(authors), np.append(followees[user], user)))[:_OTHERS]
        for user in followees
    }
    # A different followee in each run, as far as a user has enough.
    hidden = np.array([np.resize(random.permutation(each), runs) for each in followees.values()])

    trial = _PaperTrial(model.fit.lean(), topics, followees, others, hidden)
    tables = executor_for(cluster)(_try_kind, trial, PAPER_KINDS, progress=progress)
    few = []
    for run in range(runs):
        progress(Progress("Hiding followees", run, runs))
        known = graph.without(users, hidden[:, run])
        tables.append(_graph_ranks(model.fit, known, users, hidden[:, run], others, random).assign(run=run))
        # Only a part of the users is cut at a time, or no graph would be left.
        cut = np.arange(len(users)) % _PARTS_CUT_IN_TURN == run % _PARTS_CUT_IN_TURN
        if cut.any():
            sparse = _cut_to_few(known, users[cut], random)
            few.append(
                _graph_ranks(model.fit, sparse, users[cut], hidden[cut, run], others, random).assign(run=run)
            )
    return FolloweeScores(
        pd.concat(tables, ignore_index=True), pd.concat(few), tau, graph.accounts, graph.is_follow_list
    )


def followee_results(
    model: Selection, progress: ProgressCallback = ignore_progress
) -> tuple[dict[str, pd.DataFrame], int]:
    """For a page or a figure: the tables of `evaluate_followees` that name nobody, and K."""
    scores = evaluate_followees(model, progress=progress)
    plain = dict.fromkeys(("method", "against", "users"), Role.PLAIN)
    tables = {name: with_roles(getattr(scores, name), **plain) for name in TABLES if name != "beta"}
    return tables, scores.neighbours


def _try_kind(trial: _PaperTrial, kind: str, threads: int | None, progress: ProgressCallback) -> pd.DataFrame:
    space = author_space(as_kind(trial.fit, kind, trial.topics, progress, threads))
    return _paper_ranks(space, trial.followees, trial.others, trial.hidden).assign(method=kind)


def _paper_ranks(space: np.ndarray, followees: Lists, others: Lists, hidden: np.ndarray) -> pd.DataFrame:
    """Algorithm 1's rank for the hidden followee, and D_knn of the known ones."""
    rows = []
    for (user, own), hidden_by_run in zip(followees.items(), hidden, strict=True):
        among = nearest_followees(space, own, own, max(NEIGHBOURS))
        strangers = nearest_followees(space, others[user], own, max(NEIGHBOURS))
        for run, followee in enumerate(hidden_by_run):
            for neighbours in NEIGHBOURS:
                true_distance = among.mean_distance(neighbours)[own == followee]
                distances = np.append(true_distance, strangers.mean_distance(neighbours, without=followee))
                apart = float(set_distance(among, own, neighbours, without=followee))
                rows.append((user, run, neighbours, _rank_of_first(-distances), apart, len(own) - 1))
    return pd.DataFrame(rows, columns=["user", "run", "neighbours", "rank", "distance", "followees"])


def _graph_ranks(
    fit: Fit,
    known: Graph,
    users: np.ndarray,
    hidden: np.ndarray,
    others: Lists,
    random: np.random.Generator,
) -> pd.DataFrame:
    """Everything is prepared anew from the graph without the hidden edges."""
    recommender = fit_recommender(fit, known)
    factors = ease_factors(known.edges, _tuned_penalty(known, others, random))
    leverage, rows = leverage_of(factors), []
    for batch in few_at_a_time(len(users), known):
        some = users[batch]
        shape = len(some), len(known.accounts)
        methods = {
            "best": recommender.scores(some),
            "ease": ease_scores(known.edges[some], factors, leverage),
            "popularity": np.broadcast_to(known.in_degree, shape),
            "random": random.random(shape),
        }
        for row, (user, followee) in enumerate(zip(some, hidden[batch], strict=True)):
            candidates = np.append(followee, others[user])
            rows += [
                (user, name, _rank_of_first(scores[row, candidates])) for name, scores in methods.items()
            ]
    return pd.DataFrame(rows, columns=["user", "method", "rank"]).assign(neighbours=0)


def _tuned_penalty(known: Graph, others: Lists, random: np.random.Generator) -> float:
    """EASE's one setting, chosen on further followees hidden from the known ones."""
    users = np.array([user for user in others if len(known.followees(user)) > _TUNING_RUNS], int)
    usual = usual_penalty(known.edges)
    if len(users) == 0:
        return usual
    hidden = np.array([random.permutation(known.followees(user))[:_TUNING_RUNS] for user in users])
    rest = known.without(users.repeat(_TUNING_RUNS), hidden.ravel())
    root = gram_root(rest.edges)

    def reciprocal_ranks(penalty: float) -> float:
        factors = shrunk(root, penalty)
        leverage, batches = leverage_of(factors), few_at_a_time(len(users), rest)
        scores = (
            row for batch in batches for row in ease_scores(rest.edges[users[batch]], factors, leverage)
        )
        return sum(
            (1 / (1 + (row[others[user]] > row[own, None]).sum(axis=1))).sum()
            for user, own, row in zip(users, hidden, scores, strict=True)
        )

    return max((usual * times for times in _PENALTIES), key=reciprocal_ranks)


def _cut_to_few(graph: Graph, users: np.ndarray, random: np.random.Generator) -> Graph:
    dropped = [random.permutation(graph.followees(user))[random.integers(1, FEW + 1) :] for user in users]
    return graph.without(users.repeat(list(map(len, dropped))), np.concatenate(dropped))


def _rank_of_first(scores: np.ndarray) -> float:
    return float(true_ranks(scores[None, :], np.zeros(1, int))[0])
