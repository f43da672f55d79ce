"""What a post offers as evidence of its place: its words, its pairs of neighbouring words, and its time."""

import numpy as np
import pandas as pd
from scipy import sparse

from stbtm.corpus.periods import Periods
from stbtm.corpus.tokens import Tokens, marks

_SLOTS_A_DAY = 8
TIMES_OF_WEEK = 2 * _SLOTS_A_DAY  # on working days and at weekends


def pair_keys(tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
    """For each two neighbouring words: their post, and a number that names the pair."""
    post = tokens.post_of_word()
    within = post[1:] == post[:-1]
    return post[1:][within], ((tokens.words[:-1].astype(np.int64) << 32) | tokens.words[1:])[within]


def common_pairs(tokens: Tokens, author_group: np.ndarray) -> np.ndarray:
    """The keys, ascending, of the pairs that more than one author uses."""
    post, keys = pair_keys(tokens)
    # The author goes into the bits that the pair leaves free, as a plain sort is far quicker than any grouping.
    words = int(tokens.words.max(initial=0)) + 1
    room = (2**63 - 1) // words**2
    uses = ((keys >> 32) * words + (keys & 0xFFFFFFFF)) * room + author_group[post] % np.int64(room)
    uses.sort()
    pair = uses // room
    first, second = np.divmod(np.unique(pair[1:][(pair[1:] == pair[:-1]) & (uses[1:] != uses[:-1])]), words)
    return np.sort((first << 32) | second)


def word_terms(tokens: Tokens, words: int, pairs: pd.Index) -> sparse.csr_array:
    """Posts by terms, the words and then the `pairs`: 1 where the post has the term."""
    post, keys = pair_keys(tokens)
    pair = pairs.get_indexer(keys)
    rows = np.append(tokens.post_of_word(), post[pair >= 0])
    return marks(rows, np.append(tokens.words, words + pair[pair >= 0]), (tokens.posts, words + len(pairs)))


def time_of_week(time: np.ndarray, timezone: str) -> np.ndarray:
    """Below TIMES_OF_WEEK; -1 where there is no time."""
    clock = pd.DatetimeIndex(time, tz="UTC").tz_convert(timezone).tz_localize(None)
    slot = (clock.day_of_week >= 5) * _SLOTS_A_DAY + clock.hour * _SLOTS_A_DAY // 24
    return np.nan_to_num(slot, nan=-1).astype(np.int32)


def time_terms(time: np.ndarray, period: np.ndarray, periods: Periods) -> sparse.csr_array:
    """Posts by terms, the times of the week and then the periods."""
    slot = time_of_week(time, periods.timezone)
    timed, dated = np.flatnonzero(slot >= 0), np.flatnonzero(period >= 0)
    columns = np.append(slot[timed], TIMES_OF_WEEK + period[dated])
    return marks(np.append(timed, dated), columns, (len(time), TIMES_OF_WEEK + len(periods.starts)))
