"""The dual simplex method in floats, on a working set of rows: the fast default.

It starts from a corner of a box, sign(c_k) x_k <= M, which c is sure to press against, and brings in
violated rows. Mostly that drives the whole box out of the basis, and the optimum is found. If not, it
lets M be infinite, by solving the box of size 1 around the cone A x <= 0. What is left of the box
then is pinned, and the same pivots go on with the true b until every row holds.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from smoothcheck.core.jit import inlined, inner, kernel, leaf, poll
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.lp.kernels.algebra import (
    CAPPED,
    FEASIBLE,
    INFEASIBLE,
    LOST,
    OPTIMAL,
    PIVOT,
    as_bool,
    as_int,
    combine,
    dot,
    exchange,
    floats,
    indices,
    invert,
    norm,
    products,
    row_weights,
)
from smoothcheck.problems.lp.types import PINNED

_BOX, _CONE, _PINS = range(3)  # The stages.
_FIRST_BOX = 3.0  # M, in units of the rows' mean distance from the origin.
_ROUGH = 1e-4  # float32 can rank violations above this share of the norm of x.
_FLOOR = 1e-12  # Multipliers are kept above about this share of c's norm, so every pivot makes progress.
_GOLDEN = 0.6180339887498949  # Its multiples modulo 1 stand in for random numbers.
_STALE = 0.5  # The working set is chosen anew when its worst violation has shrunk to this share.


class Basis(NamedTuple):
    """By position: the row, its right-hand side, its norm (for the box, its sign) and its multiplier."""

    rows: Ints
    sides: Floats
    norms: Floats
    multipliers: Floats


class Rows(NamedTuple):
    """The rows at unit length, for choosing the next one. That needs no precision, so float32 will do."""

    weights: Floats
    """1 / norm."""
    distances: Floats
    """b / norm."""
    rough: Any
    """The unit rows in float32, padded to whole registers; `rough_x` is the point to go with them."""
    rough_x: Any
    violations: Floats


@inner
def _unit_rows(A: Floats, b: Floats) -> tuple[Rows, float]:
    """The rows, and their mean distance from the origin."""
    n, d = A.shape
    rough = np.empty((n + 1, (d + 7) // 8 * 8), np.float32)
    weights, distances, mean = row_weights(A), floats(n), 0.0
    for i in range(n):
        weight = weights[i]
        distances[i] = b[i] * weight
        mean += abs(distances[i])
        for j in range(d):
            rough[i, j] = A[i, j] * weight
    for i in range(n + 1):
        for j in range(d, rough.shape[1]):
            rough[i, j] = 0.0
    return Rows(weights, distances, rough, rough[n], floats(n)), mean / n


@inlined
def _worst(listed: Ints, count: int, scale: float, level: float, rows: Rows) -> int:
    """Turns the listed rows' products with x / scale into violations of level * b. The worst, or -1."""
    worst, largest = -1, 0.0
    for m in range(count):
        row = listed[m]
        rows.violations[m] = violation = rows.violations[m] * scale - level * rows.distances[row]
        if violation > largest:
            worst, largest = row, violation
    return worst


@inlined
def _price(
    A: Floats, x: Floats, scale: float, level: float, listed: Ints, count: int, precise: bool, rows: Rows
) -> tuple[int, float]:
    """The most violated of the listed rows, and its violation. `scale` is about the norm of x."""
    if precise:
        products(A, listed, count, x, rows.violations)
        for m in range(count):
            rows.violations[m] *= rows.weights[listed[m]]
    else:
        shrink = 1 / scale
        for j in range(len(x)):
            rows.rough_x[j] = x[j] * shrink
        products(rows.rough, listed, count, rows.rough_x, rows.violations)
    row = _worst(listed, count, 1.0 if precise else scale, level, rows)
    return row, 0.0 if row < 0 else dot(A, row, x) * rows.weights[row] - level * rows.distances[row]


@leaf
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


@inlined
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


@inlined
def _shift_multipliers(rates: Floats, position: int, row_norm: float, free: bool, basis: Basis) -> None:
    """The multipliers after the row with these rates has come in at `position`."""
    _, _, norms, multipliers = basis
    step = 0.0 if free else multipliers[position] / (rates[position] * norms[position])
    for k in range(len(rates)):
        multipliers[k] -= step * rates[k] * norms[k]
    multipliers[position], norms[position] = step * row_norm, row_norm


@inlined
def _lift(multipliers: Floats, steps: int) -> None:
    """Raises vanishing multipliers to small unequal values. This shifts c a little, and prevents cycling."""
    for k in range(len(multipliers)):
        if not multipliers[k] >= _FLOOR:
            spread = _GOLDEN * (k + 1) * (k + steps + 1)
            multipliers[k] = _FLOOR * (2 + spread - math.floor(spread))


@inner
def _start(c: Floats, members: Ints, edges: Floats) -> Basis:
    d, length = len(c), norm(c)
    basis = Basis(members, floats(d), floats(d), floats(d))
    for k in range(d):
        members[k], edges[k, k] = PINNED, 1.0
        basis.norms[k], basis.multipliers[k] = math.copysign(1.0, c[k]), abs(c[k]) / length
    return basis


@leaf
def _set_sides(b: Floats, level: float, box: float, basis: Basis) -> bool:
    """Puts the rows at level * b and the box at this size. Whether any of the box is in the basis."""
    boxed = False
    for k in range(len(basis.rows)):
        row = basis.rows[k]
        basis.sides[k] = box * basis.norms[k] if row == PINNED else level * b[row]
        boxed |= row == PINNED
    return boxed


@leaf
def _pivot_until_feasible(
    A: Floats, b: Floats, box: float, limit: int, basis: Basis, edges: Floats, rows: Rows, scratch: Any
) -> tuple[int, int, int]:
    (n, d), members = A.shape, basis.rows
    every, working, x, rates, edge = scratch
    stage, level, scale, enough, precise = _BOX, 1.0, 1.0, math.inf, as_bool(False)
    steps = count = as_int(0)
    lost_after, invert_every = 1000 + 200 * (n + d), 100 + 8 * d
    _set_sides(b, level, box, basis)
    while True:
        poll()
        row, violation = _price(A, x, scale, level, working, count, precise, rows)
        afresh = not violation > enough
        if afresh:
            combine(basis.sides, edges, x)
            scale, precise = norm(x), as_bool(False)
            row, violation = _price(A, x, scale, level, every, n, precise, rows)
            if not violation > _ROUGH * scale:
                precise = as_bool(True)
                row, violation = _price(A, x, scale, level, every, n, precise, rows)
        satisfied, k = afresh and not violation > FEASIBLE * scale, as_int(-1)
        if not satisfied:
            if afresh:
                count = _choose_working_set(rows.violations, violation, 2 * d + 8, working)
                enough = _STALE * violation
            products(edges, every, d, A[row], rates)
            _lift(basis.multipliers, steps)
            k = _leaving(rates, rows.weights[row], stage != _PINS, basis)
        if k < 0:
            count = as_int(0)
            if afresh:  # Only then is it sure that this stage is over.
                stage, level = stage + 1, 0.0 if stage == _BOX else 1.0
                boxed = _set_sides(b, level, 1 - level, basis)
                if stage > _PINS or (stage == _CONE and not boxed):
                    return OPTIMAL if satisfied else INFEASIBLE, row, steps
            continue
        if steps == limit or steps > lost_after:
            return CAPPED if steps == limit else LOST, -1, steps
        _shift_multipliers(rates, k, 1 / rows.weights[row], stage == _PINS and members[k] == PINNED, basis)
        exchange(edges, rates, k, edge)
        excess = violation / rows.weights[row]
        for j in range(d):
            x[j] -= excess * edge[j]
        members[k], basis.sides[k] = row, level * b[row]
        steps += 1
        if steps % invert_every == 0 and not invert(A, members, edges):
            return LOST, -1, steps


@kernel
def run(A: Floats, b: Floats, c: Floats, limit: int, members: Ints, edges: Floats) -> tuple[int, int, int]:
    """Finds a feasible basis, which is optimal unless c had to be shifted. `edges` must start as zeros.

    Returns how it ended, the row that cannot be satisfied if there is one, and the number of pivots.
    """
    n, d = A.shape
    basis, (rows, distance) = _start(c, members, edges), _unit_rows(A, b)
    scratch = indices(n + d), indices(n + 1), floats(d), floats(d), floats(d)
    return _pivot_until_feasible(A, b, _FIRST_BOX * distance, limit, basis, edges, rows, scratch)
