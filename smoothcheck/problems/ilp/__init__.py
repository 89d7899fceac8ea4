"""Integer programs of small branchwidth: maximise c.x subject to A x = b, 0 <= x <= upper."""

from smoothcheck.problems.ilp.modular import PRIME
from smoothcheck.problems.ilp.problem import PROBLEM
from smoothcheck.problems.ilp.program import MAX_STATES, TooManyStates
from smoothcheck.problems.ilp.reference import reference
from smoothcheck.problems.ilp.solver import solve
from smoothcheck.problems.ilp.tree import Tree
from smoothcheck.problems.ilp.widths import Decomposition, branchwidth, connectivity, decompose, width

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
