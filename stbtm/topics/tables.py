"""What the topics are, and which post has which."""

import numpy as np
import pandas as pd

from stbtm.corpus.grouping import largest
from stbtm.corpus.repeats import REASONS, Status
from stbtm.errors import InputError
from stbtm.model.selection import Selection
from stbtm.model.settings import check_choice, check_whole
from stbtm.roles import Role, with_roles

_REASONS = [*REASONS.values(), "its topic is hidden", "outside the filter"]
_HIDDEN, _FILTERED_OUT = len(Status), len(Status) + 1


def topic_table(model: Selection) -> pd.DataFrame:
    """One row a topic: `topic, label, posts, share, words`. Shares are of the posts that have a topic."""
    ids = model.topic_ids
    posts = model.topic_posts[ids]
    words = [list(model.shown_words[topic]) for topic in ids]
    return model.labelled(ids).assign(posts=posts, share=posts / max(posts.sum(), 1), words=words)


def top_words(
    model: Selection, topic: int, n: int = 10, relevance: float = 1.0, rank: str = "probability"
) -> pd.DataFrame:
    """A topic's words, best first: `word, probability, voices, lift`.

    `rank="probability"` goes by φ, and `rank="voices"` by how many authors use the word, as `topics()`
    does. Lowering `relevance` toward 0 favors the words that other topics lack (Sievert and Shirley's λ).
    """
    topic, n = model.check_topic(topic), check_whole("n", n, 1)
    check_choice("rank", rank, ("probability", "voices"))
    if not 0 <= relevance <= 1:
        raise InputError(f"relevance cannot be {relevance!r}. Give a number from 0 to 1.")
    probability, voices = model.estimates.word_topic[:, topic], model.word_scores[:, topic]
    overall = model.fit.inference.word_given_topic @ model.fit.inference.topic_shares
    with np.errstate(divide="ignore"):
        weight = np.log(voices if rank == "voices" else probability)
    best = largest(weight - (1 - relevance) * np.log(overall), n)
    best = best[np.isfinite(weight[best])]
    return pd.DataFrame(
        {
            "word": model.fit.corpus.vocabulary.words[best],
            "probability": probability[best].astype(float),
            "voices": voices[best].astype(float),
            "lift": (probability[best] / overall[best]).astype(float),
        }
    )


def post_topics(model: Selection) -> pd.DataFrame:
    """One row for each input post, in order: `topic, probability, set_aside`.

    `set_aside` says why the post took no part in fitting, or why it has no topic.
    """
    every = model.unfiltered().posts
    chosen = model.posts.spread()
    status = np.where(chosen, _with_hidden(every.status, every.has_topic), _FILTERED_OUT)
    return _assignments(every.topic, every.probability, every.has_topic & chosen, status)


def transform(model: Selection, posts: pd.DataFrame) -> pd.DataFrame:
    fitted_topic, probability = model.fit.inference.best_topics(
        model.fit.corpus.encode(posts), model.edits.into
    )
    status, topic = np.where(fitted_topic < 0, Status.NO_WORDS, Status.FITTED), model.edits.into[fitted_topic]
    has_topic = (status == Status.FITTED) & ~np.isin(topic, model.edits.hidden)
    return _assignments(topic, probability, has_topic, _with_hidden(status, has_topic))


def _with_hidden(status: np.ndarray, has_topic: np.ndarray) -> np.ndarray:
    return np.where(has_topic | (status == Status.NO_WORDS.value), status, _HIDDEN)


def _assignments(
    topic: np.ndarray, probability: np.ndarray, has_topic: np.ndarray, status: np.ndarray
) -> pd.DataFrame:
    table = {
        "topic": pd.arrays.IntegerArray(topic.astype(np.int64), ~has_topic),
        "probability": np.where(has_topic, probability.astype(float), np.nan),
        "set_aside": pd.Categorical.from_codes(status - 1, _REASONS),
    }
    return with_roles(pd.DataFrame(table), set_aside=Role.PLAIN)
