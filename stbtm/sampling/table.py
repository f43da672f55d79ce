"""The count table: filling it, and reading the likelihood, the priors' tallies and the estimates from it."""

from collections.abc import Iterable
from functools import cached_property, partial

import numpy as np
from numpy import uint64
from scipy.special import gammaln

from stbtm.sampling.compiling import kernel
from stbtm.sampling.estimates import Estimates, without_meaning
from stbtm.sampling.kinds import sizes_seen_by
from stbtm.sampling.lanes import load, store
from stbtm.sampling.layout import AVAILABLE_SOURCES, LANES, PATTERNS, SOURCES, SWITCHES, TOPIC_WORDS
from stbtm.sampling.priors import Priors, Tally
from stbtm.sampling.shards import ShardPlan
from stbtm.sampling.state import Assignments, Posts

_SMALL_COUNTS = 256

OwnAuthors = tuple[np.ndarray, np.ndarray]  # one shard's authors, and their rows of its table


@kernel
def count_posts(posts: Posts, state: Assignments, counts: np.ndarray, topics: int, width: int) -> None:
    """Add a shard's assignments to the table, for the models with a topic per post."""
    for post in range(len(posts.patterns)):
        topic, source = state.topics[post], state.sources[post]
        counts[posts.behavior_rows[post] + topic] += 1
        counts[posts.source_rows[post, source] + topic] += 1
        counts[posts.source_rows[post, source] + topics] += 1
        counts[(SWITCHES + source) * width + posts.patterns[post]] += 1
        for at in range(posts.starts[post], posts.starts[post + 1]):
            column = np.int64(topic) if state.topical[at] else topics
            counts[posts.word_rows[at] + column] += 1
            counts[TOPIC_WORDS * width + column] += 1


@kernel
def count_words(posts: Posts, state: Assignments, counts: np.ndarray, topics: int, width: int) -> None:
    """The same for LDA."""
    for post in range(len(posts.patterns)):
        for at in range(posts.starts[post], posts.starts[post + 1]):
            counts[posts.source_rows[post, 0] + state.topics[at]] += 1
            counts[posts.word_rows[at] + state.topics[at]] += 1
            counts[TOPIC_WORDS * width + state.topics[at]] += 1


@kernel
def merge(shared: np.ndarray, copies: np.ndarray, start: int, end: int) -> None:
    """Add what each copy has changed to `shared[start:end]`, and bring the copies up to date."""
    for at in range(start, end, LANES):
        before = merged = load(shared, at)
        for copy in range(len(copies)):
            merged += load(copies[copy], at) - before
        store(shared, at, merged)
        for copy in range(len(copies)):
            store(copies[copy], at, merged)


# The signature lets one compiled form serve tables of any stride.
@partial(kernel, signature="int64(int32[:, :], int32[:, ::1], int32[::1])")
def histogram(table: np.ndarray, small: np.ndarray, large: np.ndarray) -> int:
    """Count in `small[column, n]` the cells that hold n; list those past its end in `large`, and say how many."""
    listed = 0
    for row in range(uint64(table.shape[0])):
        for column in range(uint64(table.shape[1])):
            count = uint64(table[row, column])
            if count < uint64(small.shape[1]):
                small[column, count] += 1
            else:
                large[listed] = count
                listed += 1
    return listed


class CountTable:
    """The counts of all shards together, between two sweeps."""

    def __init__(self, plan: ShardPlan, shared: np.ndarray, own_authors: Iterable[OwnAuthors]) -> None:
        layout = plan.setup.layout
        rows, topics, shared = layout.rows, layout.topics, shared.reshape(-1, layout.width)
        authors = np.zeros((sizes_seen_by(plan.setup.kind, plan.sizes).authors, layout.width), np.int32)
        authors[plan.shared_authors] = shared[rows["user"]]
        for ids, counts in own_authors:
            authors[ids] = counts
        self.by_source = {
            "user": authors[:, :topics],
            "place": shared[rows["place"], :topics],
            "time": shared[rows["time"], :topics],
        }
        self.words = shared[rows["word"], :topics]
        self.background = shared[rows["word"], topics : topics + 1]
        self.behaviors = shared[rows["behavior"], :topics]
        self.topic_words = shared[TOPIC_WORDS, :topics]
        self.word_switches = np.array([self.background.sum(), self.topic_words.sum()])
        self.source_switches = shared[SWITCHES : SWITCHES + len(SOURCES), :PATTERNS].T

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        """By the name of the prior."""
        by_source = {
            name: _tally(table, table.shape[1], table.sum(axis=1)) for name, table in self.by_source.items()
        }
        return by_source | {
            "word": _tally(self.words, len(self.words), self.topic_words),
            "background": _tally(self.background, len(self.words), self.word_switches[:1]),
            "behavior": _tally(self.behaviors, len(self.behaviors), self.behaviors.sum(axis=0)),
        }

    def log_likelihood(self, priors: Priors, has_switches: bool) -> float:
        """Of the posts and their assignments together, with every distribution integrated out."""
        total = sum(tally.log_likelihood(getattr(priors, name)) for name, tally in self.tallies.items())
        if has_switches:
            total += _log_switches(self.word_switches, priors.switch)
            for counts, available in zip(self.source_switches, AVAILABLE_SOURCES, strict=True):
                total += _log_switches(counts[available], priors.source)
        return total

    def estimates(self, priors: Priors, has_switches: bool) -> Estimates:
        """Qu's equations 35 to 39, and their like for the background and the switches."""
        sources = (self.source_switches + priors.source) * AVAILABLE_SOURCES
        topic_totals = (self.topic_words + len(self.words) * priors.word).astype(np.float32)
        words = np.add(self.words, priors.word, dtype=np.float32)
        return Estimates(
            word_topic=np.divide(words, topic_totals, out=words),
            behavior_topic=_smoothed(self.behaviors.T, priors.behavior).T,
            user_topic=_smoothed(self.by_source["user"], priors.user),
            place_topic=_smoothed(self.by_source["place"], priors.place),
            time_topic=_smoothed(self.by_source["time"], priors.time),
            source_topic=np.array([table.sum(axis=0) for table in self.by_source.values()], np.float32),
            background=_smoothed(self.background.T, priors.background)[0],
            word_switch=_smoothed(self.word_switches, priors.switch)
            if has_switches
            else np.array([0, 1], np.float32),
            source_switch=_smoothed(sources, 0),
            **without_meaning(len(self.topic_words)),
        )


def _tally(table: np.ndarray, outcomes: int, totals: np.ndarray) -> Tally:
    small = np.zeros((table.shape[1], _SMALL_COUNTS), np.int32)
    large = np.empty(min(table.size, int(totals.sum()) // _SMALL_COUNTS), np.int32)
    listed = histogram(table, small, large)
    counts = np.append(np.arange(1, _SMALL_COUNTS), large[:listed])
    repeats = np.append(small.sum(axis=0)[1:], np.ones(listed))
    return Tally(outcomes, counts[repeats > 0], repeats[repeats > 0], totals[totals > 0])


def _log_switches(counts: np.ndarray, prior: float) -> float:
    mass = len(counts) * prior
    return float(
        (gammaln(counts + prior) - gammaln(prior)).sum() - gammaln(counts.sum() + mass) + gammaln(mass)
    )


def _smoothed(counts: np.ndarray, prior: float) -> np.ndarray:
    weights = np.add(counts, prior, dtype=np.float32)
    return weights / weights.sum(axis=-1, keepdims=True)
