"""How each topic is written about: posted, retweeted, replied to."""

import numpy as np
import pandas as pd
from scipy.special import entr

from stbtm.analysis.topics import labelled
from stbtm.corpus.tokens import sum_rows
from stbtm.errors import InputError
from stbtm.model.fitted import Fitted
from stbtm.model.settings import check_choice
from stbtm.reading import BEHAVIORS
from stbtm.sampling.kinds import models_behavior

_SMOOTHING = 0.01  # Qiu's δ


def behavior_table(model: Fitted, estimate: str = "posts") -> pd.DataFrame:
    """One row a topic: `topic, label`, the share of each behavior, and their `entropy` in nats.

    `estimate="posts"` counts every post, repeats too; `"psi"` is the sampler's ψ, from the fitted posts alone.
    """
    check_choice("estimate", estimate, ("posts", "psi"))
    if estimate == "posts":
        weights = behavior_counts(model) + _SMOOTHING
    elif models_behavior(model.settings.kind):
        weights = model.estimates.behavior_topic.astype(float)
    else:
        raise InputError(f'A model of kind "{model.settings.kind}" has no ψ. Use estimate="posts".')
    shares = (weights / weights.sum(axis=0))[:, model.topic_ids]
    columns = dict.fromkeys(BEHAVIORS, 0.0) | dict(zip(model.corpus.behaviors, shares, strict=True))
    return labelled(model, model.topic_ids).assign(**columns).assign(entropy=entr(shares).sum(axis=0))


def behavior_counts(model: Fitted) -> np.ndarray:
    """Behaviors by topic ids: Qiu's C(t, b), which counts posts, and under LDA words."""
    corpus = model.corpus
    if model.settings.kind != "lda":
        return model.count_by_topic(corpus.behavior, len(corpus.behaviors))
    lengths = corpus.tokens.below(corpus.vocabulary.size).lengths
    counts = np.zeros((len(corpus.behaviors), model.settings.topics))
    for rows, chances in model.inference.in_chunks(corpus.observations):
        counts += sum_rows(chances * lengths[rows, None], corpus.behavior[rows], len(counts))
    return counts
