"""EASE (Steck 2019) at a low rank: which accounts are followed together, without a table of all pairs."""

import numpy as np
from scipy import linalg, sparse

_CELLS, _LEAST_RANK, _MOST_RANK = 13_000_000, 32, 600
_POWER_STEPS = 2
_TALL = 100  # rows for each column
_ROUNDING = 1e-13  # of a square of single-precision numbers
_ROWS_AT_ONCE, _LANDMARKS_AT_ONCE = 4096, 64
_WEIGHT_OF_WORDS, _KERNEL_PENALTY, _NOISE = 0.5, 1.5, 1e-3


def usual_penalty(edges: sparse.csr_array) -> float:
    """Three times the followers of the average followed account."""
    return max(10.0, 3 * edges.nnz / max(len(np.unique(edges.indices)), 1))


def ease_factors(edges: sparse.csr_array, penalty: float) -> np.ndarray:
    """F, accounts by rank, with F·Fᵀ = G (G + penalty)⁻¹ for G = edgesᵀ·edges. Exact for small graphs."""
    return shrunk(gram_root(edges), penalty)


def gram_root(edges: sparse.csr_array) -> np.ndarray:
    """S, accounts by rank, with S·Sᵀ = G. It is most of the work, and serves every penalty."""
    edges = edges[np.diff(edges.indptr) > 0]
    rank = min(_affordable_rank(edges.shape[1]), edges.shape[0])
    if rank == 0:
        return np.zeros((edges.shape[1], 1), np.float32)
    # Halko's randomised range finder.
    spanned = np.random.default_rng(0).standard_normal((edges.shape[1], rank), np.float32)
    for _ in range(1 if rank == min(edges.shape) else _POWER_STEPS + 1):
        spanned = edges.T @ _orthonormal(edges @ spanned)
    return spanned


def kernel_factors(edges: sparse.csr_array, words: sparse.csr_array) -> np.ndarray:
    """The same with a kernel for G: accounts are alike if the same users follow them, or their words are alike.

    Nyström's method compares each account only with the most followed ones.
    """
    followers = np.bincount(edges.indices, minlength=edges.shape[1]).astype(np.float32)
    landmarks = np.argsort(-followers, kind="stable")[: _affordable_rank(len(followers))]
    apart = followers[:, None] + followers[landmarks] - 2 * (edges.T @ edges[:, landmarks]).toarray()
    kernel = np.exp(-apart / max(np.median(apart[landmarks]), 1)) + _WEIGHT_OF_WORDS * _word_likeness(
        words, landmarks
    )
    sizes, directions = np.linalg.eigh(kernel[landmarks].astype(float))
    whitening = directions[:, sizes > _NOISE] / np.sqrt(sizes[sizes > _NOISE])
    return shrunk(kernel @ whitening.astype(np.float32), _KERNEL_PENALTY)


def _orthonormal(columns: np.ndarray) -> np.ndarray:
    """A basis of the columns' span. A tall table is whitened in place, as QR would be far slower."""
    if len(columns) < _TALL * columns.shape[1]:
        return linalg.qr(columns, mode="economic", check_finite=False)[0]
    blocks = np.split(columns, range(_ROWS_AT_ONCE, len(columns), _ROWS_AT_ONCE))
    precise = (block.astype(float) for block in blocks)
    squares, directions = np.linalg.eigh(sum((block.T @ block for block in precise), np.zeros(1)))
    whitening = directions / np.sqrt(np.where(squares > _ROUNDING * squares[-1], squares, np.inf))
    for block in blocks:
        block[:] = block @ whitening
    return columns


def _word_likeness(words: sparse.csr_array, landmarks: np.ndarray) -> np.ndarray:
    """Accounts by landmarks. Landmarks are made dense a few at a time, as a sparse product is far slower."""
    blocks = np.array_split(landmarks, -(-len(landmarks) // _LANDMARKS_AT_ONCE))
    return np.hstack([words @ words[block].T.toarray(order="C") for block in blocks])


def _affordable_rank(accounts: int) -> int:
    return min(int(np.clip(_CELLS // accounts, _LEAST_RANK, _MOST_RANK)), accounts)


def shrunk(spanned: np.ndarray, penalty: float) -> np.ndarray:
    """F, from S."""
    squares, directions = np.linalg.eigh((spanned.T @ spanned).astype(float))
    return spanned @ (directions / np.sqrt(squares.clip(0) + penalty)).astype(np.float32)


def ease_scores(followed: sparse.csr_array, factors: np.ndarray, leverage: np.ndarray) -> np.ndarray:
    """Users by accounts, right for the accounts that a user does not follow."""
    return (followed @ factors) @ factors.T / (1 - leverage)


def leverage_of(factors: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", factors, factors)
