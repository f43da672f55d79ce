"""One place: its topics, distinctive words, behaviors and posts."""

import numpy as np
import pandas as pd

from stbtm.corpus.grouping import largest, words_of_groups
from stbtm.corpus.repeats import Status
from stbtm.model.cache import cached
from stbtm.model.selection import Selection
from stbtm.model.settings import check_whole
from stbtm.places.tables import local_voices, place_mix, placed_posts
from stbtm.topics.posts import most_typical, show_posts

_AUTHORS_OF_A_WORD = 2
_LIFT_OF_A_WORD = 1.5
_FEW_POSTS = 0.1  # of all; copying their words costs less than passing over everybody's


def place_profile(model: Selection, place: str, estimate: str = "voices") -> pd.DataFrame:
    """A place's topics, largest first: `topic, label, share, lift`. `place` is its id or its name."""
    shares, overall = place_mix(model, estimate)
    share = shares[model.fit.corpus.place_id(place)]
    table = model.labelled().assign(share=share, lift=share / overall)
    return table.sort_values("share", ascending=False, kind="stable", ignore_index=True)


def place_words(model: Selection, place: str, n: int = 10) -> pd.DataFrame:
    """The words that more of a place's authors use than elsewhere, best first: `word, authors, lift`.

    An author counts once for a word, and a word needs two. Copies of one text count once.
    """
    here, everywhere = _word_voices(model, _posts_in(model, place)), word_voices_everywhere(model)
    words = np.flatnonzero(here >= _AUTHORS_OF_A_WORD)
    authors, expected = here[words], everywhere[words] * here.sum() / max(everywhere.sum(), 1)
    lift = authors / expected
    surprise = authors * np.log(lift) - (authors - expected)
    telling = np.flatnonzero(lift >= _LIFT_OF_A_WORD)
    best = telling[largest(surprise[telling], check_whole("n", n, 1))]
    return pd.DataFrame(
        {"word": model.fit.corpus.vocabulary.words[words[best]], "authors": authors[best], "lift": lift[best]}
    )


def place_behaviors(model: Selection, place: str) -> pd.DataFrame:
    """One row a behavior: `behavior, posts, share`, and its share in all places, `overall`."""
    corpus = model.fit.corpus
    here, everywhere = (
        np.bincount(corpus.behavior[rows], minlength=len(corpus.behaviors))
        for rows in (_posts_in(model, place), placed_posts(model))
    )
    return pd.DataFrame(
        {
            "behavior": corpus.behaviors,
            "posts": here,
            "share": here / max(here.sum(), 1),
            "overall": everywhere / max(everywhere.sum(), 1),
        }
    )


def place_posts(
    model: Selection,
    place: str,
    n: int = 10,
    topic: int | None = None,
    word: str | None = None,
    behavior: str | None = None,
    periods: tuple[int, int] | None = None,
) -> pd.DataFrame:
    """Typical posts of a place. `periods` are the positions of the first and the last period wanted."""
    corpus, rows = model.fit.corpus, _posts_in(model, place)
    if topic is not None:
        rows = rows[model.post_topic[rows] == model.check_topic(topic)]
    if behavior is not None:
        rows = rows[corpus.behavior[rows] == model.fit.corpus.behavior_id(behavior)]
    if periods is not None:
        period = corpus.periods.of_post[rows]
        rows = rows[(period >= periods[0]) & (period <= periods[1])]
    if word is not None:
        tokens = corpus.tokens.take(rows)
        rows = rows[tokens.where(tokens.words == corpus.vocabulary.ids([word])[0]).lengths > 0]
    return show_posts(model, most_typical(model, rows, check_whole("n", n, 1)))


def _posts_in(model: Selection, place: str) -> np.ndarray:
    return np.flatnonzero(
        (model.fit.corpus.places.of_post == model.fit.corpus.place_id(place)) & (model.post_topic >= 0)
    )


def _word_voices(model: Selection, rows: np.ndarray) -> np.ndarray:
    """For each word, the voices that use it in these posts."""
    corpus = model.fit.corpus
    rows = rows[corpus.status[rows] != Status.COPY]
    voice, places = local_voices(model, rows)
    words = len(corpus.vocabulary.words)
    if len(rows) < _FEW_POSTS * corpus.posts:
        blocks = words_of_groups(corpus.tokens.take(rows), words, voice, len(places))
    else:
        voice_of_post = np.full(corpus.posts, -1, np.int32)
        voice_of_post[rows] = voice
        blocks = words_of_groups(corpus.tokens, words, voice_of_post, len(places))
    return sum((np.bincount(uses.indices, minlength=words) for uses in blocks), np.zeros(words, np.int64))


@cached
def word_voices_everywhere(model: Selection) -> np.ndarray:
    return _word_voices(model, placed_posts(model))
