"""Other topic models, each as its own documentation leads a user to run it, and on our cleaned posts."""

from collections import Counter
from collections.abc import Callable

import bitermplus
import numpy as np
import tomotopy
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

# For each topic its words, best first, each with the number of posts in which the peer found it.
Ranked = list[list[tuple[str, int]]]

_WORDS_KEPT = 100  # enough to leave ten that can be scored
# Those of each peer's introductory example.
_TOMOTOPY_SWEEPS = 100
_BITERM_SWEEPS = 20


def tomotopy_lda(texts: list[str], cleaned: bool, topics: int, seed: int) -> Ranked:
    if cleaned:
        posts = [text.split() for text in texts]
        model = tomotopy.LDAModel(k=topics, seed=seed)
    else:
        tokenizer = tomotopy.utils.SimpleTokenizer()
        posts = [
            [word for word, *_ in tokenizer(text) if len(word) > 2 and word not in ENGLISH_STOP_WORDS]
            for text in texts
        ]
        model = tomotopy.LDAModel(k=topics, min_cf=3, rm_top=5, seed=seed)
    for words in filter(None, posts):
        model.add_doc(words)
    model.train(_TOMOTOPY_SWEEPS, workers=1)
    posts_with = Counter(word for words in posts for word in set(words))
    return [
        [(word, posts_with[word]) for word, _ in model.get_topic_words(topic, _WORDS_KEPT)]
        for topic in range(topics)
    ]


def nmf(texts: list[str], cleaned: bool, topics: int, seed: int) -> Ranked:
    shipped = {"max_df": 0.95, "min_df": 2, "stop_words": "english"}
    vectorizer = TfidfVectorizer(**({"analyzer": str.split} if cleaned else shipped))
    table = vectorizer.fit_transform(texts)
    weights = NMF(topics, init="nndsvda", random_state=seed).fit(table).components_
    return _ranked(weights, vectorizer.get_feature_names_out(), np.bincount(table.indices))


def biterm(texts: list[str], cleaned: bool, topics: int, seed: int) -> Ranked:
    ours = {"token_pattern": r"\S+", "stop_words": None, "max_df": 1.0}
    model = bitermplus.BTMClassifier(
        topics,
        max_iter=_BITERM_SWEEPS,
        random_state=seed + 1,
        vectorizer_params=ours if cleaned else None,
    ).fit(texts)

    posts_with = np.bincount(model.doc_term_matrix_.tocsr().indices)
    return _ranked(model.model_.matrix_topics_words_, model.vectorizer_.get_feature_names_out(), posts_with)


def _ranked(weights: np.ndarray, words: np.ndarray, posts_with: np.ndarray) -> Ranked:
    best = np.argsort(-weights, axis=1, kind="stable")[:, :_WORDS_KEPT]
    return [[(str(words[word]), int(posts_with[word])) for word in topic] for topic in best]


PEERS: dict[str, Callable[[list[str], bool, int, int], Ranked]] = {
    "tomotopy LDA": tomotopy_lda,
    "scikit-learn NMF": nmf,
    "bitermplus": biterm,
}
