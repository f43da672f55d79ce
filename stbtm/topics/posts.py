"""The posts behind a number."""

from itertools import pairwise

import numpy as np
import pandas as pd

from stbtm.corpus.grouping import largest
from stbtm.corpus.repeats import Status, text_signatures
from stbtm.model.posts import Posts
from stbtm.model.selection import Selection
from stbtm.model.settings import check_whole

CANDIDATES = 5_000
WORDS_OF_A_TELLING_POST = 3


def typical_posts(
    model: Selection,
    topic: int | None = None,
    n: int = 10,
    behavior: str | None = None,
    place: str | None = None,
) -> pd.DataFrame:
    """Posts that show their topic well, from different authors and without copies.

    Parameters
    ----------
    topic, behavior, place
        Where given, only posts of that topic, behavior or place are considered.
    n
        The most posts to give.

    Returns
    -------
    `user, time, text, behavior, place, topic, probability, topical`, indexed by the post's row in the input.
    `topical` lists the words that more likely came from the topic than from the background. A model with dates
    that have no clock adds `date_only`.

    Example
    -------
    >>> model.typical_posts(0, n=3, behavior="reply")
    """
    posts = narrowed(model, model.counted, topic, behavior, place)
    return show_posts(model, most_typical(model, posts, check_whole("n", n, 1)))


def random_posts(model: Selection, topic: int | None, n: int = 10, seed: int = 0) -> pd.DataFrame:
    """Random posts of a topic, from different authors and without copies.

    Parameters
    ----------
    topic
        A topic's id, or None for the posts that fit no topic.
    n, seed
        The most posts to give, and the seed of the draw.

    Returns
    -------
    The columns of `typical_posts`.

    Example
    -------
    >>> model.random_posts(0, n=5, seed=1)
    """
    posts = fitting_no_topic(model) if topic is None else narrowed(model, model.counted, topic)
    return show_posts(model, at_random(posts, check_whole("n", n, 1), check_whole("seed", seed, 0)))


def fitting_no_topic(model: Selection) -> Posts:
    """Not those without a usable word, nor those of a hidden topic."""
    posts = model.posts
    return posts.where(~posts.of(model.fit.has_topic) & (posts.status != Status.NO_WORDS.value))


def narrowed(
    model: Selection,
    posts: Posts,
    topic: int | None = None,
    behavior: str | None = None,
    place: str | None = None,
) -> Posts:
    """Those of the posts that have all that is given."""
    if topic is not None:
        posts = posts.on_topic(model.check_topic(topic))
    if behavior is not None:
        posts = posts.where(posts.behavior == model.fit.corpus.behavior_id(behavior))
    if place is not None:
        posts = posts.where(posts.place == model.fit.corpus.place_id(place))
    return posts


def at_random(posts: Posts, n: int, seed: int = 0) -> Posts:
    drawn = np.random.default_rng(seed).choice(len(posts), min(len(posts), max(n, CANDIDATES)), replace=False)
    return varied(posts.where(drawn), n)


def most_typical(model: Selection, posts: Posts, n: int) -> Posts:
    """Of these posts with a topic, n whose words are the leading words of their own topic."""
    posts = posts.where(slice(None, None, max(1, len(posts) // CANDIDATES)))
    tokens = posts.tokens().distinct()
    known = tokens.below(model.fit.corpus.vocabulary.size)
    post = known.post_of_word()
    strength = np.sqrt(model.estimates.word_topic[known.words, posts.topic[post]])
    score = np.bincount(post, strength, len(posts)) / np.sqrt(tokens.lengths + WORDS_OF_A_TELLING_POST)
    score *= posts.probability * np.where(posts.status == Status.FITTED, 1, 0.5)
    return varied(posts.where(largest(score, len(posts))), n)


def varied(posts: Posts, n: int) -> Posts:
    """The first n of these posts, without copies, and with no author twice until each has had a turn."""
    posts = posts.where(~pd.Series(text_signatures(posts.tokens().distinct())).duplicated().to_numpy())
    turn = pd.Series(posts.author_group).groupby(posts.author_group).cumcount().to_numpy()
    return posts.where(np.argsort(turn, kind="stable")[:n])


def show_posts(model: Selection, posts: Posts) -> pd.DataFrame:
    """As `typical_posts` gives them."""
    corpus, table = model.fit.corpus, posts.read(["user", "time", "text", "behavior"])
    shown = table.assign(
        time=pd.DatetimeIndex(posts.time, tz="UTC").tz_convert(corpus.periods.timezone),
        place=corpus.places.table["name"].reindex(posts.place).array,
        topic=pd.arrays.IntegerArray(posts.topic.astype(np.int64), ~posts.has_topic),
        probability=np.where(posts.has_topic, posts.probability.astype(float), np.nan),
        topical=pd.Series(topical_words(model, posts), table.index, dtype=object),
    )
    return shown.assign(date_only=posts.of(corpus.date_only)) if corpus.date_only.any() else shown


def topical_words(model: Selection, posts: Posts) -> list[list[str]]:
    """For each post, its words that more likely came from its topic than from the background."""
    vocabulary, estimates = model.fit.corpus.vocabulary, model.estimates
    tokens = posts.tokens().below(vocabulary.size).distinct()
    post, (background, topical) = tokens.post_of_word(), estimates.word_switch
    from_topic = topical * estimates.word_topic[tokens.words, posts.topic[post]]
    tokens = tokens.where(
        posts.has_topic[post] & (from_topic > background * estimates.background[tokens.words])
    )
    words = vocabulary.words[tokens.words].tolist()
    return [words[start:end] for start, end in pairwise(tokens.offsets)]
