"""The words that set a topic apart, and those that belong to none."""

import numpy as np
import pandas as pd

from stbtm.corpus.grouping import largest
from stbtm.model.selection import Selection
from stbtm.model.settings import check_whole

_CANDIDATES_A_WORD = 5


def distinctive_words(model: Selection, topic: int, n: int = 10) -> pd.DataFrame:
    """Of the 5n words that most of a topic's authors use, those most its own: `word, exclusivity`.

    The exclusivity is the topic's part of the word's uses in all topics, as φ and their sizes imply.
    """
    topic, n = model.check_topic(topic), check_whole("n", n, 1)
    scores = model.word_scores[:, topic]
    words = largest(scores, _CANDIDATES_A_WORD * n)
    words = words[scores[words] > 0]
    # Sizes over all posts, since a filter changes no topic's words.
    sizes = np.bincount(model.edits.into, model.unedited.topic_posts + 1, model.settings.topics)
    uses = model.estimates.word_topic[words] * sizes
    exclusivity = uses[:, topic] / uses.sum(axis=1)
    best = largest(exclusivity, n)
    return pd.DataFrame(
        {"word": model.fit.corpus.vocabulary.words[words[best]], "exclusivity": exclusivity[best]}
    )


def background_words(model: Selection, n: int = 10) -> pd.DataFrame:
    """The commonest words that posts use whatever their topic: `word, probability`. Plain LDA has none."""
    background = model.estimates.background
    best = largest(background, check_whole("n", n, 1))
    if model.settings.kind == "lda":
        best = best[:0]
    return pd.DataFrame(
        {"word": model.fit.corpus.vocabulary.words[best], "probability": background[best].astype(float)}
    )
