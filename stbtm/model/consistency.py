"""Whether the parts of a saved model fit together. A checksum shows only that each is as it was written."""

import numpy as np

from stbtm.corpus.repeats import Status
from stbtm.corpus.tokens import Tokens
from stbtm.corpus.vectors import DIMENSIONS, EMBEDDING_PART
from stbtm.model.fit import Fit
from stbtm.model.settings import COUNTINGS
from stbtm.sampling.kinds import KINDS, models_behavior
from stbtm.sampling.layout import PATTERNS, SOURCES


def check_consistency(fit: Fit) -> None:
    """Raises ValueError. Compiled code follows these ids unchecked, so none may point outside its table."""
    corpus, topics, kind = fit.corpus, fit.settings.topics, fit.settings.kind
    sizes, posts = corpus.sizes, corpus.posts
    require_fitting(
        kind in KINDS and len(fit.store) == posts and 0 < sizes.words <= len(corpus.vocabulary.words),
        "manifest",
    )
    _check_tokens("tokens", corpus.tokens, posts, len(corpus.vocabulary.words))
    _check_tokens("targets", corpus.targets, posts, len(corpus.author_names) + len(corpus.other_handles))
    post, after, word = corpus.place_words
    require_fitting(
        post.shape == after.shape == word.shape == (len(post),)
        and within(post, 0, posts)
        and within(np.diff(post), 0, posts)
        and within(word, 0, len(corpus.vocabulary.words))
        and within(after, 0, 2**15)
        and bool((after <= corpus.tokens.lengths[post]).all()),
        "place words",
    )
    for name, ids, least, end in (
        ("authors", corpus.author, -1, sizes.authors),
        ("behaviors", corpus.behavior, 0, sizes.behaviors),
        ("places", corpus.places.of_post, -1, sizes.places),
        ("periods", corpus.periods.of_post, -1, sizes.periods),
        ("statuses", corpus.status, 0, len(Status)),
        ("topics", fit.post_topic, -1, topics),
    ):
        require_fitting(ids.shape == (posts,) and within(ids, least, end), name)
    for name, found, length, least in (
        ("groups of repeats", corpus.repeat_group, posts, -1),
        ("joined authors", corpus.joined_author, sizes.authors, 0),
    ):
        require_fitting(found is None or (found.shape == (length,) and within(found, least, length)), name)
    require_fitting(fit.settings.counting in COUNTINGS, "counting")
    require_fitting(
        corpus.time.shape == corpus.date_only.shape == fit.post_probability.shape == (posts,), "posts"
    )
    require_fitting(fit.author_table is None or len(fit.author_table) == sizes.authors, "table of authors")
    require_fitting(fit.word_scores.shape == (sizes.words, topics), "word scores")
    if vectors := corpus.vectors:
        own = vectors.own
        require_fitting(
            (vectors.words.shape, own.row.shape, own.table.shape[1:])
            == ((sizes.words, DIMENSIONS), (posts,), (DIMENSIONS,))
            and vectors.axes.shape == (len(vectors.centre), EMBEDDING_PART)
            and within(own.row, -1, len(own.table))
            and 0 <= vectors.in_graph <= len(own.table),
            "vectors",
        )
    shapes = estimate_shapes(fit, topics, bool(corpus.vectors))
    require_fitting(
        {name: table.shape for name, table in fit.estimates._asdict().items()} == shapes, "estimates"
    )


def estimate_shapes(fit: Fit, topics: int, has_meaning: bool) -> dict[str, tuple[int, ...]]:
    sizes, kind = fit.corpus.sizes, fit.settings.kind
    return {
        "word_topic": (sizes.words, topics),
        "behavior_topic": (sizes.behaviors if models_behavior(kind) else 1, topics),
        "user_topic": (sizes.authors + 1, topics),
        "place_topic": (sizes.places * (kind == "stbtm"), topics),
        "time_topic": (sizes.periods * (kind == "stbtm"), topics),
        "source_topic": (len(SOURCES), topics),
        "meaning_topic": (DIMENSIONS * has_meaning, topics),
        "least_likeness": (1,),
        "background": (sizes.words,),
        "word_switch": (2,),
        "source_switch": (PATTERNS, len(SOURCES)),
    }


def _check_tokens(name: str, tokens: Tokens, posts: int, end: int) -> None:
    offsets = tokens.offsets
    whole = offsets.shape == (posts + 1,) and offsets[0] == 0 and offsets[-1] == len(tokens.words)
    require_fitting(
        whole and within(tokens.lengths, 0, len(tokens.words) + 1) and within(tokens.words, 0, end), name
    )


def within(ids: np.ndarray, least: int, end: int) -> bool:
    return ids.dtype.kind == "i" and (ids.size == 0 or (least <= ids.min() and ids.max() < end))


def require_fitting(holds: bool, part: str) -> None:
    if not holds:
        raise ValueError(f"its {part} and its other parts do not fit together")
