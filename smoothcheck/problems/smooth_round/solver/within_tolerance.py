"""Solves an instance to within a tolerance. No certificate is needed, so ties cost nothing."""

import numpy as np

from smoothcheck.core.options import Setting
from smoothcheck.core.types import Instance, Ints, Result
from smoothcheck.problems.regression.contract import Tolerance, tolerance_about
from smoothcheck.problems.smooth_round.solver import search
from smoothcheck.problems.smooth_round.types.program import Program, program_of

_WORK = 3e9
"""Where a measured run is cut off, in tableau entries touched."""
_TOL = 1e-7


class Tolerances:
    """The tolerance about any least mean loss.

    A float solver must rank every grid point, so the terms that it rounds are the largest in the box.
    """

    def __init__(self, program: Program, tol: float) -> None:
        self._tol, rows = tol, len(program.y)
        reach = np.abs(program.X).sum(axis=0) * program.coefficients(program.extent)
        self.at_zero = float(np.abs(program.y).sum()) / rows
        self._terms = self.at_zero + float(np.sort(reach)[-program.s :].sum()) / rows

    def about(self, least: float) -> Tolerance:
        return tolerance_about(least, self._terms, 1, self._tol)


def near_optimum(
    program: Program, error: float, work: float, known: list[Ints]
) -> tuple[search.BestPoints, float]:
    """A grid point, and how far truncation may leave it from the optimum: `error`, if 64 bits allow."""
    if not program.y.any():
        return search.BestPoints([np.zeros_like(program.low)], [0], 1, True), 0.0
    truncated = program.truncated(program.bits_for(error / 2))
    found = search.best_points(truncated, search.step_limit(program, work), known, count=1)
    return found, 2 * float(truncated.error)


def solve_instance(instance: Instance, setting: Setting) -> Result:
    """Searches again, with more bits, when the fit is so good that the first truncation could matter."""
    program = program_of(instance)
    tolerances = Tolerances(program, _TOL)
    error, known, steps = tolerances.about(tolerances.at_zero / 10).allowed, list[Ints](), 0
    while True:
        found, _ = near_optimum(program, error, _WORK, known)
        known, steps = found.points, steps + found.steps
        loss = program.loss(program.coefficients(known[0]))
        needed = tolerances.about(loss).allowed
        if not found.complete or error <= 5 * needed:
            return Result(known[0], "optimal" if found.complete else "undecided", loss, steps)
        error = needed
