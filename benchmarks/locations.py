"""The locator against its baselines on `sandy`. docs/location-evaluation.md gives the method."""

import argparse
import os
from pathlib import Path
from typing import Any

import stbtm
from stbtm.evaluation import evaluate_locations
from stbtm.evaluation.location_tables import TABLES

RUNS: dict[str, dict[str, Any]] = {
    "author": {"split": "author", "folds": 5, "all_folds": True},
    "post": {"split": "post", "folds": 10},
    "time": {"split": "time", "folds": 5},
    "priors": {"split": "author", "folds": 5, "priors": True},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=list(RUNS))
    runs = parser.parse_args().runs
    model = stbtm.fit(Path(os.environ["STBTM_DATA"]) / "sandy" / "posts.csv.gz", places="h3:6", seed=0)
    for run in runs:
        scores = evaluate_locations(model, seed=0, **RUNS[run])
        by_fold = (1 / scores.outcomes["rank"]).groupby([scores.outcomes["fold"], scores.outcomes["method"]])
        tables = {name: getattr(scores, name) for name in TABLES} | {"MRR by fold": by_fold.mean().unstack()}
        for name, table in tables.items():
            if len(table):
                print(f"\n{run}: {name}\n{table.to_string(float_format='{:.4g}'.format)}", flush=True)


if __name__ == "__main__":
    main()
