"""Blending features into one ranking of places or accounts: a softmax whose weights are fitted by Newton's method."""

from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

_LIKELY, _OTHERS = 32, 16  # candidates that stand for all in one example
_PULL_TO_START = 3.0
_STEPS = 25
_SETTLED = 1e-2


class Examples(NamedTuple):
    features: np.ndarray  # examples by candidates by features; the true candidate comes first
    log_stands_for: np.ndarray  # examples by candidates


def blend(features: dict[str, np.ndarray], weights: dict[str, float]) -> np.ndarray:
    scores = np.zeros(np.broadcast_shapes(*(feature.shape for feature in features.values())), np.float32)
    for name, feature in features.items():
        scores += weights[name] * feature
    return scores


def make_examples(
    features: dict[str, np.ndarray],
    weights: dict[str, float],
    truth: np.ndarray,
    random: np.random.Generator,
    query: np.ndarray | None = None,
    excluded: np.ndarray | None = None,
) -> Examples:
    """Keep the true candidate, the likeliest under `weights`, and a sample that stands for the rest.

    `query` is each truth's row of the features, where queries have several. `excluded` marks who is no rival.
    """
    every, example = blend(features, weights), np.arange(len(truth))[:, None]
    query = example[:, 0] if query is None else query
    scores = (every if excluded is None else np.where(excluded, -np.inf, every))[query]
    scores[example[:, 0], truth] = np.inf
    order = np.argsort(-scores, axis=1)
    rest = order.shape[1] - _LIKELY
    stands_for = np.ones(min(order.shape[1], _LIKELY + _OTHERS))
    if rest > _OTHERS:
        # Strata that widen down the ranking, as the chances thin out.
        edges = (
            _LIKELY + np.arange(_OTHERS + 1) + np.geomspace(1, rest - _OTHERS + 1, _OTHERS + 1).round() - 1
        )
        stands_for[_LIKELY:] = np.diff(edges)
        drawn = (edges[:-1] + random.random((len(truth), _OTHERS)) * np.diff(edges)).astype(int)
        order = np.hstack([order[:, :_LIKELY], order[example, drawn]])
    kept = [np.broadcast_to(features[name], every.shape)[query[:, None], order] for name in weights]
    log_stands_for = np.where(scores[example, order] > -np.inf, np.log(stands_for), -np.inf)
    return Examples(np.stack(kept, axis=-1), log_stands_for.astype(np.float32))


def fit_weights(parts: list[Examples], start: dict[str, float]) -> dict[str, float]:
    """Maximum likelihood, drawn toward `start` so that a small corpus keeps sensible weights.

    No weight is negative: features overlap, and one that corrects another would mislead where it stands alone.
    """
    from scipy.optimize import nnls  # slow to import, and needed only in a fit

    if not parts:
        return start
    features, log_stands_for = map(np.concatenate, zip(*parts, strict=True))
    first = np.array(list(start.values()))
    flat = features.reshape(-1, len(first))

    def assess(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = (flat @ weights.astype(np.float32)).reshape(features.shape[:2]) + log_stands_for
        logs = log_softmax(scores, axis=1)
        return _PULL_TO_START / 2 * np.sum((weights - first) ** 2) - logs[:, 0].sum(dtype=float), np.exp(logs)

    weights, (loss, chances) = first, assess(first)
    for _ in range(_STEPS):
        expected = (chances[:, None, :] @ features)[:, 0]
        slope = (expected - features[:, 0]).sum(axis=0, dtype=float) + _PULL_TO_START * (weights - first)
        spread = ((features - expected[:, None]) * np.sqrt(chances)[:, :, None]).reshape(flat.shape)
        root = np.linalg.cholesky(spread.T @ spread + _PULL_TO_START * np.eye(len(first)), upper=True)
        step = weights - nnls(root, root @ weights - np.linalg.solve(root.T, slope))[0]
        while step @ slope > _SETTLED and (trial := assess(weights - step))[0] > loss:
            step /= 2
        if step @ slope <= _SETTLED:
            break
        weights, (loss, chances) = weights - step, trial
    return dict(zip(start, weights.tolist(), strict=True))
