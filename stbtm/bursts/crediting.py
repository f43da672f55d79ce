"""Each rising word, credited to the topic of the posts that carry it."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from stbtm.bursts.activity import find_visits
from stbtm.bursts.baseline import past_sum
from stbtm.bursts.rising import RisingWords, find_rising_words, g_statistic
from stbtm.corpus.blocks import LocalWords
from stbtm.corpus.repeats import Status, find_repeats
from stbtm.model.cache import cached
from stbtm.model.selection import Selection

_LEAST_SHARE_SCORE = 20
_SEARCHES_KEPT = 4


class Rises(NamedTuple):
    words: pd.DataFrame  # period, word, score, topic
    carriers: pd.DataFrame  # rise (a row of `words`), post, author_group, original, topic (the post's)


def find_rises(model: Selection) -> Rises:
    words, carriers = _search_of(model.unedited)(np.packbits(model.post_topic >= 0).tobytes())
    carriers = carriers.assign(topic=model.post_topic[carriers["post"]])
    voices = carriers[carriers["original"]]
    votes = voices.drop_duplicates(["rise", "topic", "author_group"]).groupby(["rise", "topic"]).size()
    leading = votes.sort_values(ascending=False, kind="stable").reset_index().drop_duplicates("rise")
    words = words.assign(topic=leading.set_index("rise")["topic"].astype(np.int64))

    kept, by_returning = ~words.pop("in_template").to_numpy(), words.pop("by_returning").to_numpy()
    if not by_returning.all():
        share_rose = _share_scores(model) >= _LEAST_SHARE_SCORE
        kept &= by_returning | share_rose[words["period"], words["topic"]]
    carriers = carriers[kept[carriers["rise"]]]
    renumbered = (np.cumsum(kept) - 1)[carriers["rise"]]
    return Rises(words[kept].reset_index(drop=True), carriers.assign(rise=renumbered))


@cached
def _search_of(model: Selection) -> Callable[[bytes], RisingWords]:
    """The search is nearly all the work, and depends only on which posts count, which a merge does not change."""
    corpus, originals = model.fit.corpus, _originals(model)

    @lru_cache(_SEARCHES_KEPT)
    def search(counted_bits: bytes) -> RisingWords:
        counted = np.unpackbits(np.frombuffer(counted_bits, np.uint8), count=corpus.posts).view(bool)
        return find_rising_words(corpus, counted, counted & originals)

    return search


@cached
def _originals(model: Selection) -> np.ndarray:
    corpus, status = model.fit.corpus, model.fit.corpus.status
    if model.settings.corpus.keep_repeats:
        status = find_repeats(
            LocalWords(corpus.tokens), corpus.vocabulary.size, corpus.author_group, corpus.time
        )
    return status == Status.FITTED


def _share_scores(model: Selection) -> np.ndarray:
    """Periods by topics: G for a topic's share of authors against its share in the periods before."""
    periods, topics = model.fit.corpus.periods, model.settings.topics
    visits = find_visits(
        model.fit.corpus.author_group, periods, _originals(model.unedited) & (model.post_topic >= 0)
    )
    rows = visits.of_post >= 0
    pairs = pd.unique(visits.of_post[rows].astype(np.int64) * topics + model.post_topic[rows])
    cells = visits.period[pairs // topics] * topics + pairs % topics
    authors = np.bincount(cells, minlength=len(periods.starts) * topics).reshape(-1, topics)
    past = past_sum(authors)
    evidence = np.maximum(past.sum(axis=1), 1) / np.maximum(authors.sum(axis=1), 1)
    return g_statistic(authors, past / evidence[:, None], evidence[:, None])
