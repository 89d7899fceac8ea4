"""Linear programming: maximise c.x subject to A x <= b, with x free."""

from smoothcheck.problems.lp.certificates import flaw
from smoothcheck.problems.lp.problem import PROBLEM
from smoothcheck.problems.lp.reference import reference
from smoothcheck.problems.lp.solution import Solution
from smoothcheck.problems.lp.solver import solve

instances = PROBLEM.instances

__all__ = ["PROBLEM", "Solution", "flaw", "instances", "reference", "solve"]
