"""The LASSO: mean squared error + lam * l1 norm, solved to a certified duality gap."""

from smoothcheck.problems.lasso.problem import PROBLEM
from smoothcheck.problems.lasso.reference import reference
from smoothcheck.problems.lasso.solver import solve
from smoothcheck.problems.lasso.types import LassoResult

instances = PROBLEM.instances

__all__ = ["PROBLEM", "LassoResult", "instances", "reference", "solve"]
