"""What an LP variant's answer must satisfy.

A right answer costs one float solve. Exact arithmetic comes in before any `Violation` is raised, and
where the status must be exactly right and floats can't prove it.
"""

import math
import reprlib
import sys
from fractions import Fraction
from typing import Any

import numpy as np

from smoothcheck.core import answers, exact
from smoothcheck.core.errors import Skip, Violation
from smoothcheck.core.grades import Miss
from smoothcheck.core.inputs import as_layout
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance
from smoothcheck.problems.lp.solution import PINNED, Solution, rounded
from smoothcheck.problems.lp.solver import propose, settle

CHECKS = {
    "infeasible-point": "x satisfies every row within tol",
    "suboptimal": "c.x is within tol of the optimum",
    "wrong-status": "x, 'infeasible' or 'unbounded' is the right kind of answer",
}
_WORST_CONDITION = 1e6
_ROUNDING = 2.0**-40
_ORACLE_RULE = "steepest"  # It shares its kernels with `shadow`, so `fuzz` has less to compile.
_ORACLE_WORK = 5e7
_ORACLE_PIVOTS = 20_000


def check(instance: Instance, answer: Any, setting: Setting) -> float:
    A, tol = as_layout("A", instance["A"], 2), setting.tol
    b, c = as_layout("b", instance["b"], 1), as_layout("c", instance["c"], 1)
    if isinstance(answer, str):
        if answer not in ("infeasible", "unbounded"):
            wanted = f"{len(c)} numbers, 'infeasible' or 'unbounded'"
            raise Violation("malformed", f"expected {wanted}, got {reprlib.repr(answer)}")
        status, x, error = answer, None, 0.0
    else:
        status, x = "optimal", answers.vector(answer, len(c))
        error = 0.0 if "infeasible-point" in setting.skip else _check_rows(A, b, x, tol)
    truth, proved = propose(A, b, c, _ORACLE_RULE, _ORACLE_PIVOTS)
    shortfall = _shortfall(c, x, truth)
    if truth.status != status or not shortfall <= tol or (not proved and _small_and_whole(A, b, c)):
        truth = _decided(A, b, c, truth, proved)
        shortfall = _shortfall(c, x, truth)
        if truth.status != status and "wrong-status" not in setting.skip:
            _check_status(A, b, c, status, truth, tol)
        if x is not None and shortfall > tol and "suboptimal" not in setting.skip:
            _check_objective(A, b, c, x, truth, tol)
    return min(1.0, max(error, shortfall if shortfall <= tol else 0.0) / tol) if tol else 0.0


def _norm(vector: Floats) -> float:
    return min(math.hypot(*vector.tolist()), sys.float_info.max)


def _row_scales(A: Floats, b: Floats, length: float, unit: float = 1.0) -> Floats:
    """What tol is multiplied by for each row, at a point of this norm, in the given unit."""
    return (1 + np.abs(b)) / unit + np.sqrt(np.einsum("ij,ij->i", A, A)) * (length / unit)


def _check_rows(A: Floats, b: Floats, x: Floats, tol: float) -> float:
    """The largest relative excess of a row. It is taken in units of x's norm, so that nothing overflows."""
    length = _norm(x)
    unit = max(length, 1.0)
    scales = _row_scales(A, b, length, unit)
    errors = (A @ (x / unit) - b / unit) / scales
    row = int(errors.argmax())
    if errors[row] > tol:
        excess = exact.dot(A[row], x) - Fraction(b[row])
        if excess > Fraction(tol * scales[row]) * Fraction(unit):
            over, allowed = float(excess / Fraction(unit)) * unit, tol * float(scales[row]) * unit
            message = f"x breaks row {row} by {over:.3g}, where {allowed:.2g} is allowed"
            miss = Miss(over, float(scales[row]) * unit)
            raise Violation("infeasible-point", message, {"row": row, "excess": _texts([excess])[0]}, miss)
    return max(0.0, float(errors[row]))


def _shortfall(c: Floats, x: Floats | None, truth: Solution) -> float:
    """How far c.x is below the optimum, relative to what tol is multiplied by.

    Being above it is no fault: rows that hold only within tol allow that.
    """
    if x is None or truth.objective is None:
        return 0.0
    length = max(_norm(x), _norm(truth.answer))
    unit = max(length, 1.0)
    return (truth.objective / unit - float(c @ (x / unit))) / (1 / unit + _norm(c) * (length / unit))


def _small_and_whole(A: Floats, b: Floats, c: Floats) -> bool:
    if max(A.shape) > 12:
        return False
    entries = np.concatenate([A.ravel(), b, c])
    return bool((entries == np.rint(entries)).all() and np.abs(entries).max() <= 100)


def _decided(A: Floats, b: Floats, c: Floats, proposed: Solution, proved: bool) -> Solution:
    """The exact solution, or at a size where that costs too much, a proved one in floats."""
    if (solution := settle(A, b, c, proposed, _ORACLE_WORK)).status != "undecided":
        return solution
    if proved:
        return proposed
    raise Skip("exact arithmetic can't decide this program within its budget")


def _status_of(A: Floats, b: Floats, c: Floats) -> Solution:
    solution, proved = propose(A, b, c, _ORACLE_RULE, _ORACLE_PIVOTS)
    return solution if proved else _decided(A, b, c, solution, proved)


def _basis_rows(solution: Solution) -> Any:
    assert solution.basis is not None
    return solution.basis[solution.basis != PINNED]


def _well_conditioned(A: Floats, solution: Solution) -> bool:
    """Of the basis, once A's rows and then its columns are scaled to a largest entry of 1."""
    for axis in (1, 0):
        largest = np.abs(A).max(axis=axis, keepdims=True)
        A = A / np.where(largest > 0, largest, 1.0)
    singular = np.linalg.svd(A[_basis_rows(solution)], compute_uv=False)
    return bool(singular.max(initial=1.0) <= _WORST_CONDITION * singular.min(initial=1.0))


def _stays_wrong(A: Floats, b: Floats, c: Floats, said: str, truth: Solution, tol: float) -> bool:
    """Whether no move of b and c by tol would make the status right, by a well-conditioned certificate."""
    if not _well_conditioned(A, truth):
        return False
    if "infeasible" in (said, truth.status):
        rows = _basis_rows(truth)
        move = tol * _row_scales(A, b, _norm(np.linalg.lstsq(A[rows], b[rows])[0]))
        moved = _status_of(A, b - move if said == "infeasible" else b + move, c)
        return (moved.status == "infeasible") == (truth.status == "infeasible") and _well_conditioned(
            A, moved
        )
    reach = tol * (1 + _norm(c))
    if truth.status == "unbounded":
        if _rises(c, truth.ray, reach):
            return True
        ray = rounded(truth.ray)  # This ray is too flat, but there may be a steeper one.
        other = _status_of(A, b, c - reach * ray / _norm(ray))
        return other.status == "unbounded" and _rises(c, other.ray, reach) and _well_conditioned(A, other)
    # The bounded objectives form a convex cone, so it is enough to try the corners of a solid around c.
    corners = reach * math.sqrt(len(c)) * np.vstack([np.eye(len(c)), -np.eye(len(c))])
    return all(_status_of(A, b, c + corner).status == "optimal" for corner in corners)


def _rises(c: Floats, ray: Any, reach: float) -> bool:
    """Whether every objective within `reach` of c grows along the ray."""
    direction = rounded(ray)
    return float(c @ direction) > reach * _norm(direction)


def _check_status(A: Floats, b: Floats, c: Floats, said: str, truth: Solution, tol: float) -> None:
    if not _small_and_whole(A, b, c) and not _stays_wrong(A, b, c, said, truth, tol):
        return
    if truth.status == "infeasible":
        y = rounded(truth.multipliers)
        rows = ", ".join(map(str, np.flatnonzero(y)[:8])) + (", ..." if np.count_nonzero(y) > 8 else "")
        fact = f"the program is infeasible: rows {rows} combine to 0 <= {y @ b:.3g}"
    elif truth.status == "unbounded":
        fact = f"the program is unbounded: from {_shown(truth.point)}, c.x grows along {_shown(truth.ray)}"
    else:
        fact = f"the optimum is {truth.objective:.6g}, at {_shown(truth.point)}"
    answered = "returns a point" if said == "optimal" else f"says {said!r}"
    raise Violation(
        "wrong-status",
        f"{answered}, but {fact}",
        _certificate(truth) | {"kind": f"{said} for {truth.status}"},
    )


def _check_objective(A: Floats, b: Floats, c: Floats, x: Floats, truth: Solution, tol: float) -> None:
    length = max(_norm(x), _norm(truth.answer))
    allowed = Fraction(tol) * (1 + Fraction(_norm(c)) * Fraction(length))
    if not _small_and_whole(A, b, c) and not _well_conditioned(A, truth):
        # Where nearly parallel rows meet, the last bits of the data move the optimum by more than tol.
        allowed += Fraction(_ROUNDING * float(rounded(truth.multipliers) @ _row_scales(A, b, length)))
    gap = exact.fractions(c) @ exact.fractions(truth.point) - exact.dot(c, x)
    if gap > allowed:
        short = float(min(gap, Fraction(sys.float_info.max)))
        message = f"c.x is {short:.3g} below the optimum, {truth.objective:.6g} at {_shown(truth.point)}"
        raise Violation("suboptimal", message, _certificate(truth), Miss(short, _norm(c) * length))


def _shown(vector: Any) -> str:
    entries = [f"{value:.4g}" for value in (rounded(vector) + 0.0).tolist()]
    return f"({', '.join(entries[:6])}{', ...' if len(entries) > 6 else ''})"


def _texts(rationals: Any) -> list[str]:
    """Python refuses to print very long integers; FLINT doesn't."""
    import flint

    return [str(flint.fmpq(*value.as_integer_ratio())) for value in rationals]


def _certificate(truth: Solution) -> dict[str, Any]:
    """The true status and what shows it, as the text of fractions."""
    parts = {name: getattr(truth, name) for name in ("point", "multipliers", "ray")}
    return {"status": truth.status} | {name: _texts(part) for name, part in parts.items() if part is not None}


def hardness(instance: Instance) -> float:
    """The number of bases: sets of at most d rows, as a variable that no row holds may stay at zero."""
    n, d = instance["A"].shape
    return float(min(math.comb(n + d, d), 10**300))
