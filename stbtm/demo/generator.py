"""The recipe → a synthetic corpus, with the truth that was planted in it."""

import random
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stbtm.demo.grammar import expand
from stbtm.demo.people import People, draw_friends, draw_rows, make_people
from stbtm.demo.recipe import Recipe, read_recipe
from stbtm.demo.schedule import make_schedule
from stbtm.reading import BEHAVIORS

SCATTER_DEGREES = 0.012  # how far posts lie from their city's centre
_SENTENCE_START = re.compile(r"(?:^|(?<=[.!?] ))[a-z]")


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
