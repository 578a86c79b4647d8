import os
from pathlib import Path

import pytest
from hypothesis import settings

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data beside the checkout."""
    if not SHARED_DATA.is_dir():
        message = "the reference data in ../shared/data is absent"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(message)
    return SHARED_DATA
