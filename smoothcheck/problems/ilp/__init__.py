"""Integer programs of small branchwidth: maximise c.x subject to A x = b, 0 <= x <= upper."""

from smoothcheck.problems.ilp.kernels.modular import PRIME
from smoothcheck.problems.ilp.problem import PROBLEM
from smoothcheck.problems.ilp.reference import reference
from smoothcheck.problems.ilp.solver.dynamic_program import solve
from smoothcheck.problems.ilp.solver.widths import branchwidth, connectivity, decompose, width
from smoothcheck.problems.ilp.types import MAX_STATES, Decomposition, TooManyStates, Tree

instances = PROBLEM.instances

__all__ = [
    "MAX_STATES",
    "PRIME",
    "PROBLEM",
    "Decomposition",
    "TooManyStates",
    "Tree",
    "branchwidth",
    "connectivity",
    "decompose",
    "instances",
    "reference",
    "solve",
    "width",
]
