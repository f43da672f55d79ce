"""Time and memory from file to saved model, on synthetic corpora up to the size of Qiu et al.'s.

python benchmarks/scale.py FOLDER [--posts 120000 1200000 11900000] [--sweeps 400] [--workers 2]

Inputs and models are kept in FOLDER. With --workers, the input is cut into parts and fitted on a local cluster
of that many one-thread workers, and the memory is the client's.
"""

import argparse
import logging
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from logging.handlers import BufferingHandler
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import synthetic
from peak_memory import PeakMemory

import stbtm
from stbtm.model.memory import GB, client_bytes, words_bytes

TOPICS, PLACES, POSTS_PER_PART = 80, "h3:7", 500_000


def fit(source: Path, output: Path, sweeps: int, cluster: str | None) -> dict[str, object]:
    """Runs in a process of its own, and writes checkpoints as the command does."""
    started, peak, stages = time.perf_counter(), PeakMemory(), {}

    def progress(step: stbtm.Progress) -> None:
        stages.setdefault(step.stage, time.perf_counter())

    log, traffic = logging.getLogger("stbtm.cluster.worker_pool"), BufferingHandler(10**6)
    log.addHandler(traffic)
    log.setLevel(logging.DEBUG)
    model = stbtm.fit(
        source, topics=TOPICS, sweeps=sweeps, places=PLACES, cluster=cluster,
        checkpoint=output.with_suffix(".checkpoint"), progress=progress,
    )  # fmt: skip
    progress(stbtm.Progress("Saving"))
    model.save(output)
    seconds = dict(zip(stages, np.diff([*stages.values(), time.perf_counter()]), strict=True))

    corpus = model.fit.corpus
    estimate = client_bytes(corpus, "stbtm", TOPICS) + (
        0 if cluster else words_bytes(corpus, "stbtm", TOPICS)
    )
    figures = {
        "seconds": time.perf_counter() - started,
        **{f"  {stage}": spent for stage, spent in seconds.items()},
        "peak GB": peak.bytes / GB,
        "  without mapped files": max(peak.anonymous.values()) / GB,
        "estimated GB": estimate / GB,
        "file GB": output.stat().st_size / GB,
        "million words": model.fit.run.tokens / 1e6,
        "shards": model.fit.run.shards,
        "log-likelihood": f"{model.fit.run.trace[-1][1]:.9f}",
        **corpus.sizes._asdict(),
    }
    if cluster:
        _, out, back = np.mean([record.args for record in traffic.buffer if record.args[0] > 0], axis=0)
        figures |= {"MB a sweep, to all workers": out / 1e6, "MB a sweep, back": back / 1e6}
    return figures


def in_parts(file: Path) -> Path:
    folder = file.with_suffix("")
    if not folder.exists():
        folder.mkdir()
        for number, batch in enumerate(pq.ParquetFile(file).iter_batches(POSTS_PER_PART)):
            batch.to_pandas().to_parquet(folder / f"{number:04}.parquet", compression="zstd")
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--posts", type=int, nargs="+", default=[120_000, 1_200_000, 11_900_000])
    parser.add_argument("--sweeps", type=int, default=400)
    parser.add_argument("--workers", type=int)
    options, results = parser.parse_args(), {}
    options.folder.mkdir(exist_ok=True)
    for posts in options.posts:
        source, cluster = options.folder / f"p{posts}.parquet", None
        if not source.exists():
            synthetic.write(posts, source)
        with ExitStack() as held:
            if options.workers:
                from distributed import LocalCluster

                workers = LocalCluster(
                    n_workers=options.workers, threads_per_worker=1, dashboard_address=None
                )
                source, cluster = in_parts(source), held.enter_context(workers).scheduler_address
            process = held.enter_context(ProcessPoolExecutor(1, get_context("spawn")))
            output = options.folder / f"{'cluster' if cluster else 'model'}{posts}.stbtm"
            results[f"{posts:,} posts"] = process.submit(
                fit, source, output, options.sweeps, cluster
            ).result()
    print(pd.DataFrame(results).to_string(float_format="{:.2f}".format))


if __name__ == "__main__":
    main()
