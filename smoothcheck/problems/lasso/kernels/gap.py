"""The duality gap, which certifies the answers of both methods."""

from smoothcheck.core.jit import kernel
from smoothcheck.core.types import Floats
from smoothcheck.problems.regression.kernels import VECTORISE, dot


@kernel(fastmath=VECTORISE)
def objective_and_gap(
    h: Floats, residual: Floats, dual: Floats, slope: Floats, penalty: Floats, allowance: float
) -> tuple[float, float]:
    """The objective, and the duality gap at `dual` once that is shrunk to be feasible.

    `slope` is X' dual, and may exceed the penalty by `allowance`, its rounding error. The gap is summed
    from terms that are each non-negative, so it doesn't suffer the cancellation of primal minus dual.
    """
    shrink, objective, gap = 1.0, dot(residual, residual) / 2, 0.0
    for j in range(len(h)):
        if shrink * abs(slope[j]) > penalty[j] + allowance:
            shrink = (penalty[j] + allowance) / abs(slope[j])
    for i in range(len(dual)):
        gap += (residual[i] - shrink * dual[i]) ** 2 / 2
    for j in range(len(h)):
        objective += penalty[j] * abs(h[j])
        gap += abs(penalty[j] * abs(h[j]) - shrink * h[j] * slope[j])
    return objective, gap
