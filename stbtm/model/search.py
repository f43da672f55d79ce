"""Which posts a search finds."""

import numpy as np

from stbtm.corpus.tokenizer import tokenize
from stbtm.errors import InputError
from stbtm.model.cache import cached
from stbtm.model.fit import Fit


@cached
def matches(fit: Fit, query: str) -> np.ndarray:
    """For each input post."""
    fit.require_posts()
    words = tokenize(query, keep_handles=True)
    if not words:
        raise InputError(f"{query!r} holds no word. Search for words, hashtags or emoji.")
    tokens, place_words = fit.corpus.tokens, fit.corpus.place_words
    holds_all = np.ones(tokens.posts, bool)
    for word, number in zip(words, fit.corpus.vocabulary.ids(words).tolist(), strict=True):
        if number < 0:
            raise InputError(
                f"The model does not keep {word!r}: it is a stop word or a handle, or is used less than twice. "
                "Search without it."
            )
        holds = np.zeros(tokens.posts, bool)
        holds[np.searchsorted(tokens.offsets, np.flatnonzero(tokens.words == number), "right") - 1] = True
        holds[place_words.post[place_words.word == number]] = True
        holds_all &= holds
    return holds_all
