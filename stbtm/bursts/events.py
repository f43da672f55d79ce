"""Rising words, joined into events. They are found once for each model."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from stbtm.bursts.crediting import find_rises
from stbtm.bursts.reach import Geography
from stbtm.model.cache import cached
from stbtm.model.selection import Selection

_LEAST_SCORE = 30
_SHARED_POSTS = 1 / 3


class Event(NamedTuple):
    topic: int
    start: int  # periods
    peak: int
    end: int
    score: float
    words: np.ndarray  # ids, strongest first
    posts: np.ndarray  # rows that hold a period's leading word, or are of the topic and hold any rising word
    strength: np.ndarray  # for each of those, the scores of its rising words; 0 for a repeat or a copy
    reach: str | None
    where: str | None


class Found(NamedTuple):
    events: list[Event]  # best first
    geography: Geography


@cached
def find_events(model: Selection) -> Found:
    geography = Geography(model)
    return Found(_events(model, geography) if model.has_times else [], geography)


def _events(model: Selection, geography: Geography) -> list[Event]:
    words, carriers = find_rises(model)
    voices = carriers[carriers["original"]]
    words["story"] = _stories(words, voices)
    words["total"] = _story_scores(words["story"].to_numpy(), words, voices)[words["story"]]
    words = words[words["total"] >= _LEAST_SCORE].sort_values(
        ["total", "score"], ascending=False, kind="stable"
    )
    words["leads"] = ~words["story"].duplicated()
    words["event"] = _join_neighbours(words)
    totals = words.drop_duplicates("story").groupby("event")["total"].sum()
    words["home"] = words.groupby("event")["topic"].transform("first")

    carriers = carriers.join(words[["event", "score", "home", "leads"]], on="rise", how="inner")
    carriers = carriers[carriers["leads"] | (carriers["topic"] == carriers["home"])]
    carried_by = carriers.groupby("event").indices
    post, weight = carriers["post"].to_numpy(), (carriers["score"] * carriers["original"]).to_numpy()
    topic, period, word, score = (words[name].to_numpy() for name in ("home", "period", "word", "score"))

    events = []
    for number, rises in words.groupby("event").indices.items():
        ids, strength_of_word = _sum_by(word[rises], score[rises])
        ranked = ids[np.argsort(-strength_of_word, kind="stable")]
        posts, strength = _sum_by(post[carried_by[number]], weight[carried_by[number]])
        span = period[rises].min(), period[rises[0]], period[rises].max()
        place = geography.reach(posts)
        events.append(Event(topic[rises[0]], *span, totals[number], ranked, posts, strength, *place))
    return sorted(events, key=lambda event: -event.score)


def _stories(words: pd.DataFrame, voices: pd.DataFrame) -> np.ndarray:
    """A story is the words that rose in one period and topic, with those of other topics that go with them."""
    group = words.groupby(["period", "topic"]).ngroup().to_numpy()
    scores = _story_scores(group, words, voices)
    post, posts = pd.factorize(voices["post"])
    holds = sparse.csr_array((np.ones(len(post)), (group[voices["rise"]], post)), (len(scores), len(posts)))
    holds.data[:] = 1
    shared = (holds @ holds.T).tocoo()
    guest, host = shared.row, shared.col
    rank = scores.argsort(kind="stable").argsort()
    joins = (rank[host] > rank[guest]) & (shared.data >= _SHARED_POSTS * np.diff(holds.indptr)[guest])
    story = np.arange(len(scores))
    # The strongest host comes first, and one that has itself joined another takes no guest: chains would drift.
    for pair in np.flatnonzero(joins)[np.argsort(-rank[host[joins]], kind="stable")]:
        if story[host[pair]] == host[pair] and story[guest[pair]] == guest[pair]:
            story[guest[pair]] = host[pair]
    return story[group]


def _story_scores(story_of_rise: np.ndarray, words: pd.DataFrame, voices: pd.DataFrame) -> np.ndarray:
    """A word's score is shared among its authors, and an author counts once, so a long name is not many words."""
    uses = voices.drop_duplicates(["rise", "author_group"])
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
