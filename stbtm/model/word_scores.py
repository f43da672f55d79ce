"""The words to show for a topic: those that many of its authors use, not those that one of them repeats."""

import numpy as np
from scipy import sparse

from stbtm.corpus.corpus import Corpus
from stbtm.corpus.repeats import Status
from stbtm.corpus.tokens import sum_rows
from stbtm.sampling.estimates import Estimates

# A topic with this part of a word owns it. To reward more would bring up rare words that never meet.
_OWNING_PART = 0.5


def score_words(corpus: Corpus, kind: str, estimates: Estimates, post_topic: np.ndarray) -> np.ndarray:
    """Words by topics: the sum over authors of log(1 + their uses of the word in that topic).

    A word that other topics share is marked down, so that "good" and "today" do not head them all.
    """
    fitted = np.flatnonzero(corpus.status == Status.FITTED)
    if kind == "lda":
        voices = _score_by_word(corpus, estimates, fitted)
    else:
        voices = _score_by_post(corpus, estimates, fitted, post_topic)
    part = voices / np.maximum(voices.sum(axis=1, keepdims=True), np.finfo(np.float32).tiny)
    return voices * np.sqrt(np.minimum(part / _OWNING_PART, 1))


def _score_by_post(
    corpus: Corpus, estimates: Estimates, fitted: np.ndarray, post_topic: np.ndarray
) -> np.ndarray:
    background, topical = estimates.word_switch
    scores = np.zeros_like(estimates.word_topic)
    for topic in range(estimates.topics):
        uses = _uses_by_author(corpus, fitted[post_topic[fitted] == topic])
        in_topic = topical * estimates.word_topic[:, topic]
        topical_share = in_topic / (in_topic + background * estimates.background)
        damped = np.log1p(uses.data * topical_share[uses.col])
        scores[:, topic] = np.bincount(uses.col, damped, len(scores))
    return scores


def _score_by_word(corpus: Corpus, estimates: Estimates, fitted: np.ndarray) -> np.ndarray:
    uses = _uses_by_author(corpus, fitted)
    author = np.minimum(np.unique(corpus.voice[fitted])[uses.row], len(corpus.author_names))
    pairs = list(zip(estimates.user_topic.T.copy(), estimates.word_topic.T.copy(), strict=True))
    per_chance = uses.data / sum(users[author] * words[uses.col] for users, words in pairs)
    columns = [
        np.bincount(uses.col, np.log1p(per_chance * users[author] * words[uses.col]), len(words))
        for users, words in pairs
    ]
    return np.column_stack(columns).astype(np.float32)


def _uses_by_author(corpus: Corpus, rows: np.ndarray) -> sparse.coo_array:
    authors, author = np.unique(corpus.voice[rows], return_inverse=True)
    size = corpus.vocabulary.size
    return sum_rows(corpus.tokens.take(rows).below(size).counts(size), author, len(authors)).tocoo()
