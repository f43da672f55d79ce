"""Periods in which far more authors than usual took up a topic."""

import numpy as np
import pandas as pd
from scipy.special import xlogy

from stbtm.analysis.places import distinct_authors
from stbtm.analysis.posts import most_typical, show_posts
from stbtm.analysis.topics import labelled
from stbtm.errors import InputError
from stbtm.model.fitted import Fitted, largest

_HISTORY = 7
_LEAST_HISTORY = 3
_LEAST_SCORE = 20
_WORDS = 6


def bursts(model: Fitted) -> pd.DataFrame:
    """Best first: `burst, topic, label, start, peak, end, score, paper_score, posts, authors, words`."""
    periods, topics = model.corpus.periods, model.settings.topics
    count = len(periods.starts)
    cell = np.where(periods.of_post >= 0, periods.of_post * topics + model.post_topic, -1)
    authors = distinct_authors(model, cell, count * topics).reshape(count, topics)
    posts = model.count_by_topic(periods.of_post, count)
    past = pd.DataFrame(authors).rolling(_HISTORY, min_periods=_LEAST_HISTORY).sum().shift().to_numpy() + 0.5
    expected = past / past.sum(axis=1, keepdims=True) * authors.sum(axis=1, keepdims=True)
    with np.errstate(invalid="ignore"):
        scores = np.where(
            authors > expected, 2 * (xlogy(authors, authors / expected) - authors + expected), 0
        )

    rows = []
    for topic in model.topic_ids:
        edges = np.flatnonzero(np.diff(scores[:, topic] >= _LEAST_SCORE, prepend=False, append=False))
        for first, stop in edges.reshape(-1, 2):
            peak = first + scores[first:stop, topic].argmax()
            members = _members(model, topic, first, stop - 1)
            paper_score = (posts[peak, topic] - posts[peak - 1, topic] + 1) / (posts[peak - 1, topic] + 1)
            voices, words = len(np.unique(model.corpus.voice[members])), _rising_words(model, members)
            rows.append(
                (topic, first, peak, stop - 1, scores[peak, topic], paper_score, len(members), voices, words)
            )
    columns = ["topic", "start", "peak", "end", "score", "paper_score", "posts", "authors", "words"]
    table = pd.DataFrame(rows, columns=columns).sort_values("score", ascending=False, ignore_index=True)
    times = {name: periods.starts[table[name].to_numpy(int)] for name in ("start", "peak", "end")}
    table = labelled(model, table["topic"]).join(table.drop(columns="topic")).assign(**times)
    return table.reset_index(names="burst")


def burst_posts(model: Fitted, burst: int, n: int = 10) -> pd.DataFrame:
    table = bursts(model)
    if burst not in table.index:
        raise InputError(f"The model has no burst {burst!r}. bursts() lists them.")
    first, last = model.corpus.periods.starts.get_indexer(table.loc[burst, ["start", "end"]].tolist())
    return show_posts(model, most_typical(model, _members(model, table.at[burst, "topic"], first, last), n))


def _members(model: Fitted, topic: int, first: int, last: int) -> np.ndarray:
    period = model.corpus.periods.of_post
    return np.flatnonzero((model.post_topic == topic) & (period >= first) & (period <= last))


def _rising_words(model: Fitted, members: np.ndarray) -> list[str]:
    size = model.corpus.vocabulary.size
    uses = np.bincount(model.corpus.tokens.take(members).distinct().below(size).words, minlength=size)
    usual = model.inference.word_given_topic @ model.inference.topic_shares
    return model.corpus.vocabulary.words[largest(xlogy(uses, uses / uses.sum() / usual), _WORDS)].tolist()
