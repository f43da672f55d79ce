"""How often the intervals of a check hold the truth. docs/validation.md gives the results.

STBTM_DATA=FOLDER python benchmarks/checks.py [--samples 2000] [--sets synthetic airline]
"""

import argparse
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binomtest

import stbtm
from stbtm.themes.correction import Stratum, Tally, estimates

SHARES = (0.02, 0.05, 0.1, 0.2, 0.4)
LABELS = (50, 100, 200, 400)
SEPARATIONS = {"good": 3.0, "poor": 1.2}  # of the scores of the posts about a subject, in standard deviations
POSTS = 100_000
MEASURES = ["share", "precision", "recall"]

# A set's name, the subject's, and for each post: is it a member, is it about the subject, is it counted.
Case = tuple[str, str, np.ndarray, np.ndarray, np.ndarray]


def synthetic() -> Iterator[Case]:
    """The classifier takes a quarter too many posts, so its own share is wrong."""
    random = np.random.default_rng(0)
    for quality, separation in SEPARATIONS.items():
        for share in SHARES:
            truth = np.arange(POSTS) < share * POSTS
            score = random.standard_normal(POSTS) + separation * truth
            member = score > np.quantile(score, 1 - 1.25 * share)
            yield f"synthetic, {quality}", f"{share:.0%}", member, truth, np.ones(POSTS, bool)


def airline() -> Iterator[Case]:
    """Each reason for a complaint, against the topic that matches it best."""
    posts = pd.read_csv(Path(os.environ["STBTM_DATA"]) / "labelled" / "airline.csv.gz")
    found = stbtm.fit(posts.drop(columns="label"), topics=posts["label"].nunique(), seed=1).post_topics()
    counted, topic = found["counted"].to_numpy(bool), found["topic"].fillna(-1).to_numpy(int)
    both = pd.crosstab(posts["label"].to_numpy()[counted], topic[counted])
    overlap = both / np.add.outer(both.sum(axis=1).to_numpy(), both.sum().to_numpy())
    for reason, best in overlap.idxmax(axis=1).items():
        yield "airline", reason, topic == best, (posts["label"] == reason).to_numpy(), counted


@cache
def width_alone(yes: int, labelled: int, posts: int) -> float:
    """Wilson's interval, given the same credit for a finite number of posts."""
    low, high = binomtest(yes, labelled).proportion_ci(method="wilson")
    return (high - low) * np.sqrt((posts - labelled) / (posts - 1))


def simulate(case: Case, labels: int, samples: int, random: np.random.Generator) -> dict[str, float]:
    """Coverage, in percent of the samples that give an interval; `given` says how many give one of precision."""
    member, truth, counted = case[2:]
    cells = np.bincount(np.where(counted, 2 * member + truth, 4), minlength=5)
    neither, missed, wrong, found, _ = cells.tolist()
    posts = int(counted.sum())
    true = np.array([(found + missed) / posts, found / (found + wrong), found / (found + missed)])
    drawn = random.multivariate_hypergeometric(cells, labels, samples)
    drawn, times = np.unique(drawn, axis=0, return_counts=True)
    results, alone = [], []
    for no, overlooked, mistaken, right, _ in drawn.tolist():
        members = Stratum(found + wrong, right + mistaken, right)
        tally = Tally(members, Stratum(neither + missed, no + overlooked, overlooked))
        precision, recall, share = estimates(tally)
        results.append([share, precision, recall])
        alone.append(width_alone(right + overlooked, tally.labelled, posts))
    value, low, high = np.moveaxis(np.array(results), 2, 0)
    coverage = 100 * (times @ ((low <= true) & (true <= high))) / (times @ ~np.isnan(low))
    return {
        **{f"true {name}": 100 * each for name, each in zip(MEASURES, true, strict=True)},
        **dict(zip(MEASURES, coverage, strict=True)),
        "given": 100 * times @ ~np.isnan(low[:, 1]) / samples,
        "bias": 100 * (times @ value[:, 0] / samples - true[0]),
        "width": 100 * times @ (high - low)[:, 0] / samples,
        "of labels alone": times @ (high - low)[:, 0] / (times @ alone),
    }


def main() -> None:
    sets = {"synthetic": synthetic, "airline": airline}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=2000)
    parser.add_argument("--sets", nargs="+", choices=sets, default=list(sets))
    given, random = parser.parse_args(), np.random.default_rng(1)
    table = pd.DataFrame(
        {"set": case[0], "subject": case[1], "labels": labels} | simulate(case, labels, given.samples, random)
        for name in given.sets
        for case in sets[name]()
        for labels in LABELS
    )
    misses = {
        "under 93": table["share"] < 93,
        "over 97": table["share"] > 97,
        "wider": table["of labels alone"] >= 1,
    }
    table["misses"] = pd.DataFrame(misses).apply(lambda row: ", ".join(row.index[row]), axis=1)
    print(table.round(2).to_string(index=False))
    summary = table.groupby("set")[[*MEASURES, "of labels alone"]].agg(["min", "mean", "max"])
    print(summary.round(2).to_string())
    print(f"Of {len(table)} cells:", ", ".join(f"{cells.sum()} {name}" for name, cells in misses.items()))


if __name__ == "__main__":
    main()
