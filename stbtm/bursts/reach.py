"""Whether a burst was local or widespread, against where the collection's authors usually are."""

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from stbtm.bursts.baseline import LEAST_AUTHORS
from stbtm.corpus.globe import unit_vectors
from stbtm.model.selection import Selection

_CORE = 2 / 3  # of a burst's authors
_LEAST_LOCAL_LIFT = 2
_LEAST_LOCAL_SCORE = 15  # a G statistic; high, because the area is drawn around the burst's own authors


class Geography:
    def __init__(self, model: Selection) -> None:
        self._corpus = model.fit.corpus
        table = model.fit.corpus.places.table
        self._names = table["name"].to_numpy()
        self._points = unit_vectors(table["lat"].to_numpy(float), table["lon"].to_numpy(float))
        self.usual = self.authors_by_place(np.flatnonzero(model.post_topic >= 0))
        self.usual /= max(self.usual.sum(), 1)

    def authors_by_place(self, rows: np.ndarray) -> np.ndarray:
        """Each author of these posts counts once, shared among the places of their posts."""
        place = self._corpus.places.of_post[rows]
        author_group = pd.factorize(self._corpus.author_group[rows[place >= 0]])[0]
        return np.bincount(
            place[place >= 0], 1 / np.bincount(author_group)[author_group], len(self._names)
        ).astype(float)

    def reach(self, rows: np.ndarray) -> tuple[str | None, str | None]:
        """The reach and, if it is local, its centre; neither where the authors are too few to tell."""
        authors = self.authors_by_place(rows)
        if round(authors.sum()) < LEAST_AUTHORS:
            return None, None
        share = authors / authors.sum()
        centre = int(np.argmax(share - self.usual))
        # Without coordinates there is no "near", so the area is made of the burst's busiest places.
        nearness = self._points @ self._points[centre]
        nearness = share if np.isnan(nearness[centre]) else np.nan_to_num(nearness, nan=-2)
        present = np.flatnonzero(share)
        outward = present[np.argsort(-nearness[present])]
        area = nearness >= nearness[outward[np.searchsorted(share[outward].cumsum(), _CORE)]]
        inside, usually = min(share[area].sum(), 1), self.usual[area].sum()
        if inside < _LEAST_LOCAL_LIFT * usually:
            return "widespread", None
        score = 2 * authors.sum() * rel_entr([inside, 1 - inside], [usually, 1 - usually]).sum()
        return ("local", self._names[centre]) if score >= _LEAST_LOCAL_SCORE else (None, None)
