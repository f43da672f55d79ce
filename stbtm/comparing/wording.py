"""How two groups of posts word the same topic."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from stbtm.corpus.grouping import largest, number_keys
from stbtm.corpus.tokens import members
from stbtm.errors import InputError
from stbtm.jit import compiled
from stbtm.model.posts import Posts
from stbtm.model.selection import Selection
from stbtm.model.settings import check_whole
from stbtm.topics.comparison import LEAST_AUTHORS, Group, group_members

_AUTHORS_OF_A_WORD = 3  # in the group that uses it more


class _Usage(NamedTuple):
    """A group's use of each word. An author's rate is the word's part of all the words that they wrote."""

    authors: np.ndarray
    rate: np.ndarray  # the weighted mean of the authors' rates
    variance: np.ndarray  # of that mean
    size: float  # how many authors of equal weight would give as steady a mean
    all_authors: int


def wording(
    model: Selection, first: Group, second: Group | None = None, topic: int | None = None, n: int = 15
) -> pd.DataFrame:
    """The words that tell two groups apart when they write about the same topic.

    Parameters
    ----------
    first, second
        Mappings of what `where` takes, as for `compare`. Without a second, it is all other posts.
    topic
        A topic's id or a theme's name. By default, all posts with a topic.
    n
        The most words to give for each group.

    Returns
    -------
    A row for each `word`, from the first group's most typical to the second's. `score` is the gap between the
    groups' rates in standard errors, with authors as the units, and is positive for the first group. `p_adjusted`
    is corrected for the number of words. `first_authors` used the word, of `first_all_authors` who wrote
    `first_all_posts`, and `first_rate` is its uses in 1,000 words; likewise `second_`.

    Example
    -------
    >>> model.wording({"behaviors": "reply"}, topic=0)
    """
    from statsmodels.stats.multitest import fdrcorrection  # slow to import

    n = check_whole("n", n, 1)
    model.fit.require_posts()
    groups = [counted for _, counted in group_members(model, first, second)]
    if topic is not None:
        groups = [posts.on_topic(model.check_topic(topic)) for posts in groups]
    one, other = (_usage(model, *each) for each in zip(groups, ("first", "second"), strict=True))

    gap, both = one.rate - other.rate, one.size + other.size
    # A small group may lack a word by chance, and then shows no variance. The pooled variance allows for that.
    spread = (
        one.variance * one.size**2 + other.variance * other.size**2 + gap**2 * one.size * other.size / both
    ) / both
    variance = np.maximum(one.variance + other.variance, spread * (1 / one.size + 1 / other.size))
    words = np.flatnonzero(
        (np.where(gap > 0, one.authors, other.authors) >= _AUTHORS_OF_A_WORD) & (variance > 0)
    )
    score = gap[words] / np.sqrt(variance[words])
    adjusted = fdrcorrection(2 * special.stdtr(both - 2, -np.abs(score)))[1]

    top, bottom = largest(score, n), largest(-score, n)[::-1]
    best = np.concatenate([top[score[top] > 0], bottom[score[bottom] < 0]])
    words = words[best]
    table = pd.DataFrame(
        {"word": model.fit.corpus.vocabulary.words[words], "score": score[best], "p_adjusted": adjusted[best]}
    )
    columns = {
        "authors": [one.authors[words], other.authors[words]],
        "rate": [1000 * one.rate[words], 1000 * other.rate[words]],
        "all_authors": [one.all_authors, other.all_authors],
        "all_posts": [*map(len, groups)],
    }
    for name, values in columns.items():
        table[f"first_{name}"], table[f"second_{name}"] = values
    return table


def _usage(model: Selection, posts: Posts, name: str) -> _Usage:
    corpus = model.fit.corpus
    authors, author = number_keys(posts.author_group)
    lengths = np.bincount(author, posts.of(corpus.tokens.lengths))
    if (writers := np.count_nonzero(lengths)) < LEAST_AUTHORS:
        raise InputError(
            f"The {name} group has too few authors here to compare its words: {writers}, where {LEAST_AUTHORS} "
            "are needed. Choose a wider group or a larger topic."
        )
    # More posts give a steadier rate, but 1,000 posts weigh only ten times as much as one.
    weight = np.log1p(np.bincount(author)) * (lengths > 0)
    weight /= weight.sum()
    written, sums = members(author, len(authors), bool), np.zeros((len(corpus.vocabulary.words), 4))
    rows, offsets = posts.rows[written.indices], corpus.tokens.offsets
    _add_up(
        corpus.tokens.words,
        offsets[rows],
        offsets[rows + 1],
        written.indptr,
        weight,
        weight / np.maximum(lengths, 1),
        sums,
    )
    (users, rate, squares, crossed), steadiness = sums.T, weight @ weight
    variance = np.maximum(squares - 2 * rate * crossed + rate**2 * steadiness, 0) / (1 - steadiness)
    return _Usage(users.astype(np.int64), rate, variance, 1 / steadiness, int(writers))


@compiled
def _add_up(
    words: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    first_posts: np.ndarray,
    weight: np.ndarray,
    weight_of_a_use: np.ndarray,
    sums: np.ndarray,
) -> None:
    """For each word, over its authors: 1, their part of its rate, its square, and its product with their weight.

    Post `p` holds `words[starts[p]:ends[p]]`. Posts are in order of author, and `first_posts` has each one's first.
    """
    uses, used = np.zeros(len(sums), np.int32), np.empty(len(sums) + 1, np.int32)
    for author in range(len(weight)):
        distinct = 0
        for post in range(first_posts[author], first_posts[author + 1]):
            for at in range(starts[post], ends[post]):
                word = used[distinct] = words[at]
                distinct += uses[word] == 0
                uses[word] += 1
        for word in used[:distinct]:
            part = uses[word] * weight_of_a_use[author]
            sums[word, 0] += 1
            sums[word, 1] += part
            sums[word, 2] += part * part
            sums[word, 3] += part * weight[author]
            uses[word] = 0
