"""pytest's options for `smoothcheck.check`. pytest imports this on every run, so it imports nothing else."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("smoothcheck")
    group.addoption(
        "--smoothcheck-profile",
        choices=("quick", "ci", "deep"),
        help="how hard smoothcheck.check searches: 1, 3 or 30 times its cases or seconds (default: quick)",
    )
    group.addoption("--smoothcheck-seed", type=int, help="the seed of checks that name none (default: 0)")


def pytest_configure(config: pytest.Config) -> None:
    """The choices go into the environment, where xdist's workers and subprocesses find them too."""
    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    for name in ("profile", "seed"):
        if (value := config.getoption(f"smoothcheck_{name}")) is not None:
            patch.setenv(f"SMOOTHCHECK_{name.upper()}", str(value))
