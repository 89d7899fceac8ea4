"""What each step of a generator must satisfy: the two inequalities of the convergence proof."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from smoothcheck.core import answers, exact
from smoothcheck.core.errors import Violation
from smoothcheck.core.grades import Miss
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance
from smoothcheck.problems.perceptron.contract.answer import HUGE
from smoothcheck.problems.perceptron.contract.margins import planted_margins

CHECKS = {
    "start": "a generator starts from w = 0",
    "norm-growth": "each step adds at most 1 to the squared norm of w",
    "progress": "each step moves w along the planted separator by at least the margin",
}

_ROUNDING_SHARE = 2.0**-48
"""The share of a step's quantities that rounding the update may add."""
_FLOAT32_SHARE = 1e-3
"""This share of them is added to the terms of a step's miss, so that float32 rounding is only a limit."""


class Watch:
    """Follows a generator's states. Floats can pass a step; a violation is confirmed in exact arithmetic."""

    def __init__(self, instance: Instance, setting: Setting) -> None:
        self._separator, self._setting = instance["separator"], setting
        # Unit rows and the margin are floats too, each off by its own rounding.
        slack = setting.tol + (len(self._separator) + 8) * 2.0**-51
        self._most_growth = 1 + slack
        self._margin = float(planted_margins(instance).min())
        self._least_progress = self._margin - slack
        self._last: Floats | None = None
        self._square = self._height = 0.0
        self._steps = 0

    def __call__(self, state: Any) -> None:
        w = answers.vector(state, len(self._separator))
        square, height = float(np.vdot(w, w)), float(np.vdot(w, self._separator))
        if self._last is None:
            if w.any():
                self._report("start", f"the first state has norm {math.hypot(*w):.3g}, and should be w = 0")
        else:
            self._steps += 1
            kept = (
                square - self._square <= self._most_growth and height - self._height >= self._least_progress
            )
            if not kept and (w != self._last).any():  # A state that is yielded again is no update.
                self._confirm(self._last, w)
        self._last, self._square, self._height = w, square, height

    def _confirm(self, before: Floats, after: Floats) -> None:
        square = exact.dot(after, after)
        growth = square - exact.dot(before, before)
        if growth > Fraction(self._most_growth) + Fraction(_ROUNDING_SHARE) * square:
            amount = f"{float(growth):.10g}" if growth < HUGE else "over 1e300"
            self._report(
                "norm-growth",
                f"step {self._steps} adds {amount} to |w|^2, and may add at most 1",
                Miss(
                    float(min(growth - 1, Fraction(HUGE))),
                    1 + _FLOAT32_SHARE * min(self._square, HUGE),
                ),
            )
        progress = exact.dot(after, self._separator) - exact.dot(before, self._separator)
        if progress < self._least_progress - _ROUNDING_SHARE * math.hypot(*after):
            self._report(
                "progress",
                f"step {self._steps} moves w by {float(progress):.6g} along a separator "
                f"that gives every row at least {self._margin:.6g}",
                Miss(
                    self._margin - float(progress),
                    self._margin + _FLOAT32_SHARE * math.hypot(*before),
                ),
            )

    def _report(self, name: str, message: str, miss: Miss | None = None) -> None:
        if name not in self._setting.skip:
            raise Violation(name, message, {"step": self._steps}, miss)
