"""What posts mean, as vectors. An encoded post has its own; any other has the sum of its words'.

A vector has two parts: the leading components of the post's embedding, and its position in the graph of
neighbouring posts. Vectors are whole numbers, so that their sums do not depend on the order of adding.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stbtm.corpus.tokens import Tokens

EMBEDDING_PART, GRAPH_PART = 64, 64
DIMENSIONS = EMBEDDING_PART + GRAPH_PART
EMBEDDING_WEIGHT, GRAPH_WEIGHT = 0.6, 0.9
UNIT = 256  # the whole number that stands for 1


class OwnVectors(NamedTuple):
    row: np.ndarray  # for each post, into the table; -1 for a post that was not encoded
    table: np.ndarray

    @classmethod
    def none(cls, posts: int) -> "OwnVectors":
        return cls(np.full(posts, -1, np.int32), np.zeros((0, DIMENSIONS), np.int16))

    @classmethod
    def at(cls, rows: np.ndarray, table: np.ndarray, posts: int) -> "OwnVectors":
        row = np.full(posts, -1, np.int32)
        row[rows] = np.arange(len(rows))
        return cls(row, table)

    def take(self, rows: np.ndarray) -> "OwnVectors":
        """Its table is in the order of the posts."""
        row = self.row[rows]
        encoded = np.flatnonzero(row >= 0)
        return OwnVectors.at(encoded, self.table[row[encoded]], len(rows))


@dataclass(frozen=True)
class Vectors:
    encoder: str | None  # None where the user brought the embeddings
    centre: np.ndarray  # of the embeddings
    axes: np.ndarray  # the embeddings' dimensions by their leading components
    words: np.ndarray  # for the words of the topics
    own: OwnVectors
    in_graph: int  # the first so many rows of `own.table`
    is_whole: bool  # every post was encoded, and not a sample

    def embeddings(self, rows: np.ndarray) -> np.ndarray:
        """As far as the posts' vectors keep them. A post that was not encoded lies at the centre."""
        row = self.own.row[rows]
        components = self.own.table[row, :EMBEDDING_PART] * (row >= 0)[:, None] / (UNIT * EMBEDDING_WEIGHT)
        return (self.centre + components @ self.axes.T).astype(np.float32)

    def products(self, tokens: Tokens, vector: np.ndarray) -> np.ndarray:
        """Each post's vector times this one, with 1 for `UNIT`. `tokens` are the whole corpus's."""
        vector = np.asarray(vector, np.float32) / UNIT
        of_word = np.zeros(max(len(self.words), tokens.words.max(initial=0) + 1), np.float32)
        of_word[: len(self.words)] = self.words @ vector
        uses = tokens.counts(len(of_word))
        lengths = uses @ (np.arange(len(of_word)) < len(self.words)).astype(np.float32)
        products = uses @ of_word * (np.rint(UNIT / np.sqrt(np.maximum(lengths, 1))) / UNIT)
        encoded = np.flatnonzero(self.own.row >= 0)
        products[encoded] = (self.own.table @ vector)[self.own.row[encoded]]
        return products


def word_weights(tokens: Tokens) -> np.ndarray:
    """For each post, the weight of each of its words in its vector. Long posts are not that much surer."""
    return np.rint(UNIT / np.sqrt(np.maximum(tokens.lengths, 1))).astype(np.int32)


def as_whole(vectors: np.ndarray) -> np.ndarray:
    return np.rint(vectors * UNIT).clip(-(2**15), 2**15 - 1).astype(np.int16)


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def without_self(cosine: np.ndarray, length: np.ndarray, square: np.ndarray) -> np.ndarray:
    """A vector's product with the direction of a sum of that `length`, once it is taken out of that sum."""
    rest = length**2 - 2 * length * cosine + square
    return np.where(rest > square / 100, (length * cosine - square) / np.sqrt(np.maximum(rest, 1e-9)), 0)
