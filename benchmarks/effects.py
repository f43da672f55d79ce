"""How often a sham trait, given to authors at random, is flagged as an effect or as a difference in wording.

python benchmarks/effects.py MODEL ... [--draws 100]
"""

import argparse

import numpy as np
import pandas as pd
from scipy import stats

import stbtm
from stbtm.comparing.effects import effects
from stbtm.comparing.wording import wording

# The authors drawn (None for all), and how many of them get the trait (None for half).
DESIGNS = {"all, half": (None, None), "all, 10": (None, 10), "40, half": (40, None), "12, half": (12, None)}
LEAST_POSTS = 5  # of an author who is drawn into a small group


def with_sham(model, random, drawn=None, marked=None):
    """The model with the authors' column `sham`, "yes" or "no"."""
    posts = np.bincount(model.counted.author + 1)[1:]
    order = random.permutation(np.flatnonzero(posts))
    if drawn or marked:
        active = order[posts[order] >= LEAST_POSTS][: drawn or marked]
        order = active if drawn else np.append(active, np.setdiff1d(order, active))
    sham = np.where(np.arange(len(order)) < (marked or len(order) // 2), "yes", "no")
    return model.with_authors(pd.DataFrame({"user": model.fit.corpus.author_names[order], "sham": sham}))


def unclustered(model):
    """Each topic's p-value from least squares that takes posts as independent."""
    yes, no = (model.where(columns={"sham": value}).topic_posts[model.topic_ids] for value in ("yes", "no"))
    sides = [(side / side.sum(), side.sum()) for side in (yes, no)]
    summary = [part for share, n in sides for part in (share, np.sqrt(share * (1 - share) * n / (n - 1)), n)]
    return stats.ttest_ind_from_stats(*summary).pvalue


def flagged(model, draws, drawn=None, marked=None, seed=0):
    """The share of topics with p < 0.05, and of draws in which any corrected p-value is."""
    random, rows = np.random.default_rng(seed), []
    for _ in range(draws):
        sham = with_sham(model, random, drawn, marked)
        table = effects(sham, "sham").dropna(subset="p")
        words = wording(sham, {"columns": {"sham": "yes"}}, {"columns": {"sham": "no"}})
        plain = unclustered(sham)
        rows.append(
            {
                "topics": np.mean(table["p"] < 0.05),
                "without clustering": np.mean(plain[~np.isnan(plain)] < 0.05),
                "any topic, corrected": np.any(table["p_adjusted"] < 0.05),
                "any word, corrected": np.any(words["p_adjusted"] < 0.05),
            }
        )
    return pd.DataFrame(rows).mean()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--draws", type=int, default=100)
    options = parser.parse_args()
    for path in options.models:
        model = stbtm.load(path)
        table = pd.DataFrame({name: flagged(model, options.draws, *each) for name, each in DESIGNS.items()}).T
        print(f"{path}: {len(model.counted):,} posts, {len(np.unique(model.counted.author)):,} authors")
        print(table.to_string(float_format="{:.1%}".format), flush=True)
