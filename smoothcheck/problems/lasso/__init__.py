"""The LASSO: mean squared error + lam * l1 norm, solved to a certified duality gap."""

from smoothcheck.problems.lasso.certificate import LassoResult
from smoothcheck.problems.lasso.reference import reference
from smoothcheck.problems.lasso.solver import solve

__all__ = ["LassoResult", "reference", "solve"]
