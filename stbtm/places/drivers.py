"""Whether people, places or time drive a topic."""

import pandas as pd

from stbtm.errors import InputError
from stbtm.model.selection import Selection

DRIVERS = ("people", "places", "time")  # in the order of the sampler's sources
_POSTS_OF_PRIOR = 30  # keeps a topic of a few posts near 1


def drivers_of(model: Selection) -> list[str]:
    """The drivers that can be compared: none, or at least two."""
    present = (model.has_authors, model.has_places, model.has_times)
    drivers = [driver for driver, has in zip(DRIVERS, present, strict=True) if has]
    return drivers if model.settings.kind == "stbtm" and len(drivers) > 1 else []


def topic_drivers(model: Selection) -> pd.DataFrame:
    """One row a topic: `topic, label`, and those of `people, places, time` that the data has.

    A value is the part of the topic's posts that the source drew, over that part for all topics together.
    The parts themselves are not given: the prior on the source switch holds the overall split in place.
    """
    drivers = drivers_of(model)
    if not drivers:
        raise InputError(
            'Drivers need a model of kind "stbtm", and posts with two of authors, places and times. '
            "Fit such a model."
        )
    drawn = pd.DataFrame(model.estimates.source_topic[:, model.topic_ids].T, columns=DRIVERS, dtype=float)
    drawn = drawn[drivers]
    overall = (drawn.sum() + 1) / (drawn.sum() + 1).sum()
    parts = (drawn + _POSTS_OF_PRIOR * overall).div(drawn.sum(axis=1) + _POSTS_OF_PRIOR, axis=0)
    return model.labelled().join(parts / overall)
