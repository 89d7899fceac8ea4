"""What a best-subset variant must do: use at most s columns, and come within tol of the least loss."""

import functools
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from smoothcheck.core import answers
from smoothcheck.core.errors import InputError, Skip, Violation
from smoothcheck.core.grades import WORST_CONDITION
from smoothcheck.core.inputs import as_count
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance, Rng
from smoothcheck.problems.best_subset.families import supports
from smoothcheck.problems.best_subset.inputs import POWERS
from smoothcheck.problems.best_subset.solver import search
from smoothcheck.problems.regression import moves as regression_moves
from smoothcheck.problems.regression.conditioning import condition, well_posed
from smoothcheck.problems.regression.contract import Loss, judge_exactly, tolerance_about
from smoothcheck.problems.regression.rational import exact_residuals

_EFFORT = 10**8
_LARGEST_L1 = 20_000
"""Designs with more entries than this get squared loss, as the check would give up on absolute loss."""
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


def with_fixed_s(instance: Instance, s: int, setting: Setting) -> Instance:
    """A variant that doesn't take s has it built in, and then `repair` undoes any change to it."""
    return instance | {"s": as_count("s", s)} | ({} if "s" in setting.takes else {"fixed_s": s})


def dress(instance: Instance, setting: Setting, rng: Rng) -> Instance:
    s, loss = setting.options["s"], setting.options["loss"]
    if s is None and "s" not in setting.takes:
        raise InputError("the variant doesn't take s: add that argument, or name its own with --set s=")
    if loss is None:
        either = "loss" in setting.takes and instance["X"].size <= _LARGEST_L1
        loss = "l1" if either and rng.random() < 0.5 else "l2"
    return (instance if s is None else with_fixed_s(instance, s, setting)) | {"loss": loss}


def repair(instance: Instance) -> Instance | None:
    s = instance["fixed_s" if "fixed_s" in instance else "s"]
    return regression_moves.repair(instance | {"s": s}) if s >= 0 else None


def simplify(instance: Instance) -> Iterator[Instance]:
    """Without one column, and with one fewer to choose; or as if that column had been chosen first."""
    X, y, fewer = instance["X"], instance["y"], instance["s"] - 1
    for j in range(X.shape[1] if X.shape[1] > 1 and fewer > 0 else 0):
        column, rest = X[:, j], np.delete(X, j, axis=1)
        yield instance | {"X": rest, "s": fewer}
        if column.any():
            along = column / (column @ column)
            yield instance | {
                "X": rest - np.outer(column, along @ rest),
                "y": y - column * (along @ y),
                "s": fewer,
            }


def hardness(instance: Instance) -> float:
    count = min(supports(instance["X"].shape[1], instance["s"]), 10**300)
    return float(count * (_L1_COST if instance["loss"] == "l1" else 1))
