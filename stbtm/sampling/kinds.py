"""The four models, as the parts of the data that each one sees."""

import numpy as np

from stbtm.corpus.observations import Observations, Sizes

KINDS = {"stbtm": "Space-time model", "blda": "B-LDA", "tlda": "Twitter-LDA", "lda": "LDA"}


def models_behavior(kind: str) -> bool:
    return kind in ("stbtm", "blda")


def seen_by(kind: str, posts: Observations, sizes: Sizes) -> tuple[Observations, Sizes]:
    """Hide what this kind does not model. Posts without a known author get one stand-in, after the others."""
    posts = posts._replace(
        tokens=posts.tokens.below(sizes.words), author=np.where(posts.author < 0, sizes.authors, posts.author)
    )
    sizes = sizes._replace(authors=sizes.authors + 1)
    if kind != "stbtm":
        missing = np.full(posts.tokens.posts, -1, np.int32)
        posts, sizes = posts._replace(place=missing, period=missing), sizes._replace(places=0, periods=0)
    if not models_behavior(kind):
        posts, sizes = posts._replace(behavior=np.zeros_like(posts.behavior)), sizes._replace(behaviors=1)
    return posts, sizes


def source_patterns(posts: Observations) -> np.ndarray:
    """Each post's row in `layout.AVAILABLE_SOURCES`."""
    return ((posts.place >= 0) + 2 * (posts.period >= 0)).astype(np.uint8)
