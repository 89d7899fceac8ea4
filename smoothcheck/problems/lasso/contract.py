"""What a LASSO variant must do: come within tol of the optimum, as a share of the loss at h = 0."""

import functools
from fractions import Fraction
from typing import Any

import numpy as np

from smoothcheck.core import answers, exact, regression
from smoothcheck.core.errors import InputError, Skip
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance, Rng
from smoothcheck.problems.lasso.families import lam_in_range, thresholds
from smoothcheck.problems.lasso.inputs import as_lam
from smoothcheck.problems.lasso.solver import by_active_set


def exact_objective(instance: Instance, h: Floats) -> Fraction:
    residuals, unit = regression.exact_residuals(instance["X"], instance["y"], h)
    penalty = Fraction(instance["lam"]) * exact.dot(h, np.sign(h))
    return int(residuals @ residuals) * unit**2 / len(residuals) + penalty


def objective(instance: Instance, answer: Any) -> float:
    return float(exact_objective(instance, answers.vector(answer, instance["X"].shape[1])))


def check(instance: Instance, answer: Any, setting: Setting) -> float:
    X, y, lam = instance["X"], instance["y"], instance["lam"]
    h = answers.vector(answer, X.shape[1])
    if "suboptimal" in setting.skip:
        return 0.0
    best = by_active_set(X, y, lam, setting.tol)
    allowed = setting.tol * float(y @ y) / len(y)
    with np.errstate(all="ignore"):
        at_most = regression.residual_bounds(X, y, h)
        excess = float(at_most @ at_most / len(y) + lam * np.abs(h).sum() - best.objective)
    if excess < allowed:
        closeness = max(excess, 0.0) / allowed if allowed else 0.0
    else:
        loss = functools.partial(exact_objective, instance)
        closeness = regression.judge_exactly(loss, h, best.answer, setting.tol)
    if best.status != "optimal":
        raise Skip("the optimum could not be certified")
    return closeness


def dress(instance: Instance, setting: Setting, rng: Rng) -> Instance:
    if setting.options["lam"] is not None:
        return instance | {"lam": as_lam(setting.options["lam"])}
    if "lam" not in setting.takes:
        raise InputError("the variant doesn't take lam: add that argument, or name its own with --set lam=")
    return instance


def repair(instance: Instance) -> Instance | None:
    return (
        regression.repair(instance | {"lam": lam_in_range(instance["lam"])}) if instance["lam"] > 0 else None
    )


def hardness(instance: Instance) -> float:
    """First-order methods slow down with the squared condition number, and as lam falls."""
    X, y = instance["X"], instance["y"]
    return X.size * max(regression.condition(X) ** 2, float(thresholds(X, y).max()) / instance["lam"])
