"""Fits across a real network. A worker whose link is cut does not say goodbye, as a killed one's sockets do."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from made_up import assert_same_model

import stbtm

HERE = Path(__file__).parent
APART = ("unshare", "--net", "--mount", "--pid", "--mount-proc", "--kill-child")
SHORT_WAITS = {
    "DASK_DISTRIBUTED__COMM__TIMEOUTS__TCP": "11s",  # the least that Dask allows
    "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "10s",
    "DASK_DISTRIBUTED__ADMIN__TICK__LIMIT": "1h",
}


@pytest.fixture(scope="module", autouse=True)
def namespaces():
    if not (shutil.which("unshare") and shutil.which("ip")):
        pytest.skip("needs Linux, with unshare and iproute2")
    links = "ip link add switch type bridge && ip link add one type veth peer name other"
    tried = subprocess.run([*APART, "sh", "-c", links], capture_output=True, text=True, check=False)
    if tried.returncode:
        pytest.skip(f"may not make network namespaces and links: {tried.stderr.strip()}")


@pytest.mark.parametrize(
    ("reader", "stage", "done", "parts"),
    [("client", "Sampling", 12, 1), ("workers", "Finding repeats", 0, 4)],
)
def test_a_fit_outlives_a_cut_link_and_gives_the_local_model(tmp_path, reader, stage, done, parts):
    paths = os.pathsep.join(map(str, (HERE.parent, Path(stbtm.__file__).parents[1])))
    subprocess.run(
        [*APART, sys.executable, HERE / "separate_hosts.py", tmp_path, reader, stage, str(done)],
        env=os.environ | SHORT_WAITS | {"PYTHONPATH": paths},
        check=True,
        timeout=360,
    )
    spread = stbtm.load(tmp_path / "spread.stbtm")
    assert (spread.fit.run.shards, len(spread.fit.store.parts)) == (4, parts)
    assert_same_model(spread, stbtm.load(tmp_path / "local.stbtm"))
