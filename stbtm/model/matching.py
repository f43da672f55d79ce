"""Which topic of one fit is which of another."""

import numpy as np
import pandas as pd

from stbtm.model.selection import Selection
from stbtm.model.splits import Splits


def match_topics(first: Selection, second: Selection) -> pd.DataFrame:
    """`topic, match, similarity`, one to one, for as many of the first's topics as the second has.

    The similarity, from 0 to 1, is the cosine of the square roots of φ over the words that both fits have.
    """
    from scipy.optimize import linear_sum_assignment  # slow to import

    ours, theirs = (
        model.fit.corpus.vocabulary.words[: model.fit.corpus.vocabulary.size] for model in (first, second)
    )
    their_ids = theirs.get_indexer(ours)
    similarity = unit_roots(first, np.flatnonzero(their_ids >= 0)).T @ unit_roots(
        second, their_ids[their_ids >= 0]
    )
    splits = first.fit.part(Splits)
    held = np.flatnonzero(~np.isin(first.topic_ids, splits.emptied if splits else []))
    rows, columns = linear_sum_assignment(similarity[held], maximize=True)
    rows = held[rows]
    matches = {"topic": first.topic_ids[rows], "match": second.topic_ids[columns]}
    return pd.DataFrame(matches).assign(similarity=similarity[rows, columns].astype(float))


def unit_roots(model: Selection, words: np.ndarray) -> np.ndarray:
    roots = np.sqrt(model.estimates.word_topic[np.ix_(words, model.topic_ids)])
    return roots / np.maximum(np.linalg.norm(roots, axis=0), 1e-12)
