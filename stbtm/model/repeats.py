"""A fit's repeated posts, whether or not it set them aside, and the accounts that look automated."""

import numpy as np

from stbtm.corpus.blocks import LocalWords
from stbtm.corpus.corpus import Corpus
from stbtm.corpus.repeats import ACCOUNTS_OF_A_CAMPAIGN, Repeats, find_repeats
from stbtm.model.cache import cached
from stbtm.model.fit import Fit

_POSTS_TO_SHOW_A_TEMPLATE, _REPEATED_PART = 20, 2 / 3
_POSTS_TO_SHOW_A_RHYTHM, _MOST_REPLIES = 100, 0.02
_HOURS_OF_SLEEP, _PART_AT_NIGHT = 6, 0.1  # an even flow would put a quarter there


def repeat_status(fit: Fit) -> np.ndarray:
    """Each input post's `Status`, as it would be without `keep_repeats`."""
    return _found_now(fit).status if fit.settings.corpus.keep_repeats else fit.corpus.status


def repeat_groups(fit: Fit) -> np.ndarray:
    """Each input post's group of repeated posts, or -1."""
    fit.require_posts()
    return _found_now(fit).group if fit.corpus.repeat_group is None else fit.corpus.repeat_group


def joined_accounts(fit: Fit) -> np.ndarray:
    """For each account, how many count as one author with it, itself included."""
    joined = fit.corpus.joined_author
    return np.ones(len(fit.corpus.author_names), int) if joined is None else np.bincount(joined)[joined]


@cached
def is_automated(fit: Fit) -> np.ndarray:
    """For each account, whether it mostly repeats, belongs to a campaign, or neither sleeps nor replies."""
    corpus, repeated = fit.corpus, repeat_groups(fit) >= 0
    joined = _found_now(fit).joined_author if corpus.joined_author is None else corpus.joined_author
    written = _by_account(corpus, slice(None))
    repeats = (written >= _POSTS_TO_SHOW_A_TEMPLATE) & (
        _by_account(corpus, repeated) >= _REPEATED_PART * written
    )
    is_reply = np.array([name == "reply" for name in corpus.behaviors])[corpus.behavior]
    is_feed = (_by_account(corpus, is_reply) <= _MOST_REPLIES * written) & _never_sleeps(corpus)
    return repeats | is_feed | (np.bincount(joined)[joined] >= ACCOUNTS_OF_A_CAMPAIGN)


def _by_account(corpus: Corpus, posts: np.ndarray | slice) -> np.ndarray:
    return np.bincount(corpus.author[posts] + 1, minlength=len(corpus.author_names) + 1)[1:]


def _never_sleeps(corpus: Corpus) -> np.ndarray:
    """Whether an account's quietest hours of the day are busy too. No time zone is needed for that."""
    timed = ~np.isnat(corpus.time) & ~corpus.date_only & (corpus.author >= 0)
    written = _by_account(corpus, timed)
    is_busy = written >= _POSTS_TO_SHOW_A_RHYTHM
    rows = np.flatnonzero(timed & np.append(is_busy, False)[corpus.author])
    hour = corpus.time[rows].astype("datetime64[h]").astype(np.int64) % 24
    cells = (np.cumsum(is_busy) - 1)[corpus.author[rows]] * 24 + hour
    by_hour = np.bincount(cells, minlength=24 * is_busy.sum()).reshape(-1, 24)
    nights = np.sum([np.roll(by_hour, shift, axis=1) for shift in range(_HOURS_OF_SLEEP)], axis=0)
    is_busy[is_busy] = nights.min(axis=1) >= _PART_AT_NIGHT * written[is_busy]
    return is_busy


@cached
def _found_now(fit: Fit) -> Repeats:
    corpus = fit.corpus
    words = LocalWords(corpus.tokens)
    return find_repeats(words, corpus.vocabulary.size, corpus.author, corpus.time, corpus.is_retweet)
