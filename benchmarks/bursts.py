"""List the ten best bursts of each source, and time finding them.

python benchmarks/bursts.py SOURCE ...

A source is a saved model, a file of posts, or a number of synthetic posts.
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import synthetic

import stbtm

RUNS = 3


def open_model(source: str, folder: Path) -> stbtm.Model:
    if source.isdigit():
        return stbtm.fit(synthetic.write(int(source), folder / f"{source}.parquet"), sweeps=5)
    return stbtm.load(source) if source.endswith(".stbtm") else stbtm.fit(source)


def seconds_to_find(model: stbtm.Model) -> float:
    """Processor time, on a copy that has no bursts in memory yet."""
    fresh = replace(model)
    start = time.process_time()
    fresh.bursts()
    return time.process_time() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for source in sys.argv[1:]:
            model = open_model(source, Path(folder))
            seconds, table = min(seconds_to_find(model) for _ in range(RUNS)), model.bursts()
            print(f"{source}: {model.corpus.posts:,} posts, {len(table)} bursts in {seconds:.2f} s")
            columns = ["start", "peak", "end", "score", "paper_score", "authors", "reach", "words"]
            print(table[columns].head(10).to_string(float_format="{:.1f}".format))
