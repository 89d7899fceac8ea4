"""The duality gap, which bounds how far any h is from the optimum."""

from dataclasses import dataclass

import numpy as np

from smoothcheck.core.types import Floats, Result


@dataclass(slots=True)
class LassoResult(Result):
    gap: float
    """The objective is at most this far above the optimum."""


def duality_gap(
    h: Floats, residual: Floats, dual: Floats, slope: Floats, penalty: Floats | float, allowance: float = 0.0
) -> float:
    """The gap of |y - X h|^2 / 2 + sum(penalty |h|) at `dual`, once that is shrunk to be feasible.

    `slope` is X' dual, and may exceed the penalty by `allowance`, its rounding error. The gap is summed
    from terms that are each non-negative, so it doesn't suffer the cancellation of primal minus dual.
    """
    excess = float((np.abs(slope) / (penalty + allowance)).max())
    shrink = 1 / max(excess, 1.0)
    apart = residual - shrink * dual
    return float(apart @ apart / 2 + np.maximum(penalty * np.abs(h) - shrink * h * slope, 0).sum())
