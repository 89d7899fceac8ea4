"""`solve`, which tries the quick working-set method and falls back on the active-set method."""

from typing import Any

import numpy as np

from smoothcheck.core.errors import unknown
from smoothcheck.core.inputs import as_count, as_number
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance, Result
from smoothcheck.problems.lasso.solver import working_set
from smoothcheck.problems.lasso.solver.active_set import by_active_set
from smoothcheck.problems.lasso.types import LassoResult, as_lam
from smoothcheck.problems.regression.types import as_data, as_shaped

TOL = 1e-8
METHODS = ("active-set", "working-set")
_SAFE_RANGE = (1e-60, 1e60)
"""Where the working-set method, which doesn't rescale, is safe from overflow and underflow."""


def _by_working_set(X: Floats, y: Floats, lam: float, tol: float) -> LassoResult | None:
    """The working-set method's answer; None if it gives up, or the data is out of its range or not finite.

    X is not scanned for NaN, since X'y shows one for free. Only where y is 0 might BLAS skip the row.
    """
    if not y.all():
        as_data(X, y)
    with np.errstate(all="ignore"):
        slope, low, high = y @ X, *_SAFE_RANGE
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


def solve_instance(method: str, instance: Instance, setting: Setting) -> Result:
    """`solve` as `measure` and `fuzz` call it."""
    tol, max_steps = setting.options["tol"], setting.options["max_steps"]
    return solve(instance["X"], instance["y"], instance["lam"], tol=tol, method=method, max_steps=max_steps)
