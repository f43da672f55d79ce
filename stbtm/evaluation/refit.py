"""A model's own settings, fitted again on some of its posts."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from stbtm.model.fitting import fit_batches
from stbtm.model.selection import Selection
from stbtm.progress import ProgressCallback, ignore_progress


def refit(
    model: Selection,
    keep: np.ndarray,
    *,
    locator: bool = True,
    threads: int | None = None,
    progress: ProgressCallback = ignore_progress,
) -> Selection:
    """Fit on the posts that the mask `keep` marks. Words, authors, places and repeats come from them alone.

    The place scheme, period and zone stay as the model resolved them, so that both fits measure alike.
    """
    model.fit.require_posts()
    places, periods = model.fit.corpus.places, model.fit.corpus.periods
    cleaning = replace(
        model.settings.corpus,
        places=places.scheme if (places.of_post[keep] >= 0).any() else "auto",
        period=periods.unit if model.has_times else "auto",
        timezone=periods.timezone,
    )
    settings = replace(model.settings, corpus=cleaning)
    return fit_batches(_kept_batches(model, keep), settings, threads, progress, locator=locator)


def _kept_batches(model: Selection, keep: np.ndarray) -> Iterator[pd.DataFrame]:
    start = 0
    for batch in model.posts.batches():
        kept = batch[keep[start : start + len(batch)]]
        start += len(batch)
        if len(kept):
            yield kept.reset_index(drop=True)
