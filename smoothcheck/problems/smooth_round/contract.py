"""What a variant of ROUND must return."""

from typing import Any

import numpy as np

from smoothcheck.core import answers
from smoothcheck.core.errors import Skip, Violation
from smoothcheck.core.grades import Miss
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Instance, Ints
from smoothcheck.problems.smooth_round.solver.within_tolerance import Tolerances, near_optimum
from smoothcheck.problems.smooth_round.types.program import Program, program_of

_CHECK_WORK = 5e7
"""What the check may spend on its own search, in tableau entries touched."""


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
    tolerances, loss = Tolerances(program, setting.tol), program.loss(program.coefficients(H))
    # An optimum far below this loss would need more bits, but then any point near it beats the answer.
    error = tolerances.about(min(loss, tolerances.at_zero)).allowed / 32
    found, error = near_optimum(program, error, _CHECK_WORK, [H] if feasible else [])
    better = found.points[0]
    least = program.loss(program.coefficients(better)) if (better != H).any() else loss
    allowed, terms = tolerances.about(least)
    if loss - least > allowed / 2 and (excess := program.value(H) - program.value(better)) > allowed:
        raise Violation(
            "not-optimal",
            f"its loss is {loss:.6g}, but {_described(better)} has {float(excess):.3g} less",
            {"better": better.tolist(), "excess": float(excess)},
            Miss(float(excess), terms),
        )
    if loss > allowed and not found.complete:
        raise Skip("the search could not prove the optimum within its budget")
    if min(loss, error) > allowed:
        raise Skip("64-bit integers cannot settle the optimum to within the tolerance")
    return min(1.0, max(0.0, loss - least) / allowed) if allowed else 0.0


def hardness(instance: Instance) -> float:
    """Grid points times rows."""
    return float(min(program_of(instance).points * len(instance["y"]), 10**300))
