"""Topics placed on a plane, near those that use the same words."""

import numpy as np
import pandas as pd

from stbtm.model.matching import unit_roots
from stbtm.model.selection import Selection
from stbtm.topics.tables import topic_table

_STEPS = 200


def topic_map(model: Selection) -> pd.DataFrame:
    """`topics()` with `x, y`, and each topic's `nearest` other topic and its `similarity`, from 0 to 1.

    Only nearness on the map has a meaning. The axes have none.
    """
    roots = unit_roots(model, np.arange(model.fit.corpus.vocabulary.size))
    similarity = (roots.T @ roots).astype(float)
    np.fill_diagonal(similarity, 0)
    x, y = _lay_out(similarity).T
    nearest = model.topic_ids[(similarity - np.eye(len(similarity))).argmax(axis=1)]
    return topic_table(model).assign(x=x, y=y, nearest=nearest, similarity=similarity.max(axis=1))


def _lay_out(similarity: np.ndarray) -> np.ndarray:
    """Sammon's mapping of the similarities' ranks. Their values are so alike that they would draw a ring."""
    size = len(similarity)
    if size < 3:
        return np.column_stack([np.arange(size, dtype=float), np.zeros(size)])
    pairs = np.triu_indices(size, 1)
    wanted = np.zeros((size, size))
    wanted[pairs] = np.sqrt(pd.Series(-similarity[pairs]).rank(pct=True))
    wanted += wanted.T
    centring = np.eye(size) - 1 / size
    values, vectors = np.linalg.eigh(-centring @ wanted**2 @ centring / 2)
    points = vectors[:, [-1, -2]] * np.sqrt(np.abs(values[[-1, -2]]))
    weights = np.divide(1, wanted, out=np.zeros_like(wanted), where=wanted > 0)
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True, rcond=1e-10)
    for _ in range(_STEPS):
        offsets = points[:, None] - points
        distances = np.maximum(np.linalg.norm(offsets, axis=2, keepdims=True), 1e-9)
        points = inverse @ (offsets / distances).sum(axis=1)
    return points
