"""How quickly posts are located, and in how much memory with 50,000 places and over 100,000 words.

STBTM_DATA=... python benchmarks/locate_speed.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import synthetic
from peak_memory import PeakMemory

import stbtm


def fit(name: str, path: Path) -> None:
    if name == "sandy":
        model = stbtm.fit(Path(os.environ["STBTM_DATA"]) / "sandy" / "posts.csv.gz")
    else:
        posts = synthetic.write(700_000, path.with_suffix(".parquet"), places=52_000)
        model = stbtm.fit(posts, places="h3:8", sweeps=20)
    model.save(path)
    print(f"{name}: {model.info['places']:,} places, {len(model.fit.corpus.vocabulary.words):,} words")


def locate(name: str, path: Path) -> None:
    model = stbtm.load(path)
    posts = model.fit.store.take(np.arange(50_000 if name == "sandy" else 1000))
    seconds = []
    for post in posts[:50].itertuples():
        started = time.perf_counter()
        model.locate(post.text, user=post.user, time=post.time)
        seconds.append(time.perf_counter() - started)
    print(f"  one query with its author: {np.median(seconds) * 1000:.0f} ms")
    for label, asked in (("text alone", posts[["text"]]), ("with authors and times", posts)):
        started = time.perf_counter()
        model.locate(asked)
        print(f"  {label}: {len(posts) / (time.perf_counter() - started):,.0f} posts a second")


if __name__ == "__main__" and sys.argv[1:]:
    peak = PeakMemory()
    {"fit": fit, "locate": locate}[sys.argv[1]](sys.argv[2], Path(sys.argv[3]))
    print(f"  peak memory to {sys.argv[1]}: {peak.bytes / 1e9:.2f} GB")
elif __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for corpus in ("sandy", "synthetic"):
            for step in ("fit", "locate"):  # each in a process of its own, to measure its memory
                subprocess.run(
                    [sys.executable, __file__, step, corpus, Path(folder) / "model.stbtm"], check=True
                )
