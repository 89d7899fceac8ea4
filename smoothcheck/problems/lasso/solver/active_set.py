"""The robust method: scale the columns, run the dual active-set kernel, and certify its answer."""

import math

import numpy as np

from smoothcheck.core.types import Floats, Status
from smoothcheck.problems.lasso.kernels import goldfarb_idnani
from smoothcheck.problems.lasso.kernels.gap import objective_and_gap
from smoothcheck.problems.lasso.types import LassoResult
from smoothcheck.problems.regression.scaling import in_units, rescale


def by_active_set(X: Floats, y: Floats, lam: float, tol: float, max_steps: int | None = None) -> LassoResult:
    """Solves on data that is already checked. It runs to its end: `tol` decides only the status."""
    rows, columns = X.shape
    vectors, scales = rescale(X, y)
    unit = float(scales[-1])
    # No correlation of scaled vectors reaches 1, so the cap changes nothing; it only prevents overflow.
    penalty = np.minimum(max(lam / unit * rows / 2, 1e-306), 2 * scales[:-1]) / scales[:-1]
    h, dual = np.zeros(columns), np.empty(rows)
    limit = 100 * (min(rows, columns) + 10) if max_steps is None else max_steps
    steps = goldfarb_idnani.active_set(vectors, penalty, limit, h, dual)
    residual = vectors[-1] - h @ vectors[:-1]
    allowance = goldfarb_idnani.ROUNDING * math.sqrt(dual @ dual) + 1e-300
    objective, gap = objective_and_gap(h, residual, dual, vectors[:-1] @ dual, penalty, allowance)
    certified = gap <= tol * float(vectors[-1] @ vectors[-1]) / 2
    to_objective = unit * unit / rows * 2
    status: Status = "optimal" if certified else "undecided"
    objective, gap = objective * to_objective, gap * to_objective
    return LassoResult(in_units(h, scales), status, objective, steps, gap, path="active-set")
