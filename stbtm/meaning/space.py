"""From the embeddings of some posts to vectors for those posts, for any other, and for every word."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse

from stbtm.corpus.tokens import Tokens
from stbtm.corpus.vectors import (
    EMBEDDING_PART,
    EMBEDDING_WEIGHT,
    GRAPH_PART,
    GRAPH_WEIGHT,
    UNIT,
    as_whole,
    unit_rows,
    word_weights,
)
from stbtm.jit import compiled

NEIGHBOURS = 15
_COMPONENTS_COMPARED = 128
_WEIGHT_OF_WORDS = 0.75  # of the TF-IDF cosine, beside that of the embeddings
_STEPS_OF_A_WALK = 6
_POWER_STEPS, _STEPS_UNSCALED, _SPARE_DIRECTIONS = 5, 6, 16
_ROWS_AT_ONCE = 512
_PENALTY, _RIDGE_STEPS = 8.0, 20


def principal_axes(embeddings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centre of unit embeddings, and their leading axes: zeros where there are too few."""
    centre = embeddings.mean(axis=0)
    centred = unit_rows(embeddings - centre)
    axes = np.linalg.eigh((centred.T @ centred).astype(float))[1][:, ::-1][:, :_COMPONENTS_COMPARED]
    return centre, np.pad(axes, ((0, 0), (0, _COMPONENTS_COMPARED - axes.shape[1]))).astype(np.float32)


def components(embeddings: np.ndarray, centre: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """They are short for a post that is unlike the others."""
    return unit_rows(embeddings - centre) @ axes


def graph_vectors(found: np.ndarray, tokens: Tokens, threads: int | None) -> np.ndarray:
    """For posts with these `components` and words. Each is linked to its nearest, and placed by that graph.

    One embedding says much besides its post's subject. What it shares with its neighbours' is mostly the subject.
    """
    points = unit_rows(found)
    links = _links(nearest(points, points, threads, _tf_idf(tokens)), len(points))
    return _joined(found, _spectral_positions(links + links.T))


def placed_vectors(found: np.ndarray, graph: np.ndarray, threads: int | None) -> np.ndarray:
    """For further texts with these `components`: each lies amid its nearest among the `graph_vectors`."""
    points, known = (unit_rows(each[:, :EMBEDDING_PART].astype(np.float32)) for each in (found, graph))
    neighbours = nearest(points, known, threads)
    placed = _joined(found, _links(neighbours, len(graph)) @ graph[:, EMBEDDING_PART:].astype(np.float32))
    closest = graph[neighbours[:, 0]]
    is_that_post = (np.abs(placed - closest)[:, :EMBEDDING_PART] <= 1).all(axis=1)
    return np.where(is_that_post[:, None], closest, placed)


def nearest(
    points: np.ndarray, known: np.ndarray, threads: int | None, words: sparse.csr_array | None = None
) -> np.ndarray:
    """For each point, the rows of its nearest among `known`. With their `words`, the two are the same posts."""
    found = np.zeros((len(points), min(NEIGHBOURS, max(len(known) - (words is not None), 1))), np.int32)
    by_word = None if words is None else words.T.tocsr()

    def search(start: int) -> None:
        rows = slice(start, start + _ROWS_AT_ONCE)
        likeness = points[rows] @ known.T
        if words is not None and by_word is not None:
            some = words[rows]
            _add_shared_words(
                likeness, some.indptr, some.indices, some.data, by_word.indptr, by_word.indices, by_word.data
            )
            np.fill_diagonal(likeness[:, rows], -9)
        _keep_largest(likeness, found[rows], np.empty(found.shape[1], np.float32))

    with ThreadPoolExecutor(threads or os.cpu_count()) as pool:
        list(pool.map(search, range(0, len(points), _ROWS_AT_ONCE)))
    return found


def word_vectors(tokens: Tokens, of_posts: np.ndarray, alone: np.ndarray) -> np.ndarray:
    """Vectors whose sums best give those of these posts: ridge regression, drawn toward each word's vector `alone`.

    A sum is so what to expect of a post with those words, and is short where they tell little.
    """
    uses = tokens.counts(len(alone))
    rarity = np.log((tokens.posts + 1) / (np.bincount(uses.indices, minlength=len(alone)) + 1))
    # A common word is held back like a rare one, or it would take on whatever its few posts happen to say.
    uses.data = (word_weights(tokens)[tokens.post_of_word()] / UNIT * rarity[uses.indices]).astype(np.float32)
    wanted, prior = of_posts.astype(np.float32) / UNIT, alone.astype(np.float32) / UNIT
    guess = uses @ prior
    for part in (slice(EMBEDDING_PART), slice(EMBEDDING_PART, None)):
        prior[:, part] *= np.sum(guess[:, part] * wanted[:, part]) / (np.sum(guess[:, part] ** 2) + 1e-9)
    penalty = _PENALTY * np.mean(uses.data**2) if uses.nnz else 1.0
    return as_whole((prior + ridge(uses, wanted - uses @ prior, float(penalty))) * rarity[:, None])


def ridge(rows: sparse.csr_array, targets: np.ndarray, penalty: float) -> np.ndarray:
    """By conjugate gradients, for all columns of `targets` at once."""
    columns = rows.T.tocsr()
    scale = (1 / (columns.power(2).sum(axis=1) + penalty)).astype(np.float32)[:, None]
    residual = columns @ targets
    solution, direction = np.zeros_like(residual), scale * residual
    size = np.einsum("ij,ij->j", residual, direction)
    for _ in range(_RIDGE_STEPS):
        change = columns @ (rows @ direction) + penalty * direction
        step = size / (np.einsum("ij,ij->j", direction, change) + 1e-30)
        solution += step * direction
        residual -= step * change
        scaled = scale * residual
        size, before = np.einsum("ij,ij->j", residual, scaled), size
        direction = scaled + size / (before + 1e-30) * direction
    return solution


def _joined(found: np.ndarray, positions: np.ndarray) -> np.ndarray:
    return as_whole(
        np.hstack([EMBEDDING_WEIGHT * found[:, :EMBEDDING_PART], GRAPH_WEIGHT * unit_rows(positions)])
    )


def _links(neighbours: np.ndarray, known: int) -> sparse.csr_array:
    points, each = neighbours.shape
    entries = np.ones(neighbours.size, np.float32), neighbours.ravel(), np.arange(points + 1) * each
    return sparse.csr_array(entries, shape=(points, known))


def _tf_idf(tokens: Tokens) -> sparse.csr_array:
    tokens = tokens.distinct()
    table, post = tokens.counts(int(tokens.words.max(initial=0)) + 1), tokens.post_of_word()
    rarity = np.log((tokens.posts + 1) / np.bincount(tokens.words)[tokens.words])
    table.data = (rarity * np.sqrt(_WEIGHT_OF_WORDS / np.bincount(post, rarity**2)[post])).astype(np.float32)
    return table


def _spectral_positions(links: sparse.csr_array) -> np.ndarray:
    """A diffusion map: the leading eigenvectors of the normalised graph, weighted as after a short walk."""
    root = np.sqrt(links.sum(axis=1))
    walk = sparse.csr_array(links / root[:, None] / root, dtype=np.float32)
    steady = unit_rows(root).astype(np.float32)  # the first eigenvector, which tells only the degrees
    basis = np.random.default_rng(0).standard_normal((len(root), GRAPH_PART + _SPARE_DIRECTIONS), np.float32)
    for _ in range(_POWER_STEPS):
        for _ in range(_STEPS_UNSCALED):
            basis = walk @ basis + basis / 4  # shifted, so that no negative eigenvalue leads
        basis = np.linalg.qr(basis - np.outer(steady, steady @ basis))[0]
    basis -= np.outer(steady, steady @ basis)
    values, vectors = np.linalg.eigh(basis.T @ (walk @ basis))
    positions = (basis @ vectors * values.clip(0) ** _STEPS_OF_A_WALK)[:, ::-1][:, :GRAPH_PART]
    return np.pad(positions, ((0, 0), (0, GRAPH_PART - positions.shape[1])))


@compiled
def _add_shared_words(
    likeness: np.ndarray,
    starts: np.ndarray,
    words: np.ndarray,
    weights: np.ndarray,
    word_starts: np.ndarray,
    posts: np.ndarray,
    their_weights: np.ndarray,
) -> None:
    for row in range(len(likeness)):
        for at in range(starts[row], starts[row + 1]):
            for theirs in range(word_starts[words[at]], word_starts[words[at] + 1]):
                likeness[row, posts[theirs]] += weights[at] * their_weights[theirs]


@compiled
def _keep_largest(likeness: np.ndarray, found: np.ndarray, best: np.ndarray) -> None:
    last = len(best) - 1
    for row in range(len(likeness)):
        best[:] = -np.inf
        for column in range(likeness.shape[1]):
            value, slot = likeness[row, column], last
            if value > best[last]:
                while slot > 0 and value > best[slot - 1]:
                    best[slot], found[row, slot] = best[slot - 1], found[row, slot - 1]
                    slot -= 1
                best[slot], found[row, slot] = value, column
