"""The posts behind a number."""

from itertools import pairwise

import numpy as np
import pandas as pd

from stbtm.corpus.corpus import voices
from stbtm.corpus.repeats import Status, text_signatures
from stbtm.errors import InputError
from stbtm.model.fitted import Fitted, largest
from stbtm.model.settings import check_whole

CANDIDATES = 5_000
WORDS_OF_A_TELLING_POST = 3


def typical_posts(
    model: Fitted,
    topic: int | None = None,
    n: int = 10,
    behavior: str | None = None,
    place: str | None = None,
) -> pd.DataFrame:
    """Posts that show their topic well, from different authors and without copies. `place` is a place's id."""
    corpus = model.corpus
    chosen = model.post_topic >= 0 if topic is None else model.post_topic == model.check_topic(topic)
    if behavior is not None:
        chosen &= corpus.behavior == behavior_id(model, behavior)
    if place is not None:
        chosen &= corpus.places.of_post == place_id(model, place)
    return show_posts(model, most_typical(model, np.flatnonzero(chosen), check_whole("n", n, 1)))


def random_posts(model: Fitted, topic: int, n: int = 10, seed: int = 0) -> pd.DataFrame:
    """Random posts of a topic, from different authors and without copies."""
    rows = np.flatnonzero(model.post_topic == model.check_topic(topic))
    return show_posts(model, at_random(model, rows, check_whole("n", n, 1), check_whole("seed", seed, 0)))


def at_random(model: Fitted, rows: np.ndarray, n: int, seed: int = 0) -> np.ndarray:
    drawn = np.random.default_rng(seed).choice(rows, min(len(rows), max(n, CANDIDATES)), replace=False)
    return varied(model, drawn, n)


def most_typical(model: Fitted, rows: np.ndarray, n: int) -> np.ndarray:
    """Of these posts, n whose words are the leading words of their own topic."""
    rows = rows[:: max(1, len(rows) // CANDIDATES)]
    tokens = model.corpus.tokens.take(rows).distinct()
    known = tokens.below(model.corpus.vocabulary.size)
    post = known.post_of_word()
    strength = np.sqrt(model.estimates.word_topic[known.words, model.post_topic[rows][post]])
    score = np.bincount(post, strength, len(rows)) / np.sqrt(tokens.lengths + WORDS_OF_A_TELLING_POST)
    score *= model.post_probability[rows] * np.where(model.corpus.status[rows] == Status.FITTED, 1, 0.5)
    return varied(model, rows[largest(score, len(rows))], n)


def varied(model: Fitted, rows: np.ndarray, n: int) -> np.ndarray:
    """The first n of these posts, without copies, and with no author twice until each has had a turn."""
    signatures = text_signatures(model.corpus.tokens.take(rows).distinct())
    rows = rows[~pd.Series(signatures).duplicated().to_numpy()]
    voice = voices(model.corpus.author[rows])
    turn = pd.Series(voice).groupby(voice).cumcount().to_numpy()
    return rows[np.argsort(turn, kind="stable")[:n]]


def show_posts(model: Fitted, rows: np.ndarray) -> pd.DataFrame:
    """`user, time, text, behavior, place, topic, probability, topical`, indexed by row in the input.

    A model with dates that have no clock adds `date_only`.
    """
    corpus = model.corpus
    posts = model.posts.take(rows, ["user", "time", "text", "behavior"])
    shown = posts.assign(
        time=pd.DatetimeIndex(corpus.time[rows], tz="UTC").tz_convert(corpus.periods.timezone),
        place=corpus.places.table["name"].reindex(corpus.places.of_post[rows]).array,
        topic=model.post_topic[rows].astype(np.int64),
        probability=model.post_probability[rows].astype(float),
        topical=pd.Series(topical_words(model, rows), posts.index, dtype=object),
    )
    return shown.assign(date_only=corpus.date_only[rows]) if corpus.date_only.any() else shown


def topical_words(model: Fitted, rows: np.ndarray) -> list[list[str]]:
    """For each post, its words that more likely came from its topic than from the background."""
    vocabulary, estimates = model.corpus.vocabulary, model.estimates
    tokens = model.corpus.tokens.take(rows).below(vocabulary.size).distinct()
    topic = model.post_topic[rows][tokens.post_of_word()]
    background, topical = estimates.word_switch
    from_topic = topical * estimates.word_topic[tokens.words, topic]
    tokens = tokens.where((topic >= 0) & (from_topic > background * estimates.background[tokens.words]))
    words = vocabulary.words[tokens.words].tolist()
    return [words[start:end] for start, end in pairwise(tokens.offsets)]


def behavior_id(model: Fitted, behavior: str) -> int:
    behaviors = model.corpus.behaviors
    if behavior not in behaviors:
        raise InputError(f"The behavior {behavior!r} is not in this data. It has: {', '.join(behaviors)}.")
    return behaviors.index(behavior)


def place_id(model: Fitted, place: str) -> int:
    """The row of a place, given by its id or its name."""
    table = model.corpus.places.table
    rows = np.flatnonzero((table["place"] == place) | (table["name"] == place))
    if len(rows) == 0:
        raise InputError(f"The model has no place {place!r}. place_topics() lists them.")
    return int(rows[0])
