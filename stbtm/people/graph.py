"""Who follows whom, or else who replies to, retweets and mentions whom."""

from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b

import numpy as np
import pandas as pd
from scipy import sparse

from stbtm.corpus.corpus import Corpus
from stbtm.corpus.tokens import marks, sum_rows
from stbtm.errors import InputError


@dataclass(frozen=True)
class Graph:
    accounts: pd.Index  # the corpus's authors under their own ids, then the others
    edges: sparse.csr_array  # followers by followees
    is_follow_list: bool  # false for interactions

    @cached_property
    def reverse(self) -> sparse.csr_array:
        return self.edges.T.tocsr()

    @cached_property
    def digest(self) -> str:
        names = "\n".join(self.accounts.tolist()).encode()
        return blake2b(
            names + self.edges.indptr.tobytes() + self.edges.indices.tobytes(), digest_size=8
        ).hexdigest()

    @property
    def out_degree(self) -> np.ndarray:
        return np.diff(self.edges.indptr)

    @property
    def in_degree(self) -> np.ndarray:
        return np.diff(self.reverse.indptr)

    def followees(self, account: int) -> np.ndarray:
        return self.edges.indices[self.edges.indptr[account] : self.edges.indptr[account + 1]]

    def without(self, followers: np.ndarray, followees: np.ndarray) -> "Graph":
        edges = self.edges - self.edges * marks(followers, followees, self.edges.shape)
        edges.eliminate_zeros()
        return replace(self, edges=edges)


def follow_graph(corpus: Corpus, follows: pd.DataFrame) -> Graph:
    ends, named = pd.factorize(pd.concat([follows["follower"], follows["followee"]]))
    if (corpus.author_names.get_indexer(named) < 0).all():
        example = f", as {corpus.author_names[0]!r}" if len(corpus.author_names) else ", which these lack"
        raise InputError(
            f"The follow list names none of the posts' authors. Name accounts as the posts do{example}."
        )
    accounts = corpus.author_names.append(named.difference(corpus.author_names))
    followers, followees = np.split(accounts.get_indexer(named)[ends], 2)
    return _graph(accounts, followers, followees, True)


def interaction_graph(corpus: Corpus) -> Graph:
    """An account that is no author is kept if at least two authors name it."""
    authors = len(corpus.author_names)
    named = sum_rows(corpus.targets.counts(len(corpus.handles)), corpus.author, authors)
    kept = np.bincount(named.indices, minlength=len(corpus.handles)) >= 2
    kept[:authors] = True
    pairs = named[:, np.flatnonzero(kept)].tocoo()
    return _graph(corpus.handles[kept], pairs.row, pairs.col, False)


def _graph(accounts: pd.Index, followers: np.ndarray, followees: np.ndarray, is_follow_list: bool) -> Graph:
    others = followers != followees
    return Graph(accounts, marks(followers[others], followees[others], (len(accounts),) * 2), is_follow_list)
