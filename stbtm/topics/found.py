"""When and where the posts that a search finds were written."""

import numpy as np
import pandas as pd

from stbtm.model.posts import Posts
from stbtm.model.search import matches
from stbtm.model.selection import Selection
from stbtm.topics.periods import periods_within


def found_timeline(model: Selection, words: str) -> pd.DataFrame:
    """`time, posts, total, share` for each period within the filter's dates. `total` is all its counted posts."""
    periods = model.fit.corpus.periods
    posts, total = (
        np.bincount(each.period + 1, minlength=len(periods.starts) + 1)[1:]
        for each in (_found(model, words), model.counted)
    )
    table = pd.DataFrame({"time": periods.starts, "posts": posts, "total": total})
    table["share"] = posts / np.where(total > 0, total, np.nan)
    return table[periods_within(model, periods)[0]].reset_index(drop=True)


def found_places(model: Selection, words: str) -> pd.DataFrame:
    """`place, name, lat, lon, posts, total, share` for each place with a post found, most posts first."""
    places = model.fit.corpus.places.table[["place", "name", "lat", "lon"]]
    posts, total = (
        np.bincount(each.place + 1, minlength=len(places) + 1)[1:]
        for each in (_found(model, words), model.counted)
    )
    table = places.assign(posts=posts, total=total, share=posts / np.maximum(total, 1))[posts > 0]
    return table.sort_values("posts", ascending=False, kind="stable", ignore_index=True)


def _found(model: Selection, words: str) -> Posts:
    return model.counted.where(model.counted.of(matches(model.fit, words)))
