"""The kernels: an active-set method that is right on any columns, and coordinate descent that is quick.

Both minimise |y - X h|^2 / 2 + sum(penalty |h|). The dual of that is the point nearest to y whose
correlation with each column is at most that column's penalty.
"""

import numpy as np

from smoothcheck.core.jit import inner, kernel, poll
from smoothcheck.core.types import Floats, Ints

ROUNDING = 2e-14
"""The error allowed in a correlation, as a share of the two vectors' norms."""
_DEPENDENT = 1e-13
_OVERSHOOT = 1.3
_VECTORISE = {"reassoc", "contract"}


@inner
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@inner
def _add(target: Floats, factor: float, source: Floats) -> None:
    for i in range(len(target)):
        target[i] += factor * source[i]


@inner
def _project(Q: Floats, size: int, sign: float, vector: Floats, rest: Floats, inside: Floats) -> None:
    """Splits sign * vector into coordinates in Q and a rest. The second pass removes the first's error."""
    for i in range(len(rest)):
        rest[i] = sign * vector[i]
    for sweep in range(2):
        for k in range(size):
            share = _dot(Q[k], rest)
            _add(rest, -share, Q[k])
            inside[k] = inside[k] + share if sweep else share


@inner
def _back_substitute(R: Floats, size: int, values: Floats) -> None:
    """Solves with the triangular factor in place. R[k] holds its column k."""
    for k in range(size - 1, -1, -1):
        values[k] /= R[k, k]
        value = values[k]
        for i in range(k):
            values[i] -= value * R[k, i]


@inner
def _remove(Q: Floats, R: Floats, active: Ints, size: int, leaving: int) -> None:
    """Deletes one active column, and restores the triangle by Givens rotations."""
    for k in range(leaving, size - 1):
        active[k] = active[k + 1]
        for i in range(k + 2):
            R[k, i] = R[k + 1, i]
    for k in range(leaving, size - 1):
        length = np.sqrt(R[k, k] ** 2 + R[k, k + 1] ** 2)
        c, s = R[k, k] / length, R[k, k + 1] / length
        for j in range(k, size - 1):
            R[j, k], R[j, k + 1] = c * R[j, k] + s * R[j, k + 1], c * R[j, k + 1] - s * R[j, k]
        for i in range(Q.shape[1]):
            Q[k, i], Q[k + 1, i] = c * Q[k, i] + s * Q[k + 1, i], c * Q[k + 1, i] - s * Q[k, i]


@inner
def _refit(
    Q: Floats, R: Floats, active: Ints, size: int, y: Floats, penalty: Floats, weight: Floats, dual: Floats
) -> None:
    """The best weights on the active columns, and the dual point, from the factors alone.

    The dual point equals the residual, but y - X h would lose it to cancellation when lam is tiny.
    """
    fitted, held = np.empty(size), np.empty(size)
    _project(Q, size, 1.0, y, dual, fitted)
    if size == len(y):
        for i in range(len(y)):
            dual[i] = 0.0
    for k in range(size):
        total = penalty[active[k]]
        for i in range(k):
            total -= R[k, i] * held[i]
        held[k] = total / R[k, k]
        fitted[k] -= held[k]
        _add(dual, held[k], Q[k])
    _back_substitute(R, size, fitted)
    for k in range(size):
        weight[active[k]] = fitted[k] if fitted[k] > 0 else 0.0


@inner
def _most_violated(vectors: Floats, penalty: Floats, dual: Floats, sign: Floats) -> tuple[int, float]:
    """The column, among those whose sign is 0, that most exceeds its penalty, and its correlation."""
    best, correlation, excess = -1, 0.0, ROUNDING / 4 * np.sqrt(_dot(dual, dual))
    for j in range(len(penalty)):
        if sign[j] == 0:
            value = _dot(vectors[j], dual)
            if abs(value) - penalty[j] > excess:
                best, correlation, excess = j, value, abs(value) - penalty[j]
    return best, correlation


@inner
def _saving(rates: Floats, active: Ints, size: int, penalty: Floats, entering: int) -> float:
    """The penalty saved by each unit of a dependent column that stands in for active ones.

    Rates that are only rounding error are set to zero, lest one of them decide which column leaves.
    """
    total, saved, gross = 0.0, -penalty[entering], 0.0
    for k in range(size):
        total += abs(rates[k])
    for k in range(size):
        if abs(rates[k]) < _DEPENDENT * total:
            rates[k] = 0.0
        saved += rates[k] * penalty[active[k]]
        gross += abs(rates[k]) * penalty[active[k]]
    return saved if saved > ROUNDING * gross else 0.0


@kernel(fastmath=_VECTORISE)
def active_set(vectors: Floats, penalty: Floats, max_steps: int, h: Floats, dual: Floats) -> int:
    """Goldfarb and Idnani's method on the dual, with a QR factorisation of the active columns.

    `vectors` holds the scaled columns and then y. Fills h, which starts at 0, and `dual`, and returns the
    number of times that a column entered or left. The active columns stay independent throughout.
    """
    columns, rows = len(penalty), len(dual)
    room = (rows if rows < columns else columns) + 1
    Q, R, active = np.empty((room, rows)), np.empty((room, room)), np.empty(room, np.int64)
    sign, rates = np.empty(columns), np.empty(room)
    for j in range(columns):
        sign[j] = 0.0
    size = steps = int(np.int64(0))  # A literal 0 would have each callee compiled twice.
    while True:
        _refit(Q, R, active, size, vectors[columns], penalty, h, dual)
        entering, correlation = _most_violated(vectors, penalty, dual, sign)
        if entering < 0 or steps >= max_steps:
            break
        sign[entering] = 1.0 if correlation > 0 else -1.0
        excess, before = abs(correlation) - penalty[entering], steps
        while True:
            poll()
            _project(Q, size, sign[entering], vectors[entering], Q[size], R[size])
            outside, spread = np.sqrt(_dot(Q[size], Q[size])), 1.0
            for k in range(size):
                rates[k] = R[size, k]
            _back_substitute(R, size, rates)
            for k in range(size):
                spread += abs(rates[k]) / 100
            if size == rows or outside < _DEPENDENT * spread:
                outside, excess = 0.0, _saving(rates, active, size, penalty, entering)
                if excess == 0:
                    break
            step, leaving = excess / outside**2, -1
            for k in range(size):
                if rates[k] > 0 and h[active[k]] < step * rates[k]:
                    step, leaving = h[active[k]] / rates[k], k
            steps += 1
            if leaving < 0:
                for i in range(rows):
                    Q[size, i] /= outside
                R[size, size], active[size] = outside, entering
                size += 1
                break
            for k in range(size):
                h[active[k]] -= step * rates[k]
            excess -= step * outside**2
            h[active[leaving]] = 0.0
            _remove(Q, R, active, size, leaving)
            size -= 1
        # A column that had nothing to offer keeps its sign, and so is passed over until something changes.
        if steps > before:
            _clear_inactive(sign, active, size, rates)
    for k in range(size):
        h[active[k]] *= sign[active[k]]
    return steps


@inner
def _clear_inactive(sign: Floats, active: Ints, size: int, spare: Floats) -> None:
    for k in range(size):
        spare[k] = sign[active[k]]
    for j in range(len(sign)):
        sign[j] = 0.0
    for k in range(size):
        sign[active[k]] = spare[k]


@kernel(fastmath=_VECTORISE)
def objective_and_gap(
    h: Floats, residual: Floats, dual: Floats, slope: Floats, penalty: Floats, allowance: float
) -> tuple[float, float]:
    """The objective, and the duality gap at `dual` once that is shrunk to be feasible.

    `slope` is X' dual, and may exceed the penalty by `allowance`, its rounding error. The gap is summed
    from terms that are each non-negative, so it doesn't suffer the cancellation of primal minus dual.
    """
    shrink, objective, gap = 1.0, _dot(residual, residual) / 2, 0.0
    for j in range(len(h)):
        if shrink * abs(slope[j]) > penalty[j] + allowance:
            shrink = (penalty[j] + allowance) / abs(slope[j])
    for i in range(len(dual)):
        gap += (residual[i] - shrink * dual[i]) ** 2 / 2
    for j in range(len(h)):
        objective += penalty[j] * abs(h[j])
        gap += abs(penalty[j] * abs(h[j]) - shrink * h[j] * slope[j])
    return objective, gap


@kernel(fastmath=_VECTORISE)
def gather(vectors: Floats, columns: Ints, target: Floats) -> None:
    """Copies some rows and rounds them to the target's precision, with no array in between."""
    for k in range(len(columns)):
        source, row = vectors[columns[k]], target[k]
        for i in range(len(row)):
            row[i] = source[i]


@kernel(fastmath=_VECTORISE)
def subtract_fit(vectors: Floats, h: Floats, residual: Floats) -> None:
    """Reads only the rows whose coefficient is not zero."""
    for j in range(len(h)):
        if h[j] != 0:
            _add(residual, -h[j], vectors[j])


@inner
def _relative_gap(slope: Floats, h: Floats, penalty: float, squares: float) -> float:
    """The gap as a share of the objective, when the residual is known only by its sum of squares."""
    largest, norm = penalty, 0.0
    for j in range(len(h)):
        largest = abs(slope[j]) if abs(slope[j]) > largest else largest
        norm += abs(h[j])
    shrink = penalty / largest
    gap = (1 - shrink) ** 2 * squares / 2 + penalty * norm - shrink * _dot(h, slope)
    return gap / (squares / 2 + penalty * norm)


@kernel(fastmath=_VECTORISE)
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
