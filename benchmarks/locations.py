"""The locator against its baselines on `sandy` and `covid`. docs/validation.md gives the method."""

import argparse
import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import stbtm
from stbtm.evaluation import evaluate_locations
from stbtm.evaluation.location_tables import TABLES, LocationScores

PLACES = {"sandy": "h3:6", "covid": "auto"}
RUNS: dict[str, dict[str, Any]] = {
    "author": {"split": "author", "folds": 5},
    "all-authors": {"split": "author", "folds": 5, "all_folds": True},
    "post": {"split": "post", "folds": 10},
    "time": {"split": "time", "folds": 5},
    "priors": {"split": "author", "folds": 5, "priors": True},
}
RESAMPLES = 2000


def fair_ratio(outcomes: pd.DataFrame) -> pd.DataFrame:
    """A typed text's MRR over that of naive Bayes with handles, without check-ins. The interval resamples authors."""
    typed = outcomes[~outcomes["check_in"]]
    by_author = (1 / typed["rank"]).groupby([typed["author_group"], typed["method"]])
    rows, random = {}, np.random.default_rng(0)
    for each, table in {"post": by_author.sum(), "author": by_author.mean()}.items():
        sums = table.unstack()[["ours_text", "naive_bayes_handles"]].to_numpy()
        drawn = (random.choice(sums, len(sums)).sum(axis=0) for _ in range(RESAMPLES))
        low, high = np.quantile([ours / bayes for ours, bayes in drawn], [0.025, 0.975])
        rows[f"each {each} counts once"] = (sums[:, 0].sum() / sums[:, 1].sum(), low, high, len(sums))
    return pd.DataFrame.from_dict(rows, orient="index", columns=["ratio", "low", "high", "authors"])


def report(title: str, scores: LocationScores) -> None:
    typed = scores.outcomes[~scores.outcomes["check_in"]]
    by_fold = (1 / typed["rank"]).groupby([typed["fold"], typed["method"]]).mean().unstack()
    tables = {name: getattr(scores, name) for name in TABLES}
    tables |= {"MRR by fold, without check-ins": by_fold, "fair ratio": fair_ratio(scores.outcomes)}
    for name, table in tables.items():
        if len(table):
            print(f"\n{title}: {name}\n{table.to_string(float_format='{:.4g}'.format)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", choices=PLACES, default=list(PLACES))
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=["author"])
    options = parser.parse_args()
    for name in options.corpora:
        model = stbtm.fit(Path(os.environ["STBTM_DATA"]) / name / "posts.csv.gz", places=PLACES[name], seed=0)
        for run in options.runs:
            report(f"{name}, {run}", evaluate_locations(model, seed=0, **RUNS[run]))


if __name__ == "__main__":
    main()
