"""Where a post was likely written."""

import numpy as np
import pandas as pd

from stbtm.errors import InputError
from stbtm.model.equation_40 import equation_40
from stbtm.model.fitted import Fitted
from stbtm.model.settings import check_choice, check_whole


def locate(model: Fitted, posts: pd.DataFrame, top: int = 10, method: str = "best") -> pd.DataFrame:
    check_choice("method", method, ("best", "paper"))
    if not model.has_places:
        raise InputError("This model has no places. Fit posts that have coordinates or place names.")
    places, estimates = model.corpus.places, model.estimates
    top = min(check_whole("top", top, 1), len(places.table))
    counts = model.count_by_topic(places.of_post, len(places.table)) + 1
    if method == "best":
        estimates = estimates._replace(place_topic=counts / counts.sum(axis=1, keepdims=True))
    seen = model.corpus.encode(posts)
    chances, _ = equation_40(estimates, counts.sum(axis=1), seen)
    best = np.argsort(-chances, axis=1, kind="stable")[:, :top]
    query, rank = np.divmod(np.arange(best.size), top)
    table = pd.DataFrame({"query": query, "rank": rank + 1}).join(
        places.table.take(best.ravel()).reset_index(drop=True)
    )
    informative = seen.tokens.below(model.corpus.vocabulary.size).lengths > 0
    return table.assign(probability=chances[query, best.ravel()], informative=informative[query])
