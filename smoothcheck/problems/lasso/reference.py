"""The LASSO in exact arithmetic, by Lawson and Hanson's "Solving Least Squares Problems", chapter 23.

The optimal residual is the point nearest to y whose correlation with every column is at most lam M / 2.
That least-distance problem reduces to non-negative least squares, and its multipliers are h.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from smoothcheck.core.errors import Skip
from smoothcheck.core.types import Floats
from smoothcheck.problems.lasso.types import LassoResult, as_lam
from smoothcheck.problems.regression.rational import rationals, solve_exactly
from smoothcheck.problems.regression.types import as_data

_MOST_WORK = 12_000
"""The most that `as_variant` takes on, in entries of X times the most columns in a fit."""


def _non_negative_least_squares(E: NDArray[Any], f: NDArray[Any]) -> tuple[NDArray[Any], int]:
    """The u >= 0 that minimises |E u - f|, and the number of least-squares fits on the way."""
    u, free, fits = rationals(np.zeros(E.shape[1])), [], 0
    while (slope := (f - E @ u) @ E).max() > 0:
        free.append(int(slope.argmax()))
        while True:
            fits += 1
            fit = solve_exactly(E[:, free].T @ E[:, free], f @ E[:, free])
            if (fit > 0).all():
                u[free] = fit
                break
            step = min(old / (old - new) for old, new in zip(u[free], fit, strict=True) if new <= 0)
            u[free] += (fit - u[free]) * step
            free = [j for j in free if u[j] > 0]
    return u, fits


def reference(X: Any, y: Any, lam: float, *, tol: float = 1e-8) -> LassoResult:
    """The exact optimum, rounded to floats at the very end. It meets every `tol`."""
    X, y, lam = (rationals(value) for value in (*as_data(X, y), as_lam(lam)))
    rows, columns = X.shape
    signed = np.hstack([X, -X])
    excess = y @ signed - lam * rows / 2
    u, fits = _non_negative_least_squares(np.vstack([signed, excess]), rationals([0] * rows + [1]))
    h = (u[:columns] - u[columns:]) / (1 - excess @ u)
    residual = y - X @ h
    objective = residual @ residual / rows + lam * np.abs(h).sum()
    return LassoResult(h.astype(float), "optimal", float(objective), fits, 0.0)


def as_variant(X: Floats, y: Floats, lam: float) -> LassoResult:
    """`reference` for `verify`: it declines what would take exact arithmetic long."""
    if X.size * min(X.shape) > _MOST_WORK:
        raise Skip("too large for exact arithmetic")
    return reference(X, y, lam)
