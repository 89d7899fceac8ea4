"""Linear programming: maximise c.x subject to A x <= b, with x free."""

from smoothcheck.problems.lp.problem import PROBLEM
from smoothcheck.problems.lp.reference import reference
from smoothcheck.problems.lp.solver.certificates import flaw
from smoothcheck.problems.lp.solver.methods import solve
from smoothcheck.problems.lp.types import Solution

instances = PROBLEM.instances

__all__ = ["PROBLEM", "Solution", "flaw", "instances", "reference", "solve"]
