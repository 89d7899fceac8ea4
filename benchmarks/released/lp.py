"""Released LP solvers as variants. A solver that admits defeat is skipped, unless it ran out of pivots."""

import warnings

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


def highs(A, b, c):
    return _answer(linprog(-c, A, b, bounds=(None, None), method="highs"))
