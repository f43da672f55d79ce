"""Whether the parts of a saved model fit together. A checksum shows only that each is as it was written."""

import numpy as np

from stbtm.corpus.repeats import Status
from stbtm.corpus.tokens import Tokens
from stbtm.model.fitted import Fitted
from stbtm.model.locating.terms import TIMES_OF_WEEK
from stbtm.sampling.kinds import KINDS, models_behavior
from stbtm.sampling.layout import PATTERNS, SOURCES


def check_consistency(model: Fitted) -> None:
    """Raises ValueError. Compiled code follows these ids unchecked, so none may point outside its table."""
    corpus, topics, kind = model.corpus, model.settings.topics, model.settings.kind
    sizes, posts = corpus.sizes, corpus.posts
    _require(
        kind in KINDS and len(model.posts) == posts and 0 < sizes.words <= len(corpus.vocabulary.words),
        "manifest",
    )
    _check_tokens("tokens", corpus.tokens, posts, len(corpus.vocabulary.words))
    _check_tokens("targets", corpus.targets, posts, len(corpus.author_names) + len(corpus.other_handles))
    for name, ids, least, end in (
        ("authors", corpus.author, -1, sizes.authors),
        ("behaviors", corpus.behavior, 0, sizes.behaviors),
        ("places", corpus.places.of_post, -1, sizes.places),
        ("periods", corpus.periods.of_post, -1, sizes.periods),
        ("statuses", corpus.status, 0, len(Status)),
        ("topics", model.post_topic, -1, topics),
    ):
        _require(ids.shape == (posts,) and _within(ids, least, end), name)
    _require(corpus.time.shape == corpus.date_only.shape == model.post_probability.shape == (posts,), "posts")
    _require(model.author_table is None or len(model.author_table) == sizes.authors, "table of authors")
    _require(model.word_scores.shape == (sizes.words, topics), "word scores")
    shapes = {
        "word_topic": (sizes.words, topics),
        "behavior_topic": (sizes.behaviors if models_behavior(kind) else 1, topics),
        "user_topic": (sizes.authors + 1, topics),
        "place_topic": (sizes.places * (kind == "stbtm"), topics),
        "time_topic": (sizes.periods * (kind == "stbtm"), topics),
        "source_topic": (len(SOURCES), topics),
        "background": (sizes.words,),
        "word_switch": (2,),
        "source_switch": (PATTERNS, len(SOURCES)),
    }
    _require({name: table.shape for name, table in model.estimates._asdict().items()} == shapes, "estimates")
    if model.locator:
        evidence = model.locator.evidence
        _require(evidence.regions.shape[1:] == evidence.popularity.shape == (sizes.places,), "regions")
        _require(
            _within(evidence.regions, 0, sizes.places + 1) and _within(model.locator.held_out, 0, posts),
            "locator",
        )
        _require(evidence.ratios["time"].shape == (TIMES_OF_WEEK + sizes.periods, sizes.places), "locator")


def _check_tokens(name: str, tokens: Tokens, posts: int, end: int) -> None:
    offsets = tokens.offsets
    whole = offsets.shape == (posts + 1,) and offsets[0] == 0 and offsets[-1] == len(tokens.words)
    _require(
        whole and _within(tokens.lengths, 0, len(tokens.words) + 1) and _within(tokens.words, 0, end), name
    )


def _within(ids: np.ndarray, least: int, end: int) -> bool:
    return ids.dtype.kind == "i" and (ids.size == 0 or (least <= ids.min() and ids.max() < end))


def _require(holds: bool, part: str) -> None:
    if not holds:
        raise ValueError(f"its {part} and its other parts do not fit together")
