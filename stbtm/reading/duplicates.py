"""Recognise posts that were read before, in eight bytes a post and set."""

import numpy as np
import pandas as pd
import pyarrow as pa

from stbtm.reading.cells import is_rounded

_LONGEST_ROW_NUMBER = 8


class Duplicates:
    """A post repeats another if it has the same id. Where ids prove too little, the text must agree too."""

    def __init__(self, earlier_keys: np.ndarray | None = None) -> None:
        """`earlier_keys` are the `keys` of files that were read elsewhere."""
        self._in_one_file = HashSet()
        self._in_any_file = HashSet()
        if earlier_keys is not None:
            self._in_any_file.add(earlier_keys)

    def keys(self) -> np.ndarray:
        return self._in_any_file.keys()

    def find(self, posts: pd.DataFrame, files: np.ndarray, among: np.ndarray) -> np.ndarray:
        """Which of the posts marked in `among` came earlier. `files` numbers each one's file."""
        has_id = posts["id"].notna().to_numpy() & among
        ids = posts["id"][has_id]
        rounded = is_rounded(pa.array(ids))
        # Two files may each number their own rows from 1.
        short = (ids.str.len() <= _LONGEST_ROW_NUMBER).to_numpy() & ~rounded
        keys = _hashes(ids)
        repeated = np.zeros(len(ids), bool)
        repeated[short] = self._in_one_file.add(keys[short] + files[has_id][short].astype(np.uint64))
        unsure = rounded | short
        keys[unsure] = _hashes(ids[unsure] + " " + posts["text"].iloc[np.flatnonzero(has_id)[unsure]])
        repeated |= self._in_any_file.add(keys)
        found = np.zeros(len(posts), bool)
        found[has_id] = repeated
        return found


def _hashes(values: pd.Series) -> np.ndarray:
    return pd.util.hash_array(values.to_numpy(object), categorize=False)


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
