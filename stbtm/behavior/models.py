"""What modeling behavior does to topics, seen by fitting the same posts without it (Qiu et al., section 4.1)."""

import numpy as np
import pandas as pd
from scipy.special import entr

from stbtm.behavior.tables import behavior_shares, behavior_table, share_columns
from stbtm.cluster.connection import ClusterLike
from stbtm.cluster.executor import executor_for
from stbtm.errors import InputError
from stbtm.model.comparison_models import as_kind
from stbtm.model.selection import Selection
from stbtm.model.settings import check_choice
from stbtm.progress import ProgressCallback, ignore_progress
from stbtm.sampling.kinds import KINDS, models_behavior
from stbtm.topics.tables import topic_table


def behavior_entropy(
    model: Selection, progress: ProgressCallback = ignore_progress, *, cluster: "ClusterLike | None" = None
) -> pd.DataFrame:
    """Each topic's behavior entropy under all four models, which are fitted first (Figure 4).

    `kind, topic, label, posts, entropy, counted_entropy`, in nats, over the posts that were fitted. `entropy`
    is the paper's: of ψ where the model has one, else of counts. `counted_entropy` is of counts for all.
    """
    _require_behaviors(model)
    tables = executor_for(cluster)(_entropies, model.fit.lean(), reversed(KINDS), progress=progress)
    return pd.concat(tables, ignore_index=True)


def _entropies(model: Selection, kind: str, threads: int | None, progress: ProgressCallback) -> pd.DataFrame:
    other = as_kind(model, kind, progress=progress, threads=threads)
    counted = behavior_table(other, "fitted")["entropy"]
    paper = entr(behavior_shares(other, "psi").to_numpy()).sum(axis=1) if models_behavior(kind) else counted
    table = topic_table(other)[["topic", "label", "posts"]].assign(entropy=paper, counted_entropy=counted)
    table.insert(0, "kind", kind)
    return table[table["posts"] > 0]


def entropy_summary(entropies: pd.DataFrame) -> pd.DataFrame:
    """`behavior_entropy()` as one row a model. `weighted_mean` weighs each topic's entropy by its posts."""
    by_kind = entropies.assign(weighted=entropies["entropy"] * entropies["posts"]).groupby("kind", sort=False)
    summary = by_kind.agg(
        topics=("topic", "size"),
        mean=("entropy", "mean"),
        median=("entropy", "median"),
        deviation=("entropy", "std"),
        counted_mean=("counted_entropy", "mean"),
    )
    return summary.assign(weighted_mean=by_kind["weighted"].sum() / by_kind["posts"].sum()).reset_index()


def behavior_splits(
    model: Selection,
    kind: str = "blda",
    progress: ProgressCallback = ignore_progress,
    *,
    cluster: "ClusterLike | None" = None,
) -> pd.DataFrame:
    """Groups of topics of `kind` that have the same precedent, or nearest, Twitter-LDA topic (Table 3).

    `precedent, gap, kind, topic, label, posts, divergence`, the share of each behavior, and `words`. A group's
    first row is the precedent itself. `gap` is the most that one behavior's share differs between two of the
    group's topics, and the widest comes first. Both models are fitted first.
    """
    check_choice("kind", kind, [each for each in KINDS if models_behavior(each)])
    _require_behaviors(model)
    (parts, part_words), (wholes, whole_words) = executor_for(cluster)(
        _described, model.fit.lean(), [kind, "tlda"], progress=progress
    )
    distance = divergences(part_words, whole_words)
    parts["precedent"] = wholes["topic"].to_numpy()[distance.argmin(axis=1)]
    parts["divergence"] = distance.min(axis=1)
    parts = parts[parts["precedent"].duplicated(keep=False)]
    shares = parts.groupby("precedent")[share_columns(model)]
    gaps = (shares.max() - shares.min()).max(axis="columns")

    wholes = wholes[wholes["topic"].isin(gaps.index)]
    table = pd.concat([wholes.assign(precedent=wholes["topic"]), parts], ignore_index=True)
    table["gap"] = table["precedent"].map(gaps)
    table = table.sort_values(
        ["gap", "precedent", "divergence"],
        ascending=[False, True, True],
        na_position="first",
        ignore_index=True,
    )
    return table[
        ["precedent", "gap", "kind", "topic", "label", "posts", "divergence", *share_columns(model), "words"]
    ]


def divergences(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """D(this ‖ that) in nats, as these by those. Both are words by topics."""
    these = these.astype(float)
    return -entr(these).sum(axis=0)[:, None] - these.T @ np.log(those, dtype=float)


def _described(
    model: Selection, kind: str, threads: int | None, progress: ProgressCallback
) -> tuple[pd.DataFrame, np.ndarray]:
    """The topics of that kind that have posts, and their φ as words by topics."""
    other = as_kind(model, kind, progress=progress, threads=threads)
    topics = topic_table(other)[["topic", "label", "posts", "words"]].assign(kind=kind)
    table = pd.concat([topics, behavior_table(other)[share_columns(other)]], axis="columns")
    table = table[table["posts"] > 0]
    return table, other.estimates.word_topic[:, table["topic"]]


def _require_behaviors(model: Selection) -> None:
    if len(model.fit.corpus.behaviors) < 2:
        raise InputError(
            "All these posts have the same behavior, so there is nothing to compare. "
            "Fit posts that have a behavior column, or texts that hold RT @name or @name."
        )
