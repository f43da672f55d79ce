"""Where a known author has posted from: overall, at this time of the week, and just before and after."""

import numpy as np
import pandas as pd

from stbtm.corpus.corpus import Corpus
from stbtm.corpus.tokens import marks, sum_rows
from stbtm.locate.evidence import Features, Queries
from stbtm.locate.terms import TIMES_OF_WEEK, time_of_week

_NEIGHBOURS = 6  # posts on each side in time
_FADING_HOURS = {"within the hour": 0.5, "that day": 12.0}


class Habits:
    """Of the authors of these queries, from their posts among `usable`."""

    def __init__(self, corpus: Corpus, usable: np.ndarray, authors: np.ndarray, regions: np.ndarray) -> None:
        self._timezone, self._regions = corpus.periods.timezone, regions
        asked = np.zeros(len(corpus.author_names) + 1, bool)
        asked[authors[authors >= 0]] = True
        rows = np.flatnonzero(usable & asked[corpus.author]) if asked.any() else np.arange(0)
        self._authors = pd.Index(np.unique(corpus.author[rows]))
        author, place = self._authors.get_indexer(corpus.author[rows]), corpus.places.of_post[rows]
        visits = marks(np.arange(len(rows)), place, (len(rows), regions.shape[1]))
        self._overall = sum_rows(visits, author, len(self._authors))
        slot = time_of_week(corpus.time[rows], self._timezone)
        slots = len(self._authors) * TIMES_OF_WEEK
        self._by_slot = sum_rows(visits, np.where(slot >= 0, author * TIMES_OF_WEEK + slot, -1), slots)
        moments = _moments(author, corpus.time[rows])[slot >= 0]
        self._moments, self._places = np.sort(moments), place[slot >= 0][np.argsort(moments)]

    def knows(self, authors: np.ndarray) -> np.ndarray:
        return self._authors.get_indexer(authors) >= 0

    def features(self, queries: Queries) -> Features:
        """For queries whose authors it knows."""
        author = self._authors.get_indexer(queries.posts.author)
        own, slot = self._overall[author], time_of_week(queries.time, self._timezone)
        around = sum_rows(own.T.tocsr(), self._regions[1], self._regions[1].max() + 1).T.toarray()
        counts, timed = own.toarray(), (slot >= 0)[:, None]
        features = {
            "been there": (counts > 0).astype(np.float32),
            "own posts": np.log(np.maximum(counts, 1)),
            "own region": np.log1p(around)[:, self._regions[1]],
            "own hours": np.log1p(self._by_slot[author * TIMES_OF_WEEK + np.maximum(slot, 0)].toarray())
            * timed,
        }
        moment = _moments(author, queries.time)
        nearby = np.searchsorted(self._moments, moment)[:, None] + np.arange(-_NEIGHBOURS, _NEIGHBOURS)
        query, side = np.nonzero((nearby >= 0) & (nearby < len(self._moments)) & timed)
        post = nearby[query, side]
        hours = np.abs(self._moments[post] - moment[query]) / 3600
        for name, fading in _FADING_HOURS.items():
            features[name] = np.zeros_like(counts)
            np.maximum.at(features[name], (query, self._places[post]), np.exp(-np.sqrt(hours / fading)))
        return features


def _moments(author: np.ndarray, time: np.ndarray) -> np.ndarray:
    """Seconds, on one line along which the authors lie ages apart."""
    return (author.astype(np.int64) << 39) + np.where(
        np.isnat(time), 0, time.astype("datetime64[s]").view(np.int64)
    )
