"""Giving a corpus its vectors: which encoder, which posts to encode, and what of their text."""

import html
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from stbtm.corpus.columns import rows_where, stored, tally
from stbtm.corpus.corpus import Corpus
from stbtm.corpus.repeats import Status
from stbtm.corpus.stop_words import ENGLISH as ENGLISH_STOP_WORDS
from stbtm.corpus.stop_words import share_in_other_languages
from stbtm.corpus.tokenizer import tokenize
from stbtm.corpus.vectors import DIMENSIONS, EMBEDDING_PART, OwnVectors, Vectors, unit_rows
from stbtm.errors import CallError, InputError
from stbtm.meaning.encoders import ENGLISH, MULTILINGUAL, Encoder, EncoderUnavailable, open_encoder
from stbtm.progress import Progress, ProgressCallback, ignore_progress

AUTO, OWN = "auto", "own embeddings"
MOST_ENCODED = 12_000  # posts; of a larger corpus, a sample
_FEWEST_POSTS = 20
_MOST_WORDS_ENCODED = 4_000
_CHARACTERS_OF_A_SAMPLE = 1_200_000  # long posts take longer, and each teaches more words
_POSTS_TO_TELL_LANGUAGES = 2_000
_MULTILINGUAL_FROM, _WORTH_A_NOTE = 1 / 3, 0.03  # shares of posts that are not in English
_EMBEDDINGS_AT_ONCE = 50_000
_LONGEST_TEXT = 2_000  # characters; encoders read less

_NO_MEANING = re.compile(r"(?:https?:/|www\.)\S*|^RT\b|(?<!\w)@[\w.@-]*\w:?")
_HASHTAG = re.compile(r"#(\w+)")
_BETWEEN_WORDS = re.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z])|_")

Texts = Callable[[np.ndarray], list[str]]  # of those rows of the input


def default_encoder() -> str | None:
    """What "auto" means on this machine. STBTM_ENCODER may name a folder or another encoder, or say "none"."""
    name = os.environ.get("STBTM_ENCODER") or AUTO
    return None if name.lower() == "none" else name


def check_embeddings(embeddings: Any) -> np.ndarray:
    try:
        table = np.asarray(embeddings, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"embeddings must be a table of numbers, with a row for each post ({error})."
        ) from error
    if table.ndim != 2 or table.shape[1] < 2 or not np.isfinite(table.sum(dtype=float)):
        raise InputError(
            "embeddings must have a row for each post, two columns or more, and no missing value."
        )
    return table


def with_vectors(
    corpus: Corpus,
    texts_of: Texts,
    setting: str | None,
    embeddings: np.ndarray | None,
    threads: int | None,
    progress: ProgressCallback,
) -> Corpus:
    """Where no encoder can be had, the corpus stays without, and its `encoder_note` says why."""
    setting = default_encoder() if setting == AUTO else setting
    if embeddings is not None:
        _require_a_row_each(embeddings, corpus.posts)
    elif setting in (None, OWN):
        return corpus
    if np.count_nonzero(corpus.status == Status.FITTED.value) < _FEWEST_POSTS:
        return replace(
            corpus, encoder_note="The topics go by words alone, as there are too few different posts."
        )
    is_whole = embeddings is not None or corpus.posts <= MOST_ENCODED
    rows, encoder, note = np.arange(corpus.posts) if is_whole else _sample(corpus), None, ""
    # A post whose words are all too rare for the topics still means something.
    wordless = rows[corpus.status[rows] == Status.NO_WORDS.value]
    status = corpus.status.copy()
    wordless = wordless[_has_meaning(texts_of(wordless))]
    status[wordless] = Status.FITTED
    if corpus.repeat_group is not None:  # but only one of its copies is fitted
        repeated = wordless[corpus.repeat_group[wordless] >= 0]
        firsts = np.unique(corpus.repeat_group[repeated], return_index=True)[1]
        status[np.delete(repeated, firsts)] = Status.COPY
    rows = rows[status[rows] != Status.NO_WORDS.value]
    if embeddings is None:
        texts = [meaningful_part(text) for text in texts_of(rows)]
        if not is_whole:
            texts = texts[: np.searchsorted(np.cumsum([*map(len, texts)]), _CHARACTERS_OF_A_SAMPLE)]
        try:
            encoder, note = _choose_encoder(str(setting), texts, progress)
        except EncoderUnavailable as error:
            return replace(corpus, encoder_note=f"The topics go by words alone. {error}")
        rows, embeddings = (
            rows[: len(texts)],
            encoder.encode(texts, threads, progress, "Reading what the posts mean"),
        )
    else:
        embeddings = embeddings[rows]
    corpus = replace(corpus, status=status)
    with threadpool_limits(1, "blas"):  # or the last digits would depend on the machine's cores
        vectors = _vectors(corpus, rows, embeddings, encoder, is_whole, threads, progress)
    return replace(corpus, vectors=vectors, encoder_note=note)


def with_known_vectors(corpus: Corpus, known: Vectors, rows: np.ndarray, threads: int | None) -> Corpus:
    """For a corpus of the posts at `rows` of another, with no encoder. A row of -1 is a post to leave out.

    Only their embeddings are taken over. The graph and the words' vectors are made anew, so no other post shapes them.
    """
    encoded = np.flatnonzero((rows >= 0) & (known.own.row[rows] >= 0))
    status = corpus.status.copy()
    status[encoded[status[encoded] == Status.NO_WORDS]] = Status.FITTED
    if np.count_nonzero(status[encoded] == Status.FITTED.value) < _FEWEST_POSTS:
        return replace(corpus, vectors=None)
    corpus, embeddings = replace(corpus, status=status), known.embeddings(rows[encoded])
    with threadpool_limits(1, "blas"):
        vectors = _vectors(corpus, encoded, embeddings, None, known.is_whole, threads, ignore_progress)
    return replace(corpus, vectors=replace(vectors, encoder=known.encoder))


def new_vectors(vectors: Vectors, texts: pd.Series, embeddings: np.ndarray | None) -> tuple[OwnVectors, str]:
    """For new posts, made as those of the fitted ones were; and a note, if they could not be. Fetches nothing."""
    rows = np.arange(len(texts))
    if embeddings is not None:
        _require_a_row_each(embeddings, len(texts))
        if embeddings.shape[1] != len(vectors.centre) or not vectors.in_graph:
            raise InputError(
                f"Give embeddings like those that the model was fitted with: {len(vectors.centre)} columns."
            )
    elif vectors.is_whole and vectors.encoder and len(texts):
        try:
            encoder = open_encoder(vectors.encoder, None)
        except EncoderUnavailable as error:
            return OwnVectors.none(len(texts)), f"The new posts' meaning was taken from their words. {error}"
        rows = np.flatnonzero(_has_meaning(texts.fillna("")))
        embeddings = encoder.encode([*map(meaningful_part, texts.iloc[rows])], None, ignore_progress, "")
    if embeddings is None or len(rows) == 0:
        return OwnVectors.none(len(texts)), ""
    graph = vectors.own.table[: vectors.in_graph]
    return OwnVectors.at(rows, _placed(embeddings, vectors.centre, vectors.axes, graph, None), len(texts)), ""


def meaningful_part(text: str) -> str:
    """Without links and handles, and with hashtags written out as words."""
    text = _NO_MEANING.sub(" ", html.unescape(text[:_LONGEST_TEXT]))
    return " ".join(_HASHTAG.sub(lambda tag: f" {_BETWEEN_WORDS.sub(' ', tag[1])}", text).split())


def _has_meaning(texts: Iterable[str]) -> np.ndarray:
    return np.array([not ENGLISH_STOP_WORDS.issuperset(tokenize(text)) for text in texts], bool)


def _require_a_row_each(embeddings: np.ndarray, posts: int) -> None:
    if len(embeddings) != posts:
        raise CallError(
            f"There are {len(embeddings):,} embeddings for {posts:,} posts. Give one for each row of "
            "stbtm.read_posts, which leaves out a file's duplicates and broken rows."
        )


def _choose_encoder(setting: str, texts: list[str], progress: ProgressCallback) -> tuple[Encoder, str]:
    foreign = share_in_other_languages(texts[:: max(1, len(texts) // _POSTS_TO_TELL_LANGUAGES)])
    note = f"About {foreign:.0%} of the posts are not in English"
    if setting == AUTO and foreign >= _MULTILINGUAL_FROM:
        try:
            return open_encoder(MULTILINGUAL, progress), ""
        except EncoderUnavailable as error:
            if foreign > 1 / 2:
                raise EncoderUnavailable(f"{note}. {error}") from error
            note = f"{note}, and were read by the English encoder. {error}"
            return open_encoder(ENGLISH, progress), note
    encoder = open_encoder(ENGLISH if setting == AUTO else setting, progress)
    if encoder.name != ENGLISH or foreign < _WORTH_A_NOTE:
        return encoder, ""
    return (
        encoder,
        f"{note}. The English encoder read them, so they may be grouped by language and not by subject.",
    )


def _sample(corpus: Corpus, among: np.ndarray | None = None) -> np.ndarray:
    """Fitted posts, as drawn. An author's part grows with the root of their posts, so that none prevails."""
    rows = rows_where(corpus.status == Status.FITTED.value) if among is None else among
    author, last = corpus.author_group[rows], min(MOST_ENCODED, len(rows)) - 1
    turn = np.random.default_rng(0).standard_exponential(len(rows), np.float32)
    turn *= np.sqrt(tally(author, author.max() + 1), dtype=np.float32)[author]
    first = np.flatnonzero(turn <= np.partition(turn, last)[last])
    return rows[first[np.argsort(turn[first], kind="stable")][:MOST_ENCODED]]


def _vectors(
    corpus: Corpus,
    rows: np.ndarray,
    embeddings: np.ndarray,
    encoder: Encoder | None,
    is_whole: bool,
    threads: int | None,
    progress: ProgressCallback,
) -> Vectors:
    from stbtm.meaning import space  # opening a saved model needs no numba

    progress(Progress("Linking posts that mean the same"))
    in_graph = np.isin(rows, _sample(corpus, rows[corpus.status[rows] == Status.FITTED.value]))
    sample, tokens = unit_rows(embeddings[in_graph]), corpus.tokens.take(rows[in_graph])
    centre, axes = space.principal_axes(sample)
    graph = space.graph_vectors(space.components(sample, centre, axes), tokens, threads)
    axes = np.ascontiguousarray(axes[:, :EMBEDDING_PART])
    table = np.vstack([graph, _placed(embeddings[~in_graph], centre, axes, graph, threads)])

    alone = np.zeros((corpus.vocabulary.size, DIMENSIONS), np.int16)
    if encoder:
        words = [
            meaningful_part(word) for word in corpus.vocabulary.words[: len(alone)][:_MOST_WORDS_ENCODED]
        ]
        embedded = encoder.encode(words, threads, progress, "Reading what the words mean")
        # Around their own centre, as lone words are all alike beside posts.
        alone[: len(words)] = _placed(embedded, unit_rows(embedded).mean(axis=0), axes, graph, threads)
    of_words = space.word_vectors(tokens.below(len(alone)), graph, alone)
    own = OwnVectors.at(np.append(rows[in_graph], rows[~in_graph]), table, corpus.posts)
    return Vectors(
        encoder and encoder.name,
        centre,
        axes,
        of_words,
        own._replace(row=stored(own.row)),
        len(graph),
        is_whole,
    )


def _placed(
    embeddings: np.ndarray,
    centre: np.ndarray,
    axes: np.ndarray,
    graph: np.ndarray,
    threads: int | None,
) -> np.ndarray:
    from stbtm.meaning import space

    blocks = np.split(embeddings, range(_EMBEDDINGS_AT_ONCE, len(embeddings), _EMBEDDINGS_AT_ONCE))
    return np.vstack(
        [
            space.placed_vectors(space.components(unit_rows(each), centre, axes), graph, threads)
            for each in blocks
        ]
    )
