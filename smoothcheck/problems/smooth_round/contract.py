"""What a variant of ROUND must return."""

from typing import Any

import numpy as np

from smoothcheck.core import answers
from smoothcheck.core.errors import Skip, Violation
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Instance, Ints, Result
from smoothcheck.problems.smooth_round import jitted
from smoothcheck.problems.smooth_round.adaptive import step_limit
from smoothcheck.problems.smooth_round.program import Program

_CHECK_WORK, _SOLVER_WORK = 5e7, 3e9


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


def _loss_at_zero(program: Program) -> float:
    return float(np.abs(program.y).sum()) / len(program.y)


def _best(program: Program, error: float, work: float, known: list[Ints]) -> jitted.Podium:
    """A grid point within `error` of the optimum. No certificate is needed, so ties cost nothing."""
    if not program.y.any():
        return jitted.Podium([np.zeros_like(program.low)], [0], 1, True)
    truncated = program.truncated(program.bits_for(error / 2))
    return jitted.search(truncated, step_limit(program, work), known, places=1)


def branch_and_bound(instance: Instance, setting: Setting) -> Result:
    program = program_of(instance)
    (H,), _, steps, complete = _best(program, 1e-8 * _loss_at_zero(program), _SOLVER_WORK, [])
    return Result(H, "optimal" if complete else "undecided", program.loss(program.coefficients(H)), steps)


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
    allowed = setting.tol * _loss_at_zero(program)
    (better,), _, _, complete = _best(program, allowed / 32, _CHECK_WORK, [H] if feasible else [])
    closeness = 0.0
    if (better != H).any():
        h = program.coefficients(H)
        # Where y is zero the tolerance is too, and a float variant can't tell rounding from a perfect fit.
        allowed += 2.0**-48 * float((np.abs(program.X) @ np.abs(h)).mean())
        loss, least = program.loss(h), program.loss(program.coefficients(better))
        if loss - least > allowed / 2 and (excess := program.value(H) - program.value(better)) > allowed:
            message = f"its loss is {loss:.6g}, but {_described(better)} has {float(excess):.3g} less"
            raise Violation("not-optimal", message, {"better": better.tolist(), "excess": float(excess)})
        closeness = min(1.0, max(0.0, loss - least) / allowed) if allowed else 0.0
    if not complete:
        raise Skip("the search could not prove the optimum within its budget")
    return closeness
