"""The topics and posts that a search finds, and the posts that are near it in meaning."""

import numpy as np
import pandas as pd

from stbtm.corpus.corpus import Corpus
from stbtm.corpus.grouping import largest
from stbtm.corpus.vectors import Vectors, unit_rows
from stbtm.errors import InputError, advice
from stbtm.meaning.embedding import meaningful_part, new_vectors
from stbtm.meaning.encoders import EncoderUnavailable, open_encoder
from stbtm.model.posts import Posts
from stbtm.model.search import Search, found_by, matches, parse, word_ids
from stbtm.model.selection import Selection
from stbtm.model.settings import check_whole
from stbtm.progress import ignore_progress
from stbtm.topics.posts import CANDIDATES, at_random, narrowed, show_posts, varied

_WORDS_OF_A_STEM = 3
_POSTS_READ = 100  # by the encoder, which orders the nearest better than their vectors do
_FIT_WITH_MEANING = advice(
    "Fit the posts again with an encoder.",
    command="Fit the posts again with --encoder auto.",
    page="Fit the posts again on the Data page, with “By meaning and words”.",
)


def search(model: Selection, words: str) -> pd.DataFrame:
    """The topics whose posts a search finds, most posts first.

    Parameters
    ----------
    words
        A search: words that must all occur, with `OR`, `-word`, `"a phrase"` and `*` at either end of a word.

    Returns
    -------
    `topic, label, posts, share, of_topic`. `share` is the topic's part of the posts found that have a topic, and
    `of_topic` is their part of the topic's posts. It has no rows if nothing is found.

    Example
    -------
    >>> model.search("coffee")
    """
    found = _holding(model, model.counted, words).count_by_topic()[0]
    ids = np.flatnonzero(found)
    table = model.labelled(ids).assign(
        posts=found[ids], share=found[ids] / found.sum(), of_topic=found[ids] / model.topic_posts[ids]
    )
    return table.sort_values("posts", ascending=False, kind="stable", ignore_index=True)


def search_posts(model: Selection, words: str, topic: int | None = None, n: int = 10) -> pd.DataFrame:
    """Random posts that a search finds, from different authors and without copies.

    Parameters
    ----------
    words
        A search: words that must all occur, with `OR`, `-word`, `"a phrase"` and `*` at either end of a word.
    topic
        Where given, only its posts are considered.
    n
        The most posts to give.

    Returns
    -------
    The columns of `typical_posts`.

    Example
    -------
    >>> model.search_posts("coffee", n=3)
    """
    posts = narrowed(model, _holding(model, model.counted, words), topic)
    return show_posts(model, at_random(posts, check_whole("n", n, 1)))


def similar_posts(model: Selection, text: str, n: int = 10) -> pd.DataFrame:
    """Posts that are near a search in meaning, but that it does not find. The nearest come first.

    Parameters
    ----------
    text
        A search, or a few words that describe a subject. Posts with a word that follows a minus stay out.
    n
        The most posts to give. They are from different authors, and without copies.

    Returns
    -------
    The columns of `typical_posts`. A model whose topics go by words alone cannot tell, and says so.

    Example
    -------
    >>> model.similar_posts("coffee", n=3) if model.info["encoder"] else None
    """
    fit, asked, n = model.fit, parse(text), check_whole("n", n, 1)
    fit.require_posts()
    if (vectors := fit.corpus.vectors) is None:
        raise InputError(
            "This model goes by words alone, so it cannot tell which posts are near in meaning. "
            f"{_FIT_WITH_MEANING}"
        )
    said, known = _words_asked(fit.corpus, asked)
    embedding = _embeddings(vectors, [said]) if said else None
    if embedding is None:
        direction = vectors.words[known].sum(axis=0, dtype=np.float32)
    else:
        direction = new_vectors(vectors, pd.Series([said]), embedding)[0].table[0].astype(np.float32)
    products = vectors.products(fit.corpus.tokens, direction)
    others = found_by(fit, Search((), asked.unwanted)) & ~found_by(fit, asked) & (products > 0)
    posts = model.counted.where(model.counted.of(others))
    posts = posts.where(largest(posts.of(products), min(len(posts), max(n, CANDIDATES))))
    # The product favours long vectors, such as that of a post which says one word ten times.
    posts = posts.where(largest(_cosines(vectors, posts, direction), len(posts)))
    if embedding is not None and len(posts):
        posts = varied(posts, max(n, _POSTS_READ))
        if (read := _embeddings(vectors, posts.read(["text"])["text"].tolist())) is not None:
            posts = posts.where(largest(read @ embedding[0], len(posts)))
    return show_posts(model, varied(posts, n))


def _words_asked(corpus: Corpus, asked: Search) -> tuple[str, list[int]]:
    """As a text, and as words of the topics. A stem stands for its commonest words."""
    said: list[str] = []
    known: list[int] = []
    for word in (word for term in asked.wanted_terms for word in term):
        ids = word_ids(corpus, word)[:_WORDS_OF_A_STEM]
        said += corpus.vocabulary.words[ids].tolist() or [word.spelling]
        known += ids[ids < corpus.vocabulary.size].tolist()
    return meaningful_part(" ".join(said)), known


def _embeddings(vectors: Vectors, texts: list[str]) -> np.ndarray | None:
    """None if the model's encoder is not on this machine. Nothing is fetched."""
    if vectors.encoder is None:
        return None
    try:
        encoder = open_encoder(vectors.encoder, None)
    except EncoderUnavailable:
        return None
    return unit_rows(encoder.encode([*map(meaningful_part, texts)], None, ignore_progress, ""))


def _cosines(vectors: Vectors, posts: Posts, direction: np.ndarray) -> np.ndarray:
    of_posts = posts.tokens().below(len(vectors.words)).distinct().counts(len(vectors.words)) @ vectors.words
    row = posts.of(vectors.own.row)
    of_posts[row >= 0] = vectors.own.table[row[row >= 0]]
    return unit_rows(of_posts) @ direction


def count_found(model: Selection, words: str) -> int:
    """The posts that the search finds, with a topic or without."""
    return len(_holding(model, model.posts, words))


def _holding(model: Selection, posts: Posts, query: str) -> Posts:
    return posts.where(posts.of(matches(model.fit, query)))
