"""Words sampled a second, by stbtm and by tomotopy at its fastest, in turn on the same words.

STBTM_DATA=... python benchmarks/sampler_speed.py [CORPUS ...]
"""

import os
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import synthetic
import tomotopy

from stbtm.corpus.build import CorpusSettings, build_corpus
from stbtm.corpus.corpus import Corpus
from stbtm.corpus.observations import Observations
from stbtm.corpus.repeats import Status
from stbtm.progress import ignore_progress
from stbtm.reading import read_batches
from stbtm.sampling.loop import sample
from stbtm.sampling.sampler import ThisMachine
from stbtm.sampling.schedule import Schedule

TOPICS, THREADS = (20, 80, 200), (1, 2)
# Our sweeps, and tomotopy's; it is timed after as many again, as it starts slower than it goes on.
SWEEPS = {"sandy": (200, 12), "congress": (60, 4), "synthetic": (30, 2)}
ROUNDS = {"sandy": 3, "congress": 1, "synthetic": 1}


def load(name: str) -> Corpus:
    with tempfile.TemporaryDirectory() as folder:
        if name == "synthetic":
            path, settings = (
                synthetic.write(2_000_000, Path(folder) / "posts.parquet"),
                CorpusSettings("h3:7"),
            )
        else:
            path, settings = Path(os.environ["STBTM_DATA"]) / name / "posts.csv.gz", CorpusSettings()
        return build_corpus(read_batches(path), settings, ignore_progress)


def ours(corpus: Corpus, posts: Observations, kind: str, topics: int, threads: int, sweeps: int) -> float:
    """The whole loop is timed: merging, the likelihood, learning α and averaging the samples."""
    schedule, site = Schedule(sweeps), ThisMachine(posts.tokens, threads)
    _, run = sample(posts, corpus.sizes, kind=kind, topics=topics, schedule=schedule, priors={}, site=site)
    return run.tokens * run.sweeps / run.seconds


def theirs(documents: list[list[str]], topics: int, threads: int, sweeps: int) -> float:
    """A document an author, no learning of α, and the quicker of its ways to use threads."""
    schemes = tomotopy.ParallelScheme
    rates = []
    for scheme in [schemes.NONE] if threads == 1 else [schemes.COPY_MERGE, schemes.PARTITION]:
        model = tomotopy.LDAModel(k=topics, seed=0)
        model.optim_interval = 0
        for document in documents:
            model.add_doc(document)
        model.train(sweeps, workers=threads, parallel=scheme)
        started = time.perf_counter()
        model.train(sweeps, workers=threads, parallel=scheme)
        rates.append(model.num_words * sweeps / (time.perf_counter() - started))
    return max(rates)


def main(names: list[str]) -> None:
    warnings.filterwarnings("ignore", "The training result may differ")
    print("| Corpus | Topics | Threads | tomotopy | `stbtm` | Ratio | `lda` | Ratio |\n|" + "---|" * 8)
    for name in names:
        corpus, (sweeps, their_sweeps) = load(name), SWEEPS[name]
        posts = corpus.observations.take(np.flatnonzero(corpus.status == Status.FITTED))
        tokens = posts.tokens.below(corpus.vocabulary.size)
        words = corpus.vocabulary.words.to_numpy(object)[tokens.words]
        documents = [
            part.tolist()
            for _, part in pd.Series(words, dtype=object).groupby(posts.author[tokens.post_of_word()])
        ]
        for kind in ("stbtm", "lda"):
            ours(corpus, posts.take(np.arange(100)), kind, 2, 1, 1)  # loads the compiled kernels
        for topics in TOPICS:
            for threads in THREADS:
                rounds = [
                    (
                        theirs(documents, topics, threads, their_sweeps),
                        ours(corpus, posts, "stbtm", topics, threads, sweeps),
                        ours(corpus, posts, "lda", topics, threads, max(sweeps // 4, 5)),
                    )
                    for _ in range(ROUNDS[name])
                ]
                peer, full, lda = np.median(rounds, axis=0) / 1e6
                cells = f"{peer:.1f} | {full:.1f} | {full / peer:.2f} | {lda:.1f} | {lda / peer:.2f}"
                print(f"| {name} | {topics} | {threads} | {cells} |", flush=True)
        print(f"{name}: {tokens.posts:,} posts, {len(words):,} words, {corpus.sizes}", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1:] or list(SWEEPS))
