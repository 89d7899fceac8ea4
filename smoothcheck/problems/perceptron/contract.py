"""What a variant's answer, and each step of a generator, must satisfy."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from smoothcheck.core import answers, exact
from smoothcheck.core.errors import Violation
from smoothcheck.core.grades import Miss, Scale, entry_scales
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance
from smoothcheck.problems.perceptron.margins import planted_margins

CHECKS = {
    "misclassified": "every row has y * (x . w) > 0",
    "start": "a generator starts from w = 0",
    "norm-growth": "each step adds at most 1 to the squared norm of w",
    "progress": "each step moves w along the planted separator by at least the margin",
}

_HUGE = 1e300
_NEAR_ZERO = 2.0**-40
"""An activation below this share of |w| may have had either sign in a variant's float64 arithmetic."""
_RELATIVE = 2.0**-48
"""The share of a step's quantities that rounding the update may add."""
_COARSE = 1e-3
"""The share of those quantities that joins the terms of a step's miss: single precision is a limit."""


def _is_short(values: Floats) -> bool:
    """Whether all are multiples of 2^-12 below 2^16, so that inner products with unit rows don't round."""
    return bool(np.abs(values).max() < 2**16) and not (values * 2**12 % 1).any()


def _cancels_exactly(X: Floats, row: int, w: Floats) -> bool:
    """Whether floats get this row's activation right in any order, on data that they add without error.

    Normalising an answer can round a near-tie into a tie, so short numbers at length 1 show nothing.
    """
    return _is_short(X) and (not w[X[row] != 0].any() or (_is_short(w) and w @ w != 1))


def _misclassified(
    instance: Instance, w: Floats, rows: list[int], miss: Miss | None = None, limit: str = ""
) -> Violation:
    activation = exact.dot(instance["X"][rows[0]], w) * int(instance["y"][rows[0]])
    amount = f"{float(activation):.3g}" if abs(activation) < _HUGE else "less than -1e300"
    others = f", and {len(rows) - 1} more rows are wrong" if len(rows) > 1 else ""
    message = f"row {rows[0]} has y * (x . w) = {amount}, which is not positive{others}"
    return Violation("misclassified", message, {"rows": rows}, miss, limit)


def check(instance: Instance, answer: Any, setting: Setting) -> float:
    """Every activation must be positive, by its exact sign. Returns how near to zero the least one came.

    A wrong sign misses by the row's distance from the hyperplane. No solver has a relative tolerance on
    a sign, so the miss has no terms: it is gross from 1e-5 on, a tenth of the promised margin. So is a
    zero that floats computed exactly. The textbook perceptron in float64 now and then stops on a sign
    that only rounding made wrong, and that is a limit.
    """
    X, y = instance["X"], instance["y"]
    w = answers.vector(answer, X.shape[1])
    if "misclassified" in setting.skip:
        return 0.0
    if not (largest := np.abs(w).max()):
        raise _misclassified(instance, w, list(range(len(y))))
    direction = w / largest
    margins = y * (X @ direction) / math.sqrt(direction @ direction)
    if (least := float(margins.min())) > _NEAR_ZERO:
        return max(0.0, math.log(least, _NEAR_ZERO))
    close = np.flatnonzero(np.abs(margins) <= _NEAR_ZERO)
    activations = exact.integers(X[close] * y[close, None])[0] @ exact.integers(w)[0] if len(close) else close
    barely = close[activations <= 0].tolist()
    wrong = [int(i) for i in margins.argsort() if margins[i] < -_NEAR_ZERO] + barely
    if not wrong:
        return 1.0
    miss = Miss(max(-least, 0.0), 0.0)
    if miss.grossness <= 1 and (certain := [i for i in barely if _cancels_exactly(X, i, w)]):
        raise _misclassified(instance, w, certain)
    if miss.amount <= _NEAR_ZERO:
        raise _misclassified(instance, w, wrong, miss, "rounding decides the sign")
    excused = setting.tol_stated and miss.amount <= setting.tol
    raise _misclassified(instance, w, wrong, miss, "the sign is wrong by less than tol" if excused else "")


def scales(instance: Instance, setting: Setting) -> list[Scale]:
    """Only the entries: the promised margin already keeps the conditioning ordinary."""
    return entry_scales(instance["X"])


class Watch:
    """Follows a generator's states. Floats clear a step; a violation is confirmed in exact arithmetic."""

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
            clear = (
                square - self._square <= self._most_growth and height - self._height >= self._least_progress
            )
            if not clear and (w != self._last).any():  # A state that is yielded again is no update.
                self._confirm(self._last, w)
        self._last, self._square, self._height = w, square, height

    def _confirm(self, before: Floats, after: Floats) -> None:
        square = exact.dot(after, after)
        growth = square - exact.dot(before, before)
        if growth > Fraction(self._most_growth) + Fraction(_RELATIVE) * square:
            amount = f"{float(growth):.10g}" if growth < _HUGE else "over 1e300"
            self._report(
                "norm-growth",
                f"step {self._steps} adds {amount} to |w|^2, and may add at most 1",
                Miss(float(min(growth - 1, Fraction(_HUGE))), 1 + _COARSE * min(self._square, _HUGE)),
            )
        progress = exact.dot(after, self._separator) - exact.dot(before, self._separator)
        if progress < self._least_progress - _RELATIVE * math.hypot(*after):
            self._report(
                "progress",
                f"step {self._steps} moves w by {float(progress):.6g} along a separator "
                f"that gives every row at least {self._margin:.6g}",
                Miss(self._margin - float(progress), self._margin + _COARSE * math.hypot(*before)),
            )

    def _report(self, name: str, message: str, miss: Miss | None = None) -> None:
        if name not in self._setting.skip:
            raise Violation(name, message, {"step": self._steps}, miss)
