"""The words to show for a topic: those that many of its authors use, not those that one of them repeats."""

from collections.abc import Collection
from functools import partial, reduce

import numpy as np
from scipy import sparse

from stbtm.corpus.blocks import Words, by_group
from stbtm.corpus.columns import rows_where
from stbtm.corpus.corpus import Corpus
from stbtm.corpus.repeats import Status
from stbtm.corpus.tokens import Tokens, sum_rows
from stbtm.sampling.estimates import Estimates

# A topic with this part of a word owns it. To reward more would bring up rare words that never meet.
_OWNING_PART = 0.5
_TIMES_AS_COMMON = 4  # as in the other topics, for a word that chose the posts to lead a topic
# A word fills the topics if it is in this share of the posts, and in three posts, of three in four of them.
_FILLING_SHARE, _FILLING_POSTS, _QUANTILE_OF_TOPICS = 0.01, 3, 0.25
_LEAST_LIFT, _MOST_LIFT = 3, 8  # over that share, for it to be shown; more is asked of a commoner word
_POSTS_TO_TELL_FILLERS = 100_000


def score_words(
    corpus: Corpus, words: Words, kind: str, estimates: Estimates, post_topic: np.ndarray
) -> np.ndarray:
    """Words by topics: the sum over authors of log(1 + their uses of the word in that topic).

    A word that other topics share is marked down, so that "good" and "today" do not head them all. One that
    fills every topic scores 0, except in a topic that it tells apart.
    """
    rows = rows_where((corpus.status == Status.FITTED) & (post_topic >= 0))
    blocks = by_group(corpus.author_group, rows)
    if kind == "lda":
        scores = words.map(partial(_score_by_word, estimates), blocks, corpus.author_group)
    else:
        scores = words.map(partial(score_by_post, estimates), blocks, corpus.author_group, post_topic)
    marked = marked_down(reduce(np.add, scores))
    sample = rows[:: len(rows) // _POSTS_TO_TELL_FILLERS + 1]
    [is_filler] = words.map(partial(find_fillers, marked.shape), [sample], post_topic)
    is_filler &= ((marked > 0) & ~is_filler).any(axis=0)  # a topic that has nothing else keeps them
    marked[is_filler] = 0
    return marked


def find_fillers(shape: tuple[int, int], tokens: Tokens, post_topic: np.ndarray) -> np.ndarray:
    """Words by topics: whether the word is common in most topics, and not far commoner in this one.

    So it finds the grammar of a language that has no list of stop words, and the word that all posts are about.
    """
    words, topics = shape
    posts, is_filler = np.bincount(post_topic, minlength=topics), np.zeros(shape, bool)
    used = np.flatnonzero(posts)
    if len(used) < 2:
        return is_filler
    holding = sum_rows(tokens.below(words).distinct().counts(words), post_topic, topics)[used]
    common = np.flatnonzero(holding.sum(axis=0) >= _FILLING_POSTS * len(used) / 2)
    counts = holding[:, common].toarray().T
    shares = np.where(counts >= _FILLING_POSTS, counts / posts[used], 0)
    usual = np.quantile(shares, _QUANTILE_OF_TOPICS, axis=1, method="lower", keepdims=True)
    # A few broad topics differ less than many narrow ones do.
    lift = np.minimum(_LEAST_LIFT * np.sqrt(usual / _FILLING_SHARE), min(_MOST_LIFT, len(used)))
    is_filler[np.ix_(common, used)] = (usual >= _FILLING_SHARE) & (shares < lift * usual)
    return is_filler


def marked_down(summed: np.ndarray) -> np.ndarray:
    part = summed / np.maximum(summed.sum(axis=1, keepdims=True), np.finfo(np.float32).tiny)
    return summed * np.sqrt(np.minimum(part / _OWNING_PART, 1))


def without_choosing_words(scores: np.ndarray, corpus: Corpus, words: Collection[str]) -> np.ndarray:
    """Words that chose the posts keep their score only in a topic that they tell apart from the others.

    After a search for "hurricane OR shelter", "hurricane" is everywhere, but "shelter" still names a topic.
    """
    ids = corpus.vocabulary.ids([*words, *(f"#{word}" for word in words)])
    ids = ids[(ids >= 0) & (ids < len(scores))]
    own, sizes, scores = scores[ids], scores.sum(axis=0, dtype=float), scores.copy()
    elsewhere = own.sum(axis=1, keepdims=True) - own
    scores[ids] *= own * (sizes.sum() - sizes) >= _TIMES_AS_COMMON * elsewhere * sizes
    return scores


def score_by_post(
    estimates: Estimates, tokens: Tokens, author_group: np.ndarray, post_topic: np.ndarray
) -> np.ndarray:
    background, topical = estimates.word_switch
    words, topics = estimates.word_topic.shape
    uses, groups = _uses_by(author_group.astype(np.int64) * topics + post_topic, tokens, words)
    cell = uses.col.astype(np.int64) * topics + (groups % topics)[uses.row]
    in_topic = topical * estimates.word_topic.ravel()[cell]
    topical_share = in_topic / (in_topic + background * estimates.background[uses.col])
    scores = np.bincount(cell, np.log1p(uses.data * topical_share), words * topics)
    return scores.astype(np.float32).reshape(words, topics)


def _score_by_word(estimates: Estimates, tokens: Tokens, author_group: np.ndarray) -> np.ndarray:
    uses, groups = _uses_by(author_group, tokens, len(estimates.word_topic))
    author = np.minimum(groups[uses.row], len(estimates.user_topic) - 1)
    pairs = list(zip(estimates.user_topic.T.copy(), estimates.word_topic.T.copy(), strict=True))
    per_chance = uses.data / sum(users[author] * words[uses.col] for users, words in pairs)
    columns = [
        np.bincount(uses.col, np.log1p(per_chance * users[author] * words[uses.col]), len(words))
        for users, words in pairs
    ]
    return np.column_stack(columns).astype(np.float32)


def _uses_by(group_of_post: np.ndarray, tokens: Tokens, words: int) -> tuple[sparse.coo_array, np.ndarray]:
    """Groups by words, and which group each row is."""
    groups, row = np.unique(group_of_post, return_inverse=True)
    return sum_rows(tokens.below(words).counts(words), row, len(groups)).tocoo(), groups
