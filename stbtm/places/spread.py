"""Where a topic is written about as time goes by."""

import numpy as np
import pandas as pd

from stbtm.model.selection import Selection

MOST_STEPS = 200  # that a slider can tell apart


def time_steps(model: Selection) -> pd.DataFrame:
    """One row a step: the positions (`first, last`) and the starts (`time, last_time`) of its outer periods."""
    starts, width = model.fit.corpus.periods.starts, _periods_in_a_step(model)
    first = np.arange(0, len(starts), width)
    last = np.minimum(first + width, len(starts)) - 1
    return pd.DataFrame({"first": first, "last": last, "time": starts[first], "last_time": starts[last]})


def topic_spread(model: Selection, topic: int) -> pd.DataFrame:
    """One row a step and place in which the topic occurs: `step, time, place, name, lat, lon, posts, authors`.

    A step is one period, or several where there are more than 200.
    """
    corpus = model.fit.corpus
    places, periods = corpus.places, corpus.periods
    chosen = model.post_topic == model.check_topic(topic)
    rows = np.flatnonzero(chosen & (places.of_post >= 0) & (periods.of_post >= 0))
    step = periods.of_post[rows] // _periods_in_a_step(model)
    groups = pd.Series(corpus.author_group[rows]).groupby([step, places.of_post[rows]])
    counts = groups.agg(posts="size", authors="nunique").rename_axis(["step", "row"]).reset_index()
    counts.insert(1, "time", time_steps(model)["time"].array[counts["step"].to_numpy()])
    return counts.join(places.table, on="row")[["step", "time", *places.table, "posts", "authors"]]


def _periods_in_a_step(model: Selection) -> int:
    return max(1, -(-len(model.fit.corpus.periods.starts) // MOST_STEPS))
