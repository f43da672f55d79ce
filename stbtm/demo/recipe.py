"""The demo's recipe, read from data/demo.

In its text patterns, `(a|b)` picks one alternative and `{name}` inserts another pattern.
"""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cache
from typing import NamedTuple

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


class Slot(NamedTuple):
    name: str


class Choice(NamedTuple):
    alternatives: list[list["str | Slot | Choice"]]


def expand(pattern: str, slots: Mapping[str, str], random: Callable[[], float]) -> str:
    """One text that the pattern allows. `random` draws from [0, 1)."""
    pieces: list[str] = []

    def write(part: Slot | Choice) -> None:
        options = (_parse(slots[part.name]) if isinstance(part, Slot) else part).alternatives
        for inner in options[int(random() * len(options))]:
            if isinstance(inner, str):
                pieces.append(inner)
            else:
                write(inner)

    write(_parse(pattern))
    return "".join(pieces)


@cache
def _parse(pattern: str) -> Choice:
    return _parse_choice(iter(re.findall(r"[(|)]|\{\w+\}|[^(|){]+", pattern)))


def _parse_choice(tokens: Iterator[str]) -> Choice:
    alternatives: list[list[str | Slot | Choice]] = [[]]
    for token in tokens:
        if token == ")":
            break
        if token == "|":
            alternatives.append([])
        elif token == "(":
            alternatives[-1].append(_parse_choice(tokens))
        else:
            alternatives[-1].append(Slot(token[1:-1]) if token.startswith("{") else token)
    return Choice(alternatives)
