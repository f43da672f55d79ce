"""What modeling behavior does to topics, seen by fitting the same posts without it (Qiu et al., section 4.1)."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import entr

from stbtm.behavior.tables import share_columns, shares_among, with_shares
from stbtm.errors import InputError
from stbtm.model.comparison_models import as_kind
from stbtm.model.edits import Edits
from stbtm.model.executor import Executor, in_turn
from stbtm.model.fit import Fit
from stbtm.model.posts import Posts
from stbtm.model.selection import Selection
from stbtm.model.settings import check_choice
from stbtm.progress import ProgressCallback, ignore_progress
from stbtm.sampling.kinds import KINDS, models_behavior
from stbtm.topics.posts import most_typical, narrowed, show_posts


class _Comparison(NamedTuple):
    """What a worker needs to count a selection's posts under another kind of model."""

    fit: Fit
    edits: Edits
    rows: np.ndarray
    is_whole: bool

    @classmethod
    def of(cls, model: Selection) -> "_Comparison":
        if len(model.fit.corpus.behaviors) < 2:
            raise InputError(
                "All these posts have the same behavior, so there is nothing to compare. "
                "Fit posts that have a behavior column, or texts that hold RT @name or @name."
            )
        if len(model.counted) == 0:
            raise InputError(
                "None of these posts has a topic, so there is nothing to compare. Widen the filter."
            )
        return cls(
            model.fit.lean(), model.edits, model.counted.rows, not (model.filters or model.edits.hidden)
        )

    def under(
        self, kind: str, threads: int | None = None, progress: ProgressCallback = ignore_progress
    ) -> tuple[Selection, Posts]:
        """The model of that kind, fitted to all posts, and the selected ones. Our own kind keeps its edits."""
        fit = as_kind(self.fit, kind, progress=progress, threads=threads)
        other = Selection(fit, self.edits) if fit is self.fit else Selection.of(fit)
        return other, other.posts.where(self.rows)


def behavior_entropy(
    model: Selection, progress: ProgressCallback = ignore_progress, *, executor: Executor = in_turn
) -> pd.DataFrame:
    """The work of `Model.behavior_entropy`."""
    tables = executor(_entropies, _Comparison.of(model), reversed(KINDS), progress=progress)
    return pd.concat(tables, ignore_index=True)


def _entropies(
    comparison: _Comparison, kind: str, threads: int | None, progress: ProgressCallback
) -> pd.DataFrame:
    other, posts = comparison.under(kind, threads, progress)
    paper = counted = entr(shares_among(other, posts, "fitted")).sum(axis=1)
    if models_behavior(kind) and comparison.is_whole:  # ψ is of all posts
        paper = entr(shares_among(other, posts, "psi")).sum(axis=1)
    table = _topics(other, posts).assign(entropy=paper, counted_entropy=counted)
    return table.dropna(subset="entropy")


def _topics(model: Selection, posts: Posts) -> pd.DataFrame:
    table = model.labelled().assign(
        kind=model.settings.kind, posts=posts.count_by_topic()[0, model.topic_ids]
    )
    return table[["kind", "topic", "label", "posts"]]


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
    executor: Executor = in_turn,
) -> pd.DataFrame:
    """The work of `Model.behavior_splits`."""
    check_choice("kind", kind, [each for each in KINDS if models_behavior(each)])
    (parts, part_words), (wholes, whole_words) = executor(
        _described, _Comparison.of(model), [kind, "tlda"], progress=progress
    )
    headings = share_columns(model.fit.corpus.behaviors)
    distance = divergences(part_words, whole_words)
    parts["precedent"] = wholes["topic"].to_numpy()[distance.argmin(axis=1)]
    parts["divergence"] = distance.min(axis=1)
    parts = parts[parts["precedent"].duplicated(keep=False)]
    shares = parts.groupby("precedent")[headings]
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
    columns = ["precedent", "gap", "kind", "topic", "label", "posts", "divergence", *headings, "words"]
    return with_shares(table[columns], headings)


def split_posts(model: Selection, kind: str, topic: int, n: int, behavior: str) -> pd.DataFrame:
    """`typical_posts` for a row of `behavior_splits`."""
    other, posts = _Comparison.of(model).under(kind)
    return show_posts(other, most_typical(other, narrowed(other, posts, topic, behavior), n))


def divergences(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """D(this ‖ that) in nats, as these by those. Both are words by topics."""
    these = these.astype(float)
    return -entr(these).sum(axis=0)[:, None] - these.T @ np.log(those, dtype=float)


def _described(
    comparison: _Comparison, kind: str, threads: int | None, progress: ProgressCallback
) -> tuple[pd.DataFrame, np.ndarray]:
    """The topics of that kind that have posts, and their φ as words by topics."""
    other, posts = comparison.under(kind, threads, progress)
    table = _topics(other, posts).assign(words=[list(words) for words in other.shown_words.values()])
    table[share_columns(other.fit.corpus.behaviors)] = shares_among(other, posts)
    table = table[table["posts"] > 0]
    return table, other.estimates.word_topic[:, table["topic"]]
