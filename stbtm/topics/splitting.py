"""Dividing one topic into several, by the model's own sampler on that topic's posts."""

from dataclasses import replace

import numpy as np

from stbtm.corpus.blocks import LocalWords
from stbtm.corpus.observations import Observations
from stbtm.corpus.repeats import Status
from stbtm.corpus.tokens import sum_rows
from stbtm.corpus.vectors import UNIT, OwnVectors, Vectors, as_whole, unit_rows, word_weights
from stbtm.errors import InputError
from stbtm.model.fit import Fit
from stbtm.model.fitting import priors_for
from stbtm.model.inference import Inference
from stbtm.model.labels import LabelFacts, with_facts_of
from stbtm.model.selection import AnyModel, Selection
from stbtm.model.settings import MOST_TOPICS, check_whole
from stbtm.model.splits import Columns, Split, topic_tables, with_columns, with_posts, with_split
from stbtm.model.word_scores import score_words
from stbtm.progress import Progress, ProgressCallback, ignore_progress
from stbtm.sampling.estimates import Estimates

MOST_PARTS = 20
_POSTS_OF_A_PART = 10
_NEXT_TO_NOTHING = 1e-12  # the chances of an emptied topic; inference takes their logarithms


def split(
    model: AnyModel, topic: int, into: int = 2, progress: ProgressCallback = ignore_progress
) -> AnyModel:
    """Divide a topic's posts into several topics, whatever the filter. The other topics stay as they are.

    Parameters
    ----------
    topic
        A topic's id.
    into
        How many parts, from 2 to 20. It takes ten different posts for each.
    progress
        As in `stbtm.fit`.

    Returns
    -------
    A new model. The largest part keeps the id, and the others get new ids after the last. Each is labelled by
    its own words. `undo` takes the split back.

    Example
    -------
    >>> model.split(0, into=2).topics()
    """
    rows = posts_to_split(model, topic, into)
    fit, corpus, topic, into = model.fit, model.fit.corpus, int(topic), int(into)
    posts = corpus.observations.take(rows)
    own = fit.vectors.own.take(rows) if fit.vectors else None
    estimates = _sampled(fit, rows, posts, into, progress)

    progress(Progress("Giving each post its part"))
    words = fit.vectors.words if fit.vectors else None
    part, chance = Inference(fit.settings.kind, estimates, corpus.sizes, words).likeliest(posts, own)
    is_fitted = corpus.status[rows] == Status.FITTED.value
    if not np.bincount(part[is_fitted], minlength=into).all():
        raise InputError(
            f"The posts of topic {topic} are too alike to make {into} parts." + " Try fewer." * (into > 2)
        )
    by_size = np.argsort(-np.bincount(part[~corpus.is_repeat[rows]], minlength=into), kind="stable")
    estimates, part = estimates.with_topics(by_size), np.argsort(by_size)[part]

    members, last = np.flatnonzero(model.edits.into == topic).tolist(), fit.settings.topics
    made = Split(
        members=members,
        ids=[topic, *range(last, last + into - 1)],
        estimates=estimates,
        rows=rows,
        post_topic=fit.post_topic[rows],
        post_probability=fit.post_probability[rows],
        columns={name: table[:, members] for name, table in topic_tables(fit).items()},
        labels=fit.part(LabelFacts),
    )
    columns = _columns(model, made, rows[is_fitted], part[is_fitted])
    new = with_columns(_with_members_emptied(fit, made, columns), last + into - 1, made.ids, columns)
    new = with_posts(new, rows, np.array(made.ids)[part], model.unfiltered().posts.probability[rows] * chance)
    progress(Progress("Finding the parts' words"))
    return replace(model, fit=_with_words(with_split(new, made), made), edits=model.edits.then(made.step))


def posts_to_split(model: Selection, topic: int, into: int) -> np.ndarray:
    """Their rows. Raises InputError where no such split can be tried."""
    fit, corpus = model.fit, model.fit.corpus
    fit.require_posts()
    topic, into = model.check_topic(topic), check_whole("into", into, 2, MOST_PARTS)
    if fit.settings.topics + into - 1 > MOST_TOPICS:
        raise InputError(f"A model has room for {MOST_TOPICS:,} topics, and this split would pass that.")
    rows = np.flatnonzero(fit.has_topic & (model.edits.into == topic)[fit.post_topic])
    fitted = rows[corpus.status[rows] == Status.FITTED.value]
    usable = np.count_nonzero(corpus.tokens.take(fitted).below(corpus.sizes.words).lengths)
    if usable < _POSTS_OF_A_PART * into:
        raise InputError(
            f"Topic {topic} has too few posts to split: {into} parts need {_POSTS_OF_A_PART * into} different "
            f"posts with words, and it has {usable:,}."
        )
    return rows


def _sampled(
    fit: Fit, rows: np.ndarray, posts: Observations, into: int, progress: ProgressCallback
) -> Estimates:
    from stbtm.sampling.loop import sample  # opening a saved model needs no numba

    settings, fitted = fit.settings, fit.corpus.status[rows] == Status.FITTED.value
    vectors = fit.vectors and _differences(fit, fit.vectors, rows, into)
    return sample(
        posts,
        fit.corpus.sizes,
        kind=settings.kind,
        topics=into,
        schedule=settings.schedule,
        priors=priors_for(settings, vectors),
        seed=settings.seed,
        fitted=fitted,
        vectors=vectors,
        progress=progress,
    )[0]


def _differences(fit: Fit, vectors: Vectors, rows: np.ndarray, into: int) -> Vectors | None:
    """The vectors of those posts, less the direction that they share. None where too few have their own.

    The parts' directions then lie at right angles to that one, so they weigh any post's whole vector alike.
    """
    row = vectors.own.row[rows]
    used = np.unique(row[row >= 0])
    if (in_graph := int(np.count_nonzero(used < vectors.in_graph))) < into:
        return None
    shared = unit_rows(vectors.own.table[used].sum(axis=0, dtype=float))

    def across(table: np.ndarray) -> np.ndarray:
        return as_whole((table - np.outer(np.einsum("ij,j->i", table, shared), shared)) / UNIT)

    row = np.where(row >= 0, np.searchsorted(used, row), -1).astype(np.int32)
    own = OwnVectors(row, across(vectors.own.table[used]))
    return replace(vectors, words=across(vectors.words), own=own, in_graph=in_graph)


def _columns(model: Selection, made: Split, rows: np.ndarray, part: np.ndarray) -> Columns:
    """The parts as topics among the others: the topic's own columns, shared out. `rows` are its fitted posts.

    The sampler's φ will not do, as it takes the words that the parts share for background.
    """
    fit, parts, count = model.fit, made.estimates, len(made.ids)
    whole = model.estimates.with_topics(np.array(made.ids[:1]))
    tokens = fit.corpus.tokens.take(rows).below(fit.corpus.sizes.words)
    uses = tokens.counts(fit.corpus.sizes.words)
    words = whole.word_topic * _shares(sum_rows(uses, part, count).toarray().T + fit.run.priors.word)
    meaning = np.zeros((0, count))
    if fit.vectors:
        own = fit.vectors.own.take(rows)
        weighted = uses.multiply((word_weights(tokens) * (own.row < 0))[:, None]).tocsr()
        by_words = sum_rows(weighted, part, count) @ fit.vectors.words.astype(float) / UNIT
        meaning = (by_words + sum_rows(own.table.astype(float), part[own.row >= 0], count)).T / UNIT
    return {
        "word_topic": words / words.sum(axis=0),
        "behavior_topic": parts.behavior_topic,
        "user_topic": whole.user_topic * parts.user_topic,
        "place_topic": whole.place_topic * parts.place_topic,
        "time_topic": whole.time_topic * parts.time_topic,
        "source_topic": whole.source_topic * _shares(parts.source_topic + _NEXT_TO_NOTHING),
        "meaning_topic": meaning,
        "word_scores": np.zeros_like(words),
    }


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=1, keepdims=True)


def _with_members_emptied(fit: Fit, made: Split, parts: Columns) -> Fit:
    """Topics that were merged into this one stay merged into its largest part, and add nothing to it."""
    empty = {name: np.zeros((len(table), 1)) for name, table in parts.items()}
    empty |= {name: empty[name] + _NEXT_TO_NOTHING for name in ("user_topic", "place_topic", "time_topic")}
    empty |= {name: parts[name][:, :1] for name in ("word_topic", "behavior_topic")}
    return with_columns(fit, fit.settings.topics, made.members, empty)


def _with_words(fit: Fit, made: Split) -> Fit:
    """The parts' words are scored against all topics, whose own scores and labels stay."""
    words, scores = LocalWords(fit.corpus.tokens), fit.word_scores.copy()
    found = score_words(fit.corpus, words, fit.settings.kind, fit.estimates, fit.post_topic)
    scores[:, made.ids] = found[:, made.ids]
    return with_facts_of(replace(fit, word_scores=scores), made.members + made.ids)
