"""What a variant of ROUND must return."""

from typing import Any

import numpy as np

from smoothcheck.core import answers
from smoothcheck.core.errors import Skip, Violation
from smoothcheck.core.grades import Miss
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Instance, Ints, Result
from smoothcheck.problems.regression.contract import Tolerance, tolerance_about
from smoothcheck.problems.smooth_round import jitted
from smoothcheck.problems.smooth_round.adaptive import step_limit
from smoothcheck.problems.smooth_round.program import Program

_CHECK_WORK, _SOLVER_WORK = 5e7, 3e9
_SOLVER_TOL = 1e-7


def program_of(instance: Instance) -> Program:
    X = instance["X"]
    return Program(
        X,
        instance["y"],
        instance["s"],
        instance["k"],
        instance["low"],
        instance["high"],
        np.zeros(X.shape[1]),
    )


class _Tolerances:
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


def _best(program: Program, error: float, work: float, known: list[Ints]) -> tuple[jitted.Podium, float]:
    """A grid point, and how far truncation may leave it from the optimum: `error`, if 64 bits allow.

    No certificate is needed, so ties cost nothing.
    """
    if not program.y.any():
        return jitted.Podium([np.zeros_like(program.low)], [0], 1, True), 0.0
    truncated = program.truncated(program.bits_for(error / 2))
    return jitted.search(truncated, step_limit(program, work), known, places=1), 2 * float(truncated.error)


def branch_and_bound(instance: Instance, setting: Setting) -> Result:
    """Searches again, with more bits, when the fit is so good that the first truncation could matter."""
    program = program_of(instance)
    tolerances = _Tolerances(program, _SOLVER_TOL)
    error, known, steps = tolerances.about(tolerances.at_zero / 10).allowed, list[Ints](), 0
    while True:
        (known, _, taken, complete), _ = _best(program, error, _SOLVER_WORK, known)
        loss, steps = program.loss(program.coefficients(known[0])), steps + taken
        needed = tolerances.about(loss).allowed
        if not complete or error <= 5 * needed:
            return Result(known[0], "optimal" if complete else "undecided", loss, steps)
        error = needed


def _feasible(program: Program, H: Ints, setting: Setting) -> bool:
    """Raises for a broken constraint, unless its check is turned off."""
    used = int(np.count_nonzero(H))
    if used > program.s and "too-dense" not in setting.skip:
        raise Violation("too-dense", f"H has {used} non-zeros, and s is {program.s}")
    outside = (H != 0) & ((program.low > H) | (program.high < H))
    if not outside.any():
        return used <= program.s
    if "outside-box" not in setting.skip:
        d = int(np.argmax(outside))
        limits = f"from {program.low[d]} to {program.high[d]}"
        raise Violation("outside-box", f"H[{d}] is {H[d]}: neither zero nor {limits}", {"column": d})
    return False


def _described(H: Ints) -> str:
    return ", ".join(f"H[{d}] = {H[d]}" for d in np.flatnonzero(H)) or "H = 0"


def check(instance: Instance, answer: Any, setting: Setting) -> float:
    """The search proposes a better point, and exact arithmetic on the untruncated data decides."""
    program = program_of(instance)
    H = answers.whole_vector(answer, len(program.low))
    feasible = _feasible(program, H, setting)
    if "not-optimal" in setting.skip:
        return 0.0
    tolerances, loss = _Tolerances(program, setting.tol), program.loss(program.coefficients(H))
    # An optimum far below this loss would need more bits, but then any point near it convicts the answer.
    error = tolerances.about(min(loss, tolerances.at_zero)).allowed / 32
    ((better,), _, _, complete), error = _best(program, error, _CHECK_WORK, [H] if feasible else [])
    least = program.loss(program.coefficients(better)) if (better != H).any() else loss
    allowed, terms = tolerances.about(least)
    if loss - least > allowed / 2 and (excess := program.value(H) - program.value(better)) > allowed:
        raise Violation(
            "not-optimal",
            f"its loss is {loss:.6g}, but {_described(better)} has {float(excess):.3g} less",
            {"better": better.tolist(), "excess": float(excess)},
            Miss(float(excess), terms),
        )
    if loss > allowed and not complete:
        raise Skip("the search could not prove the optimum within its budget")
    if min(loss, error) > allowed:
        raise Skip("64-bit integers cannot settle the optimum to within the tolerance")
    return min(1.0, max(0.0, loss - least) / allowed) if allowed else 0.0
