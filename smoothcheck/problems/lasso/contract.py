"""What a LASSO variant must do: come within a share tol of the least objective, rounding aside."""

import functools
import math
from fractions import Fraction
from typing import Any

import numpy as np

from smoothcheck.core import answers, exact
from smoothcheck.core.errors import Skip
from smoothcheck.core.grades import SMALLEST, WORST_CONDITION, Scale, entry_scales
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance
from smoothcheck.problems.lasso.kernels.gap import objective_and_gap
from smoothcheck.problems.lasso.solver.active_set import by_active_set
from smoothcheck.problems.regression.conditioning import condition
from smoothcheck.problems.regression.contract import Loss, Tolerance, judge_exactly, tolerance_about
from smoothcheck.problems.regression.rational import exact_residuals
from smoothcheck.problems.regression.scaling import magnitudes
from smoothcheck.problems.regression.sparsity import largest_lam
from smoothcheck.problems.regression.types import EPSILON


def exact_objective(instance: Instance, h: Floats) -> Fraction:
    residuals, unit = exact_residuals(instance["X"], instance["y"], h)
    penalty = Fraction(instance["lam"]) * exact.dot(h, np.sign(h))
    return int(residuals @ residuals) * unit**2 / len(residuals) + penalty


def _own_bounds(X: Floats, y: Floats, lam: float, h: Floats) -> tuple[float, float]:
    """A lower bound on the optimum, from h's own residual, and how far h may be above it.

    The gap includes its rounding error. It is small enough to pass most answers without a solve.
    """
    residual, penalty = y - X @ h, np.full(len(h), lam * len(y) / 2)
    objective, gap = objective_and_gap(h, residual, residual, residual @ X, penalty, 0.0)
    error = 8 * EPSILON * (math.sqrt(np.vdot(X, X) * (h @ h)) + math.sqrt(y @ y))
    gap += error * (math.sqrt(residual @ residual) + error)
    return 2 * (objective - gap) / len(y), 2 * gap / len(y)


def check(instance: Instance, answer: Any, setting: Setting) -> float:
    """Raises `Violation`, or returns the excess over the optimum as a share of the tolerance.

    Released solvers stop at a duality gap of 1e-4 of the loss at h = 0, however small the optimum is.
    So that loss stands as the terms of a miss: it decides the grade, but never whether an answer is right.
    """
    X, y, lam = instance["X"], instance["y"], instance["lam"]
    h, rows = answers.vector(answer, X.shape[1]), len(y)
    if "suboptimal" in setting.skip:
        return 0.0
    with np.errstate(all="ignore"):
        least, gap = _own_bounds(X, y, lam, h)
        if gap < setting.tol * least / 100:
            return gap / (setting.tol * least)
        best, loss = by_active_set(X, y, lam, setting.tol), Loss(X, y, 2)
        terms = loss.terms(best.answer) / math.sqrt(rows)
        allowed = tolerance_about(best.objective, terms, 2, setting.tol).allowed
        excess = float(loss.at_most(h) / rows + lam * np.abs(h).sum() - best.objective)
    if excess < allowed:
        closeness = max(excess, 0.0) / allowed if allowed else 0.0
    else:
        objective = functools.partial(exact_objective, instance)
        closeness = judge_exactly(objective, h, best.answer, Tolerance(allowed, float(y @ y) / rows))
    if not best.gap <= allowed:
        raise Skip("the optimum could not be certified to within the tolerance")
    return closeness


def scales(instance: Instance, setting: Setting) -> list[Scale]:
    """The entries, and two figures that are narrower than usual because LASSO solvers iterate.

    They work on X'X, so its condition number counts: that of the whole, or of the optimum's columns,
    which in a wide design can be worse. And they stop on small changes to h, whose units are y over X.
    """
    X, y, lam = instance["X"], instance["y"], instance["lam"]
    used = by_active_set(X, y, lam, setting.tol).answer != 0
    worst = max(condition(X), condition(X[:, used]))
    figures = entry_scales(X, y, lam if "lam" in setting.takes else [])
    figures.append(Scale("a squared condition number", worst**2, high=WORST_CONDITION))
    if y.any() and X.any():
        unit = magnitudes(y) / magnitudes(X).max()
        figures.append(Scale("a ratio of y to a column", float(unit), low=SMALLEST))
    return figures


def hardness(instance: Instance) -> float:
    """First-order methods slow down with the squared condition number, and as lam falls."""
    X, y = instance["X"], instance["y"]
    return X.size * max(condition(X) ** 2, largest_lam(X, y) / instance["lam"])
