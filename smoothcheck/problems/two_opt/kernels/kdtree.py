"""A balanced k-d tree over the points of `metrics.sketch`. Clusters and duplicates cannot unbalance it.

Points are renumbered in the tree's order. Node 1 is the root, node k has children 2k and 2k + 1,
and the second half of the nodes are leaves. Searches start at a point's own leaf and climb.
Distances are compared as keys: their squares in l2.
"""

import math
from typing import NamedTuple

import numpy as np

from smoothcheck.core.jit import inlined, inner, poll
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.two_opt.kernels.metrics import MATRIX, is_euclidean, sketch

_LEAF_SIZE = 16


class Tree(NamedTuple):
    xy: Floats
    """The sketch, one row an axis."""
    names: Ints
    """The caller's index of each point."""
    leaf: Ints
    """The leaf that holds each point."""
    span: Ints
    """For each node, its first point and the one after its last."""
    box: Floats
    """For each node, the least x, least y, greatest x and greatest y of its points."""
    euclidean: bool
    slack: float
    exact_keys: bool
    """The points lie on a grid so coarse that no key is rounded, as whole coordinates mostly do."""


@inner
def build(data: Floats, metric: int) -> Tree:
    n, leaves = len(data), 1
    while leaves * _LEAF_SIZE < n:
        leaves *= 2
    xy, names, leaf = np.empty((2, n)), np.empty(n, np.int64), np.empty(n, np.int64)
    span, box = np.empty((2 * leaves, 2), np.int64), np.empty((2 * leaves, 4))
    for k in range(n):
        names[k] = k
    _, slack = sketch(data, metric, names, xy[0], xy[1])
    exact_keys = metric != MATRIX and _on_coarse_grid(data, xy)
    span[1, 0], span[1, 1] = 0, n
    for node in range(1, 2 * leaves):
        poll()
        start, stop = span[node, 0], span[node, 1]
        for axis in range(2):
            low, high = math.inf, -math.inf
            for k in range(np.uint64(start), np.uint64(stop)):
                low, high = min(low, xy[axis, k]), max(high, xy[axis, k])
            box[node, axis], box[node, axis + 2] = low, high
        if node >= leaves:
            for k in range(start, stop):
                leaf[k] = node
        else:
            middle = (start + stop) >> 1
            taller = box[node, 3] - box[node, 1] > box[node, 2] - box[node, 0]
            _select(xy, names, 1 if taller else 0, start, middle, stop)
            span[2 * node, 0], span[2 * node, 1] = start, middle
            span[2 * node + 1, 0], span[2 * node + 1, 1] = middle, stop
    return Tree(xy, names, leaf, span, box, is_euclidean(metric), slack, exact_keys)


@inner
def _on_coarse_grid(points: Floats, xy: Floats) -> bool:
    for k in range(len(points)):
        for axis in range(2):
            steps = xy[axis, k] * 2.0**25
            if steps != np.floor(steps) or (steps == 0) != (points[k, axis] == 0):
                return False
    return True


@inner
def _select(xy: Floats, names: Ints, axis: int, start: int, middle: int, stop: int) -> None:
    """Quickselect: afterwards no point before `middle` lies beyond one from `middle` on."""
    state = stop
    while stop - start > 1:
        state = (state * 1103515245 + 12345) & 0x7FFFFFFF  # Scattered pivots: sorted input is common.
        pivot = xy[axis, start + (state * (stop - start) >> 31)]
        cut = _partition(xy, names, axis, start, stop, pivot)
        if cut == start:
            cut = _partition(xy, names, axis, start, stop, np.nextafter(pivot, 2.0))
            if cut >= middle:
                return
        if cut == middle:
            return
        start, stop = (cut, stop) if cut < middle else (start, cut)


@inner
def _partition(xy: Floats, names: Ints, axis: int, start: int, stop: int, pivot: float) -> int:
    """Moves the points below the pivot to the front, without a branch, and returns where they end."""
    cut = np.uint64(start)
    for k in range(np.uint64(start), np.uint64(stop)):
        below = xy[axis, k] < pivot
        xy[0, k], xy[0, cut] = xy[0, cut], xy[0, k]
        xy[1, k], xy[1, cut] = xy[1, cut], xy[1, k]
        names[k], names[cut] = names[cut], names[k]
        cut += np.uint64(below)
    return int(np.int64(cut))


@inner
def key(dx: float, dy: float, euclidean: bool) -> float:
    return dx * dx + dy * dy if euclidean else abs(dx) + abs(dy)


@inner
def _key_to_box(box: Floats, node: int, x: float, y: float, euclidean: bool) -> float:
    """At most the key of each point in the node, even after rounding, which is monotone."""
    at = np.uint64(node)
    return key(min(max(x, box[at, 0]), box[at, 2]) - x, min(max(y, box[at, 1]), box[at, 3]) - y, euclidean)


@inner
def _skip(node: int, top: int) -> tuple[int, int]:
    """The next node of a search that is done with `node`, and the root of the subtree that it lies in.

    After the subtree under `top` comes the sibling of its parent. The search ends at node 0.
    """
    while node != top and node & 1:
        node >>= 1
    if node != top:
        return node + 1, top
    return top >> 1 ^ 1, top >> 1 ^ 1


@inner
def within(tree: Tree, point: int, reach: float, found: Ints) -> int:
    """Writes the points whose key from `point` is at most `reach` to `found`, and returns their number."""
    xy, span, box, euclidean = tree.xy, tree.span, tree.box, tree.euclidean
    x, y, count = xy[0, point], xy[1, point], 0
    node = tree.leaf[point]
    top = node
    while node:
        if _key_to_box(box, node, x, y, euclidean) <= reach:
            if 2 * node < len(box):
                node *= 2
                continue
            for k in range(np.uint64(span[node, 0]), np.uint64(span[node, 1])):
                found[np.uint64(count)] = k
                count += key(xy[0, k] - x, xy[1, k] - y, euclidean) <= reach
        node, top = (node ^ 1, node ^ 1) if node == tree.leaf[point] else _skip(node, top)
    return count


@inner
def nearest_neighbour_order(tree: Tree, order: Ints) -> None:
    """From the caller's point 0, goes on to the nearest unvisited point; on a tie, the lowest name."""
    _visit(
        tree, order, np.empty(len(order), np.int64), np.empty(len(tree.box), np.int64), np.empty(64, np.int64)
    )


@inlined
def _visit(tree: Tree, order: Ints, unvisited: Ints, lowest: Ints, stack: Ints) -> None:
    """`unvisited` holds each point's name, or n after its visit, and `lowest` the least in each node."""
    n, nodes, point = len(order), len(lowest), 0
    for k in range(n):
        unvisited[k] = tree.names[k]
        if tree.names[k] == 0:
            point = k
    for node in range(nodes - 1, 0, -1):
        lowest[node] = _lowest_name(tree.span, unvisited, lowest, node)
    for k in range(n):
        poll()
        order[k], unvisited[point] = point, n
        node = tree.leaf[point]
        while node and lowest[node] == tree.names[point]:
            lowest[node] = _lowest_name(tree.span, unvisited, lowest, node)
            node >>= 1
        point = _nearest(tree, point, unvisited, lowest, stack)


@inner
def _lowest_name(span: Ints, unvisited: Ints, lowest: Ints, node: int) -> int:
    if 2 * node < len(lowest):
        return min(lowest[2 * node], lowest[2 * node + 1])
    name = len(unvisited)
    for k in range(np.uint64(span[node, 0]), np.uint64(span[node, 1])):
        name = min(name, unvisited[k])
    return name


@inner
def _nearest(tree: Tree, point: int, unvisited: Ints, lowest: Ints, stack: Ints) -> int:
    """The unvisited point with the least (key, name). Pruning by name too keeps duplicates cheap."""
    xy, span, box, euclidean = tree.xy, tree.span, tree.box, tree.euclidean
    x, y, n = xy[0, point], xy[1, point], len(unvisited)
    nearest, least, name = point, math.inf, n
    climbed = stack[0] = tree.leaf[point]
    height = 1
    while height or climbed > 1:
        if height:
            height -= 1
            node = stack[height]
        else:
            node, climbed = climbed ^ 1, climbed >> 1
        bound = _key_to_box(box, node, x, y, euclidean)
        if bound > least or lowest[node] >= (name if bound == least else n):
            continue
        if 2 * node < len(box):
            left = _key_to_box(box, 2 * node, x, y, euclidean)
            right = _key_to_box(box, 2 * node + 1, x, y, euclidean)
            nearer = 2 * node + (right < left if right != left else lowest[2 * node + 1] == lowest[node])
            stack[height], stack[height + 1] = nearer ^ 1, nearer
            height += 2
            continue
        for k in range(np.uint64(span[node, 0]), np.uint64(span[node, 1])):
            away = key(xy[0, k] - x, xy[1, k] - y, euclidean) + (0.0 if unvisited[k] < n else math.inf)
            closer = (away < least) | ((away == least) & (unvisited[k] < name))
            if closer:
                nearest, least, name = int(np.int64(k)), away, unvisited[k]
    return nearest
