"""Builds commits and runs the suites on them in asv's own environment, saving no results.

It calls asv's library, because `asv continuous` has one factor for counts and times alike, and
exits 1 on a failed build as on a regression.
"""

import itertools
from collections.abc import Sequence

from asv.benchmarks import Benchmarks
from asv.config import Config
from asv.console import log
from asv.environment import get_environments
from asv.repo import get_repo
from asv.runner import run_benchmarks
from asv.util import ProcessError, UserError

from benchmarks.gate.decision import Reading


class BuildFailed(Exception):
    pass


class Asv:
    def __init__(self) -> None:
        log.enable()
        self._config = Config.load()
        self._repo = get_repo(self._config)
        self._environment = next(iter(get_environments(self._config, None)))

    def _build(self, commit: str, patterns: Sequence[str]) -> Benchmarks:
        try:
            self._environment.create()
            self._environment.install_project(self._config, self._repo, commit)
            return Benchmarks.discover(self._config, self._repo, [self._environment], [commit], patterns)
        except (ProcessError, UserError) as error:
            raise BuildFailed(commit) from error

    def measure(self, commit: str, patterns: Sequence[str]) -> dict[str, Reading]:
        """The benchmarks that match a pattern, each under asv's name with its parameters."""
        try:
            benchmarks = self._build(commit, patterns)
            results = run_benchmarks(benchmarks, self._environment, show_stderr=True)
        finally:
            log.flush()
        readings = {}
        for name, benchmark in benchmarks.items():
            params = list(itertools.product(*benchmark["params"]))
            values = results.get_result_value(name, benchmark["params"])
            for index in benchmarks.benchmark_selection[name] or [0]:
                suffix = f"({', '.join(params[index])})" if benchmark["params"] else ""
                readings[name + suffix] = Reading(values[index], benchmark["unit"])
        return readings
