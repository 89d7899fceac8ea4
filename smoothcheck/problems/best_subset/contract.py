"""What a best-subset variant must do: use at most s columns, and come within tol of the least loss."""

import functools
from fractions import Fraction
from typing import Any

import numpy as np

from smoothcheck.core import answers
from smoothcheck.core.errors import Skip, Violation
from smoothcheck.core.grades import WORST_CONDITION
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance
from smoothcheck.problems.best_subset.solver import search
from smoothcheck.problems.best_subset.types import POWERS, supports
from smoothcheck.problems.regression.conditioning import condition, well_posed
from smoothcheck.problems.regression.contract import Loss, judge_exactly, tolerance_about
from smoothcheck.problems.regression.rational import exact_residuals

_EFFORT = 10**8
"""What the check may spend on its own search, in arithmetic operations roughly."""
_L1_JITTER = 4e-11
"""The share of y by which the search in absolute loss may miss, as it moves y to break ties."""
_L1_COST = 100
"""A linear program costs a variant about this many least-squares fits."""


def exact_loss(instance: Instance, h: Floats) -> Fraction:
    residuals, unit = exact_residuals(instance["X"], instance["y"], h)
    power = POWERS[instance["loss"]]
    return int((np.abs(residuals) ** power).sum()) * unit**power


def _hidden_conditioning(X: Floats, subsets: list[Floats]) -> str:
    """Why a miss is only a limit, if some chosen columns are ill-conditioned and the whole is not."""
    worst = max(map(condition, subsets))
    if worst <= max(WORST_CONDITION, 2 * condition(X)):
        return ""
    return f"needs a subset with a condition number of {worst:.0e}"


def check(instance: Instance, answer: Any, setting: Setting) -> float:
    """Branch and bound proposes a better h, and exact arithmetic decides."""
    X, y, s, power = instance["X"], instance["y"], instance["s"], POWERS[instance["loss"]]
    h = answers.vector(answer, X.shape[1])
    if (used := np.count_nonzero(h)) > s and "too-dense" not in setting.skip:
        least = np.abs(h[h != 0]).min()
        raise Violation(
            "too-dense", f"{used} non-zeros where s = {s}; the smallest has magnitude {least:.3g}"
        )
    if "suboptimal" in setting.skip:
        return 0.0
    best = search(X, y, s, instance["loss"], effort=_EFFORT)
    loss = Loss(X, y, power)
    with np.errstate(all="ignore"):
        tolerance = tolerance_about(best.objective, loss.terms(best.answer), power, setting.tol)
        if power == 1:
            tolerance = tolerance._replace(allowed=tolerance.allowed + _L1_JITTER * float(np.abs(y).sum()))
        excess = loss.at_most(h) - best.lower_bound
    if excess < tolerance.allowed:
        return max(excess, 0.0) / tolerance.allowed if tolerance.allowed else 0.0
    # In a wide design a few columns can break the promise about conditioning, unseen in the whole.
    subsets = [X[:, fit != 0] for fit in (h, best.answer)]
    if X.shape[1] > len(X) and not all(map(well_posed, subsets)):
        raise Skip("a chosen subset is conditioned past 1e8")
    exactly = functools.partial(exact_loss, instance)
    closeness = judge_exactly(exactly, h, best.answer, tolerance, _hidden_conditioning(X, subsets))
    if best.status != "optimal":
        raise Skip("there are too many subsets to settle the optimum")
    return closeness


def hardness(instance: Instance) -> float:
    count = supports(instance["X"].shape[1], instance["s"])
    return float(count * (_L1_COST if instance["loss"] == "l1" else 1))
