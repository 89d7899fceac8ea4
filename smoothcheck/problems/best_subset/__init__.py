"""Best-subset regression, exact, for squared loss (DIRECT_2) and absolute loss (DIRECT_1)."""

from smoothcheck.problems.best_subset.inputs import SubsetResult
from smoothcheck.problems.best_subset.reference import reference
from smoothcheck.problems.best_subset.solver import solve

__all__ = ["SubsetResult", "reference", "solve"]
