"""The perceptron in numba. A vectorised scan clears most rows; `signs` decides the rest exactly."""

import numpy as np
from numpy.typing import ArrayLike

from smoothcheck.core.jit import inner, kernel, poll
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.perceptron.call import MAX_UPDATES, Run, checked
from smoothcheck.problems.perceptron.signs import (
    DIGITS,
    ROUNDING,
    UNDERFLOW,
    add_activation,
    is_positive,
    take_sign,
)

_ANY_ORDER = {"reassoc", "contract"}
"""Lets sums be vectorised. The error bound of `_update` holds in whatever order they are added."""
_NO_TRACE = np.empty(0, dtype=np.int64)


@kernel(fastmath=_ANY_ORDER)
def _estimate(X: Floats, row: int, w: Floats) -> float:
    total, i = 0.0, np.uint64(row)
    for j in range(len(w)):
        total += X[i, j] * w[j]
    return total


@kernel(fastmath=_ANY_ORDER)
def _first_suspect(X: Floats, y: Floats, w: Floats, start: int, stop: int, threshold: float) -> int:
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
    while start < stop and y[start] * _estimate(X, start, w) > threshold:
        start += 1
    return start


@inner
def _update(w: Floats, X: Floats, row: int, sign: float, reach: float) -> float:
    """Adds the signed row to w. Returns a bound on the error of any estimate; infinite if one may overflow."""
    length = 0.0
    for j in range(len(w)):
        w[j] += sign * X[row, j]
        length += abs(w[j])
    return 2 * length * reach * ((len(w) + 2) * ROUNDING) + UNDERFLOW


@kernel
def _in_order(
    X: Floats, y: Floats, w: Floats, digits: Ints, reach: float, cap: int, trace: Ints, restart: bool
) -> tuple[int, int]:
    """The rules `cyclic` and, with `restart`, `first`. Returns the updates and the mistakes left."""
    n = len(y)
    steps = mistakes = row = 0
    unchecked, error = n, UNDERFLOW
    while unchecked:
        stop = min(n, row + unchecked)
        suspect = _first_suspect(X, y, w, row, stop, error)
        unchecked -= min(suspect + 1, stop) - row
        row = suspect + 1 if suspect + 1 < n else 0
        if suspect == stop or is_positive(digits, X, suspect, y[suspect], w):
            continue
        if steps == cap:
            mistakes += 1
            continue
        if steps < len(trace):
            trace[steps] = suspect
        error = _update(w, X, suspect, y[suspect], reach)
        steps, unchecked = steps + 1, n
        if restart:
            row = 0
        poll()
    return steps, mistakes


@inner
def _worst_row(X: Floats, y: Floats, w: Floats, digits: Ints, error: float) -> int:
    """The first of the rows with the least activation."""
    worst, least = 0, y[0] * _estimate(X, 0, w)
    row = _first_suspect(X, y, w, 1, len(y), least + 2 * error)
    while row < len(y):
        activation = y[row] * _estimate(X, row, w)
        lower = activation < least - 2 * error
        if not lower:
            add_activation(digits, X, row, y[row], w)
            add_activation(digits, X, worst, -y[worst], w)
            lower = take_sign(digits) < 0
        if lower:
            worst, least = row, activation
        row = _first_suspect(X, y, w, row + 1, len(y), least + 2 * error)
    return worst


@kernel
def _worst_first(
    X: Floats, y: Floats, w: Floats, digits: Ints, reach: float, cap: int, trace: Ints
) -> tuple[int, int]:
    """The rule `worst`. Returns the updates and the mistakes left."""
    steps = row = 0  # At w = 0 all rows tie.
    while not is_positive(digits, X, row, y[row], w):
        if steps == cap:
            mistakes = 0
            for row in range(len(y)):
                mistakes += not is_positive(digits, X, row, y[row], w)
            return steps, mistakes
        if steps < len(trace):
            trace[steps] = row
        row = _worst_row(X, y, w, digits, _update(w, X, row, y[row], reach))
        steps += 1
        poll()
    return steps, 0


def _run(X: Floats, y: Floats, rule: str, reach: float, cap: int, trace: Ints) -> Run:
    w, digits = np.zeros(X.shape[1]), np.zeros(DIGITS, dtype=np.int64)
    if rule == "worst":
        steps, mistakes = _worst_first(X, y, w, digits, reach, cap, trace)
    else:
        steps, mistakes = _in_order(X, y, w, digits, reach, cap, trace, rule == "first")
    return Run(w, "undecided" if mistakes else "separated", mistakes, steps)


def solve(
    X: ArrayLike, y: ArrayLike, *, rule: str = "cyclic", max_updates: int = MAX_UPDATES, trace: bool = False
) -> Run:
    """From w = 0, adds y[i] * X[i] for a row with y[i] * X[i] . w <= 0 until there is none.

    `rule` picks the row: the next in turn (`cyclic`), the lowest (`first`), or that with the least
    activation (`worst`). The status is `separated`, with exact signs, or `undecided` at `max_updates`.
    Rows are taken as they are: nothing is normalised, and there is no intercept.
    """
    X, y, cap, reach = checked(X, y, rule, max_updates)
    run = _run(X, y, rule, reach, cap, _NO_TRACE)
    if trace:  # The first run has told how much room the trace needs.
        run.updates = np.empty(run.steps, dtype=np.int64)
        _run(X, y, rule, reach, cap, run.updates)
    return run
