"""Rising words at one time scale, credited to topics and joined into stories and events."""

from hashlib import blake2b

import numpy as np
import pandas as pd
from scipy import sparse

from stbtm.bursts.activity import author_periods, periods_by
from stbtm.bursts.baseline import past_sum
from stbtm.bursts.rising import RisingWords, find_rising_words, g_statistic
from stbtm.corpus.periods import Periods
from stbtm.corpus.repeats import Status
from stbtm.model.fit import Fit
from stbtm.model.repeats import repeat_status
from stbtm.model.selection import Selection

_LEAST_SCORE = 30
_LEAST_SHARE_SCORE = 20
_SHARED_POSTS = 1 / 3


def find_stories(model: Selection, unit: str, shorter: list[RisingWords]) -> RisingWords:
    """Strongest first, each word with its `story`, that story's `total`, whether it `leads` it, and its `event`.

    What the stories of `shorter` units have mostly told is left to them.
    """
    words, matches = _credited_words(model, unit)
    originals = matches[matches["original"]]
    words["story"] = _stories(words, originals)
    words = words.sort_values("score", ascending=False, kind="stable")
    words["leads"] = ~words["story"].duplicated()
    told = _is_told(words.sort_index(), originals, shorter)[words.index]
    kept = ~told & ~words["story"].isin(words["story"][told & words["leads"]])
    originals = originals[originals["rise"].isin(words.index[kept])]
    words = words.sort_index()
    words["total"] = _story_scores(words["story"].to_numpy(), words, originals)[words["story"]]
    words = words[kept.sort_index() & (words["total"] >= _LEAST_SCORE)]
    words = words.sort_values(["total", "score"], ascending=False, kind="stable")
    words["event"] = _join_neighbours(words)
    return RisingWords(words, matches[matches["rise"].isin(words.index)])


def _is_told(words: pd.DataFrame, originals: pd.DataFrame, shorter: list[RisingWords]) -> np.ndarray:
    """Whether most posts of a word's whole run of periods are in that word's rises at shorter units."""

    def uses(words: pd.DataFrame, matches: pd.DataFrame) -> pd.Series:
        return matches["rise"].map(words["word"]).astype(np.int64) * 2**31 + matches["post"]

    if not shorter:
        return np.zeros(len(words), bool)
    ordered = words.sort_values(["word", "period"])
    run = (ordered["word"].diff().ne(0) | ordered["period"].diff().ne(1)).cumsum().sort_index()
    told = uses(words, originals).isin(np.concatenate([uses(*each) for each in shorter]))
    return run.map(told.groupby(originals["rise"].map(run)).mean()).to_numpy() > 0.5


def _credited_words(model: Selection, unit: str) -> RisingWords:
    """With the `topic` of each post, and of each word: that in which most of its authors used it."""
    fit, posts, periods = model.fit, model.counted, periods_by(model.fit, unit)
    # The search is nearly all the work, and depends only on which posts count, which a merge does not change.
    key = "rising words", unit, blake2b(np.packbits(posts.spread()).tobytes()).digest()
    words, matches = fit.cache.get(
        key, lambda: find_rising_words(fit.corpus, periods, posts, is_original(fit))
    )
    matches = matches.assign(topic=posts.spread(posts.topic)[matches["post"]])
    authors = matches[matches["original"]].drop_duplicates(["rise", "topic", "author_group"])
    votes = authors.groupby(["rise", "topic"]).size()
    leading = votes.sort_values(ascending=False, kind="stable").reset_index().drop_duplicates("rise")
    words = words.assign(topic=leading.set_index("rise")["topic"].astype(np.int64))

    kept, by_returning = ~words.pop("in_template").to_numpy(), words.pop("by_returning").to_numpy()
    if not by_returning.all():
        share_rose = _share_scores(model, periods) >= _LEAST_SHARE_SCORE
        kept &= by_returning | share_rose[words["period"], words["topic"]]
    matches = matches[kept[matches["rise"]]]
    renumbered = (np.cumsum(kept) - 1)[matches["rise"]]
    return RisingWords(words[kept].reset_index(drop=True), matches.assign(rise=renumbered))


def is_original(fit: Fit) -> np.ndarray:
    """For each input post, whether it is neither a repeat nor a copy."""
    return repeat_status(fit) == Status.FITTED.value


def _share_scores(model: Selection, periods: Periods) -> np.ndarray:
    """Periods by topics: G for a topic's share of authors against its share in the periods before."""
    topics, posts = model.settings.topics, model.counted
    posts = posts.where(posts.of(is_original(model.fit)) & (posts.period >= 0))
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
    """A word's score is shared among its authors, and an author counts once, so a long name is not many words.

    Authors who wrote the very same words count as one, even where those are too few to be taken for a copy.
    """
    uses = originals.drop_duplicates(["rise", "author_group"])
    rise = uses["rise"].to_numpy()
    part = pd.Series(words["score"].to_numpy()[rise] / np.bincount(rise)[rise])
    part /= uses.groupby(["rise", "wording"])["post"].transform("size").to_numpy()
    best = part.groupby([story_of_rise[rise], uses["author_group"].to_numpy()]).max()
    stories = story_of_rise.max(initial=-1) + 1
    return np.bincount(best.index.get_level_values(0).to_numpy(int), best.to_numpy(), stories)


def _join_neighbours(words: pd.DataFrame) -> np.ndarray:
    """Stories of neighbouring periods are one event if the leading word of either rose in both."""
    rises = words[["word", "period", "story", "leads"]]
    pairs = rises.merge(
        rises.assign(period=rises["period"] - 1), on=["word", "period"], suffixes=("", "_next")
    )
    pairs = pairs[pairs["leads"] | pairs["leads_next"]]
    stories = int(words["story"].to_numpy().max(initial=0)) + 1
    links = sparse.csr_array((np.ones(len(pairs)), (pairs["story"], pairs["story_next"])), (stories, stories))
    return sparse.csgraph.connected_components(links, directed=False)[1][words["story"]]
