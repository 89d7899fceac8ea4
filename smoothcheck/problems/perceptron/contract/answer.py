"""What a variant's answer must satisfy: every activation is positive."""

import math
from typing import Any

import numpy as np

from smoothcheck.core import answers, exact
from smoothcheck.core.errors import Violation
from smoothcheck.core.grades import Miss, Scale, entry_scales
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance

CHECKS = {"misclassified": "every row has y * (x . w) > 0"}

HUGE = 1e300
"""Exact amounts are cut off here, where they still convert to floats."""
_NEAR_ZERO = 2.0**-40
"""An activation below this share of |w| may have had either sign in a variant's float64 arithmetic."""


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
    amount = f"{float(activation):.3g}" if abs(activation) < HUGE else "less than -1e300"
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
    within_tol = setting.tol_stated and miss.amount <= setting.tol
    raise _misclassified(instance, w, wrong, miss, "the sign is wrong by less than tol" if within_tol else "")


def scales(instance: Instance, setting: Setting) -> list[Scale]:
    """Only the entries: the promised margin already keeps the conditioning ordinary."""
    return entry_scales(instance["X"])
