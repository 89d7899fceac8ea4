"""The true solution that a variant's answer is held against: proposed in floats, decided exactly."""

import numpy as np

from smoothcheck.core.errors import Skip
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.lp.solver.methods import finish_exactly, propose
from smoothcheck.problems.lp.types import PINNED, Solution, rounded

_RULE = "steepest"  # It shares its kernels with `shadow`, so `fuzz` has less to compile.
_WORK = 5e7
"""The budget of exact arithmetic for one program: about 50 ms."""
_PIVOTS = 20_000


def proposed(A: Floats, b: Floats, c: Floats) -> tuple[Solution, bool]:
    """A solution in floats, and whether its status is proved."""
    return propose(A, b, c, _RULE, _PIVOTS)


def decided(A: Floats, b: Floats, c: Floats, proposal: Solution, proved: bool) -> Solution:
    """The exact solution, or at a size where that costs too much, a proved one in floats."""
    if (solution := finish_exactly(A, b, c, proposal, _WORK)).status != "undecided":
        return solution
    if proved:
        return proposal
    raise Skip("exact arithmetic can't decide this program within its budget")


def solved(A: Floats, b: Floats, c: Floats) -> Solution:
    """A solution whose status is certain, at the least cost."""
    solution, proved = proposed(A, b, c)
    return solution if proved else decided(A, b, c, solution, proved)


def basis_rows(solution: Solution) -> Ints:
    assert solution.basis is not None
    return solution.basis[solution.basis != PINNED]


def vertex(A: Floats, b: Floats, solution: Solution) -> Floats:
    """The solution's point; without one, the shortest at which its basis is tight."""
    if solution.point is not None:
        return rounded(solution.point)
    rows = basis_rows(solution)
    return rounded(np.linalg.lstsq(A[rows], b[rows])[0])
