"""Best-subset regression, exact, for squared loss (DIRECT_2) and absolute loss (DIRECT_1)."""

from smoothcheck.problems.best_subset.problem import PROBLEM
from smoothcheck.problems.best_subset.reference import reference
from smoothcheck.problems.best_subset.solver import solve
from smoothcheck.problems.best_subset.solver.thresholding import (
    thresholded_least_squares,
    thresholding_failure_bound,
)
from smoothcheck.problems.best_subset.types import SubsetResult

instances = PROBLEM.instances

__all__ = [
    "PROBLEM",
    "SubsetResult",
    "instances",
    "reference",
    "solve",
    "thresholded_least_squares",
    "thresholding_failure_bound",
]
