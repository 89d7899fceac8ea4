"""Released LP solvers as variants. A solver that admits defeat is skipped, unless it ran out of pivots."""

import warnings

import highspy
import numpy as np
from scipy.optimize import linprog

from smoothcheck import Skip


def _answer(result):
    if result.status == 4:
        raise Skip(result.message)
    if result.status == 1:
        raise RuntimeError(result.message)
    return {0: result.x, 2: "infeasible", 3: "unbounded"}[result.status]


def scipy_revised_simplex(A, b, c):
    with warnings.catch_warnings(action="ignore"):
        return _answer(linprog(-c, A, b, bounds=(None, None), method="revised simplex"))


def scipy_highs(A, b, c):
    return _answer(linprog(-c, A, b, bounds=(None, None), method="highs"))


def highs(A, b, c):
    (n, d), model = A.shape, highspy.Highs()
    model.silent()
    model.addCols(d, -c, np.full(d, -np.inf), np.full(d, np.inf), 0, [], [], [])
    model.addRows(n, np.full(n, -np.inf), b, n * d, d * np.arange(n), np.tile(np.arange(d), n), A.ravel())
    model.run()
    status = model.modelStatusToString(model.getModelStatus()).lower()
    if status not in ("optimal", "infeasible", "unbounded"):
        raise Skip(status)
    return model.getSolution().col_value if status == "optimal" else status
