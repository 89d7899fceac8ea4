"""Kaul & Gordon's ROUND and SMOOTHROUND: sparse recovery as an integer program on a grid."""

from smoothcheck.problems.smooth_round.problem import PROBLEM
from smoothcheck.problems.smooth_round.reference import enumerate_grid, reference
from smoothcheck.problems.smooth_round.solver import solve
from smoothcheck.problems.smooth_round.solver.adaptive import certify
from smoothcheck.problems.smooth_round.types.equational import equations
from smoothcheck.problems.smooth_round.types.program import Program, Truncated, make_program
from smoothcheck.problems.smooth_round.types.solution import Certificate, Solution

instances = PROBLEM.instances

__all__ = [
    "PROBLEM",
    "Certificate",
    "Program",
    "Solution",
    "Truncated",
    "certify",
    "enumerate_grid",
    "equations",
    "instances",
    "make_program",
    "reference",
    "solve",
]
