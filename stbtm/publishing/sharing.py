"""A model that can be handed on: its topics and counts, without what anyone wrote or who they are."""

from dataclasses import replace
from hashlib import blake2b
from pathlib import Path

import numpy as np
import pandas as pd

from stbtm.corpus.corpus import Corpus
from stbtm.corpus.places import Places, is_cell
from stbtm.corpus.tokens import Tokens, sum_rows
from stbtm.corpus.vectors import OwnVectors
from stbtm.corpus.vocabulary import Vocabulary
from stbtm.errors import InputError
from stbtm.model.cache import Cache, cached
from stbtm.model.edits import Edit, Edits
from stbtm.model.fit import Fit
from stbtm.model.labels import LabelFacts
from stbtm.model.post_store import PostRecorder, PostStore
from stbtm.model.posts import Posts
from stbtm.model.selection import AnyModel, Selection
from stbtm.model.summary import left_out_of
from stbtm.privacy.policy import Policy
from stbtm.privacy.pooling import pooled_places
from stbtm.privacy.words import LEAST_AUTHORS, is_public, public_phrases, without_handles
from stbtm.sampling.estimates import Estimates

_NEXT_TO_NOTHING = 1e-12  # the chances of a dropped topic; inference takes their logarithms


def shareable(model: AnyModel) -> AnyModel:
    """See `Model.shareable`. docs/reference/privacy.md lists what it keeps."""
    require_selected(model)
    fit, old, policy = model.fit, model.fit.corpus, Policy.for_publishing(model, True)
    posts = model.posts.where(model.posts.has_topic | ~model.posts.of(fit.has_topic))
    words, places = _public_words(model, posts, policy), public_places(model)
    place = posts.of(places.of_post)
    period = posts.period if fit.is_shared else _swapped_periods(posts, place)
    periods = np.arange(period[period >= 0].min(initial=len(old.periods.starts)), period.max() + 1)
    period = pd.Index(periods).get_indexer(period).astype(np.int32)

    # An exact probability is a fingerprint of the text, and the input's order often follows author or time.
    topic = np.where(posts.has_topic, posts.topic, -1).astype(np.int16)
    probability = posts.probability.round(1)
    order = np.lexsort((probability, posts.status, posts.behavior, topic, place, period))
    period, starts = period[order], old.periods.starts[periods]
    nothing, nobody = Tokens.from_lengths(np.zeros(len(posts), int), np.array([])), pd.Index([], dtype="str")
    corpus = Corpus(
        vocabulary=replace(
            old.vocabulary, words=pd.Index(old.vocabulary.words[words].tolist(), dtype="str"), size=len(words)
        ),
        tokens=nothing,
        author=np.full(len(posts), -1, np.int32),
        author_names=nobody,
        targets=nothing,
        other_handles=nobody,
        behavior=posts.behavior[order],
        behaviors=old.behaviors,
        time=np.append(starts.tz_convert(None).to_numpy("datetime64[us]"), np.datetime64("NaT", "us"))[
            period
        ],
        date_only=(period >= 0) & (old.periods.unit != "hour"),
        places=replace(places, of_post=place[order]),
        periods=replace(
            old.periods, starts=starts, of_post=period, unit=old.periods.unit if len(starts) else "none"
        ),
        status=posts.status[order],
        # A post's own vector would give its text away.
        vectors=fit.vectors
        and replace(
            fit.vectors,
            encoder=fit.vectors.encoder and Path(fit.vectors.encoder).name,
            words=fit.vectors.words[words],
            own=OwnVectors.none(len(posts)),
            in_graph=0,
            is_whole=False,
        ),
    )
    is_kept = np.isin(model.edits.into, model.topic_ids)
    estimates = _of_places_and_periods(fit.estimates, posts, place, len(places.table), periods)
    shared = Fit(
        fit_id=blake2b(f"shared {model.digest}".encode(), digest_size=16).hexdigest(),
        settings=replace(
            fit.settings,
            name=public_name(model),
            encoder=None,  # it may be a folder of the user's
            corpus=replace(fit.settings.corpus, stop_words=()),
            left_out=left_out_of(model, len(posts)),
            origins=tuple(origin.public() for origin in fit.settings.origins),
        ),
        corpus=corpus,
        store=_blank_posts(corpus),
        estimates=_of_words_and_topics(estimates, words, is_kept),
        run=fit.run,
        word_scores=fit.word_scores[words] * is_kept,
        post_topic=topic[order],
        post_probability=probability[order],
        cache=Cache(corpus.posts),
    )
    if facts := fit.part(LabelFacts):
        shared = shared.with_part(_public_label_facts(facts, fit, posts, corpus.vocabulary, is_kept, policy))
    return type(model)(shared, Edits(model.edits.topics, fixed=_present_edits(model, is_kept, policy)))


def require_selected(model: Selection) -> None:
    if len(model.counted) == 0:
        raise InputError("No counted post passes the filter, so there is nothing to publish. Widen it.")


def public_name(model: Selection) -> str:
    return Policy.for_publishing(model, True).redact(without_handles(model, model.settings.name))


@cached
def public_places(model: Selection) -> Places:
    """Pooled, along with every place that has a private name."""
    return pooled_places(model, has_private_name(model))


def has_private_name(model: Selection) -> np.ndarray:
    """For each of the model's places, whether its name holds a handle, an address or the like."""
    table = model.fit.corpus.places.table
    named = table["place"][~table["place"].map(is_cell).astype(bool)]
    shown = Policy.for_publishing(model, True).redact(pd.DataFrame({"name": named, "text": named}))
    # An account may be called after a town, so a handle without its @ counts only as an owner: "janedoe's flat".
    is_masked = (shown["name"] != named) | ((shown["text"] != named) & named.str.contains("['’]s"))
    return is_masked.reindex(table.index, fill_value=False).to_numpy(bool)


def _public_words(model: Selection, posts: Posts, policy: Policy) -> np.ndarray:
    fit = model.fit
    public = is_public(fit, posts, LEAST_AUTHORS)[: fit.corpus.vocabulary.size]
    if fit.is_shared and model.edits.hidden:  # it cannot count the authors of the posts that remain
        public &= model.word_scores[:, model.topic_ids].any(axis=1)
    words = pd.DataFrame({"word": fit.corpus.vocabulary.words[: len(public)]})[public]
    words = words[policy.redact(words)["word"] == words["word"]]
    if words.empty:
        raise InputError(
            f"No word of these posts is used by {LEAST_AUTHORS} authors, so their topics would give away what "
            "single people wrote. Fit or choose the posts of more authors."
        )
    return words.index.to_numpy()


def _public_label_facts(
    facts: LabelFacts, fit: Fit, posts: Posts, public: Vocabulary, is_kept: np.ndarray, policy: Policy
) -> LabelFacts:
    def are_public(phrase: str) -> bool:
        words = phrase.split()
        is_stop_word = fit.corpus.vocabulary.ids(words) < 0
        return bool(
            (public.ids(words) >= 0)[[0, -1]].all() and ((public.ids(words) >= 0) | is_stop_word).all()
        )

    table = facts.phrases[facts.phrases["topic"].isin(np.flatnonzero(is_kept))]
    table = table[policy.redact(table)["phrase"] == table["phrase"]]
    phrases = public_phrases(fit, posts, [*filter(are_public, table["phrase"].unique())])
    return LabelFacts(
        table[table["phrase"].isin(phrases)].reset_index(drop=True),
        tuple(word for word in facts.common if word in public.words),
        tuple(topic for topic in facts.mixed if topic in np.flatnonzero(is_kept)),
    )


def _present_edits(model: Selection, is_kept: np.ndarray, policy: Policy) -> tuple[Edit, ...]:
    """Their outcome, without their history."""
    into, labels = model.edits.into, policy.redact(model.labelled()).set_index("topic")["label"]
    edits = [Edit("drop", tuple(np.flatnonzero(~is_kept).tolist()))]
    edits += [Edit("split", step.topics) for step in model.edits.splits]  # for the report's Methods
    for topic in model.topic_ids.tolist():
        if parts := [part for part in np.flatnonzero(into == topic).tolist() if part != topic]:
            edits.append(Edit("merge", (topic, *parts)))
        if topic in model.edits.names:
            edits.append(Edit("rename", (topic,), labels[topic]))
    return tuple(edits)


def _swapped_periods(posts: Posts, place: np.ndarray) -> np.ndarray:
    """Each post's period. Where a place had few authors in a period, their posts trade periods with other such.

    Or to know that somebody posted there and then would be to know the topic. Posts trade only with others of
    their topic, behavior and status, so every count by period, and every count by place, stays as it is.
    """
    period = posts.period.copy()
    rows = np.flatnonzero((place >= 0) & (period >= 0))
    cell = place[rows].astype(np.int64) * (int(period.max()) + 1) + period[rows]
    rows = rows[pd.Series(posts.author[rows]).groupby(cell).transform("nunique") < LEAST_AUTHORS]

    def by_kind(rows: np.ndarray) -> np.ndarray:
        return rows[np.lexsort((posts.status[rows], posts.behavior[rows], posts.topic[rows]))]

    period[by_kind(rows)] = period[by_kind(np.random.default_rng(0).permutation(rows))]
    return period


def _of_places_and_periods(
    estimates: Estimates, posts: Posts, place: np.ndarray, places: int, periods: np.ndarray
) -> Estimates:
    """A pool has the mean θ of its posts' places, and a period without a shared post has the overall mix."""
    by_place, by_period = estimates.place_topic, estimates.time_topic
    if len(by_place):
        own = Tokens.from_lengths(posts.place >= 0, posts.place[posts.place >= 0]).counts(len(by_place))
        by_place = sum_rows(own, place, places) @ by_place
    if len(by_period):
        overall = estimates.source_topic.sum(axis=0) + 1
        by_period = np.where(np.isin(periods, posts.period)[:, None], by_period[periods], overall)
    return estimates._replace(
        place_topic=by_place, time_topic=by_period, user_topic=estimates.user_topic[-1:]
    )


def _of_words_and_topics(estimates: Estimates, words: np.ndarray, is_kept: np.ndarray) -> Estimates:
    def kept(table: np.ndarray, axis: int) -> np.ndarray:
        total = np.maximum((table * is_kept).sum(axis, keepdims=True), _NEXT_TO_NOTHING)
        return np.where(is_kept, table / total, _NEXT_TO_NOTHING).astype(np.float32)

    background = estimates.background[words]
    return estimates._replace(
        word_topic=kept(estimates.word_topic[words], 0),
        behavior_topic=kept(estimates.behavior_topic, 0),
        user_topic=kept(estimates.user_topic, 1),
        place_topic=kept(estimates.place_topic, 1),
        time_topic=kept(estimates.time_topic, 1),
        meaning_topic=estimates.meaning_topic * is_kept,
        source_topic=estimates.source_topic * is_kept,
        background=background / max(background.sum(), _NEXT_TO_NOTHING),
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
