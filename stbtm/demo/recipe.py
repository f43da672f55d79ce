"""The demo's recipe, read from data/demo."""

import tomllib
from dataclasses import dataclass, field
from datetime import date, datetime

import pandas as pd

from stbtm.resources import DATA

RECIPE_FOLDER = DATA / "demo"


@dataclass(frozen=True)
class Topic:
    """A planted topic. topics.toml explains the fields."""

    name: str
    source: str
    behaviors: list[float]
    words: list[str]
    tags: str
    says: list[str]
    cities: dict[str, str] = field(default_factory=dict)
    hour: int | None = None
    start: datetime | None = None
    hours: int = 0
    posts: int = 0


@dataclass(frozen=True)
class Recipe:
    """world.toml explains the fields."""

    topics: list[Topic]
    cities: pd.DataFrame
    start: date
    days: int
    authors: int
    routine_posts: int
    local_share: float
    rhythm: list[float]
    mascots: str
    chatter: dict[str, str]


def read_recipe() -> Recipe:
    world, topics = (
        tomllib.loads((RECIPE_FOLDER / name).read_text(encoding="utf-8"))
        for name in ("world.toml", "topics.toml")
    )
    cities = pd.DataFrame(world.pop("cities"))
    return Recipe([Topic(name, **fields) for name, fields in topics.items()], cities, **world)
