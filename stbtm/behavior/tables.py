"""How each topic is written about: posted, retweeted, replied to."""

import numpy as np
import pandas as pd
from scipy.special import entr

from stbtm.corpus.grouping import largest
from stbtm.corpus.repeats import Status
from stbtm.corpus.tokens import sum_rows
from stbtm.errors import InputError
from stbtm.model.inference import fold_topics
from stbtm.model.selection import Selection
from stbtm.model.settings import check_choice, check_whole
from stbtm.reading import BEHAVIORS
from stbtm.sampling.kinds import models_behavior

_SMOOTHING = 0.01  # Qiu's δ
_ESTIMATES = ("posts", "fitted", "psi")
# The columns that stand beside the shares, here and in `behavior_splits`.
_OTHER_COLUMNS = ("topic", "label", "entropy", "precedent", "kind", "divergence", "gap", "posts", "words")


def behavior_table(model: Selection, estimate: str = "posts") -> pd.DataFrame:
    """One row a topic: `topic, label`, the share of each behavior, and their `entropy` in nats.

    `estimate="posts"` counts every post, repeats too; `"fitted"` counts the posts that the sampler saw, and
    `"psi"` is its ψ. A behavior named like another column, such as "topic", is headed "topic (behavior)".
    """
    shares = behavior_shares(model, estimate)
    columns = dict.fromkeys(BEHAVIORS, 0.0) | dict(
        zip(share_columns(model), shares.to_numpy().T, strict=True)
    )
    table = pd.concat([model.labelled(), pd.DataFrame(columns)], axis="columns")
    return table.assign(entropy=entr(shares.to_numpy()).sum(axis=1))


def share_columns(model: Selection) -> list[str]:
    """The heading of each behavior that the data has."""
    headings: list[str] = []
    for behavior in model.fit.corpus.behaviors:
        heading = behavior
        while heading in _OTHER_COLUMNS or (heading != behavior and heading in model.fit.corpus.behaviors):
            heading += " (behavior)"
        headings.append(heading)
    return headings


def behavior_shares(model: Selection, estimate: str = "posts") -> pd.DataFrame:
    """Qiu's p(b|t): topic ids by the behaviors that the data has."""
    check_choice("estimate", estimate, _ESTIMATES)
    if estimate != "psi":
        weights = behavior_counts(model, fitted_only=estimate == "fitted") + _SMOOTHING
    elif models_behavior(model.settings.kind):
        weights = model.estimates.behavior_topic.astype(float)
    else:
        raise InputError(f'A model of kind "{model.settings.kind}" has no ψ. Use estimate="posts".')
    weights = weights[:, model.topic_ids]
    return pd.DataFrame((weights / weights.sum(axis=0)).T, model.topic_ids, list(model.fit.corpus.behaviors))


def behavior_counts(model: Selection, fitted_only: bool = False) -> np.ndarray:
    """Behaviors by topic ids: Qiu's C(t, b), which counts posts, and under LDA words."""
    corpus = model.fit.corpus
    counted = (corpus.status == Status.FITTED) | (not fitted_only)
    if model.settings.kind != "lda":
        return model.count_by_topic(np.where(counted, corpus.behavior, -1), len(corpus.behaviors))
    lengths = corpus.tokens.below(corpus.vocabulary.size).lengths * (counted & (model.post_topic >= 0))
    counts = np.zeros((len(corpus.behaviors), model.settings.topics))
    for rows, chances in model.fit.inference.in_chunks(corpus.observations):
        counts += sum_rows(chances * lengths[rows, None], corpus.behavior[rows], len(counts))
    return fold_topics(counts, model.edits.into)


def overall_shares(model: Selection) -> pd.Series:
    """Each behavior's share of all the posts that have a topic."""
    behaviors = model.fit.corpus.behaviors
    posts = model.count_by_topic(model.fit.corpus.behavior, len(behaviors)).sum(axis=1)
    return pd.Series(posts / max(posts.sum(), 1), list(behaviors))


def behavior_topics(model: Selection, top: int = 4) -> pd.DataFrame:
    """The topics in which each behavior has the largest share (Qiu's Figure 5).

    `behavior, rank, topic, label, share, lift, posts, words`. `lift` is the share over the behavior's share of
    all posts, and `posts` are those of that topic and behavior.
    """
    top = check_whole("top", top, 1)
    shares, overall = behavior_shares(model), overall_shares(model)
    counts = model.count_by_topic(model.fit.corpus.behavior, len(overall))[:, model.topic_ids]
    tables = []
    for behavior, posts in zip(model.fit.corpus.behaviors, counts, strict=True):
        # Smoothing alone gives an empty topic even shares, which would lead every rare behavior.
        rows = np.flatnonzero(posts)
        rows = rows[largest(shares[behavior].to_numpy()[rows], top)]
        share = shares[behavior].to_numpy()[rows]
        table = model.labelled(model.topic_ids[rows])
        table.insert(0, "rank", np.arange(1, len(rows) + 1))
        table.insert(0, "behavior", behavior)
        words = [list(model.shown_words[topic]) for topic in table["topic"]]
        tables.append(
            table.assign(share=share, lift=share / overall[behavior], posts=posts[rows], words=words)
        )
    return pd.concat(tables, ignore_index=True)


def behavior_rule(model: Selection) -> str:
    """How the posts got their behaviors, and which of the usual four are absent."""
    rule = (
        "a retweet if it is marked as one, quotes a post or starts with RT @name; else a reply if it is marked "
        "as one or starts with a handle; else a mention if it names anyone; else a plain post."
    )
    column = model.settings.behavior_column
    if column is None:
        rule = f"A post is {rule}"
    else:
        rule = f"Behaviors come from the column “{column}”. Where that is empty, a post is {rule}"
    absent = [behavior for behavior in BEHAVIORS if behavior not in model.fit.corpus.behaviors]
    return f"{rule} {', '.join(absent).capitalize()}: not in this data." if absent else rule
