import pytest

from smoothcheck.engine.seeding import seed_globals


@pytest.fixture(scope="session", autouse=True)
def _load_the_seeder_once():
    """Once a test has imported numba, each forked worker would otherwise load its seeder anew."""
    seed_globals(0)
