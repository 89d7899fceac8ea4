"""What a LASSO variant must do: come within tol of the optimum, as a share of the loss at h = 0."""

import functools
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from smoothcheck.core import answers, exact, regression
from smoothcheck.core.errors import InputError, Skip
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance, Rng
from smoothcheck.problems.lasso import jitted
from smoothcheck.problems.lasso.families import lam_in_range, thresholds
from smoothcheck.problems.lasso.inputs import as_lam
from smoothcheck.problems.lasso.solver import by_active_set


def exact_objective(instance: Instance, h: Floats) -> Fraction:
    residuals, unit = regression.exact_residuals(instance["X"], instance["y"], h)
    penalty = Fraction(instance["lam"]) * exact.dot(h, np.sign(h))
    return int(residuals @ residuals) * unit**2 / len(residuals) + penalty


def _own_gap(X: Floats, y: Floats, lam: float, h: Floats) -> float:
    """The duality gap at h's own residual, with its rounding error. It clears most answers unsolved."""
    residual, penalty = y - X @ h, np.full(len(h), lam * len(y) / 2)
    _, gap = jitted.objective_and_gap(h, residual, residual, residual @ X, penalty, 0.0)
    error = 8 * regression.EPSILON * math.sqrt(np.vdot(X, X) * (h @ h) * (y @ y))
    return 2 * (gap + error) / len(y)


def check(instance: Instance, answer: Any, setting: Setting) -> float:
    X, y, lam = instance["X"], instance["y"], instance["lam"]
    h = answers.vector(answer, X.shape[1])
    if "suboptimal" in setting.skip:
        return 0.0
    allowed = setting.tol * float(y @ y) / len(y)
    with np.errstate(all="ignore"):
        if (gap := _own_gap(X, y, lam, h)) < allowed / 100:
            return gap / allowed
        best = by_active_set(X, y, lam, setting.tol)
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


def with_fixed_lam(instance: Instance, lam: float) -> Instance:
    """The variant may have this lam built in, so `repair` undoes any change to it."""
    return instance | {"lam": as_lam(lam), "fixed_lam": as_lam(lam)}


def dress(instance: Instance, setting: Setting, rng: Rng) -> Instance:
    if setting.options["lam"] is not None:
        return with_fixed_lam(instance, setting.options["lam"])
    if "lam" not in setting.takes:
        raise InputError("the variant doesn't take lam: add that argument, or name its own with --set lam=")
    return instance


def repair(instance: Instance) -> Instance | None:
    if instance["lam"] <= 0:
        return None
    return regression.repair(instance | {"lam": instance.get("fixed_lam", lam_in_range(instance["lam"]))})


def simplify(instance: Instance) -> Iterator[Instance]:
    """Without one row, and with lam raised so that the rest weigh as much against it as before."""
    X, y = instance["X"], instance["y"]
    for i in range(len(y) if len(y) > 1 else 0):
        lam = instance["lam"] * len(y) / (len(y) - 1)
        yield instance | {"X": np.delete(X, i, axis=0), "y": np.delete(y, i), "lam": lam}


def hardness(instance: Instance) -> float:
    """First-order methods slow down with the squared condition number, and as lam falls."""
    X, y = instance["X"], instance["y"]
    return X.size * max(regression.condition(X) ** 2, float(thresholds(X, y).max()) / instance["lam"])
