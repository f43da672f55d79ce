import gc
import socket
import subprocess
import sys
import time

import dask
import pytest
from distributed import Client, KilledWorker, default_client
from small_clusters import cluster_in_process

from stbtm import InputError
from stbtm.cluster import connection
from stbtm.cluster.connection import connected, explained, worker_threads
from stbtm.cluster.executor import executor_for


def assert_refused(cluster, message):
    with pytest.raises(InputError, match=message), connected(cluster):
        pass


def test_a_given_client_stays_open(cluster):
    with connected(cluster) as client:
        assert client is cluster
    assert cluster.submit(worker_threads).result() == 1


def test_a_client_opened_here_is_never_the_default_and_is_closed(cluster):
    for given in (cluster.scheduler.address, cluster.cluster):
        with connected(given) as client, pytest.raises(ValueError, match="No clients found"):
            default_client()
        assert client.status == "closed"
        assert_refused(client, "closed")
    assert cluster.submit(abs, -2).result() == 2


@pytest.mark.parametrize("given", [4, True, "", "nonsense://here:1", "tcp://127.0.0.1:port"])
def test_what_is_no_address_is_refused(given):
    assert_refused(given, "tcp://")


def test_a_client_that_could_not_start_is_closed_at_once():
    assert_refused("tcp://127.0.0.1:no-port", "tcp://HOST:PORT")
    assert not [each for each in gc.get_objects() if type(each) is Client and each.status == "connecting"]


def test_an_address_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 1)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert_refused(address, f"No Dask scheduler answers at {address}")


def test_a_scheduler_without_workers_is_refused(monkeypatch):
    monkeypatch.setattr(connection, "WORKER_SECONDS", 0.2)
    with cluster_in_process(workers=0) as empty:
        assert_refused(empty.scheduler_address, "has no workers")


def test_workers_with_other_source_are_refused(cluster, monkeypatch):
    monkeypatch.setattr(connection, "_SOURCE_DIGEST", "other")
    assert_refused(cluster, r"worker at tcp.* another version of stbtm")


def test_workers_without_stbtm_are_refused(cluster):
    def hide(name="stbtm.cluster.connection"):
        __import__(name)
        sys.modules["hidden"], sys.modules[name] = sys.modules[name], None

    def restore(name="stbtm.cluster.connection"):
        sys.modules[name] = sys.modules.pop("hidden")

    cluster.run(hide)
    try:
        assert_refused(cluster, r"worker at tcp.* cannot import")
    finally:
        cluster.run(restore)


def test_without_dask_the_mend_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert_refused("a scheduler", r"pip install .dask\[distributed\]")


def test_dask_is_not_imported_without_a_cluster():
    code = "import sys, stbtm.api, stbtm.cli, stbtm.evaluation; sys.exit('dask' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_workers_that_keep_dying_are_explained(cluster):
    worker = next(iter(cluster.cluster.scheduler.workers.values()))
    with pytest.raises(InputError, match="memory"), explained():
        raise KilledWorker("task", worker, 3)


def test_other_errors_of_the_system_are_not_blamed_on_the_cluster(tmp_path):
    with pytest.raises(FileNotFoundError), explained():
        (tmp_path / "absent").read_text()


def test_lost_workers_are_waited_for_and_a_lost_scheduler_is_explained():
    def lose_workers_then_scheduler(progress):
        if progress.stage == "Fitting on the cluster":
            doomed.scale(0)
        if progress.stage == "Waiting for a worker":
            doomed.sync(doomed.scheduler.close)

    with (
        dask.config.set({"distributed.comm.timeouts.connect": "1s"}),  # closing calls the scheduler too
        cluster_in_process(workers=1) as doomed,
        pytest.raises(InputError, match="scheduler was lost"),
    ):
        executor_for(doomed.scheduler_address)(
            lambda *given: time.sleep(0.5),
            None,
            range(20),
            progress=lose_workers_then_scheduler,
        )
