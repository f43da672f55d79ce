"""One fit, spread over a cluster."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stbtm.cluster.connection import ClusterLike, connected, explained
from stbtm.corpus.blocks import MOST_BLOCKS
from stbtm.errors import InputError
from stbtm.model.fit import Fit
from stbtm.model.fitting import Learner, fit_corpus, read_corpus, with_meaning
from stbtm.model.memory import GB, allowance, words_bytes
from stbtm.model.settings import Settings
from stbtm.progress import ProgressCallback
from stbtm.reading import Ledger, ReadOptions, Source, read_batches
from stbtm.reading.parts import split_source
from stbtm.sampling.checkpoints import Checkpoints


def fit_on_cluster(
    cluster: ClusterLike,
    source: Source,
    reading: dict[str, Any],
    ledger: Ledger,
    settings: Settings,
    threads: int | None,
    progress: ProgressCallback,
    *,
    learners: Sequence[Learner],
    checkpoints: Checkpoints | None,
    memory: float | None,
    embeddings: np.ndarray | None,
) -> Fit:
    """The workers read the source if they can. Otherwise this machine does, and sends them the words."""
    parts = split_source(source, ReadOptions.from_keywords(**reading), MOST_BLOCKS)
    with connected(cluster) as client, explained():
        from stbtm.cluster.reading import read_on_workers, workers_can_read  # these import Dask
        from stbtm.cluster.workers import Workers

        if workers_can_read(client, parts):
            corpus, posts, site = read_on_workers(
                client, parts, settings, ledger, allowance(memory), progress
            )
            corpus = with_meaning(corpus, posts, settings, embeddings, threads, progress)
        else:
            batches = read_batches(source, ledger=ledger, **reading)
            corpus, posts = read_corpus(batches, settings, threads, progress, memory, embeddings)
            site = Workers.holding(client, corpus.tokens)
        needed = words_bytes(corpus, settings.kind, settings.topics)
        limits = [
            worker["memory_limit"] for worker in client.scheduler_info(n_workers=-1)["workers"].values()
        ]
        if limits and all(limits) and needed > sum(limits):
            raise InputError(
                f"This fit needs about {needed / GB:,.1f} GB on the workers, and together they have "
                f"{sum(limits) / GB:,.1f} GB. Add workers, or raise dask worker's --memory-limit."
            )
        return fit_corpus(
            corpus,
            posts,
            settings,
            threads,
            progress,
            learners=learners,
            checkpoints=checkpoints,
            memory=memory,
            site=site,
        )
