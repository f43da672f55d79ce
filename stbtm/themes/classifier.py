"""How likely each post is to be about a theme, and which post to ask about next.

A description or a search marks some posts. A logistic regression on words and meaning learns what those have in
common, which gives each post its log odds at the start. A second one, on the labelled posts, corrects the first.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit
from threadpoolctl import threadpool_limits

from stbtm.corpus.corpus import arrow_text
from stbtm.corpus.repeats import Status, text_signatures
from stbtm.corpus.stop_words import ENGLISH as ENGLISH_STOP_WORDS
from stbtm.corpus.tokenizer import tokenize
from stbtm.corpus.tokens import Tokens
from stbtm.corpus.vectors import DIMENSIONS, EMBEDDING_PART, EMBEDDING_WEIGHT, UNIT, unit_rows, word_weights
from stbtm.meaning.embedding import meaningful_part
from stbtm.meaning.encoders import EncoderUnavailable, open_encoder
from stbtm.model.cache import cached
from stbtm.model.fit import Fit
from stbtm.model.search import matches
from stbtm.progress import ignore_progress

if TYPE_CHECKING:
    from stbtm.themes.theme import Theme

_POOL = 6_000  # posts that the start learns from: so many of the likeliest, and so many of the rest
_MOST_CANDIDATES = 20_000  # likewise, for the next post to label
_STEM, _ENDING = 4, 3  # letters that two forms of a word share at least, and differ in at most
_WEIGHT_OF_A_FORM = 0.8
_WEIGHT_OF_WORDS = 0.8  # beside the cosine of the embeddings
_BEST_POSTS, _BEST_PART = 10, 0.001
_SOFTNESS = 0.1  # of the bar that marks posts, as a part of its height
_SMALL_CORPUS, _GROWTH_OF_CHANCE = 10_000, 0.06  # among more posts, some are more alike by chance
_LOWEST_BAR = 0.55  # as a part of chance likeness
_KEPT_OF_THE_WORDS = 2  # in log odds, or a narrow theme dissolves in the broad subject around it
_EMBEDDING_UNIT = 4096


class _Bars(NamedTuple):
    """Of likeness to a description. The first two are parts of the best posts' likeness."""

    to_learn_from: float
    to_count: float
    chance: float


_BY_MEANING, _BY_WORDS = _Bars(0.65, 0.4, 0.28), _Bars(0.55, 0.25, 0.2)


class _Spreads(NamedTuple):
    """Of the normal priors of a regression's weights."""

    words: float
    embedding: float
    graph: float
    level: float
    start: float


_START_SPREADS = _Spreads(words=0.8, embedding=0.4, graph=0.3, level=10, start=0)
_LABEL_SPREADS = _Spreads(words=2.5, embedding=2, graph=0.8, level=1.5, start=0.3)


class Description(NamedTuple):
    """With what the encoder said of it, which holds in every fit by that encoder."""

    text: str
    embedding: tuple[int, ...] = ()


class _Weights(NamedTuple):
    words: np.ndarray
    vector: np.ndarray
    level: float = 0.0
    start: float = 0.0


def embed(fit: Fit, description: str | None) -> tuple[str | None, tuple[int, ...]]:
    """The fit's encoder and what it says of a description, if it is on this computer. Fetches nothing."""
    if not (description and fit.vectors and fit.vectors.encoder):
        return None, ()
    try:
        encoder = open_encoder(fit.vectors.encoder, None)
    except EncoderUnavailable:
        return None, ()
    [embedding] = unit_rows(encoder.encode([meaningful_part(description)], 1, ignore_progress, ""))
    return fit.vectors.encoder, tuple(np.rint(embedding * _EMBEDDING_UNIT).astype(int).tolist())


@cached
def theme_probability(fit: Fit, theme: "Theme") -> np.ndarray:
    """For each input post."""
    odds = _start(fit, _description(fit, theme), theme.search)
    if theme.labels or theme.examples:
        odds = _log_odds(fit, _taught(fit, theme), odds)
    probability = expit(odds).astype(np.float32)
    for row, label in theme.labels:
        probability[row] = label
    return probability


def next_to_label(fit: Fit, theme: "Theme", among_rows: np.ndarray, n: int) -> np.ndarray:
    """Up to `n` of those rows, the most instructive first. None has the words of another, or of a labelled post."""
    start = _start(fit, _description(fit, theme), theme.search)
    labelled = np.array([*dict(theme.labels)], np.int64)
    is_open = np.zeros(fit.corpus.posts, bool)
    is_open[among_rows] = True
    is_open[labelled] = False
    rows = _pool(np.flatnonzero(is_open), start, max(_MOST_CANDIDATES, n))[0]
    odds = _log_odds(fit, _taught(fit, theme), start, rows)
    rows = np.append(labelled, rows[np.argsort(np.abs(odds), kind="stable")])
    firsts = np.sort(np.unique(text_signatures(_words(fit).take(rows)), return_index=True)[1])
    return rows[firsts[firsts >= len(labelled)][:n]]


def _description(fit: Fit, theme: "Theme") -> Description | None:
    if not theme.description:
        return None
    return Description(theme.description, theme.embedding if theme.is_understood(fit) else ())


@cached
def _start(fit: Fit, description: Description | None, search: str | None) -> np.ndarray:
    """Each input post's log odds before any label."""
    fit.require_posts()
    fitted, nothing = _fitted(fit), np.zeros(fit.corpus.posts, np.float32)
    found = matches(fit, search) if search else nothing > 0
    described = _described(fit, description or Description(""))
    likeness = _log_odds(fit, described, nothing)
    sure, likely = _bars(likeness[fitted], _BY_MEANING if described.vector.any() else _BY_WORDS)
    marks = np.where(found, np.float32(1), likeness / sure - 1) / _SOFTNESS
    rows, stands_for = _pool(fitted, marks, _POOL)
    weights = _regression(
        *_features(fit, rows), expit(marks[rows]), stands_for, nothing[rows], _START_SPREADS
    )
    weights = weights._replace(words=weights.words + _KEPT_OF_THE_WORDS * described.words)
    odds = _log_odds(fit, weights, nothing)
    # The regression chooses the posts, and their likeness says how many.
    members = np.count_nonzero((found | (likeness > likely))[fitted])
    ranked = np.sort(odds[fitted])[::-1]
    odds -= ranked[max(members - 1, 0) : members + 1].mean() if members else max(ranked[0] + 1, 0)
    if search:  # what it finds is in, and without a description the rest is out
        outside = odds if description else -1 - np.logaddexp(0, -odds) / 2
        odds = np.where(found, 1 + np.logaddexp(0, odds) / 2, outside)
    return odds


@cached
def _taught(fit: Fit, theme: "Theme") -> _Weights:
    """Its examples are posts of an earlier fit, and have here only their words' vectors."""
    rows, said = np.array(sorted(dict(theme.labels).items()), np.int64).reshape(-1, 2).T
    start = _start(fit, _description(fit, theme), theme.search)[rows]
    words, vectors = _features(fit, rows)
    if theme.examples:
        texts, their_labels, their_start = zip(*theme.examples, strict=True)
        tokenizer = fit.corpus.vocabulary.tokenizer(keep_handles=True)
        tokens = tokenizer.encode(arrow_text(pd.Series(texts)))
        more = _features_of_words(fit, tokens.renumber(fit.corpus.vocabulary.ids(tokenizer.words)).distinct())
        words, vectors = sparse.vstack([words, more[0]], "csr"), np.vstack([vectors, more[1]])
        said, start = np.append(said, their_labels), np.append(start, their_start)
    return _regression(words, vectors, said, np.ones(len(said)), start, _LABEL_SPREADS)


def _bars(likeness: np.ndarray, bars: _Bars) -> tuple[float, float]:
    """They follow the best posts, but rise again where even the very best are no more alike than by chance."""
    ranked = np.sort(likeness)[::-1]
    best = float(ranked[:_BEST_POSTS].mean())
    good = float(ranked[: max(_BEST_POSTS, int(_BEST_PART * len(ranked)))].mean())
    chance = bars.chance * max(1, len(ranked) / _SMALL_CORPUS) ** _GROWTH_OF_CHANCE
    least = max(2 * chance - best, _LOWEST_BAR * bars.chance)
    return max(bars.to_learn_from * best, least), max(bars.to_count * good, least)


def _described(fit: Fit, description: Description) -> _Weights:
    """What gives a post's likeness to the description: the cosine of their embeddings, and of their words."""
    words, vector = _description_words(fit, description.text), np.zeros(DIMENSIONS)
    if description.embedding and fit.vectors:
        words *= _WEIGHT_OF_WORDS
        direction = unit_rows(np.array(description.embedding, float) / _EMBEDDING_UNIT - fit.vectors.centre)
        vector[:EMBEDDING_PART] = direction @ fit.vectors.axes / EMBEDDING_WEIGHT
    return _Weights(words, vector)


def _description_words(fit: Fit, text: str) -> np.ndarray:
    """The description as a unit vector of TF-IDF. A word's other forms count too, such as its plural or hashtag."""
    known, rarity = fit.corpus.vocabulary.words.str.removeprefix("#"), _rarity(fit)
    weights, square = np.zeros(len(known)), 0.0
    written = tokenize(text, keep_handles=True, segmenter=fit.corpus.vocabulary.segmenter)
    for word in dict.fromkeys(each.removeprefix("#") for each in written):
        if word in ENGLISH_STOP_WORDS:
            continue
        near = np.flatnonzero(known.str.startswith(word[: max(_STEM, len(word) - _ENDING)]))
        forms = near[[_is_form_of(word, other) for other in known[near]]]
        if len(forms):
            weight = rarity[forms].min()
            weights[forms] = weight * np.where(known[forms] == word, 1, _WEIGHT_OF_A_FORM)
            square += weight**2
        elif len(word) >= _STEM:  # the posts lack it, which makes them less like the description
            square += np.log(fit.corpus.posts + 1) ** 2
    return weights / np.sqrt(square or 1)


def _is_form_of(word: str, other: str) -> bool:
    stem = max(_STEM, len(word) - _ENDING, len(other) - _ENDING)
    return word[:stem] == other[:stem] or other == f"{word}s" or word == f"{other}s"


def _fitted(fit: Fit) -> np.ndarray:
    return np.flatnonzero(fit.corpus.status == Status.FITTED.value)


def _pool(rows: np.ndarray, score: np.ndarray, each: int) -> tuple[np.ndarray, np.ndarray]:
    """Samples of the rows that score highest and of the rest, and how many rows each one stands for."""
    if len(rows) <= 2 * each:
        return rows, np.ones(len(rows))
    of_rows = score[rows]
    is_high = (of_rows > np.partition(of_rows, -each)[-each]) | (of_rows > 0)
    parts = rows[is_high], rows[~is_high]
    samples = [part[np.linspace(0, len(part) - 1, min(each, len(part)), dtype=int)] for part in parts]
    stands_for = [np.full(len(s), len(part) / max(len(s), 1)) for s, part in zip(samples, parts, strict=True)]
    return np.concatenate(samples), np.concatenate(stands_for)


@cached
def _words(fit: Fit) -> Tokens:
    """Each once, or a post that chants one word would be the surest member of many a theme."""
    return fit.corpus.tokens.distinct()


@cached
def _rarity(fit: Fit) -> np.ndarray:
    uses = np.bincount(_words(fit).words, minlength=len(fit.corpus.vocabulary.words))
    return np.log(1 + fit.corpus.posts / (uses + 1)).astype(np.float32)


@cached
def _all_lengths(fit: Fit) -> np.ndarray:
    return _lengths(fit, _words(fit))


def _lengths(fit: Fit, tokens: Tokens) -> np.ndarray:
    """Of each post's TF-IDF vector, as if it had one more word, so that no post of one word is a sure thing."""
    squares = _rarity(fit) ** 2
    return np.sqrt(tokens.counts(len(squares)) @ squares + np.median(squares))


def _log_odds(fit: Fit, weights: _Weights, start: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
    """For those input posts, or all."""
    tokens, at = (_words(fit), slice(None)) if rows is None else (_words(fit).take(rows), rows)
    uses = tokens.counts(len(weights.words))
    odds = uses @ (weights.words * _rarity(fit)).astype(np.float32) / _all_lengths(fit)[at]
    if fit.vectors:
        vectors = fit.vectors if rows is None else replace(fit.vectors, own=fit.vectors.own.take(rows))
        with threadpool_limits(1, "blas"):  # or the last digits would depend on the machine's cores
            odds += vectors.products(tokens, weights.vector)
    return odds + np.float32(weights.level) + np.float32(1 + weights.start) * start[at]


def _features(fit: Fit, rows: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """Those posts' TF-IDF rows and their vectors."""
    words, vectors = _features_of_words(fit, _words(fit).take(rows))
    if fit.vectors:
        own = fit.vectors.own.take(rows)
        vectors[own.row >= 0] = own.table / UNIT
    return words, vectors


def _features_of_words(fit: Fit, tokens: Tokens) -> tuple[sparse.csr_array, np.ndarray]:
    words = tokens.counts(len(_rarity(fit)))
    words.data = _rarity(fit)[tokens.words] / _lengths(fit, tokens).repeat(tokens.lengths)
    if not fit.vectors:
        return words, np.zeros((tokens.posts, DIMENSIONS), np.float32)
    of_words = fit.vectors.words
    tokens = tokens.below(len(of_words))
    return words, tokens.counts(len(of_words)) @ of_words * (word_weights(tokens)[:, None] / UNIT**2)


def _regression(
    words: sparse.csr_array,
    vectors: np.ndarray,
    wanted: np.ndarray,
    stands_for: np.ndarray,
    start: np.ndarray,
    spreads: _Spreads,
) -> _Weights:
    """The likeliest weights, under normal priors of those spreads, for log odds that are added to `start`."""
    from scipy.optimize import minimize

    known = words.shape[1]
    used, columns = np.unique(words.indices, return_inverse=True)
    words = sparse.csr_array((words.data * spreads.words, columns, words.indptr), (len(wanted), len(used)))
    scale = np.repeat(spreads[1:], [EMBEDDING_PART, DIMENSIONS - EMBEDDING_PART, 1, 1])
    dense = (np.column_stack([vectors, np.ones(len(wanted)), start]) * scale).astype(np.float32)
    by_word = words.T

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        single = weights.astype(np.float32)
        odds = start.astype(float) + words @ single[: len(used)] + dense @ single[len(used) :]
        errors = (stands_for * (expit(odds) - wanted)).astype(np.float32)
        value = stands_for @ (np.logaddexp(0, odds) - wanted * odds) + weights @ weights / 2
        return value, np.append(by_word @ errors, errors @ dense) + weights

    with threadpool_limits(1, "blas"):
        found = minimize(
            loss,
            np.zeros(len(used) + len(scale)),
            jac=True,
            method="L-BFGS-B",
            options={"maxiter": 100, "ftol": 1e-6},
        ).x
    of_words, rest = np.zeros(known), found[len(used) :] * scale
    of_words[used] = found[: len(used)] * spreads.words
    return _Weights(of_words, rest[:DIMENSIONS], *rest[DIMENSIONS:])
