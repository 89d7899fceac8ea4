"""The public `solve`."""

import math
from typing import Any

import numpy as np

from smoothcheck.core.errors import unknown
from smoothcheck.core.inputs import as_count, as_number
from smoothcheck.core.types import Floats, Status
from smoothcheck.problems.lasso import jitted, working_set
from smoothcheck.problems.lasso.inputs import LassoResult, as_lam
from smoothcheck.problems.regression.scaling import in_units, rescale
from smoothcheck.problems.regression.types import as_data, as_shaped

TOL = 1e-8
METHODS = ("active-set", "working-set")
_ORDINARY = (1e-60, 1e60)
"""Where the working-set method, which doesn't rescale, is safe from overflow and underflow."""


def by_active_set(X: Floats, y: Floats, lam: float, tol: float, max_steps: int | None = None) -> LassoResult:
    """Runs the active-set method to its end, on data that is already checked, and certifies the answer."""
    rows, columns = X.shape
    vectors, scales = rescale(X, y)
    unit = float(scales[-1])
    # No correlation of scaled vectors reaches 1, so the cap changes nothing; it only prevents overflow.
    penalty = np.minimum(max(lam / unit * rows / 2, 1e-306), 2 * scales[:-1]) / scales[:-1]
    h, dual = np.zeros(columns), np.empty(rows)
    limit = 100 * (min(rows, columns) + 10) if max_steps is None else max_steps
    steps = jitted.active_set(vectors, penalty, limit, h, dual)
    residual = vectors[-1] - h @ vectors[:-1]
    allowance = jitted.ROUNDING * math.sqrt(dual @ dual) + 1e-300
    objective, gap = jitted.objective_and_gap(h, residual, dual, vectors[:-1] @ dual, penalty, allowance)
    certified = gap <= tol * float(vectors[-1] @ vectors[-1]) / 2
    back = unit * unit / rows * 2
    status: Status = "optimal" if certified else "undecided"
    return LassoResult(in_units(h, scales), status, objective * back, steps, gap * back, path="active-set")


def _by_working_set(X: Floats, y: Floats, lam: float, tol: float) -> LassoResult | None:
    """None also if X isn't finite. X'y shows that for free, unless BLAS skips a row where y is 0."""
    if not y.all():
        as_data(X, y)
    with np.errstate(all="ignore"):
        slope, low, high = y @ X, *_ORDINARY
        if low < lam < high and low < y @ y < high and slope @ slope < high**2:
            return working_set.solve(X, y, slope, lam, tol)
    return None


def solve(
    X: Any,
    y: Any,
    lam: float,
    *,
    tol: float = TOL,
    method: str = "working-set",
    max_steps: int | None = None,
) -> LassoResult:
    """Minimises mean((y - X h)^2) + lam * sum(|h|).

    The status is `optimal` only if the duality gap is at most `tol` times the objective at h = 0.
    `working-set` hands over to `active-set` when it cannot close the gap, as at a tiny lam or on
    ill-conditioned columns. `max_steps` limits the steps of `active-set`.

    `path` names the method that answered. On large data `working-set-float32` is tried before both.
    """
    lam, tol = as_lam(lam), as_number("tol", tol, 0, 1)
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if max_steps is not None:
        max_steps = as_count("max_steps", max_steps)
    X, y = as_shaped(X, y)
    if method == "working-set" and (result := _by_working_set(X, y, lam, tol)):
        return result
    return by_active_set(*as_data(X, y), lam, tol, max_steps)
