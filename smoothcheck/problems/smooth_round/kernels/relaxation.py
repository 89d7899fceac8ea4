"""The linear relaxation min |A x - t|_1 + c.x over a box, by a dual simplex that never starts afresh.

Variables 0..D-1 are x, scaled so that their columns have unit length; D..D+M-1 are the residuals.
Every x is boxed, so a basis stays dual feasible whatever the search does to the box. The simplex
only proposes: `proven_bound` turns any prices into a bound that rounding cannot have raised.
"""

import math
from typing import NamedTuple

from smoothcheck.core.jit import inner, poll
from smoothcheck.core.types import Floats, Ints

_SMALLEST_PIVOT = 1e-9


class Simplex(NamedTuple):
    columns: Floats
    """A transposed, unscaled."""
    target: Floats
    tilt: Floats
    length: Floats
    """The length of each column of A, or 1 for a zero column."""
    tableau: Floats
    """Basic variable i is tableau[D, i] plus the sum of tableau[j, i] times non-basic variable j."""
    basic: Ints
    nonbasic: Ints
    price: Floats
    """A residual's lies in [-1, 1]. That of an x is positive at its upper bound, negative at its lower."""
    side: Floats
    """The bound at which a non-basic x rests, as +1 or -1."""
    values: Floats
    """Of the basic variables."""
    point: Floats
    """x, unscaled."""


@inner
def restart(lp: Simplex) -> None:
    """Makes the residuals basic, which also clears the rounding error of earlier pivots."""
    width, rows = lp.columns.shape
    for i in range(rows):
        lp.basic[i] = width + i
        lp.tableau[width, i] = -lp.target[i]
        lp.price[width + i] = -1.0 if lp.target[i] > 0 else 1.0
    for j in range(width):
        slope = lp.tilt[j]
        for i in range(rows):
            lp.tableau[j, i] = lp.columns[j, i] / lp.length[j]
            slope += lp.columns[j, i] * lp.price[width + i]
        lp.nonbasic[j] = j
        lp.price[j] = -slope / lp.length[j]
        lp.side[j] = 1.0 if slope < 0 else -1.0


@inner
def _evaluate(lp: Simplex, lower: Ints, upper: Ints) -> float:
    """Fills `values` and `point` for the present basis, and returns its dual objective."""
    width, rows = lp.columns.shape
    tableau, values, total = lp.tableau, lp.values, 0.0
    for i in range(rows):
        values[i] = tableau[width, i]
    for j in range(width):
        d = lp.nonbasic[j]
        if d < width:
            if lp.price[d] != 0:
                lp.side[d] = math.copysign(1.0, lp.price[d])
            lp.point[d] = upper[d] if lp.side[d] > 0 else lower[d]
            scaled = lp.point[d] * lp.length[d]
            if scaled != 0:
                total += lp.tilt[d] * lp.point[d]
                for i in range(rows):
                    values[i] += tableau[j, i] * scaled
    for i in range(rows):
        v = lp.basic[i]
        if v < width:
            lp.point[v] = values[i] / lp.length[v]
            total += lp.tilt[v] * lp.point[v]
        else:
            total += lp.price[v] * values[i]
    return total


@inner
def _most_violated(lp: Simplex, lower: Ints, upper: Ints) -> tuple[int, float]:
    """The row of the basic variable that lies furthest from where it must, and by how much it is above."""
    width, rows = lp.columns.shape
    row, worst = 0, 0.0
    for i in range(rows):
        v, value = lp.basic[i], lp.values[i]
        if v >= width:
            excess = value if value * lp.price[v] < 0 else 0.0
        elif lp.point[v] > upper[v]:
            excess = value - upper[v] * lp.length[v]
        else:
            excess = value - lower[v] * lp.length[v] if lp.point[v] < lower[v] else 0.0
        if abs(excess) > abs(worst):
            row, worst = i, excess
    return row, worst


@inner
def _ratio_test(lp: Simplex, lower: Ints, upper: Ints, row: int, excess: float) -> tuple[int, float]:
    """The entering column and the dual step; column -1 if the row's residual just changes sign.

    An x whose whole range doesn't use up the excess moves to its other bound and is passed over.
    """
    width = len(lp.nonbasic)
    direction, left = math.copysign(1.0, excess), abs(excess)
    while True:
        column, step = -1, 2.0 if lp.basic[row] >= width else math.inf
        for j in range(width):
            v, rate = lp.nonbasic[j], -direction * lp.tableau[j, row]
            if abs(rate) < _SMALLEST_PIVOT:
                continue
            if v >= width:
                room = (math.copysign(1.0, rate) - lp.price[v]) / rate
            elif lower[v] < upper[v] and rate * lp.side[v] < 0:
                room = -lp.price[v] / rate
            else:
                continue
            if room < step:
                column, step = j, room
        v = lp.nonbasic[column]
        if column >= 0 and v < width:
            left -= abs(lp.tableau[column, row]) * (upper[v] - lower[v]) * lp.length[v]
            if left > 0:
                lp.side[v] = -lp.side[v]
                continue
        return column, step if step > 0 else 0.0


@inner
def _exchange(lp: Simplex, row: int, column: int) -> None:
    tableau = lp.tableau
    inverse = 1.0 / tableau[column, row]
    for j in range(len(tableau)):
        factor = tableau[j, row] * inverse
        if j != column and factor != 0:
            for i in range(tableau.shape[1]):
                tableau[j, i] -= factor * tableau[column, i]
            tableau[j, row] = -factor
    for i in range(tableau.shape[1]):
        tableau[column, i] *= inverse
    tableau[column, row] = inverse
    lp.basic[row], lp.nonbasic[column] = lp.nonbasic[column], lp.basic[row]


@inner
def relax(lp: Simplex, lower: Ints, upper: Ints, cutoff: float, tolerance: float, most: int) -> int:
    """Pivots until optimal, above `cutoff` or at `most` pivots, and returns their number."""
    width, pivots = len(lp.nonbasic), 0
    while _evaluate(lp, lower, upper) <= cutoff and pivots < most:
        poll()
        row, excess = _most_violated(lp, lower, upper)
        if abs(excess) <= tolerance:
            break
        column, step = _ratio_test(lp, lower, upper, row, excess)
        if step == math.inf:
            break
        pivots += 1
        leaving, direction = lp.basic[row], math.copysign(1.0, excess)
        for j in range(width):
            lp.price[lp.nonbasic[j]] -= direction * step * lp.tableau[j, row]
        lp.price[leaving] += direction * step
        if leaving < width:
            lp.side[leaving] = direction
        if column >= 0:
            v = lp.nonbasic[column]
            lp.price[v] = 0.0 if v < width else math.copysign(1.0, lp.price[v])
            _exchange(lp, row, column)
    return pivots


@inner
def proven_bound(lp: Simplex, lower: Ints, upper: Ints) -> float:
    """A lower bound on the cost over the box, whatever state the simplex is in. It overwrites `values`.

    For any u in [-1, 1]^M the cost is at least u.(A x - t) + c.x, which is least at a corner. Each
    term passes through at most M + D + 3 roundings, and twice their worst effect is taken off.
    """
    width, rows = lp.columns.shape
    u, total, size = lp.values, 0.0, 0.0
    for i in range(rows):
        price = lp.price[width + i]
        u[i] = price if abs(price) <= 1 else math.copysign(1.0, price)
        total -= u[i] * lp.target[i]
        size += abs(lp.target[i])
    for d in range(width):
        if lower[d] != 0 or upper[d] != 0:
            slope, weight = lp.tilt[d], abs(lp.tilt[d])
            for i in range(rows):
                slope += u[i] * lp.columns[d, i]
                weight += abs(lp.columns[d, i])
            total += slope * (lower[d] if slope > 0 else upper[d])
            size += weight * (upper[d] if upper[d] > -lower[d] else -lower[d])
    return total - size * (rows + width + 3) * 2.0**-52
