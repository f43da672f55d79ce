"""A model's facts at a glance."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stbtm.corpus.repeats import REASONS, Status
from stbtm.meaning.embedding import OWN
from stbtm.model.cache import cached
from stbtm.model.selection import Selection
from stbtm.model.settings import Origin
from stbtm.sampling.layout import SOURCES


def summarize(model: Selection) -> dict[str, Any]:
    """The model's sizes and settings.

    Returns
    -------
    A mapping. `posts, counted_posts, fit_no_topic, fitted_posts, set_aside, authors, places, periods` and
    `off_timeline` describe the posts that pass the filter. `all_posts, left_out, vocabulary, tokens, sweeps,
    priors` and `sources` describe the whole fit. `filtered` says whether there is a filter, and `shared` whether
    this is a shared copy, whose `authors` is None. `encoder` is None where the topics go by words alone, and
    `encoder_note` says why, or what else is to be known of the encoder. `words_note` says if the Japanese
    dictionary is or was missing. `counting` is "fitted" or "all".
    `origin` is None unless this is a refit. Then it has the `model` that the posts came from, the `filter` in
    words, and that model's own `origin`.

    Example
    -------
    >>> model.where(behaviors="reply").info["posts"]
    """
    corpus, settings, run = model.fit.corpus, model.settings, model.fit.run
    by_status, authors, places, periods, off_timeline, unfit = _counts(model)
    vectors = model.fit.vectors
    by_source = model.estimates.source_topic.sum(axis=1, dtype=float)
    return {
        "name": settings.name,
        "origin": _nested(settings.origins),
        "synthetic": settings.synthetic,
        "shared": model.is_shared,
        "filtered": bool(model.filters),
        "kind": settings.kind,
        "encoder": (vectors.encoder or OWN) if vectors else None,
        "encoder_note": corpus.encoder_note,
        "words_note": corpus.vocabulary.note,
        "preset": settings.preset,
        "topics": len(model.topic_ids),
        "seed": settings.seed,
        "posts": len(model.posts),
        "counted_posts": int(model.topic_posts.sum()),
        "counting": settings.counting,
        "fit_no_topic": unfit,
        "all_posts": corpus.posts,
        "left_out": dict(settings.left_out),
        "fitted_posts": by_status[Status.FITTED],
        "set_aside": {reason: by_status[status] for status, reason in REASONS.items()},
        "authors": None if model.is_shared else authors,
        "places": places,
        "place_scheme": corpus.places.scheme,
        "periods": periods,
        "period": corpus.periods.unit,
        "timezone": corpus.periods.timezone,
        "off_timeline": off_timeline,
        "vocabulary": corpus.vocabulary.size,
        "tokens": run.tokens,
        "sweeps": run.sweeps,
        "converged": run.converged,
        "priors": run.priors._asdict(),
        "sources": dict(zip(SOURCES, (by_source / max(by_source.sum(), 1e-30)).tolist(), strict=True)),
    }


def _nested(origins: Sequence[Origin]) -> dict[str, Any] | None:
    if not origins:
        return None
    return {"model": origins[-1].model, "filter": origins[-1].filter, "origin": _nested(origins[:-1])}


def origin_in_words(origins: Sequence[Origin]) -> list[str]:
    """A sentence for each refit, the latest first."""
    sentences: list[str] = []
    for origin in reversed(origins):
        whose = "That model's posts" if sentences else "The posts"
        parent = f"the model “{origin.model}”" if origin.model else "an earlier model"
        how = (
            f"were chosen from {parent}: its posts {origin.filter}"
            if origin.filter
            else f"are those of {parent}"
        )
        sentences.append(f"{whose} {how}.")
    return sentences


def left_out_of(model: Selection, kept: int) -> dict[str, int]:
    """`left_out` for a new model that has only so many of this one's posts."""
    left_out, reason = dict(model.settings.left_out), "outside the selection"
    if others := model.fit.corpus.posts - kept:
        left_out[reason] = left_out.get(reason, 0) + others
    return left_out


@cached
def _counts(model: Selection) -> tuple[list[int], int, int, int, int, int]:
    posts = model.posts
    authors, places = (np.count_nonzero(np.bincount(ids + 1)[1:]) for ids in (posts.author, posts.place))
    dated = posts.period[posts.period >= 0]
    return (
        [int(np.count_nonzero(posts.status == status.value)) for status in Status],
        int(authors),
        int(places),
        int(np.ptp(dated)) + 1 if len(dated) else 0,
        int(np.count_nonzero(~np.isnat(posts.time))) - len(dated),
        int(np.count_nonzero(~posts.of(model.fit.has_topic) & (posts.status != Status.NO_WORDS.value))),
    )
