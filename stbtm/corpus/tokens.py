"""The words of many posts, as two flat arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse


class Tokens(NamedTuple):
    """Post `p` holds the word ids `words[offsets[p]:offsets[p + 1]]`."""

    offsets: np.ndarray
    words: np.ndarray

    @classmethod
    def from_lengths(cls, lengths: np.ndarray, words: np.ndarray) -> "Tokens":
        offsets = np.zeros(len(lengths) + 1, np.int64)
        np.cumsum(lengths, out=offsets[1:])
        return cls(offsets, words.astype(np.int32, copy=False))

    @classmethod
    def join(cls, parts: Sequence["Tokens"]) -> "Tokens":
        lengths = np.concatenate([part.lengths for part in parts])
        return cls.from_lengths(lengths, np.concatenate([part.words for part in parts]))

    @property
    def posts(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def of(self, post: int) -> np.ndarray:
        return self.words[self.offsets[post] : self.offsets[post + 1]]

    def post_of_word(self) -> np.ndarray:
        return np.repeat(np.arange(self.posts, dtype=np.int32), self.lengths)

    def take(self, rows: np.ndarray) -> "Tokens":
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        return Tokens.from_lengths(lengths, self.words[ranges(starts, lengths)])

    def where(self, keep: np.ndarray) -> "Tokens":
        """The same posts, with only the words that `keep` marks."""
        kept_before = np.zeros(len(keep) + 1, np.int32 if len(keep) < 2**31 else np.int64)
        np.cumsum(keep, out=kept_before[1:])
        return Tokens(kept_before[self.offsets].astype(np.int64), self.words[keep])

    def below(self, vocabulary_size: int) -> "Tokens":
        return self.where(self.words < vocabulary_size)

    def renumber(self, new_ids: np.ndarray) -> "Tokens":
        """Map each word through `new_ids`, dropping those that map to -1."""
        words = new_ids.astype(np.int32, copy=False)[self.words]
        return Tokens(self.offsets, words).where(words >= 0)

    def counts(self, vocabulary_size: int, dtype: type = np.float32) -> sparse.csr_array:
        """Posts by words. A word that a post repeats has an entry for each use."""
        ones: np.ndarray = np.ones(len(self.words), dtype)
        offsets = self.offsets.astype(np.int32) if len(ones) < 2**31 else self.offsets
        return sparse.csr_array((ones, self.words, offsets), shape=(self.posts, vocabulary_size))

    def sorted(self) -> "Tokens":
        """Each post's words in ascending order, so that repeats are neighbours."""
        table = Tokens(self.offsets, self.words.copy()).counts(int(self.words.max(initial=0)) + 1)
        table.sort_indices()
        return Tokens(self.offsets, table.indices.astype(np.int32, copy=False))

    def distinct(self) -> "Tokens":
        """Each post's set of words, in ascending order."""
        ordered = self.sorted()
        first_use = np.ones(len(self.words) + 1, bool)
        first_use[1:-1] = ordered.words[1:] != ordered.words[:-1]
        first_use[self.offsets] = True
        return ordered.where(first_use[:-1])


class PlaceWords(NamedTuple):
    """Words that were taken out of posts, as they only say where those were written. In order of writing."""

    post: np.ndarray = np.zeros(0, np.int32)
    after: np.ndarray = np.zeros(0, np.int16)  # how many of the post's other words come before it
    word: np.ndarray = np.zeros(0, np.int32)

    @classmethod
    def marked(cls, words: int, tokens: Tokens, rows: np.ndarray) -> "PlaceWords":
        """Of the posts `rows`, whose `tokens` number a place word as `words` plus its id."""
        at = np.flatnonzero(tokens.words >= words)
        post = np.searchsorted(tokens.offsets, at, "right") - 1
        after = at - tokens.offsets[post] - (np.arange(len(at)) - np.searchsorted(post, post))
        after = np.minimum(after, np.iinfo(np.int16).max).astype(np.int16)
        return cls(rows[post].astype(np.int32), after, tokens.words[at] - np.int32(words))

    def take(self, rows: np.ndarray) -> "PlaceWords":
        rows = rows.astype(self.post.dtype)  # or the search would copy all posts
        starts = np.searchsorted(self.post, rows)
        lengths = np.searchsorted(self.post, rows, "right") - starts
        at = ranges(starts, lengths)
        return PlaceWords(np.arange(len(rows), dtype=np.int32).repeat(lengths), self.after[at], self.word[at])

    def put_back(self, tokens: Tokens) -> Tokens:
        """The posts as they were written."""
        if len(self.post) == 0:
            return tokens
        words = np.insert(tokens.words, tokens.offsets[self.post] + self.after, self.word)
        return Tokens.from_lengths(tokens.lengths + np.bincount(self.post, minlength=tokens.posts), words)


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The concatenation of `arange(start, start + length)` for each pair."""
    positions = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    positions += np.arange(len(positions))
    return positions


def members(group_of_row: np.ndarray, groups: int, dtype: type = np.float32) -> sparse.csr_array:
    """Groups by rows, with a 1 for each row that is not of group -1."""
    counted = group_of_row >= 0
    starts = np.zeros(len(counted) + 1, np.int32)
    np.cumsum(counted, out=starts[1:])
    group = group_of_row[counted].astype(np.int32, copy=False)
    if group.max(initial=-1) >= groups:  # scipy would write past its arrays
        raise ValueError(f"Group {group.max()} is not among {groups} groups.")
    return sparse.csc_array((np.ones(len(group), dtype), group, starts), shape=(groups, len(counted))).tocsr()


def sum_rows(table: sparse.csr_array, group_of_row: np.ndarray, groups: int) -> sparse.csr_array:
    """Add up a table's rows by group. Rows of group -1 are left out."""
    return members(group_of_row, groups) @ table


def marks(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """A table with 1 in each of those cells, however often it is named."""
    cells = rows.astype(np.int32), columns.astype(np.int32)
    table = sparse.csr_array((np.ones(len(rows), np.float32), cells), shape)
    table.data[:] = 1
    return table
