"""Coordinate descent on a Gram matrix, and the copying of columns, for the working-set method."""

import numpy as np

from smoothcheck.core.jit import inner, kernel, poll
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.regression.kernels import VECTORISE, add, dot

_OVERSHOOT = 1.3
"""The factor of over-relaxation."""


@kernel(fastmath=VECTORISE)
def gather(vectors: Floats, columns: Ints, target: Floats) -> None:
    """Copies some rows and rounds them to the target's precision, with no array in between."""
    for k in range(len(columns)):
        source, row = vectors[columns[k]], target[k]
        for i in range(len(row)):
            row[i] = source[i]


@kernel(fastmath=VECTORISE)
def subtract_fit(vectors: Floats, h: Floats, residual: Floats) -> None:
    """Reads only the rows whose coefficient is not zero."""
    for j in range(len(h)):
        if h[j] != 0:
            add(residual, -h[j], vectors[j], len(residual))


@inner
def _relative_gap(slope: Floats, h: Floats, penalty: float, squares: float) -> float:
    """The gap as a share of the objective, when the residual is known only by its sum of squares."""
    largest, norm = penalty, 0.0
    for j in range(len(h)):
        largest = abs(slope[j]) if abs(slope[j]) > largest else largest
        norm += abs(h[j])
    shrink = penalty / largest
    gap = (1 - shrink) ** 2 * squares / 2 + penalty * norm - shrink * dot(h, slope)
    return gap / (squares / 2 + penalty * norm)


@kernel(fastmath=VECTORISE)
def descend(
    gram: Floats, slope: Floats, h: Floats, penalty: float, squares: float, tol: float, most: int
) -> tuple[int, float]:
    """Cyclic coordinate descent on a Gram matrix, until the gap is within tol or `most` sweeps are done.

    Keeps h, `slope` = X'(y - X h) and the residual's sum of `squares` up to date, and returns the sweeps
    and that sum. After the first sweeps each move overshoots, which cuts their number severalfold.
    """
    # A sweep's changes to the slope are summed in the Gram matrix's own precision, and so is its move.
    change, rounded = np.empty(len(h), gram.dtype), np.empty(1, gram.dtype)
    for sweep in range(most):
        poll()
        stretch = 1.0 if sweep < 3 else _OVERSHOOT
        for j in range(len(h)):
            change[j] = 0
        for j in range(len(h)):
            present = slope[j] + change[j]
            pull, new = present + gram[j, j] * h[j], 0.0
            if abs(pull) > penalty:
                new = (pull - penalty if pull > 0 else pull + penalty) / gram[j, j]
                further = h[j] + stretch * (new - h[j])
                new = further if further * new > 0 and h[j] * new > 0 else new
            if new != h[j]:
                squares -= (new - h[j]) * (2 * present - (new - h[j]) * gram[j, j])
                rounded[0], h[j] = h[j] - new, new
                back = rounded[0]
                for k in range(len(h)):
                    change[k] += back * gram[j, k]
        for j in range(len(h)):
            slope[j] += change[j]
        if _relative_gap(slope, h, penalty, squares) <= tol:
            return sweep + 1, squares
    return most, squares
