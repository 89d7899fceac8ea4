"""pytest's options for `smoothcheck.check`, and the list of saved findings that no test runs any more.

pytest imports this on every run, so it imports nothing heavy.
"""

import contextlib
import json
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from smoothcheck.engine import pytest_run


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
    patch.setattr(pytest_run, "started_in", Path.cwd())
    config.pluginmanager.register(Unclaimed(config))


class Unclaimed:
    """Names the saved findings that no test ran, unless their own test was left out of this run."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._folders = {str(config.rootpath.resolve() / pytest_run.FOLDER)}
        self._claimed: set[str] = set()
        self._finished: dict[str, bool] = {}
        """Each test of this run, and whether it ran to its end."""

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, Any]:
        """The report carries the claims, since under xdist it alone reaches the process that sums up."""
        report = yield
        if pytest_run.folders:
            report.smoothcheck = [sorted(pytest_run.folders), sorted(pytest_run.claimed)]
            pytest_run.folders.clear()
            pytest_run.claimed.clear()
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        folders, claimed = getattr(report, "smoothcheck", ((), ()))
        self._folders.update(folders)
        self._claimed.update(claimed)
        name = pytest_run.test_name(report.nodeid)
        self._finished[name] = self._finished.get(name, True) and report.passed

    def _is_whole(self, file: str) -> bool:
        """Whether this run would have included any test of a file by this name."""
        option, arguments = self._config.option, self._config.args
        picks = ("keyword", "markexpr", "deselect", "lf", "stepwise", "collectonly", "ignore", "ignore_glob")
        if any(getattr(option, pick, None) for pick in picks) or any("::" in one for one in arguments):
            return False
        if option.maxfail and not all(self._finished.values()):
            return False
        if any(name.startswith(f"{file}::") for name in self._finished):
            return True
        return not file or next(self._config.rootpath.rglob(file), None) is None

    def _unclaimed(self) -> Iterator[Path]:
        for path in sorted(path for folder in self._folders for path in Path(folder).glob("*.json")):
            with contextlib.suppress(OSError, ValueError, AttributeError):
                if str(path) in self._claimed:
                    continue
                body = json.loads(path.read_bytes())
                test = body.get("test", "")
                if body.get("format") != "smoothcheck finding" or body.get("grade") == "limit":
                    continue
                if (
                    self._finished[test]
                    if test in self._finished
                    else self._is_whole(test.partition("::")[0])
                ):
                    yield path

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._finished and (paths := list(self._unclaimed())):
            terminalreporter.section("saved smoothcheck findings that no test ran", yellow=True)
            for path in paths:
                terminalreporter.line(str(path))
            terminalreporter.line("Run each with smoothcheck.replay, or delete it.")
