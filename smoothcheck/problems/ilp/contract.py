"""What an answer to an integer program must satisfy."""

import math
from typing import Any

import numpy as np

from smoothcheck.core import answers, exact
from smoothcheck.core.errors import Skip, Violation
from smoothcheck.core.grades import Miss, Scale, entry_scales
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Instance, Ints
from smoothcheck.problems.ilp.solver.dynamic_program import solve_checked
from smoothcheck.problems.ilp.types import TooManyStates

CHECKS = {
    "bounds": "0 <= x <= upper",
    "feasible": "A x = b, exactly",
    "status": '"infeasible" only if no point is feasible',
    "optimal": "no feasible point is better by more than tol (1 + |c|.x), at the optimum",
}
_ORACLE_STATES = 320_000
"""Past this many states the optimum is not computed, and the case is skipped."""
_COST_SHARE = 0.01
"""A float solver may take 1e-5 for 0, and so be off by 1e-5 of the largest cost. A miss is gross past
1e-3 of its terms, so they include this share of that cost."""
_LARGEST_ENTRY, _LARGEST_ROW = 1e4, 1e5
"""Past these, 1e-5 of an entry, or 1e-6 of a row's terms, is over a tenth of a whole unit."""
_LARGEST_EXPONENT = 600.0
"""It keeps `hardness` finite."""


def optimum(instance: Instance) -> Ints | None:
    """An optimal point, or None if no point is feasible. Raises `Skip` if that takes too many states."""
    A, b, c, upper = (instance[key] for key in ("A", "b", "c", "upper"))
    try:
        return solve_checked(A, b, c, upper, None, _ORACLE_STATES).answer
    except TooManyStates:
        raise Skip("too many states to check the answer") from None


def _require_feasible(instance: Instance, x: Ints, skip: frozenset[str] = frozenset()) -> None:
    """Checks the bounds first, since within them no row's sum overflows."""
    upper, b = instance["upper"], instance["b"]
    if "bounds" not in skip and (outside := (x < 0) | (x > upper)).any():
        j = int(outside.argmax())
        raise Violation(
            "bounds",
            f"x[{j}] is {x[j]}, outside 0 to {upper[j]}",
            {"column": j, "kind": "below" if x[j] < 0 else "above"},
        )
    if "feasible" not in skip and (missed := (sums := instance["A"] @ x) != b).any():
        i = int(missed.argmax())
        raise Violation("feasible", f"row {i} sums to {sums[i]}, not {b[i]}", {"row": i})


def _witness(instance: Instance, point: Ints) -> dict[str, Any]:
    """The solver's point as evidence. It is checked before it counts against a variant."""
    try:
        _require_feasible(instance, point)
    except Violation as broken:
        raise RuntimeError(f"the built-in solver returned an infeasible point: {broken}") from None
    return {"better": point.tolist()}


def check(instance: Instance, answer: Any, setting: Setting) -> float:
    """Raises `Violation` for a wrong answer; else returns its loss as a share of the tolerance."""
    c = instance["c"]
    if isinstance(answer, str):
        if answer != "infeasible":
            raise Violation("malformed", f'expected {len(c)} whole numbers or "infeasible", got {answer!r}')
        if "status" not in setting.skip and (best := optimum(instance)) is not None:
            message = f'"infeasible", but x = {best.tolist()} is feasible'
            raise Violation("status", message, _witness(instance, best))
        return 0.0
    x = answers.whole_vector(answer, len(c))
    _require_feasible(instance, x, setting.skip)
    if "optimal" in setting.skip or (best := optimum(instance)) is None:
        return 0.0
    loss = float(c @ (best - x))
    if loss <= 0:
        return 0.0
    # The terms are the optimum's, so that large entries of x that cancel buy no tolerance.
    terms = float(np.abs(c) @ best)
    allowed = setting.tol * (1 + terms)
    if loss > allowed and exact.dot(c, best - x) > allowed:
        message = f"the objective is {c @ x:.9g}, but x = {best.tolist()} is feasible and gains {loss:.3g}"
        miss = Miss(loss, terms + _COST_SHARE * float(np.abs(c).max()))
        raise Violation("optimal", message, _witness(instance, best), miss)
    return min(1.0, loss / allowed) if allowed else 0.0


def scales(instance: Instance, setting: Setting) -> list[Scale]:
    """Ordinary rows are so small that no tolerance reaches a whole unit, so any miss of one is gross."""
    received = [instance[key] for key in ("A", "b", "c", "upper") if key in setting.takes]
    if not received:
        return []
    A = np.abs(instance["A"], dtype=np.float64)
    return [
        *entry_scales(*received),
        Scale("an entry of A", float(A.max(initial=0)), high=_LARGEST_ENTRY),
        Scale("a row's range", float((A @ instance["upper"]).max(initial=0)), high=_LARGEST_ROW),
    ]


def hardness(instance: Instance) -> float:
    """The points in the box: no enumeration, branching or list of states visits more."""
    return math.exp(min(_LARGEST_EXPONENT, np.log1p(instance["upper"]).sum()))
