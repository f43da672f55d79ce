"""Who writes about which topic, and when."""

import numpy as np
import pandas as pd

from stbtm.demo.people import People, draw_rows
from stbtm.demo.recipe import Recipe, Topic

CANDIDATES = 8  # moments proposed for each post of an event, of which the local hour keeps one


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
