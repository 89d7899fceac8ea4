import pytest

from smoothcheck.engine.workers.pool import Pool


@pytest.fixture
def pool():
    with Pool(None, 1) as pool:
        yield pool
