"""Does a topic come back when only the seed changes?"""

from dataclasses import replace

import pandas as pd

from stbtm.model.fitted import Fitted
from stbtm.model.fitting import fit_corpus
from stbtm.model.matching import match_topics
from stbtm.model.settings import check_whole
from stbtm.progress import Progress, ProgressCallback, ignore_progress

REFITS = 3


def topic_stability(
    model: Fitted,
    *,
    refits: int = REFITS,
    threads: int | None = None,
    progress: ProgressCallback = ignore_progress,
) -> pd.DataFrame:
    """`topic, stability` for the topics as fitted: the mean similarity to their matches under the next seeds."""
    model, refits = model.unedited, check_whole("refits", refits, 1)
    model.require_posts()
    matches = []
    for number in range(1, refits + 1):
        settings = replace(model.settings, seed=model.settings.seed + number)
        report = as_stage(progress, f"Fit {number} of {refits}")
        other = fit_corpus(model.corpus, model.posts, settings, threads, report, locator=False)
        matches.append(match_topics(model, other))
    return pd.concat(matches).groupby("topic", as_index=False).agg(stability=("similarity", "mean"))


def as_stage(progress: ProgressCallback, stage: str) -> ProgressCallback:
    """Reports one fit among several under a name of its own."""
    return lambda step: progress(Progress(stage, step.done, step.total))
