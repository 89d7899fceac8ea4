"""The primal simplex method in floats: one pivoting core for the four textbook rules.

The kernels only propose a basis. `proof` or `exact` decides whether it is right.
"""

import math
from typing import NamedTuple

from smoothcheck.core.jit import kernel, leaf, poll
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.lp.kernels.algebra import (
    CAPPED,
    FEASIBLE,
    OPTIMAL,
    PIVOT,
    UNBOUNDED,
    combine,
    dot,
    exchange,
    floats,
    indices,
    norm,
    products,
    row_weights,
)
from smoothcheck.problems.lp.types import PINNED, RULES

SHADOW, DANTZIG, BLAND, STEEPEST = (RULES.index(rule) for rule in ("shadow", "dantzig", "bland", "steepest"))
NEAREST = len(RULES)
"""Not a rule for optimising: it frees each variable in turn and slides to the nearest row."""

_FLAT = 1e-11  # A smaller cosine between c and an edge is taken for rounding.
_BATCH = 32  # Rows that are read together, and stay in the cache for their second product.
_FAR = 1e308
_TIE = 1e-10  # Scores this close are equal.


class Rows(NamedTuple):
    """What the ratio test keeps for each row."""

    weight: Floats
    """1 / norm."""
    clear_until: Floats
    """The row cannot be met before the path has grown this long. Infinite for a row of the basis."""
    ahead: Ints
    """The rows that the present edge approaches; `step` and `rate` go with them."""
    step: Floats
    rate: Floats
    batch: Ints
    """The rows being read; `heights` and `speeds` are their products with the vertex and the edge."""
    heights: Floats
    speeds: Floats


@leaf
def _leaving(rule: int, c: Floats, u: Floats, scales: Floats, basis: Ints, edges: Floats) -> int:
    """The position that the rule gives up; -1 at an optimum."""
    best, best_score, flat = -1, 0.0, _FLAT * norm(c)
    for k in range(len(basis)):
        gain = -dot(edges, k, c)
        if basis[k] == PINNED:
            if abs(gain) > flat * norm(edges[k]):
                return k
        elif gain > 0:
            score = gain if rule == DANTZIG else 0.0
            if rule == SHADOW:
                score = -dot(edges, k, u) / gain
            elif rule == STEEPEST:
                for j in range(len(c)):
                    score += (edges[k, j] * scales[j]) * (edges[k, j] * scales[j])
                score = gain / math.sqrt(score)
            # On a cube, the shadow rule's scores differ only in their last digits.
            band = 0.0 if rule == SHADOW else _TIE * score
            tied = score >= best_score - band and basis[k] < basis[best]
            if (best < 0 or tied or score > best_score + band) and gain > flat * norm(edges[k]):
                best, best_score = k, score
    return best


@leaf
def _first_met(
    A: Floats, b: Floats, x: Floats, edge: Floats, path: float, both_ways: bool, rows: Rows
) -> int:
    """Lists in `rows.ahead` the rows that tie for being met first along a unit edge, and counts them.

    A row at distance s cannot be met until the path has grown by s, so most rows are never read.
    """
    weights, clear_until, ahead, step, rate, batch, heights, speeds = rows
    reach, count, scanned, margin = math.inf, 0, 0, FEASIBLE * norm(x)
    while scanned < len(b):
        horizon, size = (path + reach) * (1 + PIVOT) + margin, 0
        horizon = horizon if horizon < _FAR else _FAR
        while scanned < len(b) and size < len(batch):
            batch[size] = scanned
            size += clear_until[scanned] <= horizon
            scanned += 1
        products(A, batch, size, x, heights)
        products(A, batch, size, edge, speeds)
        for m in range(size):
            i = batch[m]
            distance, speed = (b[i] - heights[m]) * weights[i], speeds[m] * weights[i]
            if both_ways:
                distance, speed = abs(distance), abs(speed)
            distance = distance if distance > 0 else 0.0
            clear_until[i] = path + distance
            if (distance <= reach * speed) & (speed > PIVOT):
                ahead[count], step[count], rate[count] = i, distance / speed, speed / weights[i]
                count += 1
                furthest = (distance * (1 + FEASIBLE) + margin) / speed
                reach = furthest if furthest < reach else reach
    tied = 0
    for m in range(count):
        if step[m] <= reach:
            ahead[tied], rate[tied] = ahead[m], rate[m]
            tied += 1
    return tied


@leaf
def _break_tie(A: Floats, nudge: Floats, drift: Floats, goal: int, tied: int, rows: Rows) -> int:
    """The tied row that comes first when b moves by an infinitesimal `nudge`, and x by `drift`."""
    best, least = rows.ahead[0], math.inf
    for m in range(tied):
        row = rows.ahead[m]
        if row == goal:
            return row
        step = (nudge[row] - dot(A, row, drift)) / rows.rate[m]
        if step < least:
            best, least = row, step
    return best


@leaf
def _solve(values: Floats, basis: Ints, edges: Floats, sides: Floats, out: Floats) -> None:
    """The point at which each basis row takes its entry of `values`."""
    for k in range(len(basis)):
        sides[k] = 0.0 if basis[k] == PINNED else values[basis[k]]
    combine(sides, edges, out)


@leaf
def _advance(x: Floats, before: Floats) -> float:
    """The distance from `before` to x, which then takes its place."""
    total = 0.0
    for j in range(len(x)):
        total += (x[j] - before[j]) * (x[j] - before[j])
        before[j] = x[j]
    return math.sqrt(total)


@kernel
def walk(
    A: Floats,
    b: Floats,
    c: Floats,
    u: Floats,
    nudge: Floats,
    scales: Floats,
    rule: int,
    goal: int,
    limit: int,
    basis: Ints,
    edges: Floats,
    x: Floats,
    trail: Floats,
) -> tuple[int, int, int]:
    """Makes up to `limit` pivots from a feasible basis, in place, and leaves the vertex in x.

    Returns how it ended, the position of the endless edge if there is one, and the number of pivots.
    `u` is the shadow rule's first objective, `scales` undoes column scaling for the steepest edge,
    row `goal` wins every tie, and `trail` receives the first vertices.
    """
    n, d = A.shape
    rows = Rows(
        row_weights(A),
        floats(n),
        indices(n),
        floats(n),
        floats(n),
        indices(_BATCH),
        floats(_BATCH),
        floats(_BATCH),
    )
    every, before, edge, rates, drift = indices(d), floats(d), floats(d), floats(d), floats(d)
    for row in basis:
        if row != PINNED:
            rows.clear_until[row] = math.inf
    path, steps = 0.0, 0
    while True:
        poll()
        _solve(b, basis, edges, rates, x)
        path += _advance(x, before)
        for j in range(d if steps < len(trail) else 0):
            trail[steps, j] = x[j]
        k = steps if rule == NEAREST else _leaving(rule, c, u, scales, basis, edges)
        if k < 0 or k == d:
            return OPTIMAL, -1, steps
        if steps == limit:
            return CAPPED, -1, steps
        scale = math.copysign(1 / norm(edges[k]), dot(edges, k, c))
        for j in range(d):
            edge[j] = edges[k, j] * scale
        tied = _first_met(A, b, x, edge, path, rule == NEAREST, rows)
        if tied:
            if tied > 1 and rule != NEAREST:
                _solve(nudge, basis, edges, rates, drift)
            row = _break_tie(A, nudge, drift, goal, tied, rows)
            products(edges, every, d, A[row], rates)
            exchange(edges, rates, k, edge)
            if basis[k] != PINNED:
                rows.clear_until[basis[k]] = 0.0
            basis[k], rows.clear_until[row] = row, math.inf
        elif rule != NEAREST:
            return UNBOUNDED, k, steps
        steps += 1


@kernel(_nrt=False)
def draw_objective_and_nudge(
    A: Floats, sizes: Floats, draws: Floats, basis: Ints, u: Floats, nudge: Floats
) -> None:
    """A random objective u for which the basis is optimal, and a random move of the other rows."""
    for i in range(len(nudge)):
        nudge[i] = draws[1, i] * sizes[i]
    for j in range(len(u)):
        u[j] = 0.0
    for row in basis:
        if row != PINNED:
            nudge[row] = 0.0
            for j in range(len(u)):
                u[j] += draws[0, row] / sizes[row] * A[row, j]


@kernel(_nrt=False)
def relax(A: Floats, b: Floats, sizes: Floats, basis: Ints, x: Floats, lifted: Floats, sides: Floats) -> int:
    """Writes Phase I's program, and returns the most violated row; or -1 at once if x is feasible.

    `lifted` starts as zeros. Its last column relaxes the rows outside the basis by t; its last row is t >= 0.
    """
    n, d = A.shape
    first, worst = -1, FEASIBLE * norm(x)
    for i in range(n):
        excess = (dot(A, i, x) - b[i]) / sizes[i]
        if excess > worst * (1 + _TIE):
            first, worst = i, excess
    for row in basis:
        if row == first:  # The basis is too ill-conditioned to tell.
            return -1
    if first >= 0:
        for i in range(n):
            for j in range(d):
                lifted[i, j] = A[i, j]
            lifted[i, d], sides[i] = -sizes[i], b[i]
        for row in basis:
            if row != PINNED:
                lifted[row, d] = 0.0
        lifted[n, d], sides[n] = -1.0, 0.0
    return first
