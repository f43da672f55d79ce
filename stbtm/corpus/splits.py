"""Which posts to hold out of a fit, so that it can be tested on them."""

import numpy as np

from stbtm.corpus.corpus import Corpus
from stbtm.errors import InputError

SPLITS = ("post", "author", "time")


def assign_folds(corpus: Corpus, by: str = "post", folds: int = 10, seed: int = 0) -> np.ndarray:
    """Each post's fold, from 0.

    By post and by author, each fold gets as many of those as the next, at random. By time, folds are equal
    runs of posts from the earliest on, and a post without a period gets -1. Whichever way, the last fold is
    the one to hold out alone.
    """
    if by not in SPLITS:
        raise InputError(f"split cannot be {by!r}. Use one of: {', '.join(SPLITS)}.")
    if by == "time":
        return _folds_by_time(corpus, folds)
    units, unit = np.unique(
        corpus.author_group if by == "author" else np.arange(corpus.posts), return_inverse=True
    )
    _check_enough(len(units), folds, f"{by}s")
    return (np.random.default_rng(seed).permutation(len(units)) % folds)[unit]


def _folds_by_time(corpus: Corpus, folds: int) -> np.ndarray:
    timed = np.flatnonzero(corpus.periods.of_post >= 0)
    _check_enough(len(timed), folds, "posts with a time")
    fold = np.full(corpus.posts, -1)
    fold[timed[np.argsort(corpus.time[timed], kind="stable")]] = np.arange(len(timed)) * folds // len(timed)
    return fold


def _check_enough(count: int, folds: int, things: str) -> None:
    if count < folds:
        raise InputError(
            f"{folds} folds need at least {folds} {things}, and there are {count}. "
            "Ask for fewer folds, or split another way."
        )
