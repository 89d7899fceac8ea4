"""The dual active-set method, which is right on any columns, however they depend on each other."""

import numpy as np

from smoothcheck.core.jit import inner, kernel, poll
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.regression.kernels import VECTORISE, add, dot

ROUNDING = 2e-14
"""The error allowed in a correlation, as a share of the two vectors' norms."""
_DEPENDENT = 1e-13
"""A scaled column this near to the span of the active ones counts as lying in it."""


@inner
def _project(Q: Floats, size: int, sign: float, vector: Floats, rest: Floats, inside: Floats) -> None:
    """Splits sign * vector into coordinates in Q and a rest. The second pass removes the first's error."""
    for i in range(len(rest)):
        rest[i] = sign * vector[i]
    for sweep in range(2):
        for k in range(size):
            share = dot(Q[k], rest)
            add(rest, -share, Q[k], len(rest))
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
        add(dual, held[k], Q[k], len(dual))
    _back_substitute(R, size, fitted)
    for k in range(size):
        weight[active[k]] = fitted[k] if fitted[k] > 0 else 0.0


@inner
def _most_violated(vectors: Floats, penalty: Floats, dual: Floats, sign: Floats) -> tuple[int, float]:
    """The column, among those whose sign is 0, that most exceeds its penalty, and its correlation."""
    best, correlation, excess = -1, 0.0, ROUNDING / 4 * np.sqrt(dot(dual, dual))
    for j in range(len(penalty)):
        if sign[j] == 0:
            value = dot(vectors[j], dual)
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


@kernel(fastmath=VECTORISE)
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
            outside, spread = np.sqrt(dot(Q[size], Q[size])), 1.0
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
