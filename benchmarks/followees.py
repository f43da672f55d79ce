"""Followee recommendation on `congress`, and its speed among 100,000 synthetic authors.

STBTM_DATA=... python benchmarks/followees.py [congress] [speed]
"""

import os
import resource
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import stbtm
from stbtm.evaluation import evaluate_followees


def congress() -> None:
    folder = Path(os.environ["STBTM_DATA"]) / "congress"
    scores = evaluate_followees(stbtm.fit(folder / "posts.csv.gz"), folder / "follows.csv")
    print(f"K = {scores.neighbours}; behavior-driven users: {scores.beta['behavior_driven'].mean():.0%}")
    for table in ("methods", "by_neighbours", "kappa", "behavior_driven", "few_followees"):
        print(table, getattr(scores, table).round(3).to_string(index=False), sep="\n")
    print(scores.tests.query("method in ['best', 'combined', 'blda']").to_string(index=False))


def speed(authors: int = 100_000, followees: int = 30) -> None:
    """Two in three follows go to a neighbour, and the others to accounts of Zipf popularity."""
    random = np.random.default_rng(0)
    names = pd.array([f"author{number}" for number in range(authors)], "str")
    words = np.array(["".join(letters) for letters in random.choice(list("bdfgklmnprst"), (500, 6))])
    texts = [" ".join(each) for each in random.choice(words, (authors, 6))]
    model = stbtm.fit(pd.DataFrame({"user": names, "text": texts}), sweeps=10)
    follower = np.arange(authors).repeat(followees)
    near, famous = (
        follower + random.integers(-100, 100, len(follower)),
        authors ** random.random(len(follower)),
    )
    followee = np.where(random.random(len(follower)) < 2 / 3, near, famous.astype(int)) % authors
    started = time.perf_counter()
    model = model.with_follows(pd.DataFrame({"follower": names[follower], "followee": names[followee]}))
    print(f"with_follows: {time.perf_counter() - started:.0f} s for {len(follower):,} edges")
    seconds = []
    for user in names[:: authors // 40]:
        started = time.perf_counter()
        model.recommend(user)
        seconds.append(time.perf_counter() - started)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"recommend: median {np.median(seconds) * 1000:.0f} ms; peak memory {peak:.1f} GB")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["congress", "speed"]:
        {"congress": congress, "speed": speed}[name]()
