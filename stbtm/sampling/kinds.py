"""The four models, as the parts of the data that each one sees."""

import numpy as np

from stbtm.corpus.observations import Observations, Sizes

KINDS = {"stbtm": "Space-time model", "blda": "B-LDA", "tlda": "Twitter-LDA", "lda": "LDA"}


def models_behavior(kind: str) -> bool:
    return kind in ("stbtm", "blda")


def seen_by(kind: str, posts: Observations, sizes: Sizes) -> tuple[Observations, Sizes]:
    """Hide what this kind does not model."""
    posts = posts._replace(tokens=posts.tokens.below(sizes.words), author=with_stand_in(posts.author, sizes))
    if kind != "stbtm":
        missing = np.full(posts.tokens.posts, -1, np.int32)
        posts = posts._replace(place=missing, period=missing)
    if not models_behavior(kind):
        posts = posts._replace(behavior=np.zeros_like(posts.behavior))
    return posts, sizes_seen_by(kind, sizes)


def sizes_seen_by(kind: str, sizes: Sizes) -> Sizes:
    sizes = sizes._replace(
        authors=sizes.authors + 1, behaviors=sizes.behaviors if models_behavior(kind) else 1
    )
    return sizes if kind == "stbtm" else sizes._replace(places=0, periods=0)


def with_stand_in(author: np.ndarray, sizes: Sizes) -> np.ndarray:
    """Posts without a known author get one stand-in, after the others."""
    return np.where(author < 0, sizes.authors, author)


def source_patterns(posts: Observations) -> np.ndarray:
    """Each post's row in `layout.AVAILABLE_SOURCES`."""
    return ((posts.place >= 0) + 2 * (posts.period >= 0)).astype(np.uint8)
