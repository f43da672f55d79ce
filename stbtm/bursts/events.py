"""Rising words, credited to topics and joined into events."""

from hashlib import blake2b
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from stbtm.bursts.activity import author_periods
from stbtm.bursts.baseline import past_sum
from stbtm.bursts.rising import RisingWords, find_rising_words, g_statistic
from stbtm.corpus.repeats import Status
from stbtm.model.cache import cached
from stbtm.model.fit import Fit
from stbtm.model.posts import Posts
from stbtm.model.repeats import repeat_status
from stbtm.model.selection import Selection

_LEAST_SCORE = 30
_LEAST_SHARE_SCORE = 20
_SHARED_POSTS = 1 / 3


class Event(NamedTuple):
    topic: int
    start: int  # periods
    peak: int
    end: int
    score: float
    words: np.ndarray  # ids, strongest first
    posts: Posts  # that hold a period's leading word, or are of the topic and hold any rising word
    strength: np.ndarray  # for each of those, the scores of its rising words; 0 for a repeat or a copy


@cached
def find_events(model: Selection) -> list[Event]:
    """Best first. The search needs the periods before an event, so dates only cut what it found."""
    if not model.has_times or model.is_shared:
        return []
    words, matches = _joined_words(model.at_any_time())
    position = model.counted.spread(np.arange(len(model.counted), dtype=np.int32), -1)[matches["post"]]
    matches = matches.assign(position=position)[position >= 0]
    words = words[words.index.isin(matches["rise"])]
    matches = matches.join(words[["event", "score", "home", "leads"]], on="rise", how="inner")
    matches = matches[matches["leads"] | (matches["topic"] == matches["home"])]
    position, weight = matches["position"].to_numpy(), (matches["score"] * matches["original"]).to_numpy()
    topic, period, word, score = (words[name].to_numpy() for name in ("home", "period", "word", "score"))
    totals = words.drop_duplicates("story").groupby("event")["total"].sum()

    events, rises_of = [], words.groupby("event").indices
    for number, matched in matches.groupby("event").indices.items():
        rises = rises_of[number]
        ids, strength_of_word = _sum_by(word[rises], score[rises])
        ranked = ids[np.argsort(-strength_of_word, kind="stable")]
        posts, strength = _sum_by(position[matched], weight[matched])
        span = period[rises].min(), period[rises[0]], period[rises].max()
        events.append(
            Event(topic[rises[0]], *span, totals[number], ranked, model.counted.where(posts), strength)
        )
    return sorted(events, key=lambda event: -event.score)


@cached
def _joined_words(model: Selection) -> RisingWords:
    """Strongest first, each with its `story`, that story's `total`, its `event` and the event's topic, `home`."""
    words, matches = _credited_words(model)
    originals = matches[matches["original"]]
    words["story"] = _stories(words, originals)
    words["total"] = _story_scores(words["story"].to_numpy(), words, originals)[words["story"]]
    words = words[words["total"] >= _LEAST_SCORE].sort_values(
        ["total", "score"], ascending=False, kind="stable"
    )
    words["leads"] = ~words["story"].duplicated()
    words["event"] = _join_neighbours(words)
    words["home"] = words.groupby("event")["topic"].transform("first")
    return RisingWords(words, matches)


def _credited_words(model: Selection) -> RisingWords:
    """With the `topic` of each post, and of each word: that in which most of its authors used it."""
    fit, posts = model.fit, model.counted
    # The search is nearly all the work, and depends only on which posts count, which a merge does not change.
    key = "rising words", blake2b(np.packbits(posts.spread()).tobytes()).digest()
    words, matches = fit.cache.get(key, lambda: find_rising_words(fit.corpus, posts, _is_original(fit)))
    matches = matches.assign(topic=posts.spread(posts.topic)[matches["post"]])
    authors = matches[matches["original"]].drop_duplicates(["rise", "topic", "author_group"])
    votes = authors.groupby(["rise", "topic"]).size()
    leading = votes.sort_values(ascending=False, kind="stable").reset_index().drop_duplicates("rise")
    words = words.assign(topic=leading.set_index("rise")["topic"].astype(np.int64))

    kept, by_returning = ~words.pop("in_template").to_numpy(), words.pop("by_returning").to_numpy()
    if not by_returning.all():
        share_rose = _share_scores(model) >= _LEAST_SHARE_SCORE
        kept &= by_returning | share_rose[words["period"], words["topic"]]
    matches = matches[kept[matches["rise"]]]
    renumbered = (np.cumsum(kept) - 1)[matches["rise"]]
    return RisingWords(words[kept].reset_index(drop=True), matches.assign(rise=renumbered))


def _is_original(fit: Fit) -> np.ndarray:
    """For each input post, whether it is neither a repeat nor a copy."""
    return repeat_status(fit) == Status.FITTED.value


def _share_scores(model: Selection) -> np.ndarray:
    """Periods by topics: G for a topic's share of authors against its share in the periods before."""
    periods, topics, posts = model.fit.corpus.periods, model.settings.topics, model.counted
    posts = posts.where(posts.of(_is_original(model.fit)) & (posts.period >= 0))
    active = author_periods(posts, periods)
    pairs = pd.unique(active.of_post.astype(np.int64) * topics + posts.topic)
    cells = active.period[pairs // topics] * topics + pairs % topics
    authors = np.bincount(cells, minlength=len(periods.starts) * topics).reshape(-1, topics)
    past = past_sum(authors)
    evidence = np.maximum(past.sum(axis=1), 1) / np.maximum(authors.sum(axis=1), 1)
    return g_statistic(authors, past / evidence[:, None], evidence[:, None])


def _stories(words: pd.DataFrame, originals: pd.DataFrame) -> np.ndarray:
    """A story is the words that rose in one period and topic, with those of other topics that go with them."""
    group = words.groupby(["period", "topic"]).ngroup().to_numpy()
    scores = _story_scores(group, words, originals)
    post, posts = pd.factorize(originals["post"])
    holds = sparse.csr_array(
        (np.ones(len(post)), (group[originals["rise"]], post)), (len(scores), len(posts))
    )
    holds.data[:] = 1
    shared = (holds @ holds.T).tocoo()
    weaker, stronger = shared.row, shared.col
    rank = scores.argsort(kind="stable").argsort()
    joins = (rank[stronger] > rank[weaker]) & (shared.data >= _SHARED_POSTS * np.diff(holds.indptr)[weaker])
    story = np.arange(len(scores))
    # The strongest comes first, and none joins a group that has itself joined another: chains would drift.
    for pair in np.flatnonzero(joins)[np.argsort(-rank[stronger[joins]], kind="stable")]:
        if story[stronger[pair]] == stronger[pair] and story[weaker[pair]] == weaker[pair]:
            story[weaker[pair]] = stronger[pair]
    return story[group]


def _story_scores(story_of_rise: np.ndarray, words: pd.DataFrame, originals: pd.DataFrame) -> np.ndarray:
    """A word's score is shared among its authors, and an author counts once, so a long name is not many words."""
    uses = originals.drop_duplicates(["rise", "author_group"])
    rise = uses["rise"].to_numpy()
    part = pd.Series(words["score"].to_numpy()[rise] / np.bincount(rise)[rise])
    best = part.groupby([story_of_rise[rise], uses["author_group"].to_numpy()]).max()
    return np.bincount(best.index.get_level_values(0).to_numpy(int), best.to_numpy())


def _join_neighbours(words: pd.DataFrame) -> np.ndarray:
    """Stories of neighbouring periods are one event if the leading word of either rose in both."""
    rises = words[["word", "period", "story", "leads"]]
    pairs = rises.merge(
        rises.assign(period=rises["period"] - 1), on=["word", "period"], suffixes=("", "_next")
    )
    pairs = pairs[pairs["leads"] | pairs["leads_next"]]
    stories = int(words["story"].to_numpy().max(initial=0)) + 1
    links = sparse.csr_array((np.ones(len(pairs)), (pairs["story"], pairs["story_next"])), (stories, stories))
    return connected_components(links, directed=False)[1][words["story"]]


def _sum_by(keys: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    group, distinct = pd.factorize(keys, sort=True)
    return distinct, np.bincount(group, values)
