"""Holding the surest answers to what held-out posts bear out. Strong clues overlap, so their sum is too sure."""

import numpy as np
from scipy.special import log_softmax, softmax

from stbtm.model.blend import Examples

_SURE = 0.25  # lower probabilities hold as they are
_FLATTENING = 4
_CAUTIONS = np.linspace(0, 0.9, 46)
_USUAL_CAUTION, _ITS_SPREAD = 0.55, 0.08  # sure answers are rare, so a corpus may have few to learn from


def cautious(scores: np.ndarray, caution: np.ndarray) -> np.ndarray:
    """Log-probabilities. The top one loses its row's `caution` of what it has beyond `_SURE`.

    The answer is mixed with a flatter copy of itself, so the order of places stays.
    """
    logs = log_softmax(scores, axis=1)
    top = np.exp(logs.max(axis=1))
    lost = caution * (top - _SURE)
    rows = np.flatnonzero(lost > 0)
    flat = log_softmax(scores[rows] / _FLATTENING, axis=1)
    # With very few places, even the flatter copy is surer than that.
    room = np.maximum(top[rows] - np.exp(flat.max(axis=1)), lost[rows] * 1.001)
    share = (lost[rows] / room)[:, None]
    logs[rows] = np.logaddexp(logs[rows] + np.log1p(-share), flat + np.log(share))
    return logs


def fit_caution(parts: list[Examples], weights: dict[str, float]) -> float:
    """The caution under which the first choice is right as often as it claims to be."""
    if not parts:
        return _USUAL_CAUTION
    features, log_stands_for = map(np.concatenate, zip(*parts, strict=True))
    scores = features @ np.array(list(weights.values()), np.float32)
    first = scores.argmax(axis=1)
    top = softmax(scores + log_stands_for, axis=1)[np.arange(len(scores)), first]
    claimed = (top - _CAUTIONS[:, None] * np.maximum(top - _SURE, 0)).clip(1e-4, 1 - 1e-4)
    fit = np.log(np.where(first == 0, claimed, 1 - claimed)).sum(axis=1)
    return float(_CAUTIONS[np.argmax(fit - ((_CAUTIONS - _USUAL_CAUTION) / _ITS_SPREAD) ** 2 / 2)])
