"""Recognise posts that were read before, in eight bytes a post."""

import numpy as np
import pandas as pd
import pyarrow as pa

from stbtm.reading.cells import is_rounded


class Duplicates:
    """A post repeats another if its id, author, time and text are all the same.

    An id alone proves nothing: it may be an account's, a channel's own number, or rounded by a spreadsheet.
    """

    def __init__(self, earlier_keys: np.ndarray | None = None) -> None:
        """`earlier_keys` are the `keys` of files that were read elsewhere."""
        self._seen = HashSet()
        if earlier_keys is not None:
            self._seen.add(earlier_keys)

    def keys(self) -> np.ndarray:
        return self._seen.keys()

    def find(self, posts: pd.DataFrame, among: np.ndarray) -> np.ndarray:
        """Which of the posts marked in `among` came earlier."""
        # Without their authors, retweets that share a rounded id look like one post.
        unsure = posts["user"].isna().to_numpy(copy=True)
        unsure[unsure] = is_rounded(pa.array(posts["id"][unsure]))
        known = posts["id"].notna().to_numpy() & among & ~unsure
        found = np.zeros(len(posts), bool)
        if known.any():
            # numba is slow to import, and most commands read no posts.
            from stbtm.reading.fingerprints import fingerprints

            keys = fingerprints(posts["time"], posts["id"], posts["user"], posts["text"])
            found[known] = self._seen.add(keys[known])
        return found


class HashSet:
    """Sorted runs that merge as they grow, so that adding stays cheap however many batches came before."""

    def __init__(self) -> None:
        self._runs: list[np.ndarray] = []

    def keys(self) -> np.ndarray:
        return np.concatenate([np.zeros(0, np.uint64), *self._runs])

    def add(self, keys: np.ndarray) -> np.ndarray:
        """Add the keys, and tell which were there already."""
        new, first = np.unique(keys, return_index=True)
        for run in self._runs:
            unseen = run[np.searchsorted(run, new).clip(max=len(run) - 1)] != new
            new, first = new[unseen], first[unseen]
        while self._runs and len(self._runs[-1]) <= 2 * len(new):
            new = np.sort(np.concatenate([self._runs.pop(), new]), kind="stable")
        if len(new):
            self._runs.append(new)
        seen = np.ones(len(keys), bool)
        seen[first] = False
        return seen
