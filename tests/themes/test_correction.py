"""The intervals of a check, against slow twins and in a small simulation."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import binom, binomtest

from stbtm.themes.correction import Stratum, Tally, estimates, labels_for_width, share_of

MANY = 10**7


@pytest.mark.parametrize("yes", [0, 3, 20])
def test_precision_has_wilsons_interval(yes):
    precision = estimates(Tally(Stratum(MANY, 20, yes), Stratum(MANY, 20, 1))).precision
    assert precision[1:] == pytest.approx(binomtest(yes, 20).proportion_ci(method="wilson"), abs=1e-5)


@pytest.mark.parametrize(("right", "missed"), [(7, 4), (10, 0), (0, 0), (2, 45)])
def test_the_score_test_just_rejects_the_ends_of_the_interval(right, missed):
    _, *ends = share_of(Tally(Stratum(MANY, 10, right), Stratum(4 * MANY, 50, missed)))
    yes, labelled = np.array([[right], [missed]]), np.array([[10], [50]])
    for share in filter(None, ends):
        first = np.linspace(max(0, 5 * share - 4), min(1, 5 * share), 100_000)[1:-1]
        rates = np.array([first, (5 * share - first) / 4])
        likeliest = rates[:, [binom.logpmf(yes, labelled, rates).sum(axis=0).argmax()]]
        pearson = ((yes - labelled * likeliest) ** 2 / (labelled * likeliest * (1 - likeliest))).sum()
        assert pearson == pytest.approx(3.841, abs=0.01)


def test_every_small_tally_gives_ordered_figures():
    strata = [
        Stratum(posts, n, yes)
        for posts in (0, 1, 3, 49, MANY)
        for n in range(min(posts, 3) + 1)
        for yes in range(n + 1)
    ]
    for members, others in product(strata, repeat=2):
        for value, low, high in estimates(Tally(members, others)):
            assert np.isnan(low) or 0 <= low <= value <= high <= 1


def test_a_narrower_interval_needs_more_labels():
    tally = Tally(Stratum(1000, 10, 8), Stratum(9000, 90, 2))
    needed = [labels_for_width(tally, width) for width in (0.2, 0.05, 0.02, 1e-6)]
    assert 0 == needed[0] < needed[1] < needed[2] < needed[3] == 9900


@pytest.mark.parametrize("cells", [(7600, 400, 600, 1400), (8000, 500, 1000, 500), (760, 40, 60, 140)])
def test_intervals_hold_the_truth_and_are_narrower_than_those_of_the_labels_alone(cells):
    neither, missed, wrong, found = cells
    truth = [found / (found + wrong), found / (found + missed), (found + missed) / sum(cells)]
    samples = np.random.default_rng(0).multivariate_hypergeometric(cells, 200, 1000)
    tallies = (
        Tally(Stratum(found + wrong, c + d, d), Stratum(neither + missed, a + b, b))
        for a, b, c, d in samples.tolist()
    )
    _, low, high = np.moveaxis(np.array([*map(estimates, tallies)]), 2, 0)
    assert ((low <= truth) & (truth <= high)).mean(axis=0) == pytest.approx([0.95] * 3, abs=0.02)
    alone = binomtest(round(200 * truth[2]), 200).proportion_ci(method="wilson")
    assert (high - low)[:, 2].mean() < alone.high - alone.low
