"""The second shape of synthetic corpus: as messy as a collection of tweets, and written as CSV.

python benchmarks/synthetic_lifelike.py POSTS FOLDER [SEED]

A million posts have some 150,000 authors, most with a post or two. Posts hold stop words, links, hashtags, emoji
and the names of towns; a quarter copy another post as a retweet; one in 200 is a campaign's one text; and a third
lie scattered around real towns.
"""

import sys
from functools import reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from synthetic import START, zipf

from stbtm.corpus.place_names import populated_places

WORDS, TOPICS, MOST_DAYS, BURSTS = 300_000, 40, 180, 12
ACCOUNTS_A_POST, POSTS_A_TOWN, POSTS_A_BURST, FOLLOWS_A_POST = 0.19, 300, 100, 1.5
RETWEETED, GEOTAGGED, IN_BURSTS = 0.25, 0.35, 0.05
STOP_WORDS = "the to a I and is in of for you my it on that this at with so be just not we don't it's".split()  # noqa: SIM905
EMOJI = ["😂", "❤️", "🔥", "😭😭", "👍🏽", "🙏", "🇺🇸", "👨‍👩‍👧", "✨", "🎉"]
MARKS = [",", ".", "!", "!!!", "?", "…", " &amp;", "\n", ' "', ":"]
CLIENTS = ["iPhone", "Android", "Web", "Instagram", "Scheduler"]
HOURLY = 1.2 + np.cos((np.arange(24) - 23) * np.pi / 12)


class Files(NamedTuple):
    posts: Path
    follows: Path


def joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


class World:
    """Accounts, towns and topics, from which posts and follows are drawn."""

    def __init__(self, posts: int, seed: int) -> None:
        self.random = random = np.random.default_rng(seed)
        self.posts, self.accounts = posts, int(posts * ACCOUNTS_A_POST)
        self.words = self._spellings(WORDS)
        self.ranking = np.argsort(np.log(np.arange(WORDS) + 10) + random.normal(0, 2.5, (TOPICS, WORDS)))
        numbers = pa.array(np.arange(self.accounts)).cast(pa.string())
        self.handles = joined(pc.utf8_capitalize(self._spellings(self.accounts)), "_", numbers)
        towns = populated_places().query("country == 'United States'")
        self.towns = towns.nlargest(max(posts // POSTS_A_TOWN, 12), "population")
        self.home = self._ranks(len(self.towns), 2, self.accounts)
        self.interests = self._ranks(TOPICS, 8, self.accounts * 3).reshape(-1, 3)
        self.local_topic = random.integers(TOPICS, size=len(self.towns))

    def table(self) -> pa.Table:
        random, size = self.random, self.posts
        author = self._ranks(self.accounts, 15, size)
        town = np.where(self._some(0.85), self.home[author], self._ranks(len(self.towns), 2, size))
        own_topic = self.interests[author, random.integers(3, size=size)]
        topic = np.where(self._some(0.15), self.local_topic[town], own_topic)
        days = np.clip(size // 100, 20, MOST_DAYS)
        hour = random.integers(days, size=size) * 24 + random.choice(24, size, p=HOURLY / HOURLY.sum())
        in_bursts, hashtag = np.flatnonzero(self._some(IN_BURSTS)), np.full(size, -1)
        for burst in np.array_split(in_bursts, min(BURSTS, max(len(in_bursts) // POSTS_A_BURST, 1))):
            topic[burst], hashtag[burst] = random.integers(TOPICS), random.integers(WORDS)
            hour[burst] = random.integers(24 * 5, 24 * (days - 5)) + random.exponential(6, len(burst))
            town[burst[::2]] = random.integers(12)
        time = START + (hour * 3600 + random.integers(3600, size=size)) * 10**6
        untagged = ~self._some(GEOTAGGED)
        lat, lon = (
            pa.array(
                (self.towns[axis].to_numpy()[town] + 0.04 * random.standard_t(3, size)).round(6),
                mask=untagged,
            )
            for axis in ("lat", "lon")
        )
        texts = self._texts(topic, town)
        texts = pc.if_else(hashtag >= 0, joined(texts, " #", self.words.take(hashtag.clip(0))), texts)
        columns = {
            "tweet_id": 17 * 10**17 + np.arange(size) * 4099,
            "screen_name": self.handles.take(author),
            "created_at": pc.strftime(pa.array(time.astype("M8[s]")), "%Y-%m-%dT%H:%M:%SZ"),
            "full_text": self._addressed(texts, author, np.lexsort((hour, topic))),
            "latitude": lat,
            "longitude": lon,
            "client": pa.array(CLIENTS).take(self._ranks(len(CLIENTS), 1, self.accounts)[author]),
            "likes": self.random.zipf(2, size) - 1,
        }
        return pa.table(columns).take(np.argsort(time))

    def follows(self) -> pa.Table:
        follower = self._ranks(self.accounts, self.accounts / 20, int(self.posts * FOLLOWS_A_POST))
        pairs = np.unique(follower * self.accounts + self._acquaintances(follower))
        follower, followee = (self.handles.take(side) for side in np.divmod(pairs, self.accounts))
        return pa.table({"follower": follower, "followee": followee})

    def _texts(self, topic: np.ndarray, town: np.ndarray) -> pa.Array:
        lengths = 1 + self.random.negative_binomial(3, 3 / 20, self.posts).clip(max=55)
        count = lengths.sum()
        rank = self._ranks(WORDS, 2, count)
        rank = np.where(self._some(0.6, count), self.ranking[topic.repeat(lengths), rank], rank)
        words = self.words.take(rank)
        for share, other in (
            (0.03, joined("#", words)),
            (0.38, pa.array(STOP_WORDS).take(self._ranks(len(STOP_WORDS), 3, count))),
            (0.02, pa.array(EMOJI).take(self._ranks(len(EMOJI), 1, count))),
            (0.004, pa.array(self.towns["name"].tolist()).take(town.repeat(lengths))),
        ):
            words = pc.if_else(self._some(share, count), other, words)
        words = pc.if_else(self._some(0.1, count), pc.utf8_capitalize(words), words)
        marks = pa.array(MARKS).take(self._ranks(len(MARKS), 1, count))
        words = pc.if_else(self._some(0.12, count), joined(words, marks), words)
        texts = pc.binary_join(pa.ListArray.from_arrays(np.append(0, lengths.cumsum()), words), " ")
        texts = pc.if_else(np.arange(self.posts) % 200 == 0, texts[int(lengths.argmax())], texts)
        link = joined(texts, " https://t.co/", self._spellings(self.posts))
        return pc.if_else(self._some(0.25), link, texts)

    def _addressed(self, texts: pa.Array, author: np.ndarray, by_topic_and_time: np.ndarray) -> pa.Array:
        """Some posts become replies, mentions, or retweets of an earlier post of their topic."""
        friend = self.handles.take(self._acquaintances(author))
        texts = pc.if_else(self._some(0.15), joined(texts, " @", friend), texts)
        texts = pc.if_else(self._some(0.2), joined("@", friend, " ", texts), texts)
        # Positions are rounded down to a power of two, so a few posts are copied hundreds of times.
        stride = 2 ** self.random.geometric(0.3, self.posts).clip(max=14)
        source = by_topic_and_time[np.argsort(by_topic_and_time) // stride * stride]
        copies = joined("RT @", self.handles.take(author[source]), ": ", texts.take(source))
        return pc.if_else(self._some(RETWEETED), copies, texts)

    def _acquaintances(self, accounts: np.ndarray) -> np.ndarray:
        """For each account, a well-known one or one of its own small circle."""
        size = len(accounts)
        near = (accounts + self.random.geometric(0.05, size)) % self.accounts
        return np.where(self._some(0.5, size), near, self._ranks(self.accounts, 3, size))

    def _spellings(self, count: int) -> pa.Array:
        onsets = [*"bcdfghjklmnprstvwz", "ch", "st", "br", "pl"]
        syllables = pa.array(
            ["", *(onset + vowel for onset in onsets for vowel in [*"aeiouaeioé", "an", "or"])]
        )
        picks = self.random.integers(1, len(syllables), (4, count))
        picks[2:] *= self.random.random((2, count)) < 0.6
        return reduce(joined, map(syllables.take, picks))

    def _ranks(self, count: int, offset: float, size: int) -> np.ndarray:
        return np.searchsorted(zipf(count, offset), self.random.random(size)).clip(max=count - 1)

    def _some(self, share: float, size: int | None = None) -> np.ndarray:
        return self.random.random(size or self.posts) < share


def files_in(folder: Path, posts: int) -> Files:
    return Files(folder / f"{posts}.csv", folder / f"{posts}-follows.csv")


def write(posts: int, folder: Path, seed: int = 0) -> Files:
    world, files = World(posts, seed), files_in(folder, posts)
    pyarrow.csv.write_csv(world.table(), files.posts)
    pyarrow.csv.write_csv(world.follows(), files.follows)
    return files


if __name__ == "__main__":
    write(int(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:]))
