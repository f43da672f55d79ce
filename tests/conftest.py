import os
from pathlib import Path

import pytest
from hypothesis import settings

import stbtm.demo

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    if "STBTM_DATA" not in os.environ:
        pytest.skip("STBTM_DATA does not name the folder of real posts")
    return Path(os.environ["STBTM_DATA"])


@pytest.fixture(scope="session", autouse=True)
def temporary_user_folders(tmp_path_factory):
    """No test reads or writes the user's own cache and models."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STBTM_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("STBTM_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def demo():
    """The synthetic demo's posts and planted truth."""
    return stbtm.demo.generate()


@pytest.fixture(scope="session")
def demo_model(temporary_user_folders):
    """The demo's fitted model. Tests share it, so they must not change it."""
    return stbtm.demo.demo_model()
