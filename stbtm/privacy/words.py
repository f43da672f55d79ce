"""Which words may not be published: handles, numbers, and what too few authors wrote."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from stbtm.corpus.corpus import Corpus, arrow_text
from stbtm.corpus.grouping import groups_with_word
from stbtm.corpus.repeats import Status
from stbtm.corpus.tokens import Tokens, marks
from stbtm.model.archive import ArchiveReader, ArchiveWriter
from stbtm.model.cache import cached
from stbtm.model.consistency import require_fitting
from stbtm.model.fit import Fit
from stbtm.model.labels import clauses
from stbtm.model.posts import Posts
from stbtm.model.repeats import repeat_status
from stbtm.model.selection import Selection
from stbtm.privacy.patterns import ADDRESS

LEAST_AUTHORS = 5
_POSTS_READ_FOR_A_PHRASE = 100
_SHORTEST_INSIDE = 4  # a shorter handle would be found within any name
_HANDLE_OR_NUMBER = "@|[0-9]{7}"
# The tokenizer takes the name in "RT@name", and the end of "@josé", for words.
_SPLIT_HANDLE = r"[A-Za-z0-9][@＠]|[@＠]\w*[^\x00-\x7f]"
_ANY_HANDLE = r"[\w.+-]*[@＠][\pL\pM\pN_]+"
_OTHER_PIECES = rf"(?:^|\s)\w*_\w*|(?i:{ADDRESS})"  # so too the parts of "jane_doe", and a street's name


@dataclass(frozen=True)
class WordAuthors:
    """What takes a pass over every text. A large model is saved with it."""

    authors: np.ndarray  # of each word, in all posts
    has_pieces: np.ndarray  # a bit for each post

    key: ClassVar[str] = "word_authors"
    digest: ClassVar[str] = ""  # they follow from the posts

    @classmethod
    def of(cls, fit: Fit) -> Self:
        return cls(_authors_in_all(fit), np.packbits(_has_pieces(fit)))

    def write(self, archive: ArchiveWriter) -> dict[str, Any]:
        archive.put_arrays(self.key, {"authors": self.authors, "has_pieces": self.has_pieces})
        return {"exact_below": LEAST_AUTHORS}

    @classmethod
    def read(cls, archive: ArchiveReader, facts: dict[str, Any], corpus: Corpus) -> Self:
        found = cls(**archive.arrays(cls.key))
        require_fitting(
            found.authors.shape == corpus.vocabulary.words.shape
            and (found.has_pieces.shape, found.has_pieces.dtype) == ((-(-corpus.posts // 8),), np.uint8),
            "counts of authors",
        )
        return found


def private_words(model: Selection) -> pd.Index:
    """The words that a report masks. No filter changes them, as none changes a topic's words."""
    return _private_words(model.fit)


@cached
def _private_words(fit: Fit) -> pd.Index:
    # The topics of a handful of accounts are about those accounts, and would be left without words.
    least = 1 if 0 < len(fit.corpus.author_names) < LEAST_AUTHORS else 2
    return fit.corpus.vocabulary.words[~is_public(fit, Selection.of(fit).posts, least)]


def is_public(fit: Fit, posts: Posts, least_authors: int) -> np.ndarray:
    """For each word of the vocabulary, whether so many authors of these posts wrote it, and it is no handle.

    An account may be called @houston, so a handle of letters alone is a word if many authors write it as one.
    """
    may_be_public, is_an_author = _looks(fit)
    if fit.is_shared:  # its words have passed already
        return may_be_public.copy()
    authors = _authors_in_all(fit) if len(posts) == fit.corpus.posts else _authors_of_words(fit, posts)
    return may_be_public & (authors >= np.where(is_an_author, LEAST_AUTHORS, least_authors))


@cached
def _looks(fit: Fit) -> tuple[np.ndarray, np.ndarray]:
    """For each word, whether it looks like no handle or number, and whether an author is called so."""
    words, handles = fit.corpus.vocabulary.words, fit.corpus.handles
    bare = words.str.lstrip("#")
    is_plain = ~words.str.contains(_HANDLE_OR_NUMBER)
    is_plain &= handles[handles.str.contains("[0-9_]")].get_indexer(bare) < 0
    return is_plain, fit.corpus.author_names.get_indexer(bare) >= 0


@cached
def _authors_in_all(fit: Fit) -> np.ndarray:
    kept = fit.part(WordAuthors)
    return kept.authors if kept else _authors_of_words(fit, Selection.of(fit).posts)


def _authors_of_words(fit: Fit, posts: Posts) -> np.ndarray:
    """Exact below `LEAST_AUTHORS`. A copied text counts once, and so do all retweets of one account.

    Beside known authors, all unsigned posts count as one. A file without authors counts its different texts.
    """
    posts = posts.where(posts.of(repeat_status(fit)) == Status.FITTED)
    # Reading a post again is slow, so it is left to those with a word that the others do not settle.
    whole, tokens = posts.where(~posts.of(_has_pieces(fit))), fit.corpus.tokens
    authors = _count_authors(
        fit, tokens, [whole.spread(each, -1) for each in _authors_and_origins(fit, whole)]
    )
    is_open = (authors < LEAST_AUTHORS) & _looks(fit)[0]
    holds = np.zeros(tokens.posts, bool)
    holds[np.searchsorted(tokens.offsets, np.flatnonzero(is_open[tokens.words]), "right") - 1] = True
    again, written = _written_words(fit, posts.where(posts.of(holds)))
    return np.where(is_open, _count_authors(fit, written, _authors_and_origins(fit, again)), authors)


def _count_authors(fit: Fit, tokens: Tokens, groupings: Iterable[np.ndarray]) -> np.ndarray:
    size = len(fit.corpus.vocabulary.words)
    return np.minimum(*(groups_with_word(tokens, size, each) for each in groupings))


def _authors_and_origins(fit: Fit, posts: Posts) -> tuple[np.ndarray, np.ndarray]:
    """For each post. A retweet's origin is the account that it retweets."""
    corpus = fit.corpus
    author = posts.author + 1 if len(corpus.author_names) else posts.author_group + len(corpus.handles) + 1
    origin = author.copy()
    if "retweet" in corpus.behaviors:
        retweets = (posts.behavior == corpus.behavior_id("retweet")) & (posts.of(corpus.targets.lengths) > 0)
        origin[retweets] = corpus.targets.words[corpus.targets.offsets[posts.rows[retweets]]] + 1
    return author, origin


def public_phrases(fit: Fit, posts: Posts, phrases: list[str]) -> list[str]:
    """Those that `LEAST_AUTHORS` authors of these posts wrote word for word, counted as for a word."""
    if fit.is_shared or not phrases:  # a shared copy's have passed already
        return phrases
    vocabulary = fit.corpus.vocabulary
    posts = posts.where(posts.of(repeat_status(fit)) == Status.FITTED)
    author, origin = _authors_and_origins(fit, posts)
    # A phrase begins and ends with a word of the vocabulary. Only some posts that hold both are read.
    ends = vocabulary.ids([phrase.split()[end] for phrase in phrases for end in (0, -1)])
    tokens = fit.corpus.tokens
    at = np.flatnonzero(np.isin(np.arange(len(vocabulary.words)), ends)[tokens.words])
    holds = marks(
        np.searchsorted(tokens.offsets, at, "right") - 1,
        tokens.words[at],
        (tokens.posts, len(vocabulary.words)),
    )
    holds = holds[posts.rows].tocsc()
    candidates = []
    for first, last in ends.reshape(-1, 2):
        both = np.intersect1d(holds[:, [first]].indices, holds[:, [last]].indices, assume_unique=True)
        turn = pd.Series(both).groupby(origin[both]).cumcount().to_numpy()
        candidates.append(both[np.argsort(turn, kind="stable")[:_POSTS_READ_FOR_A_PHRASE]])
    read = np.unique(np.concatenate(candidates))
    if len(read) == 0:
        return []
    runs, words, text = clauses(
        arrow_text(posts.where(read).read(["text"])["text"]).fill_null(""), vocabulary
    )
    written = pd.Series(
        [f" {' '.join(words[word] for word in runs.of(run))} " for run in range(runs.posts)], dtype="str"
    )
    found = (read[text[written.str.contains(f" {phrase} ", regex=False)]] for phrase in phrases)
    return [
        phrase
        for phrase, rows in zip(phrases, found, strict=True)
        if min(len(set(author[rows])), len(set(origin[rows]))) >= LEAST_AUTHORS
    ]


@cached
def _has_pieces(fit: Fit) -> np.ndarray:
    """For each input post, whether some of its words are pieces of a handle or a street address."""
    if kept := fit.part(WordAuthors):
        return np.unpackbits(kept.has_pieces, count=fit.corpus.posts).view(bool)
    texts = (arrow_text(batch["text"]).fill_null("") for batch in fit.store.batches(["text"]))
    found = (pc.match_substring_regex(each, f"{_SPLIT_HANDLE}|{_OTHER_PIECES}") for each in texts)
    return np.concatenate([each.to_numpy(zero_copy_only=False) for each in found])


def _written_words(fit: Fit, posts: Posts) -> tuple[Posts, Tokens]:
    """The posts in a new order, and their words, less those pieces."""
    tokenizer, again, pieces = fit.corpus.vocabulary.tokenizer(), posts.of(_has_pieces(fit)), []
    for batch in posts.where(again).batches(["text"]) if again.any() else ():
        rest = pc.replace_substring_regex(arrow_text(batch["text"]), f"{_ANY_HANDLE}|{_OTHER_PIECES}", " ")
        pieces.append(tokenizer.encode(rest))
    ids = fit.corpus.vocabulary.ids(tokenizer.words)
    tokens = Tokens.join([posts.where(~again).tokens(), *(piece.renumber(ids) for piece in pieces)])
    return posts.where(np.argsort(again, kind="stable")), tokens


def without_handles(model: Selection, name: str) -> str:
    """A model's name, which is often its file's, less every handle in it, even within "janedoe_tweets"."""
    corpus, lower = model.fit.corpus, name.lower()
    pieces = {
        run[a:b] for run in re.findall(r"[\w.-]+", lower) for a, b in combinations(range(len(run) + 1), 2)
    }
    pieces = {piece for piece in pieces if len(piece) >= _SHORTEST_INSIDE} | set(
        re.findall(r"[^\W_]+", lower)
    )
    found = corpus.handles.intersection(sorted(pieces))
    found = found.difference(corpus.vocabulary.words.intersection(found).difference(private_words(model)))
    patterns = [
        re.escape(handle) if len(handle) >= _SHORTEST_INSIDE else rf"(?<![^\W_]){handle}(?![^\W_])"
        for handle in sorted(found, key=len, reverse=True)
    ]
    return re.sub("|".join([r"[@＠][\w.-]+", *patterns]), "someone", name, flags=re.IGNORECASE)
