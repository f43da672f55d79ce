import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    if "STBTM_DATA" not in os.environ:
        pytest.skip("STBTM_DATA does not name the folder of real posts")
    return Path(os.environ["STBTM_DATA"])
