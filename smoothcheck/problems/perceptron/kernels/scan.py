"""Vectorised estimates of activations. One shows a row to be right only if it exceeds its error bound."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smoothcheck.core.jit import inner, kernel
from smoothcheck.core.types import Floats
from smoothcheck.problems.perceptron.kernels.signs import ROUNDING, UNDERFLOW

Rows = NDArray[Any]
"""X itself, or its sketch: a copy in 16-bit integers, which is quicker to scan."""

SKETCH_LENGTH = 32_000.0
SKETCH_ERROR = 1.001
"""How far an entry of the sketch may be from that of the rescaled row."""
_ANY_ORDER = {"reassoc", "contract"}
"""Lets sums be vectorised. `error_bound` holds in whatever order they are added."""


@inner
def error_bound(w: Floats, largest: float, entry_error: float) -> float:
    """How far an estimate can be off, on rows with entries up to `largest` that are off by `entry_error`.

    It is infinite if an estimate may overflow.
    """
    length = 0.0
    for j in range(len(w)):
        length += abs(w[j])
    return 2 * length * largest * ((len(w) + 2) * ROUNDING) + length * entry_error + UNDERFLOW


@kernel(fastmath=_ANY_ORDER)
def estimate(X: Rows, row: int, w: Floats) -> float:
    total, i = 0.0, np.uint64(row)
    for j in range(len(w)):
        total += X[i, j] * w[j]
    return total


@kernel(fastmath=_ANY_ORDER)
def first_suspect(X: Rows, y: Floats, w: Floats, start: int, stop: int, threshold: float) -> int:
    """The first row whose estimated activation is not above the threshold, or else `stop`."""
    while start + 4 <= stop:
        a, b, c, d = np.uint64(start), np.uint64(start + 1), np.uint64(start + 2), np.uint64(start + 3)
        first = second = third = fourth = 0.0
        for j in range(len(w)):
            first += X[a, j] * w[j]
            second += X[b, j] * w[j]
            third += X[c, j] * w[j]
            fourth += X[d, j] * w[j]
        if not y[a] * first > threshold:
            return start
        if not y[b] * second > threshold:
            return start + 1
        if not y[c] * third > threshold:
            return start + 2
        if not y[d] * fourth > threshold:
            return start + 3
        start += 4
    while start < stop and y[start] * estimate(X, start, w) > threshold:
        start += 1
    return start


@kernel(fastmath=_ANY_ORDER)
def fill_sketch(X: Floats, sketch: NDArray[np.int16]) -> float:
    """Rescales each row to one length, which keeps its sign, and cuts it to 16 bits.

    A row too long or too short to measure becomes zeros, so it is always checked in full.
    Returns the sum of the squares of all entries.
    """
    total = 0.0
    for i in range(len(X)):
        square = estimate(X, i, X[i])
        factor = SKETCH_LENGTH / math.sqrt(square) if 1e-280 < square < math.inf else 0.0
        for j in range(X.shape[1]):
            sketch[i, j] = np.int32(X[i, j] * factor)
        total += square
    return total
