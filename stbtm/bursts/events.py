"""Events: the stories of every time scale, each told once."""

from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from stbtm.bursts.activity import periods_by, units_spanned
from stbtm.bursts.baseline import HISTORY, LEAST_HISTORY
from stbtm.bursts.rising import RisingWords, posts_with_words
from stbtm.bursts.stories import find_stories, is_original
from stbtm.corpus.corpus import Corpus
from stbtm.corpus.periods import UNIT_SECONDS
from stbtm.model.archive import ArchiveReader, ArchiveWriter
from stbtm.model.cache import cached
from stbtm.model.consistency import require_fitting, within
from stbtm.model.fit import Fit
from stbtm.model.posts import Posts
from stbtm.model.selection import Selection

NAMING_WORDS = 6
_MOST_SEARCHED = 5_000  # periods
_OF_A_WORD = ["unit", "period", "word", "score", "story", "total", "event", "home"]
_OF_A_MATCH = ["rise", "post", "original"]


class Event(NamedTuple):
    topic: int
    unit: str
    start: int  # periods of that unit
    peak: int
    end: int
    score: float
    words: np.ndarray  # ids, strongest first
    posts: Posts  # that hold a period's leading word, or are of the topic and hold any rising word
    strength: np.ndarray  # for each of those, the scores of its rising words; 0 for a repeat or a copy


@dataclass(frozen=True)
class KeptEvents:
    """What the search found among the posts as they were fitted. A large model is saved with it."""

    found: RisingWords
    among: str  # the mark of the posts that were counted, and of their topics

    key: ClassVar[str] = "events"
    digest: ClassVar[str] = ""  # they follow from the fit

    @classmethod
    def of(cls, fit: Fit) -> Self:
        model = Selection.of(fit)
        return cls(_told_once(model), _mark_of_posts(model))

    def write(self, archive: ArchiveWriter) -> dict[str, Any]:
        archive.put_table("events/words", self.found.words)
        archive.put_arrays("events", {name: self.found.matches[name].to_numpy() for name in _OF_A_MATCH})
        return {"among": self.among}

    @classmethod
    def read(cls, archive: ArchiveReader, facts: dict[str, Any], corpus: Corpus) -> Self:
        words = archive.table("events/words")[_OF_A_WORD]
        matches = pd.DataFrame(archive.arrays("events"))[_OF_A_MATCH]
        require_fitting(
            within(matches["rise"].to_numpy(), 0, len(words))
            and within(matches["post"].to_numpy(), 0, corpus.posts)
            and within(words["word"].to_numpy(), 0, len(corpus.vocabulary.words))
            and bool(words["unit"].isin(UNIT_SECONDS).all()),
            cls.key,
        )
        return cls(RisingWords(words, matches), facts["among"])


def _mark_of_posts(model: Selection) -> str:
    mark = blake2b(np.packbits(model.counted.spread()).data, digest_size=16)
    mark.update(model.counted.topic.astype("<i2").data)
    return mark.hexdigest()


def units_searched(fit: Fit) -> list[str]:
    return units_spanned(fit, LEAST_HISTORY, _MOST_SEARCHED)


@cached
def find_events(model: Selection) -> list[Event]:
    """Best first. The search needs the periods before an event, so dates only cut what it found."""
    if not model.has_times or model.is_shared:
        return []
    words, matches = _told_once(model.at_any_time())
    position = model.counted.spread(np.arange(len(model.counted), dtype=np.int32), -1)[matches["post"]]
    matches = matches.assign(position=position)[position >= 0]
    words = words[words.index.isin(matches["rise"])]
    matches = matches.join(words[["event", "score"]], on="rise")
    position, weight = matches["position"].to_numpy(), (matches["score"] * matches["original"]).to_numpy()
    totals = words.drop_duplicates(["event", "story"]).groupby("event")["total"].sum()
    home, units, period, word, score = (
        words[name].to_numpy() for name in ("home", "unit", "period", "word", "score")
    )

    events, rises_of = [], words.groupby("event").indices
    for number, matched in matches.groupby("event").indices.items():
        rises = rises_of[number]
        topic, unit, start, end = home[rises[0]], units[rises[0]], period[rises].min(), period[rises].max()
        peak = start + int(np.argmax(posts_by_period(model, unit)[start : end + 1, topic]))
        posts, strength = _sum_by(position[matched], weight[matched])
        ranked = _ranked(word[rises], score[rises])
        events.append(
            Event(topic, unit, start, peak, end, totals[number], ranked, model.counted.where(posts), strength)
        )
    return sorted(events, key=lambda event: -event.score)


@cached
def posts_by_period(model: Selection, unit: str) -> np.ndarray:
    """Periods by topics: the curves of the timeline."""
    periods, posts = periods_by(model.fit, unit), model.counted
    return posts.count_by_topic(posts.of(periods.of_post), len(periods.starts))


@cached
def _told_once(model: Selection) -> RisingWords:
    """The words of all units, each with its `unit`, its `event` and that event's topic, `home`."""
    if (kept := model.fit.part(KeptEvents)) and kept.among == _mark_of_posts(model):
        return kept.found
    units = units_searched(model.fit)
    found: list[RisingWords] = []
    for unit in units:
        found.append(find_stories(model, unit, found))
    words, matches = _stacked([_as_events(model, *each) for each in zip(units, found, strict=True)])
    words["event"] = words.groupby(["unit", "event"]).ngroup()
    first = words.drop_duplicates("event").set_index("event")
    words["event"] = words["event"].map(_same_events(model.fit, words, matches))
    # Another unit counts the same authors again, and so adds nothing.
    words = words[words["unit"].to_numpy() == first["unit"][words["event"]].to_numpy()]
    words = words.assign(home=words["event"].map(first["home"]))
    return _stacked([RisingWords(words[_OF_A_WORD], matches[matches["rise"].isin(words.index)])])


def _as_events(model: Selection, unit: str, stories: RisingWords) -> RisingWords:
    """With only the events' own posts, and with the periods after an event in which it still grew."""
    words, matches = stories
    words = words.assign(unit=unit, home=words.groupby("event")["topic"].transform("first"))
    of_match = words.loc[matches["rise"], ["leads", "home"]].set_axis(matches.index)
    own = matches.loc[
        of_match["leads"] | (matches["topic"] == of_match["home"]), ["rise", "post", "original"]
    ]
    if words.empty:
        return RisingWords(words, own)

    # A word that climbs for long soon fails to double its own recent past, though its peak is still to come.
    last = (
        words[words["leads"]].sort_values("period", ascending=False, kind="stable").drop_duplicates("event")
    )
    after = last.merge(pd.DataFrame({"step": np.arange(HISTORY + 1)}), how="cross")
    after = after.assign(period=after["period"] + after["step"], score=0.0, total=0.0, story=-1)
    after = after.sort_values("step", kind="stable").drop_duplicates(["word", "period"], ignore_index=True)
    periods, curves = periods_by(model.fit, unit), posts_by_period(model, unit)
    held = posts_with_words(model.fit.corpus, periods, model.counted.spread(), after)
    held["original"] = is_original(model.fit)[held["post"]]
    period = after["period"].clip(upper=len(curves) - 1)
    sizes = pd.DataFrame(
        {
            "word": np.bincount(held["rise"], held["original"], len(after)),
            "topic": curves[period, after["home"]],
        }
    )
    grows = sizes.groupby(after["event"]).diff().gt(0).all(axis=1) | (after["step"] == 0)
    after = after[grows.groupby(after["event"]).cummin() & (after["step"] > 0)].drop(columns="step")
    return _stacked([RisingWords(words, own), RisingWords(after, held[held["rise"].isin(after.index)])])


def _stacked(parts: list[RisingWords]) -> RisingWords:
    firsts = np.cumsum([0, *(len(words) for words, _ in parts)])
    matches = [
        matches.assign(rise=first + words.index.get_indexer(matches["rise"]))
        for first, (words, matches) in zip(firsts, parts, strict=False)
    ]
    return RisingWords(
        pd.concat([words for words, _ in parts], ignore_index=True), pd.concat(matches, ignore_index=True)
    )


def _same_events(fit: Fit, words: pd.DataFrame, matches: pd.DataFrame) -> dict[int, int]:
    """For each event itself, or a stronger one at the same time that shares its leading word or its posts."""
    event, post = words["event"].to_numpy()[matches["rise"]], matches["post"].to_numpy()
    totals = words.drop_duplicates(["event", "story"]).groupby("event")["total"].sum()
    rises_of, matches_of = words.groupby("event").indices, pd.Series(event).groupby(event).indices
    word, score = words["word"].to_numpy(), words["score"].to_numpy()
    owner, same = np.full(fit.corpus.posts, -1), {}
    kept: list[tuple[int, np.datetime64, np.datetime64, list[str]]] = []
    # None joins an event that has itself joined another: chains would drift.
    for number in totals.sort_values(ascending=False, kind="stable").index:
        posts, rises = np.unique(post[matches_of[number]]), rises_of[number]
        first, last = fit.corpus.time[posts].min(), fit.corpus.time[posts].max()
        naming = fit.corpus.vocabulary.words[_ranked(word[rises], score[rises])[:NAMING_WORDS]]
        names = [name.lstrip("#") for name in naming]
        shared = np.bincount(owner[posts] + 1, minlength=len(totals) + 1)[1:]
        stronger = (
            other
            for other, start, end, others in kept
            if start <= last
            and first <= end
            and (names[0] in others or others[0] in names or 2 * shared[other] > len(posts))
        )
        same[number] = next(stronger, number)
        owner[posts[owner[posts] < 0]] = same[number]
        if same[number] == number:
            kept.append((number, first, last, names))
    return same


def _ranked(words: np.ndarray, scores: np.ndarray) -> np.ndarray:
    ids, strength = _sum_by(words, scores)
    return ids[np.argsort(-strength, kind="stable")]


def _sum_by(keys: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    group, distinct = pd.factorize(keys, sort=True)
    return distinct, np.bincount(group, values)
