"""The pairs of words that many of a topic's authors write together."""

import numpy as np
import pandas as pd

from stbtm.corpus.repeats import Status
from stbtm.corpus.tokenizer import tokenize
from stbtm.model.selection import Selection
from stbtm.model.settings import check_whole

POSTS_READ = 20_000
_LEAST_AUTHORS = 2
_LEAST_LIFT = 3  # over the times that the two words would be neighbours by chance
_EXAMPLES = 5


def phrases(model: Selection, topic: int, n: int = 10) -> pd.DataFrame:
    """`phrase, authors`, the most widely used first. A phrase is two words and any stop words between them.

    Copies are left out. Of a topic with more than 20,000 posts, a random 20,000 are read.
    """
    topic, n = model.check_topic(topic), check_whole("n", n, 1)
    rows = np.flatnonzero((model.post_topic == topic) & (model.fit.corpus.status == Status.FITTED))
    if len(rows) > POSTS_READ:
        rows = np.sort(np.random.default_rng(0).choice(rows, POSTS_READ, replace=False))
    uses = _bound_pairs(model, rows).drop_duplicates(["pair", "voice"])
    authors = uses["pair"].value_counts()
    authors = authors[authors >= _LEAST_AUTHORS].head(n)
    examples = uses[uses["pair"].isin(authors.index)].groupby("pair").head(_EXAMPLES)
    texts = model.fit.store.take(examples["row"].to_numpy(), ["text"])["text"]
    words = model.fit.corpus.vocabulary.words
    written = map(_as_written, texts, words[examples["first"]], words[examples["second"]])
    spellings = pd.Series(list(written), examples["pair"], dtype="str")
    usual = [spellings.loc[[pair]].mode()[0] for pair in authors.index]
    return pd.DataFrame({"phrase": pd.Series(usual, dtype="str"), "authors": authors.to_numpy()})


def _bound_pairs(model: Selection, rows: np.ndarray) -> pd.DataFrame:
    """Each use of two neighbouring words that meet more often than chance would have it."""
    tokens = model.fit.corpus.tokens.take(rows)
    post, words = tokens.post_of_word(), tokens.words.astype(np.int64)
    at = np.flatnonzero((post[1:] == post[:-1]) & (words[1:] != words[:-1]))
    first, second, row = words[at], words[at + 1], rows[post[at]]
    pair = pd.factorize(first * len(model.fit.corpus.vocabulary.words) + second)[0]
    by_chance = np.bincount(first)[first] * np.bincount(second)[second] / max(len(at), 1)
    uses = {
        "pair": pair,
        "first": first,
        "second": second,
        "row": row,
        "voice": model.fit.corpus.author_group[row],
    }
    return pd.DataFrame(uses)[np.bincount(pair)[pair] >= _LEAST_LIFT * by_chance]


def _as_written(text: str, first: str, second: str) -> str:
    """The shortest run of the text's words from `first` to `second`."""
    words = tokenize(text)
    runs = [
        words[start : words.index(second, start) + 1]
        for start, word in enumerate(words)
        if word == first and second in words[start:]
    ]
    return min(map(" ".join, runs), key=len, default=f"{first} {second}")
