"""Qu's grid search: the priors under which equation 40 does best on a development split."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from stbtm.cluster.connection import ClusterLike
from stbtm.cluster.executor import executor_for
from stbtm.evaluation.location_trial import Trial
from stbtm.evaluation.ranks import rank_metrics
from stbtm.evaluation.refit import refit
from stbtm.evaluation.stability import as_stage
from stbtm.model.fitting import fit_corpus
from stbtm.model.selection import Selection
from stbtm.progress import ProgressCallback

_DEFAULT = "default"
# 2.5 is Qiu's α for 20 topics, and 10 is Qiu's γ. The default γ grows with the corpus.
GRID = {"place": ("learn", 0.1, 2.5), "word": (0.01, 0.1), "source": (_DEFAULT, 10.0)}


def search_priors(
    model: Selection,
    learned: np.ndarray,
    tested: np.ndarray,
    threads: int | None,
    cluster: "ClusterLike | None",
    progress: ProgressCallback,
) -> tuple[Selection, pd.DataFrame]:
    """The model fitted under the best priors, and every point's scores on the rows `tested`, best first."""
    points = [dict(zip(GRID, values, strict=True)) for values in product(*GRID.values())]
    trial = Trial(model, refit(model, learned, locator=False, threads=threads, progress=progress), tested)
    scores = executor_for(cluster)(
        _score_point, (trial, points), range(len(points)), threads=threads, progress=progress
    )
    table = pd.DataFrame(points).astype("str").join(pd.DataFrame(scores))
    table = table.sort_values("mrr", ascending=False, kind="stable")
    report = as_stage(progress, "Fitting under the best priors")
    return _with_priors(model, points[table.index[0]], threads, report), table.reset_index(drop=True)


def _score_point(
    search: tuple[Trial, list[dict]], number: int, threads: int | None, progress: ProgressCallback
) -> dict[str, float]:
    trial, points = search
    report = as_stage(progress, f"Searching the priors, fit {number + 1} of {len(points)}")
    outcomes = trial.equation_40(_with_priors(trial.trained, points[number], threads, report))
    return rank_metrics(outcomes["rank"].to_numpy(), trial.places)


def _with_priors(model: Selection, point: dict, threads: int | None, progress: ProgressCallback) -> Selection:
    priors = {name: value for name, value in (model.settings.priors | point).items() if value != _DEFAULT}
    return fit_corpus(
        model.fit.corpus,
        model.posts,
        replace(model.settings, priors=priors),
        threads,
        progress,
        locator=False,
    )
