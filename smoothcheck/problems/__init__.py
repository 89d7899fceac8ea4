"""The built-in problems. Each is a package with `solve`, `reference`, `instances` and `PROBLEM`."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from smoothcheck.core.problem import Problem

BUILT_IN = (
    "two-opt",
    "perceptron",
    "lp",
    "lasso",
    "best-subset",
    "smooth-round",
    "knapsack",
    "ilp",
)


def built_in(name: str) -> "Problem":
    """Imports one problem, and no other."""
    return importlib.import_module(f"smoothcheck.problems.{name.replace('-', '_')}").PROBLEM


def spec_of(name: str) -> str:
    """Where a built-in problem lives, as `module:name`."""
    return f"smoothcheck.problems.{name.replace('-', '_')}:PROBLEM"
