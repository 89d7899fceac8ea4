"""Distances and tour lengths, as the kernels compute them.

A kernel takes `data` and a metric's code. `data` holds the points, or for `MATRIX` the distances.
"""

import math
from typing import Any

import numpy as np

from smoothcheck.core.jit import allocating, inner, kernel
from smoothcheck.core.types import Floats, Ints

L1, L2, EUC_2D, CEIL_2D, MAN_2D, ATT, MATRIX = range(7)
CODES = {"l1": L1, "l2": L2}

ROUNDING = 2.0**-50
"""A float gain is within this share of the sum of its four distances of the true gain."""
_SKETCH_ERROR = 2.0**-44
"""Covers the rounding of two gains between points whose coordinates are below 1 in magnitude."""

ZERO: Any = np.int64(0)
"""Passed in place of a literal 0, for which numba would compile the callee a second time."""


@allocating
def distance(data: Floats, metric: int, a: int, b: int) -> float:
    """Rounded to a float for `L1` and `L2`; for the other metrics, this value is the definition."""
    if metric == MATRIX:
        return data[a, b]
    dx, dy = abs(data[a, 0] - data[b, 0]), abs(data[a, 1] - data[b, 1])
    square = dx * dx + dy * dy
    if metric == L1:
        return dx + dy
    if metric == L2:
        return math.sqrt(square) if 1e-290 < square < 1e290 else math.hypot(dx, dy)
    if metric == EUC_2D:
        return np.floor(math.sqrt(square) + 0.5)
    if metric == MAN_2D:
        return np.floor(dx + dy + 0.5)
    return np.ceil(math.sqrt(square / 10 if metric == ATT else square))


@inner
def is_euclidean(metric: int) -> bool:
    return metric != L1 and metric != MAN_2D


@inner
def norm(dx: float, dy: float, euclidean: bool) -> float:
    return math.sqrt(dx * dx + dy * dy) if euclidean else abs(dx) + abs(dy)


@inner
def sketch(data: Floats, metric: int, order: Ints, x: Floats, y: Floats) -> tuple[float, float]:
    """Writes the points, in this order and scaled below 1, to `x` and `y`. Returns the scale and the slack.

    This scaled copy is the sketch. Searches run on it with plain norms, which cannot overflow there.
    Where its gains differ by more than the slack, the true gains differ in the same way. A matrix is
    sketched as a single point, which leaves every comparison to the exact test.
    """
    largest = 1e-300
    for k in range(len(order)):
        x[k] = 0.0 if metric == MATRIX else data[order[k], 0]
        y[k] = 0.0 if metric == MATRIX else data[order[k], 1]
        largest = max(largest, max(abs(x[k]), abs(y[k])))
    scale = math.ldexp(1.0, -math.frexp(largest)[1])
    for k in range(len(order)):
        x[k] *= scale
        y[k] *= scale
    # TSPLIB's rounding moves each of two gains by up to 2 of its units, and ATT's unit is sqrt(10).
    rounded = 0.0 if metric <= L2 else 13.0 if metric == ATT else 4.0
    return scale, _SKETCH_ERROR + min(rounded * scale, 64.0)


@kernel
def tour_length(data: Floats, metric: int, tour: Ints) -> float:
    total = 0.0
    for k in range(len(tour)):
        total += distance(data, metric, tour[k - 1], tour[k])
    return total


@kernel
def fill_distances(points: Floats, euclidean: bool, matrix: Floats) -> None:
    """Writes all distances to `matrix`. The squares of the distances must not overflow."""
    n = len(points)
    x, y = np.empty(n), np.empty(n)
    for a in range(n):
        x[a], y[a] = points[a, 0], points[a, 1]
    for a in range(n):
        for b in range(n):
            matrix[a, b] = norm(x[a] - x[b], y[a] - y[b], euclidean)
