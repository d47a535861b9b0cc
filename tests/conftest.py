import pytest
from hypothesis import settings

import quoth

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reader():
    return quoth.Reader()


@pytest.fixture(scope="session")
def bidaf():
    return quoth.Reader("bidaf")
