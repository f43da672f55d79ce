"""The outcome of every held-out post under every method → the tables that sum it up."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from stbtm.evaluation.ranks import (
    calibration_bins,
    calibration_error,
    hit_interval,
    paired_wilcoxon,
    rank_metrics,
)
from stbtm.roles import Role, with_roles

NEAR_KM = 161  # 100 miles, the usual mark in studies of geolocation
CONFIDENT_SHARES = (0.1, 0.2, 0.5, 0.8, 1.0)
TABLES = ("methods", "confidence", "tests", "calibration", "folds", "priors")
_TERMS = dict.fromkeys(("subset", "method", "against"), Role.PLAIN)


@dataclass(frozen=True)
class LocationScores:
    """docs/reference/measures.md describes the columns. Scores are means over the folds."""

    outcomes: pd.DataFrame  # a row for each held-out post and method
    folds: pd.DataFrame
    priors: pd.DataFrame  # empty without a search

    @cached_property
    def methods(self) -> pd.DataFrame:
        """Qu's Table 4, with an interval for `top_1`."""
        outcomes, by = self._by_subset(), ["subset", "method"]
        table, groups = _scores(outcomes, by), outcomes.groupby(by)
        margins = [_margins(groups.get_group(key)) for key in table[by].itertuples(index=False, name=None)]
        bounds = (table[["top_1"]].to_numpy() + margins).clip(0, 1)
        for at, name in enumerate(("top_1_low", "top_1_high")):
            table.insert(list(table).index("top_1") + 1 + at, name, bounds[:, at])
        return table

    @cached_property
    def confidence(self) -> pd.DataFrame:
        """Qu's Table 5: the scores of each method on the posts of which it is surest."""
        rated = self.outcomes.dropna(subset="confidence")
        turns = rated.groupby(["method", "fold"])["confidence"]
        surer = (turns.rank(method="first", ascending=False) - 1) / turns.transform("size")
        shares = [rated[surer < share].assign(surest=share) for share in CONFIDENT_SHARES]
        return _scores(pd.concat(shares), ["method", "surest"]).sort_values(
            ["method", "surest"], ignore_index=True
        )

    @cached_property
    def tests(self) -> pd.DataFrame:
        """An author's posts are not independent, so each test is also made on the authors' mean ranks."""
        by_post = self.outcomes.pivot(index=["author_group", "post"], columns="method", values="rank")
        by_author, rows = by_post.groupby(level="author_group").mean(), []
        for method in by_post.columns.intersection(["equation_40", "ours_text", "ours"]):
            for other in by_post.columns.drop(method):
                posts, authors = (
                    paired_wilcoxon(ranks[method].to_numpy(), ranks[other].to_numpy())
                    for ranks in (by_post, by_author)
                )
                rows.append((method, other, *posts, *authors))
        table = pd.DataFrame(rows, columns=["method", "against", "effect", "p", "author_effect", "author_p"])
        return with_roles(table, **_TERMS)

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """The top place's stated probability beside how often it is right, in bins, over all folds."""
        rated = self._by_subset().dropna(subset="probability")
        bins = rated.assign(bin=calibration_bins(rated["probability"].to_numpy()))
        table = bins.groupby(["subset", "method", "bin"]).agg(
            posts=("right", "size"),
            authors=("author_group", "nunique"),
            probability=("probability", "mean"),
            right=("right", "mean"),
        )
        return with_roles(table.reset_index().drop(columns="bin"), **_TERMS)

    def _by_subset(self) -> pd.DataFrame:
        every, check_in = self.outcomes, self.outcomes["check_in"]
        subsets = {"all": every, "no_check_ins": every[~check_in], "check_ins": every[check_in]}
        return pd.concat([rows.assign(subset=name) for name, rows in subsets.items()], ignore_index=True)


def _scores(outcomes: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    folds = pd.DataFrame(
        dict(zip(by, key, strict=False)) | _measures(rows)
        for key, rows in outcomes.groupby([*by, "fold"], sort=False)
    )
    groups = folds.astype({"method": outcomes["method"].dtype}).groupby(by, sort=False)
    return with_roles(groups.mean().assign(posts=groups["posts"].sum()).reset_index(), **_TERMS)


def _margins(rows: pd.DataFrame) -> np.ndarray:
    """From the share of hits to its bounds, over all folds together."""
    hit = (rows["rank"] == 1).to_numpy()
    return np.array(hit_interval(hit, rows["author_group"].to_numpy())) - hit.mean()


def _measures(rows: pd.DataFrame) -> dict[str, float]:
    km, probability = rows["km"].dropna(), rows["probability"].to_numpy()
    rated = not np.isnan(probability).any()
    return {
        "posts": len(rows),
        **rank_metrics(rows["rank"].to_numpy(), rows["places"].to_numpy()),
        "median_km": km.median(),
        f"within_{NEAR_KM}_km": (km <= NEAR_KM).mean(),
        "calibration_error": calibration_error(probability, rows["right"].to_numpy()) if rated else np.nan,
    }
