"""The perceptron in numba. `scan` clears most rows, and `signs` decides the rest exactly."""

import numpy as np
from numpy.typing import ArrayLike

from smoothcheck.core.jit import inner, kernel, poll
from smoothcheck.core.types import Floats, Ints, Status
from smoothcheck.problems.perceptron.call import MAX_UPDATES, Run, checked, checked_reach
from smoothcheck.problems.perceptron.scan import (
    SKETCH_BLUR,
    SKETCH_LENGTH,
    Rows,
    error_bound,
    estimate,
    fill_sketch,
    first_suspect,
)
from smoothcheck.problems.perceptron.signs import (
    DIGITS,
    UNDERFLOW,
    add_activation,
    is_positive,
    take_sign,
)

_View = tuple[Rows, float, float]
"""The rows that are scanned, with the reach and the blur that `error_bound` takes."""

_NO_TRACE = np.empty(0, dtype=np.int64)
_SKETCH_ENTRIES = 2_000_000
"""Larger matrices outgrow the processor's cache, and then a quarter of the bytes is about as much quicker."""
_SKETCH_COLUMNS = 4096
"""Wider rows are too coarse in 16 bits to clear many."""


@inner
def _update(w: Floats, X: Floats, row: int, sign: float) -> None:
    for j in range(len(w)):
        w[j] += sign * X[row, j]


@kernel
def _in_order(
    X: Floats, y: Floats, w: Floats, digits: Ints, cap: int, trace: Ints, view: _View, restart: bool
) -> tuple[int, int, int]:
    """The rules `cyclic` and, with `restart`, `first`. Returns the updates, mistakes left and rechecks."""
    n, (rows, reach, blur) = len(y), view
    steps = mistakes = rechecks = row = 0
    unchecked, error = n, UNDERFLOW
    while unchecked:
        poll()
        stop = min(n, row + unchecked)
        suspect = first_suspect(rows, y, w, row, stop, error)
        unchecked -= min(suspect + 1, stop) - row
        row = suspect + 1 if suspect + 1 < n else 0
        if suspect == stop or is_positive(digits, X, suspect, y[suspect], w):
            rechecks += suspect < stop
            continue
        if steps == cap:
            mistakes += 1
            continue
        if steps < len(trace):
            trace[steps] = suspect
        _update(w, X, suspect, y[suspect])
        error = error_bound(w, reach, blur)
        steps, unchecked = steps + 1, n
        if restart:
            row = 0
    return steps, mistakes, rechecks


@inner
def _worst_row(X: Floats, y: Floats, w: Floats, digits: Ints, error: float) -> int:
    """The first of the rows with the least activation."""
    worst, least = 0, y[0] * estimate(X, 0, w)
    row = first_suspect(X, y, w, 1, len(y), least + 2 * error)
    while row < len(y):
        activation = y[row] * estimate(X, row, w)
        lower = activation < least - 2 * error
        if not lower:
            add_activation(digits, X, row, y[row], w)
            add_activation(digits, X, worst, -y[worst], w)
            lower = take_sign(digits) < 0
        if lower:
            worst, least = row, activation
        row = first_suspect(X, y, w, row + 1, len(y), least + 2 * error)
    return worst


@kernel
def _worst_first(
    X: Floats, y: Floats, w: Floats, digits: Ints, cap: int, trace: Ints, reach: float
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
        _update(w, X, row, y[row])
        row = _worst_row(X, y, w, digits, error_bound(w, reach, 0.0))
        steps += 1
        poll()
    return steps, 0


def _view(X: Floats, rule: str) -> _View:
    """`worst` compares rows with each other, so it cannot use a sketch, which rescales them."""
    if rule == "worst" or X.size < _SKETCH_ENTRIES or X.shape[1] > _SKETCH_COLUMNS:
        return X, checked_reach(X, float(np.vdot(X, X))), 0.0
    sketch = np.empty(X.shape, dtype=np.int16)
    checked_reach(X, fill_sketch(X, sketch))
    return sketch, SKETCH_LENGTH, SKETCH_BLUR


def _run(X: Floats, y: Floats, rule: str, cap: int, trace: Ints) -> Run:
    w, digits, view = np.zeros(X.shape[1]), np.zeros(DIGITS + 1, dtype=np.int64), _view(X, rule)
    if rule == "worst":
        (steps, mistakes), rechecks = _worst_first(X, y, w, digits, cap, trace, view[1]), 0
    else:
        steps, mistakes, rechecks = _in_order(X, y, w, digits, cap, trace, view, rule == "first")
    path = "direct" if view[0] is X else "sketch"
    status: Status = "undecided" if mistakes else "separated"
    return Run(w, status, mistakes, steps, trace, rechecks, int(digits[DIGITS]), path=path)


def solve(
    X: ArrayLike, y: ArrayLike, *, rule: str = "cyclic", max_updates: int = MAX_UPDATES, trace: bool = False
) -> Run:
    """From w = 0, adds y[i] * X[i] for a row with y[i] * X[i] . w <= 0 until there is none.

    `rule` picks the row: the next in turn (`cyclic`), the lowest (`first`), or that with the least
    activation (`worst`). The status is `separated`, with exact signs, or `undecided` at `max_updates`.
    Rows are taken as they are: nothing is normalised, and there is no intercept. `path` is
    `sketch` if a 16-bit copy of a large X was scanned in its place.
    """
    X, y, cap = checked(X, y, rule, max_updates)
    run = _run(X, y, rule, cap, _NO_TRACE)
    if trace:  # The first run has told how much room the trace needs.
        return _run(X, y, rule, cap, np.empty(run.steps, dtype=np.int64))
    return run
