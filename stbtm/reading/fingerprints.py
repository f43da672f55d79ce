"""A 64-bit hash of each row, straight from Arrow's buffers. pandas would make an object of every text."""

import numpy as np
import pandas as pd
import pyarrow as pa

from stbtm.jit import compiled
from stbtm.reading.cells import Bytes

_MULTIPLIER, _SHIFT, _END_OF_CELL = np.uint64(0x9E3779B97F4A7C15), np.uint64(29), np.uint64(256)


def fingerprints(times: pd.Series, *texts: pd.Series) -> np.ndarray:
    """The same on every machine, whatever else is in the batch. A missing text counts as an empty one."""
    keys = pd.util.hash_array(times.to_numpy("datetime64[us]"))
    for column in texts:
        _mix_in(keys, *Bytes.of(pa.chunked_array(pa.array(column, pa.large_string())).combine_chunks()))
    return keys


@compiled
def _mix_in(keys: np.ndarray, data: np.ndarray, offsets: np.ndarray) -> None:
    for row in range(len(keys)):
        key = keys[row]
        for byte in data[offsets[row] : offsets[row + 1]]:
            key = (key ^ np.uint64(byte)) * _MULTIPLIER
        key = (key ^ _END_OF_CELL) * _MULTIPLIER
        keys[row] = key ^ (key >> _SHIFT)
