"""The 0/1 knapsack problem, where "pseudopolynomial, so smoothed polynomial" does hold."""

from smoothcheck.problems.knapsack.problem import PROBLEM
from smoothcheck.problems.knapsack.reference import reference
from smoothcheck.problems.knapsack.solver import solve
from smoothcheck.problems.knapsack.types import MAX_STATES, METHODS, Packing

instances = PROBLEM.instances

__all__ = ["MAX_STATES", "METHODS", "PROBLEM", "Packing", "instances", "reference", "solve"]
