"""The ranks of hidden followees → Qiu's Tables 4 to 6 and Figures 6 to 8."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from stbtm.evaluation.ranks import paired_wilcoxon
from stbtm.people.neighbours import behavior_index

NEIGHBOURS = range(1, 6)
PAPER_KINDS = ("blda", "lda", "tlda")
METHODS = ("best", "ease", "popularity", "combined", *PAPER_KINDS, "random")
TABLES = ("methods", "by_neighbours", "kappa", "behavior_driven", "tests", "cdr", "beta", "few_followees")


@dataclass(frozen=True)
class FolloweeScores:
    """`mrr` is the mean of 1 / rank. `paper_mrr` is Qiu's: the mean of 1 / a user's mean rank."""

    ranks: pd.DataFrame  # user, run, method, neighbours (0 for graph methods), rank, distance, followees
    few_ranks: pd.DataFrame
    tau: float
    accounts: pd.Index
    is_follow_list: bool

    @cached_property
    def by_neighbours(self) -> pd.DataFrame:
        """Table 4."""
        return _metrics(self.ranks[self.ranks["neighbours"] > 0], ["neighbours", "method"])

    @cached_property
    def kappa(self) -> pd.DataFrame:
        """Cohen's kappa between being below the median in D_knn per followee, and in mean rank."""
        paper = self.ranks[self.ranks["neighbours"] > 0]
        paper = paper.assign(distance=paper["distance"] / paper["followees"]).dropna(subset="distance")
        users = paper.groupby(["neighbours", "method", "user"])[["distance", "rank"]].mean()
        rows = [
            (*key, _kappa(*(each < each.median()).to_numpy().T)) for key, each in users.groupby(level=[0, 1])
        ]
        return pd.DataFrame(rows, columns=["neighbours", "method", "kappa"])

    @cached_property
    def neighbours(self) -> int:
        """The K with the highest kappa under B-LDA and LDA together."""
        kappa = self.kappa[self.kappa["method"] != "tlda"].groupby("neighbours")["kappa"].mean().dropna()
        return int(kappa.idxmax()) if len(kappa) else 1

    @cached_property
    def methods(self) -> pd.DataFrame:
        """Table 6, with ours and the baselines."""
        return _in_order(_metrics(self._chosen, ["method"]))

    @cached_property
    def behavior_driven(self) -> pd.DataFrame:
        """Table 5: the runs in which the user's β_K reaches τ."""
        return _in_order(_metrics(self._driven, ["method"]))

    @cached_property
    def few_followees(self) -> pd.DataFrame:
        """With the known followees cut to between one and four."""
        return _in_order(_metrics(self.few_ranks, ["method"]))

    @cached_property
    def beta(self) -> pd.DataFrame:
        """Figure 6: each user's β_K, as the mean over runs."""
        beta = self._beta.groupby("user").mean()
        table = pd.DataFrame({"user": self.accounts[beta.index], "beta": beta.to_numpy()})
        return table.assign(behavior_driven=table["beta"] >= self.tau)

    @cached_property
    def cdr(self) -> pd.DataFrame:
        """Figures 7 and 8: the `share` of users whose mean rank is at most `rank`."""
        steps = np.arange(1, np.ceil(self._chosen["rank"].max()) + 1, dtype=int)
        curves = [
            pd.DataFrame(
                {
                    "users": users,
                    "method": method,
                    "rank": steps,
                    "share": (mean[:, None] <= steps).mean(axis=0),
                }
            )
            for users, means in self._mean_ranks.items()
            for method in means
            for mean in [means[method].to_numpy()]
        ]
        return pd.concat(curves, ignore_index=True)

    @cached_property
    def tests(self) -> pd.DataFrame:
        """Wilcoxon's signed-rank test on users' mean ranks. A positive `effect` puts `method` ahead."""
        rows = [
            (users, first, second, *paired_wilcoxon(means[first].to_numpy(), means[second].to_numpy()))
            for users, means in self._mean_ranks.items()
            for first, second in combinations(METHODS, 2)
        ]
        return pd.DataFrame(rows, columns=["users", "method", "against", "effect", "p"])

    @cached_property
    def _paper(self) -> pd.DataFrame:
        at_k = self.ranks[self.ranks["neighbours"] == self.neighbours]
        return at_k.pivot(index=["user", "run"], columns="method", values=["rank", "distance"])

    @cached_property
    def _beta(self) -> pd.Series:
        distance = self._paper["distance"]
        return pd.Series(
            behavior_index(distance["lda"].to_numpy(), distance["blda"].to_numpy()), distance.index
        )

    @cached_property
    def _chosen(self) -> pd.DataFrame:
        """Every method at the chosen K, the combined one too."""
        ranks = self._paper["rank"]
        combined = ranks["blda"].where(self._beta >= self.tau, ranks["lda"]).rename("rank").reset_index()
        rest = self.ranks[self.ranks["neighbours"].isin([0, self.neighbours])]
        return pd.concat([rest, combined.assign(method="combined")], ignore_index=True)

    @cached_property
    def _driven(self) -> pd.DataFrame:
        return self._chosen.merge(self._beta.index[self._beta >= self.tau].to_frame(index=False))

    @cached_property
    def _mean_ranks(self) -> dict[str, pd.DataFrame]:
        groups = {"all": self._chosen, "behavior-driven": self._driven}
        return {
            name: ranks.pivot_table("rank", "user", "method") for name, ranks in groups.items() if len(ranks)
        }


def _metrics(ranks: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    users = ranks.assign(mrr=1 / ranks["rank"]).groupby([*by, "user"])[["rank", "mrr"]].mean()
    users["paper_mrr"] = 1 / users["rank"]
    table = users.groupby(by).mean().assign(users=users.groupby(by).size())
    return table.rename(columns={"rank": "mean_rank"}).reset_index()


def _in_order(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("method", key=lambda names: names.map(METHODS.index), ignore_index=True)


def _kappa(first: np.ndarray, second: np.ndarray) -> float:
    by_chance = first.mean() * second.mean() + (1 - first.mean()) * (1 - second.mean())
    return float((np.mean(first == second) - by_chance) / (1 - by_chance)) if by_chance < 1 else np.nan
