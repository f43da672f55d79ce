"""Synthetic posts with a chosen number of topics."""

from itertools import product

import numpy as np
import pandas as pd

_WORDS_OF_A_TOPIC = 25


def planted_posts(topics, count=3000, seed=0):
    """Topics and words are of uneven size, and a fifth of the words come from any topic."""
    random = np.random.default_rng(seed)
    words = np.array(["zq" + "".join(letters) for letters in product("bcdfghklmnp", repeat=3)])

    def uneven(options, power, size):
        weights = np.arange(1.0, options + 1) ** -power
        return random.choice(options, size, p=weights / weights.sum())

    shape = count, 8
    topic = np.where(
        random.random(shape) < 0.2, random.integers(topics, size=shape), uneven(topics, 0.6, (count, 1))
    )
    texts = words[topic * _WORDS_OF_A_TOPIC + uneven(_WORDS_OF_A_TOPIC, 0.7, shape)]
    users = [f"author{number}" for number in random.integers(count // 10, size=count)]
    return pd.DataFrame({"user": users, "text": [" ".join(text) for text in texts]})


def word_embeddings(texts):
    """Synthetic embeddings: the sum of a random vector for each of a text's words."""

    def vector(word):
        return np.random.default_rng(list(word.encode())).standard_normal(48)

    known = {word: vector(word) for word in set(" ".join(texts).split())}
    return np.array([sum((known[word] for word in text.split()), np.zeros(48)) for text in texts], np.float32)
