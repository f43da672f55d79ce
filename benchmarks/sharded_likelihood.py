"""Does sampling in shards predict held-out posts as well as the exact, one-shard sampler?"""

import argparse
import os
from itertools import product
from pathlib import Path

import numpy as np

import stbtm
from stbtm.corpus.build import CorpusSettings, build_corpus
from stbtm.corpus.repeats import Status
from stbtm.corpus.splits import assign_folds
from stbtm.evaluation.perplexity import held_out_likelihood
from stbtm.progress import ignore_progress
from stbtm.sampling.kinds import KINDS
from stbtm.sampling.loop import sample
from stbtm.sampling.schedule import Schedule

FOLDS = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=["stbtm", "lda"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--shards", type=int, nargs="+", default=[1, 2, 8, 64])
    options = parser.parse_args()
    for name in ("sandy", "congress"):
        posts = stbtm.read_posts(Path(os.environ["STBTM_DATA"]) / name / "posts.csv.gz")
        corpus = build_corpus([posts], CorpusSettings(), ignore_progress)
        held, usable = assign_folds(corpus, "post", FOLDS) == FOLDS - 1, corpus.status == Status.FITTED
        training = corpus.observations.take(np.flatnonzero(usable & ~held))
        tested = corpus.tokens.take(np.flatnonzero(usable & held))
        for kind, seed, shards in product(options.kinds, options.seeds, options.shards):
            estimates, run = sample(
                training,
                corpus.sizes,
                kind=kind,
                topics=20,
                schedule=Schedule(),
                priors={},
                seed=seed,
                shards=shards,
            )
            likelihood = held_out_likelihood(kind, estimates, run, corpus.sizes, tested)
            print(
                f"{name} {kind} seed {seed}, shards {run.shards}: "
                f"log-likelihood {likelihood:.4f}, perplexity {np.exp(-likelihood):.0f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
