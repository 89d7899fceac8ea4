"""The perceptron's update loops. `scan` shows most rows to be right, and `signs` decides the rest exactly."""

from smoothcheck.core.jit import inner, kernel, poll
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.perceptron.kernels.scan import (
    Rows,
    error_bound,
    estimate,
    first_suspect,
)
from smoothcheck.problems.perceptron.kernels.signs import (
    UNDERFLOW,
    add_activation,
    is_positive,
    take_sign,
)

View = tuple[Rows, float, float]
"""The rows that are scanned, a bound on their entries, and a bound on the error of each entry."""


@inner
def _update(w: Floats, X: Floats, row: int, sign: float) -> None:
    for j in range(len(w)):
        w[j] += sign * X[row, j]


@kernel
def update_in_order(
    X: Floats, y: Floats, w: Floats, digits: Ints, cap: int, trace: Ints, view: View, restart: bool
) -> tuple[int, int, int]:
    """The rules `cyclic` and, with `restart`, `first`. Returns the updates, mistakes left and rechecks."""
    n, (rows, largest, entry_error) = len(y), view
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
        error = error_bound(w, largest, entry_error)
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
def update_worst_first(
    X: Floats, y: Floats, w: Floats, digits: Ints, cap: int, trace: Ints, largest: float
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
        row = _worst_row(X, y, w, digits, error_bound(w, largest, 0.0))
        steps += 1
        poll()
    return steps, 0
