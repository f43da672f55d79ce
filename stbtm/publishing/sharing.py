"""A model that can be handed on: its topics and counts, without what anyone wrote or who they are."""

from dataclasses import replace
from hashlib import blake2b

import numpy as np
import pandas as pd

from stbtm.corpus.corpus import Corpus
from stbtm.corpus.tokens import Tokens
from stbtm.corpus.vocabulary import Vocabulary
from stbtm.errors import InputError
from stbtm.model.edits import Edit
from stbtm.model.post_store import PostRecorder, PostStore
from stbtm.model.selection import AnyModel, Selection
from stbtm.privacy.masker import Masker
from stbtm.privacy.pooling import LEAST_AUTHORS, people, with_pooled_places
from stbtm.privacy.words import authors_of_words, is_handle
from stbtm.sampling.estimates import Estimates


def shareable(model: AnyModel) -> AnyModel:
    """The model without texts, authors, exact times or small places. docs/publishing.md lists what it keeps."""
    if model.is_shared:
        return model
    base = with_pooled_places(model.unedited)
    old, words = base.corpus, _common_words(base)
    # An exact probability is a fingerprint of the text, and the input's order often follows author or time.
    probability = base.post_probability.round(1)
    period = _swapped_periods(base)
    order = np.lexsort((probability, old.status, old.behavior, base.post_topic, old.places.of_post, period))
    period, masker = period[order], Masker.of(model, keep_offensive=True)
    cleaning = replace(base.settings.corpus, stop_words=())
    starts = old.periods.starts.tz_convert(None).to_numpy("datetime64[us]")
    nothing, nobody = Tokens.from_lengths(np.zeros(old.posts, int), np.array([])), pd.Index([], dtype="str")
    corpus = Corpus(
        vocabulary=Vocabulary(pd.Index(old.vocabulary.words[words].tolist(), dtype="str"), len(words)),
        tokens=nothing,
        author=np.full(old.posts, -1, np.int32),
        author_names=nobody,
        targets=nothing,
        other_handles=nobody,
        behavior=old.behavior[order],
        behaviors=old.behaviors,
        time=np.append(starts, np.datetime64("NaT", "us"))[period],
        date_only=(period >= 0) & (old.periods.unit != "hour"),
        places=replace(old.places, of_post=old.places.of_post[order]),
        periods=replace(old.periods, of_post=period),
        status=old.status[order],
    )
    shared = type(model)(
        fit_id=blake2b(f"shared {model.fit.fit_id}".encode(), digest_size=16).hexdigest(),
        settings=replace(base.settings, name=masker.text(base.settings.name), corpus=cleaning),
        corpus=corpus,
        posts=_blank_posts(corpus),
        estimates=_of_words(base.estimates, words),
        run=base.run,
        word_scores=base.word_scores[words],
        post_topic=base.post_topic[order],
        post_probability=probability[order],
        locator=None,
    )
    # Names that were given and then changed are nobody else's business.
    edits = [edit for edit in model.edits if edit.action != "rename"]
    names = [Edit("rename", (topic,), masker.text(label)) for topic, label in model.edits.names.items()]
    return with_edits(shared, (*names, *edits)) if names or edits else shared


def _swapped_periods(model: Selection) -> np.ndarray:
    """Each post's period. Where a place had few authors in a period, their posts trade periods with other such.

    Or to know that somebody posted there and then would be to know the topic. Posts trade only with others of
    their topic, behavior and status, so every count by period, and every count by place, stays as it is.
    """
    corpus = model.fit.corpus
    place, period = corpus.places.of_post, corpus.periods.of_post.copy()
    rows = np.flatnonzero((place >= 0) & (period >= 0))
    cell = place[rows].astype(np.int64) * len(corpus.periods.starts) + period[rows]
    rows = rows[pd.Series(people(model)[rows]).groupby(cell).transform("nunique") < LEAST_AUTHORS]

    def by_kind(rows: np.ndarray) -> np.ndarray:
        return rows[np.lexsort((corpus.status[rows], corpus.behavior[rows], model.post_topic[rows]))]

    period[by_kind(rows)] = period[by_kind(np.random.default_rng(0).permutation(rows))]
    return period


def _common_words(model: Selection) -> np.ndarray:
    common = authors_of_words(model) >= LEAST_AUTHORS
    words = np.flatnonzero(common & ~is_handle(model)[: len(common)])
    if len(words) == 0:
        raise InputError(
            f"No word of this model is used by {LEAST_AUTHORS} authors, so its topics would give away what "
            "single people wrote. Fit the posts of more authors."
        )
    return words


def _of_words(estimates: Estimates, words: np.ndarray) -> Estimates:
    word_topic, background = estimates.word_topic[words], estimates.background[words]
    return estimates._replace(
        word_topic=word_topic / word_topic.sum(axis=0),
        background=background / max(background.sum(), np.finfo(np.float32).tiny),
        user_topic=estimates.user_topic[-1:].copy(),
    )


def _blank_posts(corpus: Corpus) -> PostStore:
    unknown = pd.Series(index=range(corpus.posts), dtype="str")
    posts = pd.DataFrame(
        {
            "id": unknown,
            "user": unknown,
            "time": pd.Series(corpus.time).dt.tz_localize("UTC"),
            "text": "",
            "behavior": pd.Categorical.from_codes(corpus.behavior, corpus.behaviors),
            "lat": np.nan,
            "lon": np.nan,
            "place": unknown,
            "targets": "",
        }
    )
    recorder = PostRecorder()
    list(recorder.record([posts]))
    return recorder.store
