"""Checks a solution's certificate against the data alone. It knows nothing of bases or solvers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from smoothcheck.core.exact import fractions
from smoothcheck.problems.lp.types import Solution

_ROUNDING_SHARE = 2.0**-46
"""What rounding leaves in an entry that should be zero, as a share of its vector's largest."""


def flaw(A: ArrayLike, b: ArrayLike, c: ArrayLike, solution: Solution, tol: float = 1e-9) -> str | None:
    """Why the certificate doesn't prove the solution's status, or None if it does.

    Each sum may miss by `tol` times the magnitude of its terms. With tol = 0 all is in fractions.
    """
    if solution.status == "undecided":
        return "there is no certificate"
    convert: Any = fractions if tol == 0 else lambda values: np.asarray(values, dtype=np.float64)
    rows, sides, costs = convert(A), convert(b), convert(c)
    rows, tol = rows.reshape(len(sides), len(costs)), tol or 0
    if solution.status == "infeasible":
        return _farkas_flaw(rows, sides, convert(solution.multipliers), tol)
    x = convert(solution.point)
    if not (held := rows @ x - sides <= tol * (1 + abs(sides)) + _allowance(rows, x, tol)).all():
        return f"the point breaks row {np.argmin(held)}"
    if solution.status == "unbounded":
        return _ray_flaw(rows, costs, convert(solution.ray), tol)
    return _dual_flaw(rows, sides, costs, x, convert(solution.multipliers), tol)


def _allowance(matrix: Any, vector: Any, tol: float) -> Any:
    """How far each entry of `matrix @ vector` may be off."""
    return abs(matrix) @ (tol * abs(vector) + _ROUNDING_SHARE * abs(vector).max(initial=0)) if tol else 0


def _farkas_flaw(A: Any, b: Any, y: Any, tol: float) -> str | None:
    if not (y >= 0).all():
        return "a multiplier is negative"
    if not (held := abs(y @ A) <= _allowance(A.T, y, tol)).all():
        return f"the combined rows leave variable {np.argmin(held)}"
    return None if y @ b < -tol * (y @ abs(b)) else "the combined right-hand side is not negative"


def _ray_flaw(A: Any, c: Any, ray: Any, tol: float) -> str | None:
    if not (held := A @ ray <= _allowance(A, ray, tol)).all():
        return f"the ray runs into row {np.argmin(held)}"
    return None if c @ ray > tol * (abs(c) @ abs(ray)) else "the ray doesn't raise the objective"


def _dual_flaw(A: Any, b: Any, c: Any, x: Any, y: Any, tol: float) -> str | None:
    if not (y >= 0).all():
        return "a multiplier is negative"
    if not (held := abs(y @ A - c) <= tol * abs(c) + _allowance(A.T, y, tol)).all():
        return f"the combined rows miss the cost of variable {np.argmin(held)}"
    closed = abs(y @ b - c @ x) <= tol + _allowance(b, y, tol) + _allowance(c, x, tol)
    return None if closed else "the primal and dual objectives differ"
