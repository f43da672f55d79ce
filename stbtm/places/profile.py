"""One place: its topics, distinctive words, behaviors and posts."""

import numpy as np
import pandas as pd

from stbtm.corpus.grouping import groups_with_word, largest
from stbtm.corpus.repeats import Status
from stbtm.model.cache import cached
from stbtm.model.posts import Posts
from stbtm.model.regions import place_row, places_at
from stbtm.model.selection import Selection
from stbtm.model.settings import check_whole
from stbtm.places.tables import local_authors, place_mix
from stbtm.topics.posts import most_typical, narrowed, show_posts

_AUTHORS_OF_A_WORD = 2
_LIFT_OF_A_WORD = 1.5
_FEW_POSTS = 0.1  # of all; copying their words costs less than passing over everybody's


def place_profile(
    model: Selection, place: str, estimate: str = "voices", *, level: str | None = None
) -> pd.DataFrame:
    """A place's topics, largest first. Those with no post there come last.

    Parameters
    ----------
    place
        Its name or its id.
    estimate
        As in `place_topics`.
    level
        "city", "state" or "country", where the place is one of those.

    Returns
    -------
    `topic, label, share, lift, topic_posts`. A place with no post has no shares.

    Example
    -------
    >>> model.place_profile(model.leading_places()["name"][0])
    """
    places, counts, shares, overall = place_mix(model, estimate, level=level)
    ids = places_at(model.fit, level).table["place"]
    here = (places["place"] == ids.iloc[place_row(model.fit, place, level)]).to_numpy()
    share, posts = shares[here][0] if here.any() else np.nan, counts[here].sum(axis=0)
    table = model.labelled().assign(share=share, lift=share / overall, topic_posts=posts)
    return table.take(np.lexsort((-table["share"], posts == 0))).reset_index(drop=True)


def place_words(model: Selection, place: str, n: int = 10, *, level: str | None = None) -> pd.DataFrame:
    """The words that more of a place's authors use than elsewhere, best first.

    Parameters
    ----------
    place
        Its name or its id.
    n
        The most words to give.
    level
        "city", "state" or "country", where the place is one of those.

    Returns
    -------
    `word, authors, lift`. An author counts once for a word, and a word needs two. Copies of a text count once.

    Example
    -------
    >>> model.place_words(model.leading_places()["name"][0], n=5)
    """
    here = _word_authors(model, _posts_of(model, place, level), level)
    everywhere = word_authors_everywhere(model, level)
    words = np.flatnonzero(here >= _AUTHORS_OF_A_WORD)
    authors, expected = here[words], everywhere[words] * here.sum() / max(everywhere.sum(), 1)
    lift = authors / expected
    surprise = authors * np.log(lift) - (authors - expected)
    telling = np.flatnonzero(lift >= _LIFT_OF_A_WORD)
    best = telling[largest(surprise[telling], check_whole("n", n, 1))]
    return pd.DataFrame(
        {"word": model.fit.corpus.vocabulary.words[words[best]], "authors": authors[best], "lift": lift[best]}
    )


def place_behaviors(model: Selection, place: str, *, level: str | None = None) -> pd.DataFrame:
    """How a place's posts with a topic divide among the behaviors.

    Parameters
    ----------
    place
        Its name or its id.
    level
        "city", "state" or "country", where the place is one of those.

    Returns
    -------
    `behavior, posts, share`, and the behavior's share in all places, `overall`.

    Example
    -------
    >>> model.place_behaviors(model.leading_places()["name"][0])
    """
    corpus, posts = model.fit.corpus, model.counted
    of_post = posts.of(places_at(model.fit, level).of_post)
    here, everywhere = (
        pd.Series(np.bincount(posts.behavior[chosen], minlength=len(corpus.behaviors)))
        for chosen in (of_post == place_row(model.fit, place, level), of_post >= 0)
    )
    shares = {"share": here / here.sum(), "overall": everywhere / everywhere.sum()}
    return pd.DataFrame({"behavior": corpus.behaviors, "posts": here, **shares})


def place_posts(
    model: Selection,
    place: str,
    n: int = 10,
    topic: int | None = None,
    word: str | None = None,
    behavior: str | None = None,
    periods: tuple[int, int] | None = None,
    *,
    level: str | None = None,
) -> pd.DataFrame:
    """Typical posts of a place.

    Parameters
    ----------
    place
        Its name or its id.
    n
        The most posts to give.
    topic, word, behavior
        Where given, only posts with that topic, word or behavior are considered.
    periods
        The positions of the first and the last period wanted.
    level
        "city", "state" or "country", where the place is one of those.

    Returns
    -------
    The columns of `typical_posts`.

    Example
    -------
    >>> model.place_posts(model.leading_places()["name"][0], n=3, behavior="reply")
    """
    posts = narrowed(model, _posts_of(model, place, level), topic, behavior)
    if periods is not None:
        posts = posts.where((posts.period >= periods[0]) & (posts.period <= periods[1]))
    if word is not None:
        tokens = posts.tokens()
        posts = posts.where(
            tokens.where(tokens.words == model.fit.corpus.vocabulary.ids([word])[0]).lengths > 0
        )
    return show_posts(model, most_typical(model, posts, check_whole("n", n, 1)))


def _posts_of(model: Selection, place: str, level: str | None) -> Posts:
    of_post = model.counted.of(places_at(model.fit, level).of_post)
    return model.counted.where(of_post == place_row(model.fit, place, level))


def word_authors_everywhere(model: Selection, level: str | None = None) -> np.ndarray:
    return _word_authors_at(model, level)


@cached
def _word_authors_at(model: Selection, level: str | None) -> np.ndarray:
    return _word_authors(model, model.counted, level)


def _word_authors(model: Selection, posts: Posts, level: str | None) -> np.ndarray:
    """For each word, the local authors who use it in these posts."""
    corpus, grouping = model.fit.corpus, places_at(model.fit, level)
    posts = posts.where((posts.of(grouping.of_post) >= 0) & (posts.status != Status.COPY))
    author, _ = local_authors(posts.author_group, posts.of(grouping.of_post), len(grouping.table))
    words = len(corpus.vocabulary.words)
    if len(posts) < _FEW_POSTS * corpus.posts:
        return groups_with_word(posts.tokens(), words, author)
    return groups_with_word(corpus.tokens, words, posts.spread(author.astype(np.int32), -1))
