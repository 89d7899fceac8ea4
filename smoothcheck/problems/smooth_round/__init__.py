"""Kaul & Gordon's ROUND and SMOOTHROUND: sparse recovery as an integer program on a grid."""

from smoothcheck.problems.smooth_round.adaptive import certify
from smoothcheck.problems.smooth_round.equational import equations
from smoothcheck.problems.smooth_round.pipeline import reference, solve
from smoothcheck.problems.smooth_round.problem import PROBLEM
from smoothcheck.problems.smooth_round.program import Certificate, Program, Solution, Truncated, make_program
from smoothcheck.problems.smooth_round.reference import enumerate_grid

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
