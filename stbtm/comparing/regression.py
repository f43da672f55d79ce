"""Least squares for many topics at once, with errors clustered by author.

Posts with the same values of every variable form a cell. The fit needs only each cell's counts, and the errors only
each author's counts in each cell, so the work is shared among the topics.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from stbtm.corpus.grouping import number_keys

_ROUNDING = 1e-9
_SLIGHT_LEVERAGE = 0.01  # below it, the correction would change an author's part of a variance by under 1%


class Errors(NamedTuple):
    """Each is terms by topics."""

    clustered: np.ndarray  # the variance, by Bell and McCaffrey's CR2
    freedom: np.ndarray  # its degrees of freedom: the effective number of authors, less one
    usual: (
        np.ndarray
    )  # the variance for a share's variance of 1, if all authors varied as the topic's do on average


class Regression:
    """Of whether a post is on a topic. `design` is cells by terms, and `members` is posts by topics."""

    def __init__(
        self, design: np.ndarray, cell: np.ndarray, author: np.ndarray, members: sparse.coo_array
    ) -> None:
        from statsmodels.regression.linear_model import WLS  # slow to import

        cells, topics = len(design), members.shape[1]
        self.posts = np.bincount(cell, minlength=cells)
        self.hits = _summed(cell[members.row], members.col, (cells, topics))
        kept, self.is_estimable = _independent(design, self.posts)
        fit = WLS(self.hits / self.posts[:, None], design[:, kept], self.posts).fit()
        self.estimates = np.full((design.shape[1], topics), np.nan)
        self.estimates[kept] = fit.params.reshape(-1, topics)
        self._fitted = design[:, kept] @ self.estimates[kept]
        self.estimates[~self.is_estimable] = np.nan

        # In this basis the posts' design has orthonormal columns, and a term is a direction.
        root = linalg.cholesky(fit.normalized_cov_params, lower=True)
        self._basis, self._directions = design[:, kept] @ root, np.zeros((design.shape[1], len(kept)))
        self._directions[kept] = root

        # A pair is an author in a cell. They are in order of author.
        authors, author = number_keys(author)
        pairs, pair = number_keys(author.astype(np.int64) * cells + cell)
        pair_author, self._pair_cell = np.divmod(pairs, cells)
        self._pair_posts = np.bincount(pair).astype(float)
        self._starts = np.searchsorted(pair_author, np.arange(len(authors) + 1))
        self._hit_pair = pair[members.row]
        self._hit_place = author[members.row].astype(np.int64) * topics + members.col
        self._shape = len(authors), topics

    def authors_in(self, cells: np.ndarray) -> int:
        return int(np.logical_or.reduceat(cells[self._pair_cell], self._starts[:-1]).sum())

    def share_in(self, cells: np.ndarray) -> np.ndarray:
        return self.hits[cells].sum(axis=0) / self.posts[cells].sum()

    def errors(self, terms: np.ndarray) -> Errors:
        """Of those columns of the design."""
        directions = self._directions[terms].T
        heavy, corrections = self._corrections(directions)
        unexplained, alike = self._variation()
        blend, rows = np.stack([1 - alike, alike]), []
        for direction, correction in zip(directions.T, corrections.T, strict=True):
            weight = (self._basis @ direction)[self._pair_cell]  # an estimate sums its posts' weights
            # An author's part of the variance, were their posts independent and were they all the same.
            parts = np.stack([self._summed_by_author(weight**2), self._summed_by_author(weight) ** 2])
            usual = parts.sum(axis=1) @ blend
            effective_authors = usual**2 / np.sum(parts @ parts.T @ blend * blend, axis=0)
            weight[heavy] += correction
            rows.append(
                (self._squared_residuals(weight), np.maximum(effective_authors - 1, 1), usual * unexplained)
            )
        return Errors(*np.stack(rows, axis=1))

    def _summed_by_author(self, weight: np.ndarray) -> np.ndarray:
        """`weight` is that of each post of a pair."""
        return np.add.reduceat(weight * self._pair_posts, self._starts[:-1])

    def _squared_residuals(self, weight: np.ndarray) -> np.ndarray:
        """For each topic, the sum over authors of the square of their posts' weighted residuals."""
        shape = self._shape[0], len(self.posts)
        sums = (
            sparse.csr_array((-weight * self._pair_posts, self._pair_cell, self._starts), shape)
            @ self._fitted
        )
        np.add.at(sums.reshape(-1), self._hit_place, weight[self._hit_pair])
        return np.einsum("at,at->t", sums, sums)

    def _corrections(self, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The fit leans toward a prolific author, whose residuals are then too small. CR2 weighs them up.

        Gives the pairs of such authors, and what to add to their weights for each term.
        """
        leverage = self._summed_by_author(np.einsum("cp,cp->c", self._basis, self._basis)[self._pair_cell])
        is_heavy, added = leverage > _SLIGHT_LEVERAGE, [np.zeros((0, directions.shape[1]))]
        for author in np.flatnonzero(is_heavy):
            own = slice(*self._starts[author : author + 2])
            roots = np.sqrt(self._pair_posts[own, None])
            rows = self._basis[self._pair_cell[own]] * roots
            if len(rows) <= rows.shape[1]:  # either product gives the same, and the smaller is quicker
                added.append(_stretch(rows @ rows.T) @ (rows @ directions) / roots)
            else:
                added.append(rows @ (_stretch(rows.T @ rows) @ directions) / roots)
        return np.flatnonzero(np.repeat(is_heavy, np.diff(self._starts))), np.concatenate(added)

    def _variation(self) -> tuple[np.ndarray, np.ndarray]:
        """For each topic, 1 − R², and the correlation of the residuals of two posts by one author."""
        ones = np.ones(len(self._pair_cell))
        sizes = self._summed_by_author(ones)
        squares = np.sum(self.hits * (1 - 2 * self._fitted), axis=0) + self.posts @ self._fitted**2
        products = (self._squared_residuals(ones) - squares) / max(sizes @ (sizes - 1), 1)
        variance, share = np.maximum(squares / sizes.sum(), _ROUNDING**2), self.share_in(self.posts > 0)
        return variance / np.maximum(share * (1 - share), variance), np.clip(products / variance, 0, 1)


def _stretch(hat: np.ndarray) -> np.ndarray:
    """(I − hat)^(−1/2) − I, with the pseudo-inverse where an author alone decides a coefficient."""
    values, vectors = np.linalg.eigh(hat)
    return vectors * (np.where(1 - values > _ROUNDING, 1 - values, np.inf) ** -0.5 - 1) @ vectors.T


def _summed(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    return np.bincount(rows.astype(np.int64) * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(
        shape
    )


def _independent(design: np.ndarray, posts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Columns that span the design, and for each column whether no others add up to it."""
    products = design.T @ (design * posts[:, None])
    scale = np.sqrt(np.where(products.diagonal() > 0, products.diagonal(), 1))
    values, vectors = linalg.eigh(products / np.outer(scale, scale))
    is_null = values < _ROUNDING
    order = linalg.qr(vectors[:, ~is_null].T, mode="r", pivoting=True)[1]
    return np.sort(order[: np.sum(~is_null)]), np.sum(vectors[:, is_null] ** 2, axis=1) < _ROUNDING
