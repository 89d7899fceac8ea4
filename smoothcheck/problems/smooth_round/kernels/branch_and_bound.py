"""Branch and bound for the best two grid points of a truncated program.

Points are compared in 64-bit integers and nodes are cut only by a proven bound, so the result is
exact. The search settles the support first, largest coefficient first, and then the values.
"""

import math
from typing import NamedTuple

from smoothcheck.core.jit import inner, kernel, poll
from smoothcheck.core.types import Ints
from smoothcheck.problems.smooth_round.kernels.relaxation import Simplex, proven_bound, relax, restart

NO_POINT = 2**62
"""The cost in `costs` until a point is found."""
_PIVOTS_BETWEEN_RESTARTS = 2000


class Grid(NamedTuple):
    columns: Ints
    """The matrix, transposed."""
    target: Ints
    tilt: Ints
    low: Ints
    high: Ints
    s: int
    residuals: Ints


class Node(NamedTuple):
    """A box of H. The support has s places, and an entry is `placed` once it has taken one.

    An entry is open while it may be non-zero and is not placed.
    """

    lower: Ints
    upper: Ints
    placed: Ints
    floor: Ints
    """`lower` and `upper` as the relaxation sees them: with every place taken, open entries are zero."""
    ceiling: Ints


Change = tuple[int, int, int, int, int]
"""Depth, entry, and its lower, upper and placed."""


@inner
def _fill_residuals(grid: Grid, H: Ints) -> int:
    """Fills `residuals` for H, and returns the tilt's part of its cost."""
    residuals, tilted = grid.residuals, 0
    for i in range(len(residuals)):
        residuals[i] = -grid.target[i]
    for d in range(len(H)):
        if H[d] != 0:
            tilted += grid.tilt[d] * H[d]
            for i in range(len(residuals)):
                residuals[i] += grid.columns[d, i] * H[d]
    return tilted


@inner
def _cost_with(grid: Grid, d: int, value: int) -> int:
    """The rest of the cost, once `value` is added to entry d of the point that `residuals` are for."""
    cost = grid.tilt[d] * value
    for i in range(len(grid.residuals)):
        cost += abs(grid.residuals[i] + grid.columns[d, i] * value)
    return cost


@inner
def _offer(H: Ints, cost: int, points: Ints, costs: Ints) -> None:
    """Keeps a feasible H if it is among the best so far, and is not there already."""
    last, is_new = len(costs) - 1, False
    for d in range(len(H)):
        is_new |= H[d] != points[0, d]
    if cost < costs[0]:
        for d in range(len(H)):
            points[last, d] = points[0, d]
            points[0, d] = H[d]
        costs[last] = costs[0]
        costs[0] = cost
    elif cost < costs[last] and is_new:
        for d in range(len(H)):
            points[last, d] = H[d]
        costs[last] = cost


@inner
def _try_point(grid: Grid, H: Ints, points: Ints, costs: Ints) -> None:
    cost = _fill_residuals(grid, H)
    for residual in grid.residuals:
        cost += abs(residual)
    _offer(H, cost, points, costs)


@inner
def _scan_last_place(grid: Grid, node: Node, H: Ints, points: Ints, costs: Ints) -> None:
    """Tries each open entry in the last place. The cost is convex in it, so bisection finds its best."""
    for d in range(len(H)):
        H[d] = node.lower[d] * node.placed[d]
    _try_point(grid, H, points, costs)
    tilted = _fill_residuals(grid, H)
    for d in range(len(H)):
        if node.placed[d] or node.lower[d] == node.upper[d]:
            continue
        best, last = grid.low[d], grid.high[d]
        while best < last:
            middle = (best + last) >> 1
            if _cost_with(grid, d, middle) <= _cost_with(grid, d, middle + 1):
                last = middle
            else:
                best = middle + 1
        for value in range(best - 1, best + 2):
            if grid.low[d] <= value <= grid.high[d]:
                cost = tilted + _cost_with(grid, d, value)
                if cost < costs[len(costs) - 1]:
                    H[d] = value
                    _offer(H, cost, points, costs)
        H[d] = 0


@inner
def _narrow(node: Node, s: int) -> tuple[int, int]:
    """Fills `floor` and `ceiling`. Returns the numbers of free places and of open entries."""
    places, wanted = s, 0
    for d in range(len(node.lower)):
        places -= node.placed[d]
    for d in range(len(node.lower)):
        shut = places == 0 and not node.placed[d]
        node.floor[d] = 0 if shut else node.lower[d]
        node.ceiling[d] = 0 if shut else node.upper[d]
        wanted += not node.placed[d] and (node.floor[d] != 0 or node.ceiling[d] != 0)
    return places, wanted


@inner
def _placed_choices(node: Node) -> tuple[float, int]:
    """In how many ways the placed entries can be set, and one that has a choice."""
    ways, loose = 1.0, -1
    for d in range(len(node.lower)):
        if node.placed[d] and node.lower[d] < node.upper[d]:
            ways, loose = ways * (node.upper[d] - node.lower[d] + 1), d
    return ways, loose


@inner
def _branch_on_support(
    grid: Grid, node: Node, lp: Simplex, crowded: bool, depth: int, pending: list[Change]
) -> bool:
    """Splits on whether the largest open entry is zero. False if the support needs no more splits."""
    d, largest = -1, -1.0
    for j in range(len(grid.low)):
        has_hole = grid.low[j] > 0 or grid.high[j] < 0
        if (crowded or has_hole) and not node.placed[j] and node.floor[j] < node.ceiling[j]:
            size = abs(lp.point[j]) * lp.length[j]
            if d < 0 or size > largest:
                d, largest = j, size
    if d < 0:
        return False
    low, high = grid.low[d], grid.high[d]
    if abs(lp.point[d]) >= 1:
        pending.append((depth, d, 0, 0, 0))
        pending.append((depth, d, low, high, 1))
        return True
    # The relaxation hardly wants this entry. If it could take a place and stay zero, the search
    # would meet a sparse optimum once for every way to pad its support.
    if low < 0:
        pending.append((depth, d, low, high if high < 0 else -1, 1))
    if high > 0:
        pending.append((depth, d, low if low > 0 else 1, high, 1))
    pending.append((depth, d, 0, 0, 0))
    return True


@inner
def _branch_on_value(node: Node, lp: Simplex, H: Ints, depth: int, pending: list[Change]) -> None:
    """Rounds the relaxation into H, and splits the range of the entry that this moves most."""
    d, largest = -1, -1.0
    for j in range(len(H)):
        x, low, high = lp.point[j], node.floor[j], node.ceiling[j]
        H[j] = high if x >= high else math.floor(x + 0.5) if x > low else low
        moved = (abs(x - H[j]) + 1e-3) * lp.length[j]
        if low < high and (d < 0 or moved > largest):
            d, largest = j, moved
    if d < 0:
        return
    low, high, placed = node.lower[d], node.upper[d], node.placed[d]
    if H[d] == high or (H[d] > low and lp.point[d] < H[d]):
        pending.append((depth, d, low, H[d] - 1, placed))
        pending.append((depth, d, H[d], high, placed))
    else:
        pending.append((depth, d, H[d] + 1, high, placed))
        pending.append((depth, d, low, H[d], placed))


@inner
def _move_to(node: Node, change: Change, trail: list[Change]) -> None:
    """Undoes the changes from this depth down, and makes the new one."""
    depth, d, lower, upper, placed = change
    while len(trail) > depth:
        _, j, node.lower[j], node.upper[j], node.placed[j] = trail.pop()
    trail.append((depth, d, node.lower[d], node.upper[d], node.placed[d]))
    node.lower[d], node.upper[d], node.placed[d] = lower, upper, placed


@kernel
def branch_and_bound(
    grid: Grid, node: Node, lp: Simplex, known: Ints, points: Ints, costs: Ints, tolerance: float, most: int
) -> tuple[int, bool]:
    """Fills `points` and `costs` with the best one or two. Returns the steps, and whether they sufficed."""
    width, rows = grid.columns.shape
    for i in range(len(known)):
        _try_point(grid, known[i], points, costs)
    H = known[0]
    pending = [(0, 0, node.lower[0], node.upper[0], 0)]
    trail = [pending[0]]
    steps, stale_at, patience = 0, 0, 20 * (rows + width)
    while len(pending) > 0 and steps < most:
        poll()
        change = pending.pop()
        _move_to(node, change, trail)
        depth, steps = change[0] + 1, steps + 1
        places, wanted = _narrow(node, grid.s)
        ways, d = _placed_choices(node)
        if places == 1 < wanted and ways <= wanted:  # A scan for each way beats a relaxation for each entry.
            if d < 0:
                _scan_last_place(grid, node, H, points, costs)
            else:
                pending.append((depth, d, node.lower[d] + 1, node.upper[d], 1))
                pending.append((depth, d, node.lower[d], node.lower[d], 1))
            continue
        if steps >= stale_at:
            restart(lp)
            stale_at = steps + _PIVOTS_BETWEEN_RESTARTS + patience
        cutoff, allowed = costs[len(costs) - 1], patience if patience < most - steps else most - steps
        steps += relax(lp, node.floor, node.ceiling, cutoff + 1e-9 * abs(cutoff), tolerance, allowed)
        bound = proven_bound(lp, node.floor, node.ceiling)
        if abs(bound) < NO_POINT and math.ceil(bound) >= cutoff:
            continue
        if not _branch_on_support(grid, node, lp, wanted > places, depth, pending):
            _branch_on_value(node, lp, H, depth, pending)
            _try_point(grid, H, points, costs)
    return steps, len(pending) == 0
