"""Steps, time and memory of every solver. Each workload gets three suites: `TwoOptSteps` and so on."""

import functools
import multiprocessing
import time
from collections.abc import Callable
from typing import Any

from .workloads import IMPLEMENTATIONS, STORED, WORKLOADS, Workload  # noqa: TID252


@functools.cache
def _warm(workload: Workload, method: str, implementation: str, instance: str | int) -> Callable[[], Any]:
    """The call, with its kernels loaded. Cached, because asv sets up again before each sample."""
    solve = workload.call(method, implementation, instance)
    if implementation == "jitted":
        # Compiling takes more memory than most solves, so a child fills the disk cache.
        child = multiprocessing.get_context("fork").Process(target=solve)
        child.start()
        child.join()
        solve()
    return solve


class _Steps:
    workload: Workload
    param_names = ("instance", "method", "implementation")
    unit = "steps"

    def setup(self, instance: str, method: str, implementation: str) -> None:
        self.solve = self.workload.call(method, implementation, instance)

    def track_steps(self, *_: str) -> int:
        return int(self.solve().steps)


class _Cost:
    workload: Workload
    solve: Callable[[], Any]
    timer = time.process_time
    rounds = 1
    repeat = (3, 200, 0.5)

    def time_solve(self, *_: str) -> None:
        self.solve()

    def peakmem_solve(self, *_: str) -> None:
        self.solve()


class _Small(_Cost):
    param_names = ("method", "implementation")

    def setup(self, method: str, implementation: str) -> None:
        self.solve = _warm(self.workload, method, implementation, "typical")


class _Large(_Cost):
    param_names = ("method",)

    def setup(self, method: str) -> None:
        self.solve = _warm(self.workload, method, "jitted", self.workload.large[method])


def _suites(workload: Workload) -> dict[str, type]:
    methods = list(workload.methods)
    params = {
        _Steps: [STORED, methods, IMPLEMENTATIONS],
        _Small: [methods, IMPLEMENTATIONS],
        _Large: [list(workload.large)],
    }
    prefix = workload.problem.title().replace("-", "")
    suites = (
        type(prefix + base.__name__.lstrip("_"), (base,), {"workload": workload, "params": params[base]})
        for base in params
    )
    return {suite.__name__: suite for suite in suites}


for _workload in WORKLOADS.values():
    globals().update(_suites(_workload))
