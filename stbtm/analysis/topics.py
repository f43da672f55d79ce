"""What the topics are, and which post has which."""

import numpy as np
import pandas as pd

from stbtm.corpus.repeats import REASONS, Status
from stbtm.errors import InputError
from stbtm.model.fitted import Fitted, largest
from stbtm.model.settings import check_choice, check_whole

_REASONS = [*REASONS.values(), "its topic is hidden", "outside the filter"]
_HIDDEN, _FILTERED_OUT = len(Status), len(Status) + 1


def topic_table(model: Fitted) -> pd.DataFrame:
    """One row a topic: `topic, label, posts, share, words`. Shares are of the posts that have a topic."""
    ids = model.topic_ids
    posts = model.topic_posts[ids]
    words = [list(model.shown_words[topic]) for topic in ids]
    return labelled(model, ids).assign(posts=posts, share=posts / max(posts.sum(), 1), words=words)


def labelled(model: Fitted, topics: np.ndarray) -> pd.DataFrame:
    """The columns `topic, label`, with which most tables start."""
    table = pd.DataFrame({"topic": np.asarray(topics, np.int64)})
    return table.assign(label=table["topic"].map(model.labels).astype("str"))


def top_words(
    model: Fitted, topic: int, n: int = 10, relevance: float = 1.0, rank: str = "probability"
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
    overall = model.inference.word_given_topic @ model.inference.topic_shares
    with np.errstate(divide="ignore"):
        weight = np.log(voices if rank == "voices" else probability)
    best = largest(weight - (1 - relevance) * np.log(overall), n)
    best = best[np.isfinite(weight[best])]
    return pd.DataFrame(
        {
            "word": model.corpus.vocabulary.words[best],
            "probability": probability[best].astype(float),
            "voices": voices[best].astype(float),
            "lift": (probability[best] / overall[best]).astype(float),
        }
    )


def post_topics(model: Fitted) -> pd.DataFrame:
    """One row for each input post, in order: `topic, probability, set_aside`.

    `set_aside` says why the post took no part in fitting, or why it has no topic.
    """
    status = _with_hidden(model.corpus.status, model.post_topic)
    if model.selected is not None:
        status[~model.selected] = _FILTERED_OUT
    return _assignments(model.post_topic, model.post_probability, status)


def transform(model: Fitted, posts: pd.DataFrame) -> pd.DataFrame:
    fitted_topic, probability = model.inference.best_topics(model.corpus.encode(posts), model.topic_into)
    topic = model.shown_as(fitted_topic)
    status = np.where(fitted_topic < 0, Status.NO_WORDS, Status.FITTED)
    return _assignments(topic, probability, _with_hidden(status, topic))


def _with_hidden(status: np.ndarray, topic: np.ndarray) -> np.ndarray:
    return np.where((topic < 0) & (status != Status.NO_WORDS), _HIDDEN, status)


def _assignments(topic: np.ndarray, probability: np.ndarray, status: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "topic": pd.arrays.IntegerArray(topic.astype(np.int64), topic < 0),
            "probability": np.where(topic < 0, np.nan, probability.astype(float)),
            "set_aside": pd.Categorical.from_codes(status - 1, _REASONS),
        }
    )
