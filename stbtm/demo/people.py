"""The synthetic authors: where they live, what they care about and whom they follow."""

from typing import NamedTuple

import numpy as np

from stbtm.demo.recipe import Recipe

RETWEET, REPLY = 1, 2  # positions in a topic's behaviors
FOLLOW_BACK = 0.3
BEHAVIOR_DRIVEN = 0.15  # the share of authors who follow for how others write, not for what


class People(NamedTuple):
    handles: np.ndarray
    city: np.ndarray
    activity: np.ndarray  # sums to one
    interests: np.ndarray  # author × topic; rows sum to one over the everyday topics
    habits: np.ndarray  # author × behavior; multiplies a topic's odds
    behavior_driven: np.ndarray
    follows: np.ndarray  # follower × followee, boolean


def draw_rows(weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each row, a column drawn in proportion to its weight."""
    cumulative = weights.cumsum(axis=1)
    return (cumulative <= rng.random((len(weights), 1)) * cumulative[:, -1:]).sum(axis=1)


def make_people(recipe: Recipe, rng: np.random.Generator) -> People:
    count = recipe.authors
    mascots = rng.choice(recipe.mascots.split("|"), count)
    handles = np.array([f"demo_{mascot}_{number:03}" for number, mascot in enumerate(mascots)])
    sizes = recipe.cities["size"].to_numpy()
    city = np.searchsorted(sizes.cumsum(), np.arange(count) * sizes.sum() / count, side="right")
    activity = rng.lognormal(0, 0.6, count)
    everyday = np.array([topic.source == "author" for topic in recipe.topics])
    interests = np.zeros((count, len(everyday)))
    interests[:, everyday] = rng.dirichlet(np.full(everyday.sum(), 0.2), count)
    habits = rng.lognormal(0, 0.5, (count, len(recipe.topics[0].behaviors)))
    behavior_driven = rng.random(count) < BEHAVIOR_DRIVEN
    follows = _make_follows(city, interests, habits, behavior_driven, rng)
    return People(handles, city, activity / activity.sum(), interests, habits, behavior_driven, follows)


def _make_follows(
    city: np.ndarray,
    interests: np.ndarray,
    habits: np.ndarray,
    behavior_driven: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    count = len(city)
    direction = interests / np.linalg.norm(interests, axis=1, keepdims=True)
    shared_interest = 0.03 + (direction @ direction.T) ** 3
    # Behavior-driven followers seek out either keen retweeters or keen repliers.
    sought = rng.choice([RETWEET, REPLY], count)
    keenness = (habits / habits.sum(axis=1, keepdims=True)).T[sought] ** 4
    appeal = np.where(behavior_driven[:, None], keenness, shared_interest)
    appeal *= np.where(city[:, None] == city, 10, 1) * rng.lognormal(0, 0.9, count)
    np.fill_diagonal(appeal, 0)
    # The first to finish an exponential race are a weighted sample without replacement.
    rank = (-appeal / rng.exponential(size=appeal.shape)).argsort(axis=1).argsort(axis=1)
    follows = rank < rng.integers(8, 35, (count, 1))
    return follows | (follows.T & (rng.random(follows.shape) < FOLLOW_BACK))


def draw_friends(
    people: People, author: np.ndarray, topic: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """For each post, someone its author follows: most likely one who shares its topic or its city."""
    friend = np.empty_like(author)
    for person in np.unique(author):
        posts = np.flatnonzero(author == person)
        followed = np.flatnonzero(people.follows[person])
        interest = people.interests[followed][:, topic[posts]].T
        closeness = 0.02 + interest + 0.2 * (people.city[followed] == people.city[person])
        friend[posts] = followed[draw_rows(closeness, rng)]
    return friend
