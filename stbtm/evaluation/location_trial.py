"""Held-out posts, put to each way of locating them."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from stbtm.corpus.corpus import Corpus
from stbtm.corpus.globe import distance_km, is_located, unit_vectors
from stbtm.corpus.tokens import Tokens
from stbtm.evaluation.location_baselines import JaccardClusters, NaiveBayes, Tuning
from stbtm.evaluation.ranks import true_ranks
from stbtm.locate.equation_40 import equation_40
from stbtm.locate.locator import chunks
from stbtm.locate.tables import answer
from stbtm.model.selection import Selection
from stbtm.reading import read_posts


def bayes_terms(corpus: Corpus, tokens: Tokens, targets: Tokens, handles: bool) -> sparse.csr_array:
    """Posts by all the words that the locator knows, and then by the handles that they name."""
    words = tokens.counts(len(corpus.vocabulary.words))
    return sparse.hstack([words, targets.counts(len(corpus.handles))], format="csr") if handles else words


class Trial:
    """Those `rows` of the posts of `whole`, which all have a place, as questions to a model fitted without them.

    Each method gives a row a post: the true place's `rank`; and for the top place whether it is `right`, its `km`
    from the post and, if the method gives probabilities, its `probability` and the method's `confidence`.
    """

    def __init__(self, whole: Selection, trained: Selection, rows: np.ndarray) -> None:
        self.trained, self.places = trained, len(trained.corpus.places.table)
        corpus, posts = trained.corpus, whole.posts.take(rows).reset_index(drop=True)
        self._seen = corpus.encode(posts)
        self.truth = self._seen.place
        self._popularity = np.bincount(corpus.places.of_post + 1)[1:]
        own_place = whole.corpus.places.table.iloc[whole.corpus.places.of_post[rows]]
        exact = is_located(posts["lat"].to_numpy(), posts["lon"].to_numpy())
        self._origins = np.where(exact[:, None], _points(posts), _points(own_place))
        self._centres = _points(corpus.places.table)
        self.posts = _without(posts, "lat", "lon", "place")

    def random(self, random: np.random.Generator) -> pd.DataFrame:
        return self._judge(self._scored(lambda rows: random.random((len(rows), self.places))))

    def majority(self) -> pd.DataFrame:
        return self._judge(self._scored(lambda rows: np.tile(self._popularity, (len(rows), 1))))

    def clustering(self, random: np.random.Generator) -> pd.DataFrame:
        corpus = self.trained.corpus
        clusters = JaccardClusters(corpus.tokens, corpus.places.of_post, len(corpus.vocabulary.words), random)
        return self._judge(self._scored(lambda rows: clusters.similarities(self._seen.tokens.take(rows))))

    def naive_bayes(self, tuning: Tuning, handles: bool) -> pd.DataFrame:
        corpus = self.trained.corpus
        learned = bayes_terms(corpus, corpus.tokens, corpus.targets, handles)
        asked = bayes_terms(corpus, self._seen.tokens, corpus.encode_targets(self.posts), handles)
        bayes = NaiveBayes(learned, corpus.places.of_post, self.places, tuning.smoothing)
        prior = tuning.prior_weight * bayes.log_prior
        return self._judge(self._scored(lambda rows: bayes.log_likelihoods(asked[rows]) + prior), logs=True)

    def equation_40(self, model: Selection) -> pd.DataFrame:
        """For any fit of the trained model's corpus. The confidence is the logarithm of Qu's s(d)."""
        confidence = np.zeros(len(self.posts))

        def score(rows: np.ndarray) -> np.ndarray:
            logs, confidence[rows] = equation_40(model.estimates, self._popularity, self._seen.take(rows))
            return logs

        return self._judge(self._scored(score), logs=True).assign(confidence=confidence)

    def ours_from_text(self) -> pd.DataFrame:
        """As if typed: the behavior and the handles are those that the text shows."""
        return self._ours(read_posts(self.posts[["text"]]))

    def ours(self, author: bool) -> pd.DataFrame:
        return self._ours(self.posts if author else _without(self.posts, "user"))

    def _ours(self, queries: pd.DataFrame) -> pd.DataFrame:
        return self._judge(
            ((part.rows, part.log_chances) for part in answer(self.trained, queries)), logs=True
        )

    def _scored(self, score: Callable[[np.ndarray], np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return ((rows, score(rows)) for rows in chunks(np.arange(len(self.posts)), self.places))

    def _judge(self, parts: Iterator[tuple[np.ndarray, np.ndarray]], logs: bool = False) -> pd.DataFrame:
        """`logs` says that the scores are log-probabilities, up to a constant for each post."""
        rank, probability = np.full((2, len(self.posts)), np.nan)
        top = np.zeros(len(self.posts), int)
        for rows, scores in parts:
            rank[rows], top[rows] = true_ranks(scores, self.truth[rows]), scores.argmax(axis=1)
            if logs:
                probability[rows] = softmax(scores, axis=1).max(axis=1)
        km = distance_km(self._origins, self._centres[top])
        table = pd.DataFrame({"rank": rank, "right": top == self.truth, "km": km, "probability": probability})
        return table.assign(confidence=probability)


def _points(table: pd.DataFrame) -> np.ndarray:
    return unit_vectors(table["lat"].to_numpy(), table["lon"].to_numpy())


def _without(posts: pd.DataFrame, *columns: str) -> pd.DataFrame:
    return posts.assign(**{name: pd.Series(None, posts.index, posts[name].dtype) for name in columns})
