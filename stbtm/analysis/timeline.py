"""Topics over time."""

import numpy as np
import pandas as pd

from stbtm.analysis.topics import labelled
from stbtm.model.fitted import Fitted


def timeline(model: Fitted, topic: int | None = None) -> pd.DataFrame:
    """One row a topic and period: `topic, label, time, total, posts, share`. An empty period has no share."""
    periods = model.corpus.periods
    ids = model.topic_ids if topic is None else np.array([model.check_topic(topic)])
    counts = model.count_by_topic(periods.of_post, len(periods.starts))
    totals = pd.DataFrame({"time": periods.starts, "total": counts.sum(axis=1)})
    table = labelled(model, ids).merge(totals, how="cross").assign(posts=counts[:, ids].T.ravel())
    return table.assign(share=table["posts"] / table["total"])
