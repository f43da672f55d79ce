"""What is said where: each topic's share of each place, its spread over time, and what drives it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from stbtm.corpus.places import Places
from stbtm.errors import InputError, advice
from stbtm.model.cache import cached
from stbtm.model.regions import places_at
from stbtm.model.selection import Selection
from stbtm.model.settings import check_choice
from stbtm.topics.periods import periods_within

ESTIMATES = ("voices", "posts", "theta")
STANDS_OUT = 1.25  # the least lift that is worth a mention
# A place with this many authors is shown halfway between its own mix and the overall one.
_AUTHORS_OF_PRIOR = 10
_TINY = 1e-9
MOST_STEPS = 200  # that a slider can tell apart
DRIVERS = ("people", "places", "time")  # in the order of the sampler's sources
_POSTS_OF_PRIOR = 30  # keeps a topic of a few posts near 1
_COUNT_AUTHORS = advice(
    'Use estimate="voices".', command='Use the estimate "voices".', page="Count authors or posts instead."
)


class PlaceMix(NamedTuple):
    """A row for each place with a counted post. Topics run along the last axis, in the order of `topic_ids`."""

    places: pd.DataFrame  # as `place_sizes`
    counts: np.ndarray
    shares: np.ndarray
    overall: np.ndarray  # NaN for a topic with no post in any place


def place_topics(
    model: Selection, estimate: str = "voices", *, level: str | None = None, grouping: Places | None = None
) -> pd.DataFrame:
    """Each topic's share of each place that has a post with a topic.

    Parameters
    ----------
    estimate
        "voices" gives each author of a place one vote, split among the topics of their posts there, and
        "posts" gives each post one. Both are shrunk toward the overall share where a place has few authors.
        "theta" is θ_l, which describes only the posts that the place itself drove.
    level
        "city", "state" or "country", in place of the model's own places. A region's `place` is its full name.
    grouping
        Another division of the posts into places, in place of the model's own.

    Returns
    -------
    `place, name, lat, lon, posts, authors, all_posts, topic, label, share, lift, topic_posts`. `posts` and
    `authors` count the place's posts with a topic, `all_posts` those without one too, and `topic_posts` those
    on the row's topic. `share` is an estimate, and is above zero even where `topic_posts` is 0.

    Example
    -------
    >>> model.place_topics().query("topic_posts > 0").nlargest(5, "lift")
    """
    places, counts, shares, overall = place_mix(model, estimate, level=level, grouping=grouping)
    pairs = places.merge(model.labelled(), how="cross")
    return pairs.assign(share=shares.ravel(), lift=(shares / overall).ravel(), topic_posts=counts.ravel())


def leading_places(
    model: Selection, estimate: str = "voices", *, level: str | None = None, grouping: Places | None = None
) -> pd.DataFrame:
    """Each place's leading topic: of those with a post there, the one that most exceeds its overall share.

    Topics with a lift of 1.25 come first. The largest share would give nearly every place to the largest topic.

    Parameters
    ----------
    estimate, level, grouping
        As in `place_topics`.

    Returns
    -------
    A row of `place_topics` for each place, without the label.

    Example
    -------
    >>> model.leading_places()
    """
    mix = _, counts, shares, overall = place_mix(model, estimate, level=level, grouping=grouping)
    excess = shares - overall + (shares >= STANDS_OUT * overall)
    return _one_topic_a_place(model, mix, np.where(counts > 0, excess, -np.inf).argmax(axis=1))


def topic_places(
    model: Selection,
    topic: int,
    estimate: str = "voices",
    *,
    level: str | None = None,
    grouping: Places | None = None,
) -> pd.DataFrame:
    """One topic's share of each place.

    Parameters
    ----------
    topic
        A topic's id.
    estimate, level, grouping
        As in `place_topics`.

    Returns
    -------
    The topic's rows of `place_topics`, without the label.

    Example
    -------
    >>> model.topic_places(0, estimate="posts")
    """
    column = model.topic_ids.tolist().index(model.check_topic(topic))
    mix = place_mix(model, estimate, level=level, grouping=grouping)
    return _one_topic_a_place(model, mix, np.full(len(mix.places), column))


def topic_spread(model: Selection, topic: int, *, level: str | None = None) -> pd.DataFrame:
    """Where a topic is written about as time goes by.

    Parameters
    ----------
    topic
        A topic's id.
    level
        As in `place_topics`.

    Returns
    -------
    `step, time, place, name, lat, lon, posts, authors`, for each step and place with a post on the topic.
    A step is one period, or several where the filter's dates hold more than 200.

    Example
    -------
    >>> model.topic_spread(0)
    """
    posts, steps = model.counted.on_topic(model.check_topic(topic)), time_steps(model)
    grouping = places_at(model.fit, level)
    posts, places = posts.where((posts.of(grouping.of_post) >= 0) & (posts.period >= 0)), grouping.table
    groups = pd.Series(posts.author_group).groupby(
        [np.searchsorted(steps["last"], posts.period), posts.of(grouping.of_post)]
    )
    counts = groups.agg(posts="size", authors="nunique").rename_axis(["step", "row"]).reset_index()
    counts["time"] = steps["time"].array[counts["step"].to_numpy()]
    table = counts.join(places, on="row")[["step", "time", *places, "posts", "authors"]]
    return table.assign(authors=np.nan) if model.is_shared else table


def time_steps(model: Selection) -> pd.DataFrame:
    """One row a step: the positions (`first, last`) and the starts (`time, last_time`) of its outer periods."""
    periods = model.fit.corpus.periods
    within = np.flatnonzero(periods_within(model, periods)[0])
    width = max(1, -(-len(within) // MOST_STEPS))
    first = within[::width]
    last = np.minimum(first + width - 1, within.max(initial=0))
    return pd.DataFrame(
        {"first": first, "last": last, "time": periods.starts[first], "last_time": periods.starts[last]}
    )


def drivers_of(model: Selection) -> list[str]:
    """The drivers that can be compared: none, or at least two."""
    present = (model.has_authors, model.has_places, model.has_times)
    drivers = [driver for driver, has in zip(DRIVERS, present, strict=True) if has]
    return drivers if model.settings.kind == "stbtm" and len(drivers) > 1 else []


def topic_drivers(model: Selection) -> pd.DataFrame:
    """Whether authors, places or time drive each topic. It describes the whole fit, whatever the filter.

    Returns
    -------
    `topic, label`, and those of `people, places, time` that the data has. A value is the part of the topic's
    posts that the source drew, over that part for all topics together. A topic with no posts has none.
    The parts themselves are not given: the prior on the source switch holds the overall split in place.

    Example
    -------
    >>> model.topic_drivers()
    """
    drivers = drivers_of(model)
    if not drivers:
        raise InputError(
            "What a topic is tied to is known only to a space-time model, of posts with two of authors, places and "
            "times. Fit such a model."
        )
    drawn = pd.DataFrame(model.estimates.source_topic[:, model.topic_ids].T, columns=DRIVERS, dtype=float)
    drawn = drawn[drivers]
    overall = (drawn.sum() + 1) / (drawn.sum() + 1).sum()
    parts = (drawn + _POSTS_OF_PRIOR * overall).div(drawn.sum(axis=1) + _POSTS_OF_PRIOR, axis=0)
    return model.labelled().join((parts / overall)[drawn.any(axis=1)])


def _one_topic_a_place(model: Selection, mix: PlaceMix, column: np.ndarray) -> pd.DataFrame:
    cells = np.arange(len(column)), column
    return mix.places.assign(
        topic=model.topic_ids[column],
        share=mix.shares[cells],
        lift=mix.shares[cells] / mix.overall[column],
        topic_posts=mix.counts[cells],
    )


def place_sizes(
    model: Selection, *, level: str | None = None, grouping: Places | None = None
) -> pd.DataFrame:
    """`place, name, lat, lon, posts, authors, all_posts`, for each place with a post that has a topic."""
    return place_mix(model, "voices", level=level, grouping=grouping).places


def place_mix(
    model: Selection, estimate: str, *, level: str | None = None, grouping: Places | None = None
) -> PlaceMix:
    check_choice("estimate", estimate, ESTIMATES)
    if estimate == "theta" and (model.settings.kind != "stbtm" or level is not None or grouping is not None):
        raise InputError(
            f"Only a space-time model has an estimate for places (θ_l), and only for its own. {_COUNT_AUTHORS}"
        )
    return _mix_at(model, estimate, level) if grouping is None else _mix(model, estimate, grouping)


def local_authors(author_group: np.ndarray, place: np.ndarray, places: int) -> tuple[np.ndarray, np.ndarray]:
    """An author counts once in each place. Gives each post's local author, and each local author's place."""
    author, pairs = pd.factorize(author_group.astype(np.int64) * places + place)
    return author, pairs % max(places, 1)


@cached
def _mix_at(model: Selection, estimate: str, level: str | None) -> PlaceMix:
    return _mix(model, estimate, places_at(model.fit, level))


def _mix(model: Selection, estimate: str, grouping: Places) -> PlaceMix:
    posts, ids, size = model.counted, model.topic_ids, len(grouping.table)
    place = posts.of(grouping.of_post)
    counts, placed = posts.count_by_topic(place, size)[:, ids], place >= 0
    author, place_of_author = local_authors(posts.author_group[placed], place[placed], size)
    authors = np.bincount(place_of_author, minlength=size)
    if estimate == "voices":
        column = pd.Index(ids).get_indexer(posts.topic[placed])
        parts = (1 / np.bincount(author)[author], (author, column))
        votes = sparse.csr_array(parts, shape=(len(place_of_author), len(ids))).tocoo()
        shares, overall = _shares_of_votes(votes, place_of_author, size)
    elif estimate == "posts":
        overall = _normalised(counts.sum(axis=0))
        shares = _normalised(authors[:, None] * _normalised(counts) + _AUTHORS_OF_PRIOR * overall)
    else:
        shares = _normalised(model.estimates.place_topic[:, ids])
        overall = _normalised(counts.sum(axis=1) @ shares)
    table = grouping.table.assign(
        posts=counts.sum(axis=1),
        authors=np.nan if model.is_shared else authors,
        all_posts=np.bincount(model.posts.of(grouping.of_post) + 1, minlength=size + 1)[1:],
    )
    used, unknown = counts.any(axis=1), np.where(counts.any(axis=0), 0, np.nan)
    return PlaceMix(
        table[used].reset_index(drop=True), counts[used], shares[used] + unknown, overall + unknown
    )


def _shares_of_votes(
    votes: sparse.coo_array, place: np.ndarray, places: int
) -> tuple[np.ndarray, np.ndarray]:
    """From local authors by topics, and the place of each: the shares by place, and overall."""
    topics = votes.shape[1]
    overall = _normalised(np.bincount(votes.col, votes.data, topics))
    cell = place[votes.row] * topics + votes.col
    first, second = (each.reshape(-1, topics) for each in _two_largest(cell, votes.data, places * topics))
    # Shrinking alone would still let one vote multiply a rare topic's share, so a vote needs a seconder.
    unseconded = np.maximum(first - np.maximum(second, overall), 0)
    counted = np.bincount(cell, votes.data, places * topics).reshape(-1, topics) - unseconded
    prior = _AUTHORS_OF_PRIOR + unseconded.sum(axis=1, keepdims=True)
    return _normalised(counted + prior * overall), overall


def _two_largest(group: np.ndarray, values: np.ndarray, groups: int) -> tuple[np.ndarray, np.ndarray]:
    first, second = np.zeros(groups), np.zeros(groups)
    np.maximum.at(first, group, values)
    is_first = values == first[group]
    np.maximum.at(second, group[~is_first], values[~is_first])
    return first, np.where(np.bincount(group[is_first], minlength=groups) > 1, first, second)


def _normalised(weights: np.ndarray) -> np.ndarray:
    weights = weights.astype(float) + _TINY
    return weights / weights.sum(axis=-1, keepdims=True)
