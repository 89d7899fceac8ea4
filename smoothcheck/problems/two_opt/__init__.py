"""2-OPT local search for the travelling salesman in the plane, in l1 and l2."""

from smoothcheck.problems.two_opt.problem import PROBLEM
from smoothcheck.problems.two_opt.reference import reference
from smoothcheck.problems.two_opt.solver import solve
from smoothcheck.problems.two_opt.types import Descent, Step

instances = PROBLEM.instances

__all__ = ["PROBLEM", "Descent", "Step", "instances", "reference", "solve"]
