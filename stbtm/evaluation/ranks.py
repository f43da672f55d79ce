"""Judging any ranker: where the right answers stand, and whether one ranker beats another."""

from typing import NamedTuple

import numpy as np
import scipy  # it loads `stats`, which is slow, on first use

CALIBRATION_BINS = 10


class Comparison(NamedTuple):
    effect: float  # the rank-biserial correlation: 1 if the first is always ahead, -1 if the second is
    p: float  # two-sided


def true_ranks(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """For each row of scores, the rank from 1 of its column `truth`. Ties share their mean rank.

    A truth of -1 is an answer that was not on offer. It ranks behind every column.
    """
    own = np.take_along_axis(scores, truth[:, None], axis=1)
    ranks = np.count_nonzero(scores > own, axis=1) + (np.count_nonzero(scores == own, axis=1) + 1) / 2
    return np.where(truth >= 0, ranks, scores.shape[1] + 1)


def rank_metrics(ranks: np.ndarray, candidates: np.ndarray | int) -> dict[str, float]:
    """The mean and the median are shares of the candidates, as in Qu's tables. A tie for first is no top-1 hit."""
    relative = np.minimum(ranks / candidates, 1)
    return {
        "mean_rank": float(relative.mean()),
        "median_rank": float(np.median(relative)),
        "mrr": float(np.mean(1 / ranks)),
        "top_1": float(np.mean(ranks == 1)),
    }


def hit_interval(hit: np.ndarray, author: np.ndarray) -> tuple[float, float]:
    """Wilson's 95% interval of the share of hits, for as many independent posts as these are worth.

    An author's posts are alike, so their worth follows from how much the authors differ.
    """
    share, group = float(hit.mean()), np.unique(author, return_inverse=True)[1]
    authors = int(group.max()) + 1
    variance = np.sum((np.bincount(group, hit - share) / len(hit)) ** 2) * authors / max(authors - 1, 1)
    worth = min(share * (1 - share) / variance, len(hit)) if variance > 0 and authors > 1 else authors
    size = max(round(worth), 1)
    low, high = scipy.stats.binomtest(round(share * size), size).proportion_ci(method="wilson")
    return min(float(low), share), max(float(high), share)


def paired_wilcoxon(first: np.ndarray, second: np.ndarray) -> Comparison:
    """The signed-rank test of two rankers' ranks for the same cases. Cases in which they agree are dropped."""
    lead = (second - first)[second != first]
    if len(lead) == 0:
        return Comparison(0.0, 1.0)
    weight = scipy.stats.rankdata(np.abs(lead))
    return Comparison(float(weight @ np.sign(lead) / weight.sum()), float(scipy.stats.wilcoxon(lead).pvalue))


def calibration_bins(probability: np.ndarray) -> np.ndarray:
    return np.minimum((probability * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)


def calibration_error(probability: np.ndarray, right: np.ndarray) -> float:
    """Expected calibration error: the gap between stated chance and hit rate, over bins of equal width."""
    return float(np.abs(np.bincount(calibration_bins(probability), probability - right)).sum() / len(right))
