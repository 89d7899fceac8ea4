"""The rules `first` and `best`: scans over all pairs of edges.

The sketch is kept in tour order, one array an axis, so that a row of candidates is a vector loop.
Edge k joins positions k and k + 1, and position n repeats position 0, which never moves.
"""

import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from smoothcheck.core.jit import inner, kernel, poll
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.two_opt.kernels.metrics import ZERO, is_euclidean, norm, sketch
from smoothcheck.problems.two_opt.kernels.signs import NO_SWAP, Swap, gains_more

_BLOCK = 64
"""The pairs that are tested at once, one for each bit of a mask."""
_STRETCH = 4 * _BLOCK
"""The pairs that are passed over at once when none of them may gain."""
_LANES = 8
"""Blocks are rounded up to a multiple of this, so that no scalar remainder loop runs."""
_POLL_MASK = 255
"""A scan returns to its caller at each row whose number has none of these bits."""
_X, _Y, _EDGE = range(3)


@inner
def _lay_out(data: Floats, metric: int, tour: Ints) -> tuple[Floats, float, float]:
    """The rows x, y and edge length, padded with edges that no swap can want; the scale; the slack."""
    n = len(tour)
    path = np.empty((3, n + _LANES + 1))
    scale, slack = sketch(data, metric, tour, path[_X], path[_Y])
    for k in range(n, n + _LANES + 1):
        path[_X, k], path[_Y, k], path[_EDGE, k] = path[_X, 0], path[_Y, 0], -math.inf
    for k in range(n):
        path[_EDGE, k] = _between(path, k, k + 1, is_euclidean(metric))
    return path, scale, slack


@inner
def _between(path: Floats, i: int, j: int, euclidean: bool) -> float:
    return norm(path[_X, i] - path[_X, j], path[_Y, i] - path[_Y, j], euclidean)


@inner
def _gain(path: Floats, i: int, j: int, euclidean: bool) -> float:
    added = _between(path, i, j, euclidean) + _between(path, i + 1, j + 1, euclidean)
    return path[_EDGE, i] + path[_EDGE, j] - added


@inner
def _next_candidate(path: Floats, n: int, i: int, j: int, floor: float, euclidean: bool) -> tuple[int, int]:
    """The next pair from (i, j) on that may gain more than `floor`. At the end, i is n.

    Every 256 rows it returns a pair whatever that gains, so that the caller can look for Ctrl-C.
    """
    while i < n - 2:
        while j < n:
            left = (n - j + _LANES - 1) & -_LANES
            # Most of a long row has no candidate, and counting is quicker than marking.
            if left > 2 * _BLOCK:
                hits = 0
                for lane in range(min(left, _STRETCH)):
                    hits += _may_gain(path, i, j + lane, floor, euclidean)
                if not hits:
                    j += _STRETCH
                    continue
            hits = 0
            for lane in range(min(left, _BLOCK)):
                hits |= _may_gain(path, i, j + lane, floor, euclidean) << lane
            if hits:
                j += trailing_zeros(hits)  # type: ignore[call-arg]
                if i > 0 or j < n - 1:  # The first edge and the last share a point.
                    return i, j
            j += _BLOCK
        i, j = i + 1, i + 3
        if i & _POLL_MASK == 0 and i < n - 2:
            return i, j
    return n, n


@inner
def _may_gain(path: Floats, i: int, j: int, floor: float, euclidean: bool) -> bool:
    """Whether `_gain` is above the floor, up to rounding. Squaring twice is quicker than two roots."""
    at, after = np.uint64(j), np.uint64(j + 1)  # Unsigned, so that there is no test for negative indices.
    ax, ay = path[_X, i] - path[_X, at], path[_Y, i] - path[_Y, at]
    bx, by = path[_X, i + 1] - path[_X, after], path[_Y, i + 1] - path[_Y, after]
    limit = (path[_EDGE, i] - floor) + path[_EDGE, at]
    if not euclidean:
        return (abs(ax) + abs(ay)) + (abs(bx) + abs(by)) < limit
    a, b = ax * ax + ay * ay, bx * bx + by * by
    rest = limit * abs(limit) - (a + b)
    return 4 * a * b < rest * abs(rest)


@inner
def swap_at(tour: Ints, i: int, j: int) -> Swap:
    return tour[i], tour[i + 1], tour[j], tour[j + 1 if j + 1 < len(tour) else 0]


@inner
def record(log: Ints, step: int, swap: Swap) -> None:
    if step < len(log):
        log[step, 0], log[step, 1], log[step, 2], log[step, 3] = swap


@inner
def _reverse(path: Floats, tour: Ints, i: int, j: int, euclidean: bool) -> None:
    """Makes the swap of edges i and j, by reversing positions i + 1 to j."""
    for k in range((j - i) >> 1):
        low, high, edge = np.uint64(i + 1 + k), np.uint64(j - k), np.uint64(j - k - 1)
        tour[low], tour[high] = tour[high], tour[low]
        path[_X, low], path[_X, high] = path[_X, high], path[_X, low]
        path[_Y, low], path[_Y, high] = path[_Y, high], path[_Y, low]
        path[_EDGE, low], path[_EDGE, edge] = path[_EDGE, edge], path[_EDGE, low]
    path[_EDGE, i] = _between(path, i, i + 1, euclidean)
    path[_EDGE, j] = _between(path, j, j + 1, euclidean)


@kernel
def first(data: Floats, metric: int, tour: Ints, log: Ints) -> int:
    """Improves `tour` in place and returns the number of swaps. `log` gets as many as it has rows."""
    n, euclidean = len(tour), is_euclidean(metric)
    path, _, slack = _lay_out(data, metric, tour)
    steps, before = ZERO, -1
    while steps > before:
        before, i, j = steps, ZERO, 1
        while True:
            poll()
            i, j = _next_candidate(path, n, i, j + 1, -slack, euclidean)
            if i == n:
                break
            swap = swap_at(tour, i, j)
            if _gain(path, i, j, euclidean) > slack or gains_more(data, metric, swap, NO_SWAP):
                record(log, steps, swap)
                _reverse(path, tour, i, j, euclidean)
                steps += 1
    return steps


@kernel
def best_pair(data: Floats, metric: int, tour: Ints, floor: float) -> tuple[int, int]:
    """The first pair with the largest gain, if that is positive and may pass `floor`; otherwise 0, 0."""
    n, euclidean = len(tour), is_euclidean(metric)
    path, scale, slack = _lay_out(data, metric, tour)
    pair, leader, lead = (ZERO, ZERO), NO_SWAP, 0.0
    i, j = ZERO, 1
    while True:
        poll()
        i, j = _next_candidate(path, n, i, j + 1, max(floor * scale, lead) - slack, euclidean)
        if i == n:
            return pair
        swap, gain = swap_at(tour, i, j), _gain(path, i, j, euclidean)
        if gain > lead + slack or (gain > lead - slack and gains_more(data, metric, swap, leader)):
            pair, leader, lead = (i, j), swap, gain


@kernel
def best(data: Floats, metric: int, tour: Ints, log: Ints) -> int:
    """As `first`, but each swap is one with the largest gain."""
    steps = ZERO
    while True:
        i, j = best_pair(data, metric, tour, 0.0)
        if i == j:
            return steps
        record(log, steps, swap_at(tour, i, j))
        for k in range((j - i) >> 1):
            tour[i + 1 + k], tour[j - k] = tour[j - k], tour[i + 1 + k]
        steps += 1
