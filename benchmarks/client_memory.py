"""How the memory of a cluster's client grows with the posts, stage by stage, on synthetic corpora. For Linux.

python benchmarks/client_memory.py FOLDER [--posts 500000 2000000] [--block 100000]

Anonymous memory must be there. Mapped files are the temporary files' pages, which the system drops when it is short.
Blocks of posts and the locator's sample stop growing at 500,000 and 2 million posts. `--block` lowers both limits,
so that small corpora show the growth that is left beyond them. The fit goes by words alone.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import synthetic
from distributed import LocalCluster
from peak_memory import PeakMemory

import stbtm
from stbtm.corpus import blocks, columns
from stbtm.locate import training


def peaks(source: Path, cluster: str, block: int) -> dict[str, int]:
    """Runs in a process of its own."""
    blocks.POSTS_PER_BLOCK = columns.ROWS_PER_RUN = training.MOST_POSTS_LEARNED = block
    peak = PeakMemory()

    def progress(step: stbtm.Progress) -> None:
        peak.stage = step.stage

    model = stbtm.fit(
        source, topics=10, sweeps=2, places="h3:3", encoder=None, cluster=cluster, progress=progress
    )
    peak.stage = "Saving"
    model.save(source.with_suffix(".stbtm"))
    stages = {stage: held for stage, held in peak.anonymous.items() if stage}
    return stages | {"All stages": max(stages.values()), "With mapped files": peak.bytes}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--posts", type=int, nargs=2, default=[500_000, 2_000_000])
    parser.add_argument("--block", type=int, default=100_000)
    options, results = parser.parse_args(), {}
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0") as cluster:
        for posts in options.posts:
            source = options.folder / f"parts{posts}"
            if not source.exists():
                source.mkdir(parents=True)
                for number, batch in enumerate(synthetic.batches(posts, seed=0, places=20_000)):
                    pq.write_table(batch, source / f"{number:04}.parquet", compression="zstd")
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                results[posts] = process.submit(
                    peaks, source, cluster.scheduler_address, options.block
                ).result()
            print(f"Fitted {posts:,} posts", flush=True)
    table, (few, many) = pd.DataFrame(results), options.posts
    growth = (table[many] - table[few]) / (many - few)
    table = (table / 1e6).rename(columns="MB at {:,}".format).assign(**{"bytes a post": growth})
    print(table.to_string(float_format="{:.0f}".format))


if __name__ == "__main__":
    main()
