"""Which posts only repeat others and are left out of fitting, and which accounts count as one author."""

from collections.abc import Iterator
from enum import IntEnum
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from stbtm.corpus.blocks import Words, by_group, cut
from stbtm.corpus.columns import by_runs, join_columns, looked_up, rows_where, sorted_by, stored, tally
from stbtm.corpus.tokens import Tokens

KEPT_OF_A_TEMPLATE = 3
WORDS_OF_A_TEXT = 4  # many authors write "good morning" without copying anyone
_WORDS_OF_A_VARIED_TEXT = 5
ACCOUNTS_OF_A_CAMPAIGN = 5  # fewer may be one person's, or one office's
_SHARED_PART_OF_AN_ACCOUNT = 0.5
_TEXTS_THAT_JOIN = 3  # strangers may share a headline, or an app's wording


class Status(IntEnum):
    FITTED = 0
    NO_WORDS = 1
    OWN_REPEAT = 2
    COPY = 3


REASONS = {
    Status.NO_WORDS: "no usable word",
    Status.OWN_REPEAT: "repeats its author's other posts",
    Status.COPY: "copies another post's text",
}


def text_signatures(word_sets: Tokens) -> np.ndarray:
    """A number for each post that is equal where the sets of words are."""
    keys = np.random.default_rng(0).integers(2**63, size=int(word_sets.words.max(initial=0)) + 1)
    # Sums wrap around, which keeps differences exact.
    running = np.zeros(len(word_sets.words) + 1, np.int64)
    np.cumsum(keys[word_sets.words], out=running[1:])
    return np.diff(running[word_sets.offsets])


class Repeats(NamedTuple):
    status: np.ndarray  # FITTED, OWN_REPEAT or COPY for each post
    group: np.ndarray  # for each post, its group of repeated posts, the largest being 0; or -1
    joined_author: np.ndarray  # for each account, the one that it counts as: mostly itself


def find_repeats(
    words: Words, topic_words: int, author: np.ndarray, time: np.ndarray, is_retweet: np.ndarray
) -> Repeats:
    """The earliest posts of each kind are the ones kept. A retweet may be set aside, but is in no group."""
    by_time = sorted_by(time, np.arange(words.posts, dtype=np.int32))
    text = _first_of_texts(words, by_time)
    status = np.full(words.posts, Status.COPY, np.int8)
    status[text] = Status.FITTED
    # No post copies its own retweet, though a date without a clock may put it later.
    later = by_time[(is_retweet[text] & ~is_retweet)[by_time]]
    retweets, earliest = np.unique(text[later], return_index=True)
    status[retweets], status[later[earliest]] = Status.COPY, Status.FITTED

    # A post follows one earlier post at most, so two groups are never joined by a post that is like both.
    author_group = author_groups(author)
    blocks, follows = by_group(author_group, by_time), text.copy()
    families = words.map(partial(_own_families, topic_words), blocks, author_group)
    for block, (family, is_repeat) in zip(blocks, families, strict=True):
        status[block[is_repeat]] = Status.OWN_REPEAT
        in_template = (np.bincount(family)[family] > KEPT_OF_A_TEMPLATE) & (block[family] != block)
        follows[block[in_template]] = block[family[in_template]]
    follows = _roots(follows)
    writer = by_runs(lambda author, is_retweet: np.where(is_retweet, -1, author), author, is_retweet)
    joined = _join_authors(writer, text, int(author.max(initial=-1)) + 1)
    return Repeats(status, _number_groups(_with_campaigns(follows, writer, joined), is_retweet), joined)


def author_groups(author: np.ndarray, joined_author: np.ndarray | None = None) -> np.ndarray:
    """Author ids in which joined accounts are one, and each post without an author is an author of its own."""
    unsigned, accounts = author < 0, int(author.max(initial=-1)) + 1
    signed = author if joined_author is None else np.append(joined_author, np.int32(-1))[author]
    group = signed.astype(np.int32)
    group[unsigned] = np.arange(accounts, accounts + np.count_nonzero(unsigned), dtype=np.int32)
    return stored(group)


def _first_of_texts(words: Words, by_time: np.ndarray) -> np.ndarray:
    """For each post, the earliest with its text or nearly: itself, unless it is a copy."""
    blocks = cut(by_time)
    found = zip(blocks, words.map(_compare_texts, blocks), strict=True)
    like, signature, is_a_text = join_columns((block[family], *rest) for block, (family, *rest) in found)
    # These are in order of time. Equal signatures end alike, so they meet in one block.
    alike = by_group(signature.astype(np.uint16), rows_where(is_a_text))
    first = np.empty_like(by_time)
    first[by_time] = like
    for block in alike:
        rows, same = by_time[block], pd.factorize(signature[block])[0]
        is_new = (
            np.diff(np.maximum.accumulate(same), prepend=-1) > 0
        )  # they are numbered as they first appear
        first[rows[~is_new]] = rows[is_new][same[~is_new]]
    return _roots(first)


def _compare_texts(tokens: Tokens) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Exact copies are told by their signatures in the whole corpus, and varied ones within a block."""
    from stbtm.corpus.similar_posts import find_families  # opening a saved model needs no numba

    word_sets = tokens.distinct()
    family = find_families(word_sets, np.zeros(tokens.posts), _WORDS_OF_A_VARIED_TEXT)
    return family, text_signatures(word_sets), word_sets.lengths >= WORDS_OF_A_TEXT


def _own_families(
    topic_words: int, tokens: Tokens, author_group: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    from stbtm.corpus.similar_posts import find_families

    # Without the rare words that fill a template's slots, its posts look still more alike.
    family = find_families(tokens.below(topic_words).distinct(), author_group, 1)
    return family, pd.Series(family).groupby(family).cumcount().to_numpy() >= KEPT_OF_A_TEMPLATE


def _roots(parent: np.ndarray) -> np.ndarray:
    while not np.array_equal(further := parent[parent], parent):
        parent = further
    return stored(parent)


def _with_campaigns(first: np.ndarray, author: np.ndarray, joined: np.ndarray) -> np.ndarray:
    """The groups that many joined accounts mostly wrote become one, however many texts they have."""
    sizes, of_many = tally(first, len(first)), np.bincount(joined)[joined] >= ACCOUNTS_OF_A_CAMPAIGN
    blocks = by_group(first, rows_where(np.append(of_many, False)[author] & (sizes > 1)[first]))
    merged, earliest = np.arange(len(first), dtype=np.int32), np.full(len(joined), len(first))
    for rows in blocks:  # in order of their groups, so a campaign's earliest is met first
        parts = pd.DataFrame({"first": first[rows], "campaign": joined[author[rows]]})
        parts = parts.groupby(["first", "campaign"]).size().reset_index(name="posts")
        parts = parts[2 * parts["posts"] > sizes[parts["first"]]]
        np.minimum.at(earliest, parts["campaign"].to_numpy(), parts["first"].to_numpy())
        merged[parts["first"]] = earliest[parts["campaign"]]
    return looked_up(merged, first)


def _number_groups(first: np.ndarray, is_retweet: np.ndarray) -> np.ndarray:
    sizes = tally(first[~is_retweet], len(first))
    repeated, number = np.flatnonzero(sizes > 1), np.full(len(first), -1, np.int32)
    number[repeated[np.argsort(-sizes[repeated], kind="stable")]] = np.arange(len(repeated))
    return by_runs(lambda first, is_retweet: np.where(is_retweet, -1, number[first]), first, is_retweet)


def _join_authors(author: np.ndarray, text: np.ndarray, accounts: int) -> np.ndarray:
    """Only accounts that mostly post what others post are joined, so a shared talking point joins nobody.

    Each text is led by the one of those that has most shared texts. An account joins the leader of most of its own.
    Posts whose `author` is -1 do not count.
    """
    is_signed = author >= 0
    blocks = by_group(text, rows_where(is_signed & (tally(text[is_signed], len(text)) > 1)[text]))

    def shared_texts(rows: np.ndarray) -> pd.DataFrame:
        uses = pd.DataFrame({"author": author[rows], "text": text[rows]})
        uses = uses.groupby(["text", "author"]).size().reset_index(name="posts")
        return uses[uses["text"].duplicated(keep=False)]

    shared = sum(np.bincount(uses["author"], uses["posts"], accounts) for uses in map(shared_texts, blocks))
    mostly_shares = shared >= _SHARED_PART_OF_AN_ACCOUNT * tally(author, accounts)

    def uses_that_count() -> Iterator[pd.DataFrame]:
        return (uses[mostly_shares[uses["author"]]] for uses in map(shared_texts, blocks))

    texts = sum(np.bincount(uses["author"], minlength=accounts) for uses in uses_that_count())
    ranked = np.argsort(np.negative(texts), kind="stable")
    rank, votes = np.argsort(ranked), None
    for uses in uses_that_count():
        led = uses.assign(rank=rank[uses["author"]])
        led["leader"] = led.groupby("text")["rank"].transform("min")
        cast = led[led["leader"] < led["rank"]].groupby(["author", "leader"]).size()
        votes = pd.concat([votes, cast]).groupby(["author", "leader"]).sum()
    assert votes is not None  # there is always a block
    votes = votes[votes >= _TEXTS_THAT_JOIN].sort_values(ascending=False, kind="stable")
    best = votes.reset_index().drop_duplicates("author")
    joined = np.arange(accounts, dtype=np.int32)
    joined[best["author"]] = ranked[best["leader"]]
    return _roots(joined)
