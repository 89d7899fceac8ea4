"""The rule `nearby`, and the nearest-neighbour start, on a k-d tree.

In an improving swap, some point gets a new edge that is shorter than the one that it loses. So it is
enough to look, from each point, at those closer than its neighbours in the tour (Bentley, "Fast
Algorithms for Geometric Traveling Salesman Problems"). A queue holds the points whose edges changed.
A reversal can also open swaps between untouched edges, so the search ends only after it has tried
every point in a row without a swap.
"""

from typing import NamedTuple

import numpy as np

from smoothcheck.core.jit import inlined, inner, kernel, poll
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.two_opt.kernels.kdtree import Tree, build, key, nearest_neighbour_order, within
from smoothcheck.problems.two_opt.kernels.metrics import MATRIX, ROUNDING, norm
from smoothcheck.problems.two_opt.kernels.signs import NO_SWAP, Swap, gains_more
from smoothcheck.problems.two_opt.kernels.sweeps import record

_UNDERFLOW = 1e-300
_KEPT = 12
"""The length of the list of near points that is kept for each point, with its count."""


class _Workspace(NamedTuple):
    """The search's working memory."""

    queue: Ints
    queued: Ints
    near: Ints
    """For each point, `_KEPT` places for a count and a list of points near it; then room for any list."""
    covered: Floats
    """The reach up to which a point's list is complete."""
    tries: Ints
    """The swaps to try from one point: twice the other point, plus 1 to look backward along the tour."""


@kernel
def search(data: Floats, metric: int, tour: Ints, log: Ints, construct: bool, improve: bool) -> int:
    """Replaces `tour` by the nearest-neighbour tour, improves it in place, or both. Counts the swaps."""
    n, tree = len(tour), build(data, metric)
    order, place = np.empty(n, np.int64), np.empty(n, np.int64)
    if construct:
        nearest_neighbour_order(tree, order)
    else:
        for point in range(n):
            place[tree.names[point]] = point
        for k in range(n):
            order[k] = place[tour[k]]
    for k in range(n):
        place[order[k]] = k
    steps = 0
    if improve and n > 3:
        near, tries = np.empty((_KEPT + 1) * (n + 1), np.int64), np.empty(2 * n + 1, np.int64)
        work = _Workspace(np.empty(n, np.int64), np.empty(n, np.int64), near, np.empty(n), tries)
        steps = _descend(data, metric, tree, order, place, log, work)
    for k in range(n):
        tour[k] = tree.names[order[k]]
    return steps


@inlined
def _descend(
    data: Floats, metric: int, tree: Tree, order: Ints, place: Ints, log: Ints, work: _Workspace
) -> int:
    n, queue, queued = len(order), work.queue, work.queued
    for point in range(n):
        queued[point], work.covered[point] = 0, -1.0
    steps = waiting = clean = turn = 0
    while clean < n:
        poll()
        if waiting:
            waiting -= 1
            point = queue[waiting]
            queued[point] = 0
        else:
            point, turn, clean = turn, turn + 1 if turn + 1 < n else 0, clean + 1
        swap = _improving_swap(data, metric, tree, order, place, work, point)
        if swap[0] != swap[1]:
            record(log, steps, _named(tree.names, swap))
            make_swap(order, place, swap)
            steps, clean = steps + 1, 0
            for end in swap:
                if not queued[end]:
                    queue[waiting], queued[end] = end, 1
                    waiting += 1
    return steps


@inner
def _improving_swap(
    data: Floats, metric: int, tree: Tree, order: Ints, place: Ints, work: _Workspace, u: int
) -> Swap:
    """The swap with the best sketched gain that gives `u` a shorter edge, or `NO_SWAP`."""
    xy, euclidean = tree.xy, tree.euclidean
    ahead, behind = beside(order, place, u, 1), beside(order, place, u, -1)
    reach_ahead, reach_behind = _reach(data, metric, tree, u, ahead), _reach(data, metric, tree, u, behind)
    leader, lead = NO_SWAP, -tree.slack
    start, stop = _surroundings(tree, work, u, max(reach_ahead, reach_behind))
    count = 0
    for k in range(np.uint64(start), np.uint64(stop)):  # Without a branch: few of these points count.
        x = work.near[k]
        away = key(xy[0, u] - xy[0, x], xy[1, u] - xy[1, x], euclidean)
        other = (x != u) & (x != ahead) & (x != behind)
        work.tries[count] = 2 * x
        count += other & (away <= reach_ahead)
        work.tries[count] = 2 * x + 1
        count += other & (away <= reach_behind)
    for k in range(count):
        x, backward = work.tries[k] >> 1, work.tries[k] & 1
        v, y = behind if backward else ahead, beside(order, place, x, 1 - 2 * backward)
        removed = _between(xy, u, v, euclidean) + _between(xy, x, y, euclidean)
        gain = removed - (_between(xy, u, x, euclidean) + _between(xy, v, y, euclidean))
        if gain > lead and (
            gain > tree.slack or gains_more(data, metric, _named(tree.names, (u, v, x, y)), NO_SWAP)
        ):
            leader, lead = (u, v, x, y), gain
    return leader


@inner
def _surroundings(tree: Tree, work: _Workspace, u: int, reach: float) -> tuple[int, int]:
    """A part of `work.near` that holds all points within reach of u. Short lists are kept for next time."""
    own = _KEPT * u
    if reach <= work.covered[u]:
        return own + 1, own + 1 + (work.near[own] if reach >= 0 else 0)
    spare = _KEPT * len(work.covered)
    count = within(tree, u, reach, work.near[spare:])
    if count < _KEPT:
        work.covered[u], work.near[own] = reach, count
        for k in range(_KEPT - 1):
            work.near[own + 1 + k] = work.near[spare + k]
    return spare, spare + count


@inner
def _reach(data: Floats, metric: int, tree: Tree, u: int, v: int) -> float:
    """No point that is truly closer to u than v is has a greater key. Negative if u and v coincide."""
    away = key(tree.xy[0, u] - tree.xy[0, v], tree.xy[1, u] - tree.xy[1, v], tree.euclidean)
    if tree.exact_keys:
        return away * (1 - ROUNDING) - _UNDERFLOW
    if away == 0 and metric != MATRIX:
        a, b = tree.names[u], tree.names[v]
        if data[a, 0] == data[b, 0] and data[a, 1] == data[b, 1]:
            return -1.0
    return away * (1 + 4 * ROUNDING) + _UNDERFLOW


@inner
def _between(xy: Floats, a: int, b: int, euclidean: bool) -> float:
    return norm(xy[0, a] - xy[0, b], xy[1, a] - xy[1, b], euclidean)


@inner
def _named(names: Ints, swap: Swap) -> Swap:
    return names[swap[0]], names[swap[1]], names[swap[2]], names[swap[3]]


@inner
def beside(order: Ints, place: Ints, point: int, side: int) -> int:
    """The next point in the tour for side 1, the previous one for side -1."""
    at = place[point] + side
    return order[0 if at == len(order) else at]


@inner
def make_swap(order: Ints, place: Ints, swap: Swap) -> None:
    """Reverses the shorter of the two paths between the swap's edges, which may run either way."""
    n, (u, v, x, y) = len(order), swap
    low, high = (place[v], place[x]) if beside(order, place, u, 1) == v else (place[u], place[y])
    length = high - low + 1 + (n if high < low else 0)
    if 2 * length > n:
        low, high, length = high + 1, low - 1, n - length
    left = length >> 1
    while left:
        low, high = 0 if low == n else low, n - 1 if high < 0 else high
        run = min(left, min(n - low, high + 1))  # As far as neither end wraps round.
        for k in range(run):
            front, back = np.uint64(low + k), np.uint64(high - k)
            a, b = order[front], order[back]
            order[front], order[back] = b, a
            place[np.uint64(a)], place[np.uint64(b)] = back, front
        low, high, left = low + run, high - run, left - run
