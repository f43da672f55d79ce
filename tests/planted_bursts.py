"""Synthetic everyday posts, and things to plant in them."""

from functools import cache

import numpy as np
import pandas as pd
from made_up import THEMES, themed_posts

import stbtm

FIRST_DAY = pd.Timestamp("2024-03-01", tz="UTC")
QUAKE = [
    "tremor",
    "shaking",
    "epicenter",
    "aftershock",
    "magnitude",
    "rumble",
    "sirens",
    "rubble",
    "seismic",
    "faultline",
]
REGULARS = [f"author{number}" for number in range(60)]


def day(number):
    return FIRST_DAY + pd.Timedelta(days=number)


@cache
def everyday(seed=0):
    """Twenty days in which 60 authors each write about three posts a day."""
    return themed_posts(3600, words=3, seed=seed)


def planted(users, on_day, words=QUAKE, lead="earthquake", seed=0):
    """A post by each user in words of their own: `lead`, one of `words`, and one about snow."""
    random = np.random.default_rng([seed, on_day])
    texts = [f"{lead} {random.choice(words)} {random.choice(THEMES['snow'].split())}" for _ in users]
    times = day(on_day) + pd.to_timedelta(random.integers(86400, size=len(users)), unit="s")
    homes = everyday().groupby("user")[["lat", "lon"]].first().reindex(users).reset_index(drop=True)
    return homes.assign(user=users, time=times, text=texts, behavior="post")


def fitted(*parts, **options):
    posts = pd.concat(parts, ignore_index=True)
    return stbtm.fit(posts, topics=3, sweeps=30, timezone="UTC", **options)


def two_events():
    """An earthquake among the authors of one town on day 8, and an eclipse for everyone on day 14."""
    eclipse = planted(
        REGULARS, 14, ["corona", "totality", "shadow", "glasses", "darkness", "moon"], "eclipse"
    )
    return fitted(everyday(), planted(REGULARS[1::3], 8), eclipse)
