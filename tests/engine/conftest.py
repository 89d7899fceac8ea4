import pytest

import smoothcheck

VARIANTS = "tests.engine.variants"


@pytest.fixture
def fuzz(tmp_path):
    """Fuzzes a sorting variant, given as a function or by its name in variants.py."""

    def run(target, **arguments):
        target = f"{VARIANTS}:{target}" if isinstance(target, str) else target
        budget = {} if "seconds" in arguments else {"cases": 300}
        defaults = {"seed": 1, "jobs": 1, "out": tmp_path / "found"}
        return smoothcheck.fuzz(f"{VARIANTS}:sorting", target, **budget | defaults | arguments)

    return run


@pytest.fixture
def replay():
    return lambda target, *files: smoothcheck.replay(f"{VARIANTS}:sorting", f"{VARIANTS}:{target}", *files)
