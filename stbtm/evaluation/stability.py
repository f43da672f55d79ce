"""Does a topic come back when only the seed changes?"""

from dataclasses import replace
from functools import partial

import pandas as pd

from stbtm.cluster.connection import ClusterLike
from stbtm.cluster.executor import executor_for
from stbtm.model.fitting import fit_corpus
from stbtm.model.matching import match_topics
from stbtm.model.selection import Selection
from stbtm.model.settings import check_whole
from stbtm.progress import Progress, ProgressCallback, ignore_progress

REFITS = 3


def topic_stability(
    model: Selection,
    *,
    refits: int = REFITS,
    threads: int | None = None,
    cluster: "ClusterLike | None" = None,
    progress: ProgressCallback = ignore_progress,
) -> pd.DataFrame:
    """`topic, stability` for the topics as fitted: the mean similarity to their matches under the next seeds."""
    refits = check_whole("refits", refits, 1)
    model.fit.require_posts()
    work, numbers = partial(_match_refit, refits), range(1, refits + 1)
    matches = executor_for(cluster)(work, model.fit.lean(), numbers, threads=threads, progress=progress)
    return pd.concat(matches).groupby("topic", as_index=False).agg(stability=("similarity", "mean"))


def _match_refit(
    refits: int, model: Selection, number: int, threads: int | None, progress: ProgressCallback
) -> pd.DataFrame:
    settings = replace(model.settings, seed=model.settings.seed + number)
    report = as_stage(progress, f"Fit {number} of {refits}")
    return match_topics(
        model, fit_corpus(model.fit.corpus, model.posts, settings, threads, report, locator=False)
    )


def as_stage(progress: ProgressCallback, stage: str) -> ProgressCallback:
    """Reports one fit among several under a name of its own."""
    return lambda step: progress(Progress(stage, step.done, step.total))
