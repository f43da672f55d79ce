"""The recipe → synthetic authors, their topics and times, and their posts, with the truth that was planted."""

import random
import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from stbtm.demo.recipe import Recipe, Topic, expand, read_recipe
from stbtm.reading import BEHAVIORS

RETWEET, REPLY = 1, 2  # positions in a topic's behaviors
FOLLOW_BACK = 0.3
BEHAVIOR_DRIVEN = 0.15  # the share of authors who follow for how others write, not for what

CANDIDATES = 8  # moments proposed for each post of an event, of which the local hour keeps one

SCATTER_DEGREES = 0.012  # how far posts lie from their city's centre
_SENTENCE_START = re.compile(r"(?:^|(?<=[.!?] ))[a-z]")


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


def make_schedule(recipe: Recipe, people: People, rng: np.random.Generator) -> pd.DataFrame:
    """One row a post, in order of time: `author` and `topic` (positions) and `time`."""
    start = pd.Timestamp(recipe.start, tz="UTC")
    # One offset a city is enough: no clock changes within the recipe's dates.
    offsets = [start.tz_convert(zone).utcoffset() / pd.Timedelta(hours=1) for zone in recipe.cities["zone"]]
    utc_offset = np.array(offsets)[people.city]
    parts = [_routine_posts(recipe, people, utc_offset, rng)]
    for position, topic in enumerate(recipe.topics):
        if topic.source == "time":
            begins = (pd.Timestamp(topic.start) - start) / pd.Timedelta(hours=1)
            parts.append(_event_posts(recipe, topic, begins, people, utc_offset, rng).assign(topic=position))
    schedule = pd.concat(parts).sort_values("hours", ignore_index=True)
    seconds = (schedule.pop("hours") * 3600).astype("int64")
    return schedule.assign(time=(start + pd.to_timedelta(seconds, unit="s")).dt.as_unit("us"))


def _routine_posts(
    recipe: Recipe, people: People, utc_offset: np.ndarray, rng: np.random.Generator
) -> pd.DataFrame:
    count = recipe.routine_posts
    author = rng.choice(recipe.authors, count, p=people.activity)
    local_topics = np.array(
        [
            [topic.source == "place" and city in topic.cities for topic in recipe.topics]
            for city in recipe.cities["name"]
        ]
    )
    is_local = rng.random((count, 1)) < recipe.local_share
    topic = draw_rows(np.where(is_local, local_topics[people.city[author]], people.interests[author]), rng)
    rhythms = np.array([_rhythm(recipe, planted) for planted in recipe.topics])
    local_hour = draw_rows(rhythms[topic], rng) + rng.random(count)
    hours = 24 * rng.integers(recipe.days, size=count) + (local_hour - utc_offset[author]) % 24
    return pd.DataFrame({"author": author, "topic": topic, "hours": hours})


def _event_posts(
    recipe: Recipe,
    event: Topic,
    begins: float,
    people: People,
    utc_offset: np.ndarray,
    rng: np.random.Generator,
) -> pd.DataFrame:
    names = recipe.cities["name"]
    reached = names.isin(list(event.cities) or names).to_numpy()
    keenness = people.activity * reached[people.city]
    count = CANDIDATES * event.posts
    author = rng.choice(recipe.authors, count, p=keenness / keenness.sum())
    hours = begins + event.hours * rng.beta(1.3, 3, count)  # a quick rise and a slow fall
    awake = _rhythm(recipe, event)[((hours + utc_offset[author]) % 24).astype(int)]
    kept = rng.choice(count, event.posts, replace=False, p=awake / awake.sum())
    return pd.DataFrame({"author": author[kept], "hours": hours[kept]})


def _rhythm(recipe: Recipe, topic: Topic) -> np.ndarray:
    """The weight of each local hour for a topic."""
    rhythm = np.array(recipe.rhythm)
    if topic.hour is None:
        return rhythm
    return rhythm * np.exp(1.2 * np.cos(2 * np.pi * (np.arange(24) - topic.hour) / 24))


@dataclass(frozen=True)
class Demo:
    posts: pd.DataFrame  # the columns of read_posts
    follows: pd.DataFrame  # follower, followee
    truth: pd.DataFrame  # topic, city: one row for each post
    topics: pd.DataFrame  # topic, source, words, cities (empty: everywhere)
    events: pd.DataFrame  # topic, start, end, cities
    cities: pd.DataFrame  # name, lat, lon, zone
    authors: pd.DataFrame  # user, city, interest (the main one), behavior_driven


def generate(seed: int = 0) -> Demo:
    """The synthetic demo. One seed always gives the same corpus."""
    recipe = read_recipe()
    rng = np.random.default_rng(seed)
    people = make_people(recipe, rng)
    plan = make_schedule(recipe, people, rng)
    author, topic = plan["author"].to_numpy(), plan["topic"].to_numpy()
    odds = np.array([planted.behaviors for planted in recipe.topics])
    plan["behavior"] = draw_rows(odds[topic] * people.habits[author], rng)
    plan["friend"] = people.handles[draw_friends(people, author, topic, rng)]
    plan["city"] = people.city[author]
    city = recipe.cities.iloc[plan["city"]].reset_index(drop=True)
    posts = pd.DataFrame(
        {
            "id": (plan.index + 1).astype("str"),
            "user": people.handles[author],
            "time": plan["time"],
            "text": _write_texts(recipe, plan, random.Random(seed)),
            "behavior": pd.Categorical.from_codes(plan["behavior"], list(BEHAVIORS)),
            "lat": rng.normal(city["lat"], SCATTER_DEGREES).round(5),
            "lon": rng.normal(city["lon"], SCATTER_DEGREES).round(5),
            "place": city["name"],
        }
    )
    follower, followee = people.follows.nonzero()
    topics = pd.DataFrame(
        [(planted.name, planted.source, planted.words, list(planted.cities)) for planted in recipe.topics],
        columns=["topic", "source", "words", "cities"],
    )
    return Demo(
        posts=posts,
        follows=pd.DataFrame({"follower": people.handles[follower], "followee": people.handles[followee]}),
        truth=pd.DataFrame({"topic": topics["topic"].to_numpy()[topic], "city": city["name"]}),
        topics=topics,
        events=_events(recipe),
        cities=recipe.cities[["name", "lat", "lon", "zone"]],
        authors=_authors(recipe, people),
    )


def _write_texts(recipe: Recipe, plan: pd.DataFrame, rng: random.Random) -> list[str]:
    names, areas = recipe.cities["name"].tolist(), recipe.cities["areas"].tolist()
    slots = dict(recipe.chatter)
    texts = []
    columns = (plan[column].tolist() for column in ("topic", "city", "behavior", "friend"))
    for position, city, behavior, friend in zip(*columns, strict=True):
        topic = recipe.topics[position]
        slots["first"], slots["second"] = rng.sample(topic.says, 2)
        slots.update(tag=topic.tags, area=areas[city], spot=topic.cities.get(names[city], ""), friend=friend)
        text = expand(slots[BEHAVIORS[behavior]], slots, rng.random)
        texts.append(_SENTENCE_START.sub(lambda letter: letter[0].upper(), text))
    return texts


def _events(recipe: Recipe) -> pd.DataFrame:
    events = [topic for topic in recipe.topics if topic.source == "time"]
    start = pd.to_datetime([event.start for event in events], utc=True)
    return pd.DataFrame(
        {
            "topic": [event.name for event in events],
            "start": start,
            "end": start + pd.to_timedelta([event.hours for event in events], unit="h"),
            "cities": [list(event.cities) for event in events],
        }
    )


def _authors(recipe: Recipe, people: People) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "user": people.handles,
            "city": recipe.cities["name"].to_numpy()[people.city],
            "interest": [recipe.topics[main].name for main in people.interests.argmax(axis=1)],
            "behavior_driven": people.behavior_driven,
        }
    )
