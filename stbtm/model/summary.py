"""A model's facts at a glance."""

from typing import Any

import numpy as np

from stbtm.corpus.repeats import REASONS, Status
from stbtm.model.selection import Selection
from stbtm.sampling.layout import SOURCES


def summarize(model: Selection) -> dict[str, Any]:
    corpus, settings, run = model.fit.corpus, model.settings, model.fit.run
    by_status = [np.count_nonzero(corpus.status == status.value) for status in Status]
    by_source = model.estimates.source_topic.sum(axis=1, dtype=float)
    return {
        "name": settings.name,
        "synthetic": settings.synthetic,
        "kind": settings.kind,
        "preset": settings.preset,
        "topics": len(model.topic_ids),
        "seed": settings.seed,
        "posts": corpus.posts,
        "left_out": dict(settings.left_out),
        "fitted_posts": int(by_status[Status.FITTED]),
        "set_aside": {reason: int(by_status[status]) for status, reason in REASONS.items()},
        "authors": len(corpus.author_names),
        "places": len(corpus.places.table),
        "place_scheme": corpus.places.scheme,
        "periods": len(corpus.periods.starts),
        "period": corpus.periods.unit,
        "timezone": corpus.periods.timezone,
        "off_timeline": corpus.off_timeline,
        "vocabulary": corpus.vocabulary.size,
        "tokens": run.tokens,
        "sweeps": run.sweeps,
        "converged": run.converged,
        "priors": run.priors._asdict(),
        "sources": dict(zip(SOURCES, (by_source / by_source.sum()).tolist(), strict=True)),
    }
