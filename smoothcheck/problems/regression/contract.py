"""How near to the least loss a regression must come, and the exact comparison behind an accusation.

The tolerance is a share of the optimum, plus what rounding the data would add to it. The loss at h = 0
plays no part: an offset in y makes that as large as one likes. Nor does the answer that is judged, which
could otherwise buy tolerance with huge coefficients that cancel.
"""

import math
import sys
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from smoothcheck.core.errors import Violation
from smoothcheck.core.grades import Miss, Scale, condition_scale, entry_scales
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance
from smoothcheck.problems.regression.conditioning import condition
from smoothcheck.problems.regression.types import EPSILON

ROUNDING = 1e-13
"""The share of its terms by which rounding may move a residual: a backward-stable fit stays within it."""
_COARSE = 1e-4
"""The share of a residual's terms that joins the terms of a miss. A gross miss is a thousandth of those,
so it is past 1e-7 of the data: single precision, or an LP solver's feasibility tolerance."""


class Tolerance(NamedTuple):
    allowed: float
    """The most by which a loss may exceed the optimum."""
    terms: float
    """The magnitude beside which a larger excess is gross, or not."""


class Loss:
    """The sum of the residuals' magnitudes (power 1) or squares (power 2), in floats."""

    def __init__(self, X: Floats, y: Floats, power: int) -> None:
        self.X, self.y, self.power = X, y, power
        self._columns, self._target = self._norms(X), float(self._norms(y))

    def _norms(self, values: Floats) -> Any:
        if self.power == 1:
            return np.abs(values).sum(axis=0)
        return np.sqrt(np.einsum("i...,i...->...", values, values))

    def terms(self, h: Floats) -> float:
        """The norms of y and of each column times its coefficient, summed."""
        return self._target + float(self._columns @ np.abs(h))

    def at_most(self, h: Floats) -> float:
        """The loss at h, with its rounding error added."""
        norm = self._norms(self.y - self.X @ h) + (np.count_nonzero(h) + 2) * EPSILON * self.terms(h)
        return float(norm**self.power)


def tolerance_about(least: float, terms: float, power: int, tol: float) -> Tolerance:
    """The tolerance about an optimum of `least`, whose residual is made of these `terms`."""

    def growth(step: float) -> float:
        """What the loss gains when the norm of its residual grows by `step`."""
        return step if power == 1 else step * (2 * math.sqrt(least) + step)

    return Tolerance(tol * least + growth(ROUNDING * terms), least + growth(_COARSE * terms))


def _short(value: Fraction) -> float:
    return float(min(value, Fraction(sys.float_info.max)))


def judge_exactly(
    loss: Callable[[Floats], Fraction], h: Floats, rival: Floats, tolerance: Tolerance, limit: str = ""
) -> float:
    """Raises `suboptimal` if `rival` beats h by more than is allowed; else returns the share used."""
    got, better = loss(h), loss(rival)
    excess = got - better
    if excess <= tolerance.allowed:
        return float(excess) / tolerance.allowed if excess > 0 else 0.0
    shown = f"h = ({', '.join(f'{value:.6g}' for value in rival)})" if len(h) <= 8 else "another h"
    raise Violation(
        "suboptimal",
        f"its objective is {_short(got):.6g}, but {shown} gets {_short(better):.6g}: "
        f"lower by {_short(excess):.3g}",
        {"better": rival.tolist(), "objective": _short(got), "better_objective": _short(better)},
        Miss(_short(excess), tolerance.terms),
        limit,
    )


def scales(instance: Instance, setting: Setting) -> list[Scale]:
    """The figures that say whether X and y are ordinary."""
    return [*entry_scales(instance["X"], instance["y"]), condition_scale(condition(instance["X"]))]
