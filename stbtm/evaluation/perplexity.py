"""How well the first half of an unseen post's words predicts the second half."""

import numpy as np

from stbtm.corpus.observations import Sizes
from stbtm.corpus.tokens import Tokens, sum_rows
from stbtm.errors import InputError
from stbtm.model.inference import Inference
from stbtm.sampling.estimates import Estimates, Run

_FOLDING_IN_STEPS = 20
_CELLS_AT_ONCE = 2_000_000


def halves(posts: Tokens, vocabulary_size: int) -> tuple[Tokens, Tokens]:
    """The first and the second half of each post of two or more known words. A middle word goes first."""
    posts = posts.below(vocabulary_size)
    posts = posts.take(np.flatnonzero(posts.lengths >= 2))
    if posts.posts == 0:
        raise InputError(
            "No held-out post has two words that the other posts use, so perplexity cannot be measured. "
            "Ask for fewer folds, or leave perplexity out."
        )
    middle = posts.offsets[:-1] + (posts.lengths + 1) // 2
    first = np.arange(len(posts.words)) < middle[posts.post_of_word()]
    return posts.where(first), posts.where(~first)


def held_out_likelihood(
    kind: str,
    estimates: Estimates,
    run: Run,
    sizes: Sizes,
    posts: Tokens,
    frequencies: np.ndarray | None = None,
) -> float:
    """The mean log chance of a word in a post's second half, given the words of the first half alone.

    With `frequencies`, the model tells only which topics a word belongs to, and those tell how common it is.
    """
    inference = Inference(kind, estimates, sizes)
    word_topic, shares = inference.word_given_topic.astype(float), inference.topic_shares
    if frequencies is not None:
        joint = frequencies[:, None] * _normalized(word_topic * shares)
        shares = joint.sum(axis=0)
        word_topic = joint / shares
    first, second = halves(posts, sizes.words)
    chunks = min(first.posts, 1 + len(first.words) * estimates.topics // _CELLS_AT_ONCE)
    total = 0.0
    for rows in np.array_split(np.arange(first.posts), chunks):
        seen, unseen = first.take(rows), second.take(rows)
        if kind == "lda":
            topics = _mixture(seen, word_topic, run.priors.user * estimates.topics * shares)
        else:
            topics = _one_topic(seen, word_topic, shares)
        total += np.log(np.einsum("ij,ij->i", topics[unseen.post_of_word()], word_topic[unseen.words])).sum()
    return total / len(second.words)


def word_frequencies(fitted: Tokens, vocabulary_size: int) -> np.ndarray:
    """With one use added to each word."""
    uses = np.bincount(fitted.below(vocabulary_size).words, minlength=vocabulary_size) + 1
    return uses / uses.sum()


def frequency_likelihood(fitted: Tokens, vocabulary_size: int, posts: Tokens) -> float:
    """The same measure for a model without topics, which knows only the words' frequencies."""
    logs = np.log(word_frequencies(fitted, vocabulary_size))
    return float(logs[halves(posts, vocabulary_size)[1].words].mean())


def _one_topic(seen: Tokens, word_topic: np.ndarray, shares: np.ndarray) -> np.ndarray:
    logs = sum_rows(np.log(word_topic[seen.words]), seen.post_of_word(), seen.posts) + np.log(shares)
    return _normalized(np.exp(logs - logs.max(axis=1, keepdims=True)))


def _mixture(seen: Tokens, word_topic: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Each post as a new author under LDA. No word's topic leans on that word's own count (CVB0)."""
    post, chances = seen.post_of_word(), word_topic[seen.words]
    of_word = _normalized(chances * prior)
    for _ in range(_FOLDING_IN_STEPS):
        others = np.maximum(sum_rows(of_word, post, seen.posts)[post] - of_word, 0)
        # Half steps, or two words updated at once would swap topics for ever.
        of_word = (of_word + _normalized(chances * (others + prior))) / 2
    return _normalized(sum_rows(of_word, post, seen.posts) + prior)


def _normalized(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=1, keepdims=True)
