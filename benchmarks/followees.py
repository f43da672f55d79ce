"""Followee recommendation on `congress`, by every method.

STBTM_DATA=... python benchmarks/followees.py
"""

import os
from pathlib import Path

import stbtm
from stbtm.evaluation import evaluate_followees


def main() -> None:
    folder = Path(os.environ["STBTM_DATA"]) / "congress"
    scores = evaluate_followees(stbtm.fit(folder / "posts.csv.gz"), folder / "follows.csv")
    print(f"K = {scores.neighbours}; behavior-driven users: {scores.beta['behavior_driven'].mean():.0%}")
    for table in ("methods", "by_neighbours", "kappa", "behavior_driven", "few_followees"):
        print(table, getattr(scores, table).round(3).to_string(index=False), sep="\n")
    print(scores.tests.query("method in ['best', 'combined', 'blda']").to_string(index=False))


if __name__ == "__main__":
    main()
