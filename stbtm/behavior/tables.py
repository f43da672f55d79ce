"""How each topic is written about: posted, retweeted, replied to."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import entr

from stbtm.corpus.repeats import Status
from stbtm.corpus.tokens import sum_rows
from stbtm.errors import InputError, advice
from stbtm.model.inference import fold_topics
from stbtm.model.posts import Posts
from stbtm.model.selection import Selection
from stbtm.model.settings import check_choice, check_whole
from stbtm.reading import BEHAVIORS
from stbtm.roles import Role, roles_of, with_roles
from stbtm.sampling.kinds import models_behavior

_SMOOTHING = 0.01  # Qiu's δ
# The columns that stand beside the behaviors' shares, in tables of topics and of authors.
_OTHER_COLUMNS = {"topic", "label", "entropy", "precedent", "kind", "divergence", "gap", "posts", "words"}
_OTHER_COLUMNS |= {"user", "all_posts", "similarity", "difference", "of_topic", "automated", "accounts"}
_COUNT_POSTS = advice(
    'Use estimate="posts".', command='Use the estimate "posts".', page="Count the posts instead."
)


def behavior_table(model: Selection, estimate: str = "posts") -> pd.DataFrame:
    """How each topic is written about: its shares of posts, retweets, replies and so on.

    Parameters
    ----------
    estimate
        `"posts"` counts a topic's posts, and `"fitted"` those that the sampler saw. `"psi"` is the sampler's ψ,
        which no filter changes.

    Returns
    -------
    `topic, label`, the share of each behavior, their `entropy` in nats, and `posts`. A topic without posts has no
    shares. A behavior named like another column, such as "topic", is headed "topic (behavior)".

    Example
    -------
    >>> model.behaviors()
    """
    shares, headings = behavior_shares(model, estimate).to_numpy(), share_columns(model.fit.corpus.behaviors)
    absent = dict.fromkeys(BEHAVIORS, np.where(np.isnan(shares[:, 0]), np.nan, 0))
    table = model.labelled().join(pd.DataFrame(absent | dict(zip(headings, shares.T, strict=True))))
    table = table.assign(entropy=entr(shares).sum(axis=1), posts=model.topic_posts[model.topic_ids])
    return with_shares(table, headings)


def share_columns(behaviors: Sequence[str]) -> list[str]:
    """The heading of each behavior's share."""
    headings: list[str] = []
    for behavior in behaviors:
        heading = behavior
        while heading in _OTHER_COLUMNS or (heading != behavior and heading in behaviors):
            heading += " (behavior)"
        headings.append(heading)
    return headings


def named_shares(table: pd.DataFrame, behaviors: Sequence[str]) -> pd.DataFrame:
    """A table's shares, under the behaviors' own names."""
    return table[share_columns(behaviors)].set_axis(list(behaviors), axis="columns")


def with_shares(table: pd.DataFrame, headings: Sequence[str]) -> pd.DataFrame:
    """Declares the columns of shares, as a user's behavior may be called "text" or "place"."""
    roles = roles_of(table)
    return with_roles(table, **{name: Role.PLAIN for name in headings if roles[name] != Role.PLAIN})


def behavior_shares(model: Selection, estimate: str = "posts") -> pd.DataFrame:
    """Qiu's p(b|t): topic ids by the behaviors that the data has. NaN for a topic without posts."""
    shares, behaviors = shares_among(model, model.counted, estimate), list(model.fit.corpus.behaviors)
    return with_shares(pd.DataFrame(shares, model.topic_ids, behaviors), behaviors)


def shares_among(model: Selection, posts: Posts, estimate: str = "posts") -> np.ndarray:
    """As `behavior_shares`, for some of the model's posts."""
    check_choice("estimate", estimate, ("posts", "fitted", "psi"))
    if estimate == "fitted":
        posts = posts.where(posts.status == Status.FITTED.value)
    counts = posts.count_by_topic(posts.behavior, len(model.fit.corpus.behaviors))
    if estimate != "psi":
        by_words = model.settings.kind == "lda" and not model.is_shared
        weights = (_word_counts(model, posts) if by_words else counts) + _SMOOTHING
    elif models_behavior(model.settings.kind):
        weights = model.estimates.behavior_topic.astype(float)
    else:
        raise InputError(
            f"This model was fitted without behaviors, so it has no estimate of them (ψ). {_COUNT_POSTS}"
        )
    weights = np.where(counts.any(axis=0), weights, np.nan)[:, model.topic_ids]
    return (weights / weights.sum(axis=0)).T


def _word_counts(model: Selection, posts: Posts) -> np.ndarray:
    """Qiu's C(t, b) under LDA, where each word has its own topic: behaviors by topic ids."""
    corpus, observations = model.fit.corpus, posts.observations()
    lengths = observations.tokens.below(corpus.vocabulary.size).lengths
    counts = np.zeros((len(corpus.behaviors), model.settings.topics))
    for rows, chances in model.fit.inference.in_chunks(observations):
        counts += sum_rows(chances * lengths[rows, None], posts.behavior[rows], len(counts))
    return fold_topics(counts, model.edits.into)


def overall_shares(model: Selection) -> pd.Series:
    """Each behavior's share of the counted posts."""
    behaviors = pd.Index(model.fit.corpus.behaviors, name="behavior")
    posts = pd.Series(np.bincount(model.counted.behavior, minlength=len(behaviors)), behaviors)
    return posts / posts.sum()


def behavior_topics(model: Selection, top: int = 4) -> pd.DataFrame:
    """The topics in which each behavior has the largest share (Qiu's Figure 5).

    Parameters
    ----------
    top
        The most topics for each behavior.

    Returns
    -------
    `behavior, rank, topic, label, share, lift, posts, words`. `lift` is the share over the behavior's share of all
    posts with a topic, and `posts` are those of that topic and behavior.

    Example
    -------
    >>> model.behavior_topics(top=2)
    """
    top, shares, overall = check_whole("top", top, 1), behavior_shares(model), overall_shares(model)
    counts = model.counted.count_by_topic(model.counted.behavior, len(overall))
    tables = []
    for behavior, posts in zip(overall.index, counts, strict=True):
        share = shares[behavior][posts[model.topic_ids] > 0].nlargest(top)
        table = model.labelled(share.index.to_numpy()).assign(
            share=share.to_numpy(),
            lift=share.to_numpy() / overall[behavior],
            posts=posts[share.index],
            words=pd.Series([list(model.shown_words[topic]) for topic in share.index], dtype=object),
        )
        table.insert(0, "rank", np.arange(1, len(table) + 1))
        table.insert(0, "behavior", behavior)
        tables.append(table)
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
