"""What is measured for each problem: every rule and method, on stored and on large instances."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from . import draws, installed  # noqa: TID252

IMPLEMENTATIONS = ["jitted", "reference"]
"""A crowded graph of the dashboard opens with the first alone."""
STORED = ["typical", "hard"]
"""Instances kept on disk, so that step counts don't move when a family or NumPy changes."""


@dataclass(frozen=True, eq=False)
class Workload:
    problem: str
    draw: Callable[[np.random.RandomState, int], draws.Inputs]
    methods: dict[str, dict[str, Any]]
    """The keywords of `solve` for each rule or method. The first is the default."""
    large: dict[str, int]
    """The size of a large instance, for the methods that are meant for one."""

    def path(self, instance: str) -> Path:
        return Path(__file__).with_name("instances") / f"{self.problem}-{instance}.npz"

    def inputs(self, instance: str | int) -> draws.Inputs:
        """A stored instance by name, or a typical one by size. NumPy never changes RandomState's stream."""
        if isinstance(instance, int):
            return self.draw(np.random.RandomState(instance), instance)
        with np.load(self.path(instance)) as arrays:
            return {name: array if array.ndim else array.item() for name, array in arrays.items()}

    def call(self, method: str, implementation: str, instance: str | int) -> Callable[[], Any]:
        keywords = self.methods[method]
        solve = installed.solver(self.problem, implementation, keywords)
        return functools.partial(solve, **self.inputs(instance), **keywords)


def _each(keyword: str, *values: str) -> dict[str, dict[str, Any]]:
    return {value: {keyword: value} for value in values}


_TWO_OPT = {
    f"{rule}-{metric}": {"rule": rule, "metric": metric}
    for rule in ("nearby", "first", "best")
    for metric in ("l1", "l2")
}
WORKLOADS = {
    workload.problem: workload
    for workload in (
        Workload(
            "two-opt",
            draws.two_opt,
            _TWO_OPT,
            {"nearby-l1": 100_000, "nearby-l2": 100_000, "first-l1": 3000, "first-l2": 3000, "best-l1": 1000},
        ),
        Workload(
            "perceptron",
            draws.perceptron,
            _each("rule", "cyclic", "first", "worst"),
            {"cyclic": 100_000, "first": 10_000, "worst": 10_000},
        ),
        Workload(
            "lp",
            draws.lp,
            _each("method", "dual", "shadow", "dantzig", "bland", "steepest", "perceptron"),
            {"dual": 10_000, "shadow": 10_000, "dantzig": 1000, "bland": 1000, "steepest": 1000},
        ),
        Workload(
            "lasso",
            draws.lasso,
            {"default": {}} | _each("method", "active-set"),
            {"default": 5000, "active-set": 5000},
        ),
        Workload("best-subset", draws.subset, _each("loss", "l2", "l1"), {"l2": 200, "l1": 100}),
        Workload("smooth-round", draws.subset, {"default": {}}, {"default": 100}),
        Workload(
            "knapsack",
            draws.knapsack,
            _each("method", "core", "pareto", "rounding"),
            {"core": 100_000, "pareto": 300, "rounding": 100},
        ),
        Workload("ilp", draws.ilp, {"default": {}}, {"default": 1000}),
    )
}
