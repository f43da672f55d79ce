"""What is said where."""

import numpy as np
import pandas as pd

from stbtm.analysis.topics import labelled
from stbtm.errors import InputError
from stbtm.model.fitted import Fitted
from stbtm.model.settings import check_choice

_AUTHORS_OF_PRIOR = (
    10  # a place with this many authors is shown halfway between its own mix and the overall one
)


def place_topics(model: Fitted, estimate: str = "posts") -> pd.DataFrame:
    """One row a place and topic: `place, name, lat, lon, posts, authors, topic, label, share, lift`.

    `estimate="posts"` is the topic's share of all the place's posts, shrunk toward its overall share where the
    place has few authors. `"theta"` is θ_l, which describes only the posts that the place itself drove.
    """
    check_choice("estimate", estimate, ("posts", "theta"))
    places, ids = model.corpus.places, model.topic_ids
    counts = model.count_by_topic(places.of_post, len(places.table))[:, ids]
    overall = (counts.sum(axis=0) + 1e-9) / (counts.sum() + 1e-9 * len(ids))
    authors = distinct_authors(model, places.of_post, len(places.table))
    if estimate == "posts":
        trust = (authors / (authors + _AUTHORS_OF_PRIOR))[:, None]
        shares = trust * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1) + (1 - trust) * overall
    elif model.settings.kind == "stbtm":
        shares = model.estimates.place_topic[:, ids].astype(float)
    else:
        raise InputError(f'A model of kind "{model.settings.kind}" has no θ_l. Use estimate="posts".')
    table = places.table.assign(posts=counts.sum(axis=1), authors=authors)
    pairs = table.merge(labelled(model, ids), how="cross")
    return pairs.assign(share=shares.ravel(), lift=(shares / overall).ravel())


def distinct_authors(model: Fitted, group_of_post: np.ndarray, groups: int) -> np.ndarray:
    """In each group, the authors of posts that have a topic."""
    rows = (group_of_post >= 0) & (model.post_topic >= 0)
    pairs = pd.unique(model.corpus.voice[rows].astype(np.int64) * groups + group_of_post[rows])
    return np.bincount(pairs % max(groups, 1), minlength=groups)
