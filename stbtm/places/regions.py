"""The city, state and country of a model's places."""

import pandas as pd

from stbtm.corpus.regions import LEVELS, names_of
from stbtm.model.fit import Fit
from stbtm.model.regions import place_regions


def regions_of_places(fit: Fit) -> pd.DataFrame:
    """`city, state, country` by name, missing where unknown, for each row of `fit.corpus.places.table`.

    A place that a border runs through goes where most of its posts are. Namesakes read alike, so group by a
    level together with those above it. `stbtm.model.regions.places_at` divides the posts themselves.
    """
    regions = place_regions(fit)
    return pd.DataFrame({name: names_of(regions[:, level]) for level, name in enumerate(LEVELS)})
