"""EASE (Steck 2019) at a low rank: which accounts are followed together, without a table of all pairs."""

import numpy as np
from scipy import linalg, sparse

_CELLS, _LEAST_RANK, _MOST_RANK = 13_000_000, 32, 600
_POWER_STEPS = 2
_WEIGHT_OF_WORDS, _KERNEL_PENALTY, _NOISE = 0.5, 1.5, 1e-3


def usual_penalty(edges: sparse.csr_array) -> float:
    """Three times the followers of the average followed account."""
    return max(10.0, 3 * edges.nnz / max(len(np.unique(edges.indices)), 1))


def ease_factors(edges: sparse.csr_array, penalty: float) -> np.ndarray:
    """F, accounts by rank, with F·Fᵀ = G (G + penalty)⁻¹ for G = edgesᵀ·edges. Exact for small graphs."""
    edges = edges[np.diff(edges.indptr) > 0]
    rank = min(_affordable_rank(edges.shape[1]), edges.shape[0])
    if rank == 0:
        return np.zeros((edges.shape[1], 1), np.float32)
    # Halko's randomised range finder.
    spanned = np.random.default_rng(0).standard_normal((edges.shape[1], rank), np.float32)
    for _ in range(1 if rank == min(edges.shape) else _POWER_STEPS + 1):
        spanned = edges.T @ linalg.qr(edges @ spanned, mode="economic", check_finite=False)[0]
    return _shrunk(spanned, penalty)


def kernel_factors(edges: sparse.csr_array, words: sparse.csr_array) -> np.ndarray:
    """The same with a kernel for G: accounts are alike if the same people follow them, or their words are alike.

    Nyström's method compares each account only with the most followed ones.
    """
    followers = np.bincount(edges.indices, minlength=edges.shape[1]).astype(np.float32)
    landmarks = np.argsort(-followers, kind="stable")[: _affordable_rank(len(followers))]
    apart = followers[:, None] + followers[landmarks] - 2 * (edges.T @ edges[:, landmarks]).toarray()
    kernel = (
        np.exp(-apart / max(np.median(apart[landmarks]), 1))
        + _WEIGHT_OF_WORDS * (words @ words[landmarks].T).toarray()
    )
    sizes, directions = np.linalg.eigh(kernel[landmarks].astype(float))
    whitening = directions[:, sizes > _NOISE] / np.sqrt(sizes[sizes > _NOISE])
    return _shrunk(kernel @ whitening.astype(np.float32), _KERNEL_PENALTY)


def _affordable_rank(accounts: int) -> int:
    return min(int(np.clip(_CELLS // accounts, _LEAST_RANK, _MOST_RANK)), accounts)


def _shrunk(spanned: np.ndarray, penalty: float) -> np.ndarray:
    """From S with G = S·Sᵀ."""
    squares, directions = np.linalg.eigh((spanned.T @ spanned).astype(float))
    return spanned @ (directions / np.sqrt(squares.clip(0) + penalty)).astype(np.float32)


def ease_scores(followed: sparse.csr_array, factors: np.ndarray, leverage: np.ndarray) -> np.ndarray:
    """Users by accounts, right for the accounts that a user does not follow."""
    return (followed @ factors) @ factors.T / (1 - leverage)


def leverage_of(factors: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", factors, factors)
