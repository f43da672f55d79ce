import os
from pathlib import Path

import pytest
from hypothesis import settings
from made_up import themed_posts

import stbtm
import stbtm.demo
from stbtm.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Each of these runs in one process, which so starts the only browser or cluster. They go first, being the longest,
# and reading needs no sampler, which gives the browser's process the time to compile it for all.
LONG_GROUPS = ("tests/browser/", "tests/reading/", "tests/cluster/")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tell pytest-xdist which tests share their fixtures: a long group, or else a file."""

    def long_group(item):
        return next((group for group in LONG_GROUPS if item.nodeid.startswith(group)), None)

    items.sort(key=lambda item: (*LONG_GROUPS, None).index(long_group(item)))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(long_group(item) or item.path.stem))
        if long_group(item) == "tests/browser/":  # a browser can crash; the summary lists every further try
            item.add_marker(pytest.mark.flaky(reruns=2))


@pytest.fixture(scope="session")
def real_data():
    if "STBTM_DATA" not in os.environ:
        pytest.skip("STBTM_DATA does not name the folder of real posts")
    return Path(os.environ["STBTM_DATA"])


@pytest.fixture(scope="session", autouse=True)
def temporary_user_folders(tmp_path_factory, worker_id):
    """No test reads or writes the user's own cache and models. A run's processes share the demo's fit."""
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STBTM_CACHE", str(shared / "cache"))
        patch.setenv("STBTM_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("STBTM_ENCODER", "none")  # the tests of meaning ask for one
        yield


@pytest.fixture(scope="session")
def demo():
    """The synthetic demo's posts and planted truth."""
    return stbtm.demo.generate()


@pytest.fixture(scope="session")
def demo_model(temporary_user_folders):
    """The demo's fitted model. Tests share it, so they must not change it."""
    return stbtm.demo.demo_model()


@pytest.fixture(scope="session")
def themed_model():
    """Some of its texts are alike by chance. It counts those too, so that tests can count the input."""
    return stbtm.fit(themed_posts(), topics=3, sweeps=100).counting("all")


@pytest.fixture(scope="session")
def themed_file(themed_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("themed") / "themed.stbtm"
    themed_model.save(path)
    return path


@pytest.fixture(scope="session")
def cluster(temporary_user_folders, tmp_path_factory):
    """A Dask client with two worker processes of one thread. A nanny replaces a worker that is killed."""
    from distributed import Client, LocalCluster

    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(tmp_path_factory.mktemp("workers")),
        ) as workers,
        Client(workers, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def command(capsys, monkeypatch):
    """Run `stbtm ...` in this process, and return what it printed. A failure raises SystemExit."""

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["stbtm", *map(str, arguments)])
        try:
            main()
        except SystemExit as exit:
            if exit.code:
                raise
        return capsys.readouterr()

    return run
