"""A synthetic corpus of any size with a Zipf vocabulary, for timing. Its words mean nothing.

python benchmarks/synthetic.py POSTS FILE.parquet
"""

import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

WORDS, AUTHORS, TOPICS, DAYS = 130_000, 10_000, 80, 90
MEAN_WORDS, TOPICAL_SHARE = 8, 0.65
BATCH = 200_000
START = np.datetime64("2024-03-01", "us")


def zipf(count: int, offset: float) -> np.ndarray:
    """Cumulative chances of the ranks."""
    chances = 1 / (np.arange(count) + offset)
    return np.cumsum(chances) / chances.sum()


def batches(posts: int, seed: int, places: int) -> Iterator[pa.Table]:
    random = np.random.default_rng(seed)
    syllables = ["".join(pair) for pair in product("bdfgklmnprstvz", "aeiou")]
    spellings = pa.array(["".join(three) + "x" for three in product(syllables, repeat=3)][:WORDS])
    handles = pa.array([f"author{number}" for number in range(AUTHORS)])
    # Each topic ranks the words its own way, though common words stay fairly common.
    ranking = np.argsort(np.log(np.arange(WORDS) + 20) + random.normal(0, 2.5, (TOPICS, WORDS)), axis=1)
    interests = {size: random.integers(TOPICS, size=(size, 4)) for size in (AUTHORS, places, DAYS)}
    home = random.integers(places, size=AUTHORS)
    lat, lon = random.uniform(30, 48, places).round(3), random.uniform(-120, -75, places).round(3)
    usual_behavior = random.integers(4, size=TOPICS)
    word_ranks, author_ranks = zipf(WORDS, 3), zipf(AUTHORS, 300)

    for first in range(0, posts, BATCH):
        size = min(BATCH, posts - first)
        author = np.searchsorted(author_ranks, random.random(size))
        place = np.where(random.random(size) < 0.7, home[author], random.integers(places, size=size))
        day = (first + np.arange(size)) * DAYS // posts
        pick = random.integers(4, size=size)
        by_source = (
            interests[AUTHORS][author, pick],
            interests[places][place, pick],
            interests[DAYS][day, pick],
        )
        topic = np.choose(random.choice(3, size, p=[0.6, 0.2, 0.2]), by_source)
        behavior = np.where(random.random(size) < 0.6, usual_behavior[topic], random.integers(4, size=size))

        lengths = 1 + random.poisson(MEAN_WORDS - 1, size)
        rank = np.searchsorted(word_ranks, random.random(lengths.sum()))
        words = np.where(random.random(len(rank)) < TOPICAL_SHARE, ranking[topic.repeat(lengths), rank], rank)
        text = pc.binary_join(
            pa.ListArray.from_arrays(np.append(0, lengths.cumsum()), spellings.take(words)), " "
        )
        friend = handles.take((author + random.geometric(0.05, size)) % AUTHORS)
        forms = ([text], ["RT @", friend, ": ", text], ["@", friend, " ", text], [text, " @", friend])
        yield pa.table(
            {
                "id": pa.array(10**15 + first + np.arange(size)).cast(pa.string()),
                "user": handles.take(author),
                "time": pa.array(START + (day * 86400 + random.integers(86400, size=size)) * 10**6),
                "text": pc.choose(behavior, *(pc.binary_join_element_wise(*form, "") for form in forms)),
                "lat": lat[place],
                "lon": lon[place],
            }
        )


def write(posts: int, path: Path, seed: int = 0, places: int = 20_000) -> Path:
    tables = batches(posts, seed, places)
    first = next(tables)
    with pq.ParquetWriter(path, first.schema, compression="zstd") as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)
    return path


if __name__ == "__main__":
    write(int(sys.argv[1]), Path(sys.argv[2]))
