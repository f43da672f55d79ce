"""Dask clusters that start at once, for tests that need one of their own."""

from distributed import LocalCluster


def cluster_in_process(workers, threads=1):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=threads,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )
