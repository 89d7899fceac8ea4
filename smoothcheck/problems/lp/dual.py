"""The dual simplex method in floats, on a working set of rows: the fast default.

It starts from the box sign(c_k) x_k <= 1 around the cone A x <= 0, which c is sure to press against.
Solving that drives the box out of the basis, unless c is unbounded on the cone; what is left of the
box is pinned. The same pivots then go on with the true b until every row holds.
"""

import math
from typing import NamedTuple

from smoothcheck.core.jit import inner, kernel, poll
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.lp.algebra import (
    CAPPED,
    FEASIBLE,
    INFEASIBLE,
    LOST,
    OPTIMAL,
    PIVOT,
    combine,
    exchange,
    floats,
    indices,
    invert,
    norm,
    products,
    row_norms,
)
from smoothcheck.problems.lp.solution import PINNED

_FLOOR = 1e-12  # Multipliers are kept above about this share of c's norm, so every pivot makes progress.
_GOLDEN = 0.6180339887498949  # Its multiples modulo 1 stand in for random numbers.
_STALE = 0.25  # The working set is chosen anew when its worst violation has shrunk to this share.


class Basis(NamedTuple):
    """By position: the row, its right-hand side, its norm (for the box, its sign) and its multiplier."""

    rows: Ints
    sides: Floats
    norms: Floats
    multipliers: Floats


@inner
def _worst(values: Floats, rows: Ints, count: int, b: Floats, weights: Floats) -> tuple[int, float]:
    """Turns the products a.x of the listed rows into violations, and returns the worst row with its own."""
    worst, largest = -1, 0.0
    for m in range(count):
        row = rows[m]
        values[m] = violation = (values[m] - b[row]) * weights[row]
        if violation > largest:
            worst, largest = row, violation
    return worst, largest


@inner
def _choose_working_set(violations: Floats, largest: float, wanted: int, chosen: Ints) -> int:
    """Lists roughly the `wanted` most violated or nearest rows, by bisecting on a threshold."""
    threshold, low, high = 0.0, -8 * largest, largest
    for _ in range(8):
        count = 0
        for i in range(len(violations)):
            count += violations[i] >= threshold
        if count < wanted:
            high = threshold
        elif 2 * count > 3 * wanted:
            low = threshold
        else:
            break
        threshold = (low + high) / 2
    count = 0
    for i in range(len(violations)):
        chosen[count] = i
        count += violations[i] >= threshold
    return count


@inner
def _leaving(rates: Floats, weight: float, boxed: bool, basis: Basis) -> int:
    """The position whose multiplier reaches zero first as the new row's grows; -1 if none does."""
    rows, _, norms, multipliers = basis
    best, steepest, pinned, largest = -1, 0.0, -1, PIVOT
    for k in range(len(rows)):
        rate = rates[k] * norms[k] * weight
        if rows[k] == PINNED and not boxed:
            if abs(rate) > largest:
                pinned, largest = k, abs(rate)
        else:
            decline = (rate if rate > PIVOT else 0.0) / multipliers[k]
            if decline > steepest:
                best, steepest = k, decline
    return best if pinned < 0 else pinned


@inner
def _shift_multipliers(rates: Floats, position: int, row_norm: float, free: bool, basis: Basis) -> None:
    """The multipliers after the row with these rates has come in at `position`."""
    _, _, norms, multipliers = basis
    step = 0.0 if free else multipliers[position] / (rates[position] * norms[position])
    for k in range(len(rates)):
        multipliers[k] -= step * rates[k] * norms[k]
    multipliers[position], norms[position] = step * row_norm, row_norm


@inner
def _lift(multipliers: Floats, steps: int) -> None:
    """Raises vanishing multipliers to small unequal values. This shifts c a little, and prevents cycling."""
    for k in range(len(multipliers)):
        if not multipliers[k] >= _FLOOR:
            spread = _GOLDEN * (k + 1) * (k + steps + 1)
            multipliers[k] = _FLOOR * (2 + spread - math.floor(spread))


@inner
def _start(c: Floats, rows: Ints, edges: Floats) -> Basis:
    d, length = len(c), norm(c)
    basis = Basis(rows, floats(d), floats(d), floats(d))
    for k in range(d):
        rows[k], edges[k, k] = PINNED, 1.0
        basis.sides[k] = basis.norms[k] = math.copysign(1.0, c[k])
        basis.multipliers[k] = abs(c[k]) / length
    return basis


@kernel
def run(A: Floats, b: Floats, c: Floats, limit: int, rows: Ints, edges: Floats) -> tuple[int, int, int]:
    """Finds a feasible basis, which is optimal unless c had to be shifted. `edges` must start as zeros.

    Returns how it ended, the row that cannot be satisfied if there is one, and the number of pivots.
    """
    n, d = A.shape
    basis, weights = _start(c, rows, edges), row_norms(A)
    for i in range(n):
        weights[i] = 1 / weights[i]
    every, working, violations = indices(n + d), indices(n + 1), floats(n)
    x, rates, edge = floats(d), floats(d), floats(d)
    sides, boxed = floats(n), True
    steps = count = 0
    enough, wanted = math.inf, 2 * d + 8
    while True:
        poll()
        products(A, working, count, x, violations)
        row, violation = _worst(violations, working, count, sides, weights)
        afresh = not violation > enough
        if afresh:
            combine(basis.sides, edges, x)
            products(A, every, n, x, violations)
            row, violation = _worst(violations, every, n, sides, weights)
            if not violation > FEASIBLE * norm(x):
                if not boxed:
                    return OPTIMAL, -1, steps
                for k in range(d):
                    basis.sides[k] = 0.0 if rows[k] == PINNED else b[rows[k]]
                sides, boxed, count = b, False, 0
                continue
            count, enough = _choose_working_set(violations, violation, wanted, working), _STALE * violation
        products(edges, every, d, A[row], rates)
        _lift(basis.multipliers, steps)
        k = _leaving(rates, weights[row], boxed, basis)
        if k < 0:
            if afresh:
                return LOST if boxed else INFEASIBLE, row, steps
            count = 0
            continue
        if steps == limit or steps > 1000 + 200 * (n + d):
            return CAPPED if steps == limit else LOST, -1, steps
        _shift_multipliers(rates, k, 1 / weights[row], rows[k] == PINNED and not boxed, basis)
        exchange(edges, rates, k, edge)
        for j in range(d):
            x[j] -= violation / weights[row] * edge[j]
        rows[k], basis.sides[k] = row, sides[row]
        steps += 1
        if steps % (100 + 4 * d) == 0 and not invert(A, rows, edges):
            return LOST, -1, steps
