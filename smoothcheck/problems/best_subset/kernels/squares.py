"""Branch and bound for squared loss, on orthogonal factors so that conditioning is never squared.

A node has some columns chosen. It holds what is left of its candidates and of y once those are projected
out, as a staircase matrix: candidate j is zero from row `heights[j]` on. The candidates run from least to
most useful. Child j chooses candidate j and may use only those before it, so the part of y below row
`heights[j]` is out of its reach, and that is its bound (Furnival and Wilson's leaps and bounds).
"""

from typing import NamedTuple

import numpy as np

from smoothcheck.core.jit import inner, kernel, poll
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.best_subset.kernels.common import DEPENDENT, rank_by
from smoothcheck.problems.regression.kernels import VECTORISE, add
from smoothcheck.problems.regression.types import EPSILON

_NEGLIGIBLE = 1e-14
"""A norm below this, on scaled data, is only rounding error."""
SLACK = 1e-10
"""The share by which a subset must beat the incumbent, so that ties are not explored."""


class Tree(NamedTuple):
    """The path from the root to the present node. The first index of each array is the depth."""

    blocks: Floats
    """Row by row, y in column 0 and candidate j in column j + 1. Row 0 is the factor's row for the
    column chosen last; the node's own rows follow."""
    labels: Ints
    heights: Ints
    bounds: Floats
    """`bounds[depth, k]` is the squared norm of y from the node's row k on."""
    remaining: Ints
    """The number of children still to visit. They are visited from the last."""


@inner
def _triangulate(block: Floats, heights: Ints, count: int, rows: int, sums: Floats) -> None:
    """Householder reflections, column by column. A column in the span of earlier ones takes no new row."""
    top = 1
    for j in range(1, count + 1):
        poll()
        square = 0.0
        for i in range(top, rows + 1):
            square += block[i, j] ** 2
        if square > _NEGLIGIBLE**2:
            diagonal = -np.sqrt(square) if block[top, j] > 0 else np.sqrt(square)
            block[top, j] -= diagonal
            scale, later = 1 / (diagonal * block[top, j]), count - j
            along = 0.0
            for k in range(later):
                sums[k] = 0.0
            for i in range(top, rows + 1):
                add(sums, block[i, j], block[i, j + 1 :], later)
                along += block[i, j] * block[i, 0]
            for i in range(top, rows + 1):
                add(block[i, j + 1 :], scale * block[i, j], sums, later)
                block[i, 0] += scale * block[i, j] * along
            block[top, j] = diagonal
            top += 1
        for i in range(top, rows + 1):
            block[i, j] = 0.0
        heights[j - 1] = top - 1


@inner
def _correlate(block: Floats, count: int, rows: int, squares: Floats, products: Floats) -> None:
    """The squared norm of each candidate, and its product with y. Both are indexed as the block is."""
    for k in range(count + 1):
        squares[k] = products[k] = 0.0
    for i in range(1, rows + 1):
        row, target = block[i], block[i, 0]
        for k in range(count + 1):
            squares[k] += row[k] * row[k]
            products[k] += row[k] * target


@inner
def _usefulness(block: Floats, heights: Ints, count: int, spare: Floats, scores: Floats) -> None:
    """What the loss rises by without each candidate; if they are dependent, what it falls by with it."""
    if heights[0] == 1 and heights[count - 1] == count:
        for j in range(count):
            poll()
            # Row j of the triangle's inverse gives that coefficient and its variance.
            for k in range(j, count):
                spare[k] = 1.0 if k == j else 0.0
            coefficient = variance = 0.0
            for k in range(j, count):
                entry = spare[k] / block[k + 1, k + 1]
                add(spare[k + 1 :], -entry, block[k + 1, k + 2 :], count - k - 1)
                coefficient += entry * block[k + 1, 0]
                variance += entry * entry
            scores[j] = coefficient**2 / variance
    else:
        _correlate(block, count, heights[count - 1], spare, scores)
        for j in range(count):
            scores[j] = scores[j + 1] ** 2 / (spare[j + 1] + DEPENDENT**2)


@inner
def _sum_tails(block: Floats, bounds: Floats, rows: int) -> None:
    for i in range(rows, 0, -1):
        bounds[i - 1] = bounds[i] + block[i, 0] ** 2


@inner
def _reorder(block: Floats, labels: Ints, heights: Ints, count: int, work: Floats, order: Ints) -> None:
    """Puts the most useful candidates last, so that the children that lack them have high bounds."""
    rows, spare = heights[count - 1], work[0]
    _usefulness(block, heights, count, spare, work[1])
    rank_by(work[1], order, count)
    for i in range(1, rows + 1):
        for j in range(count):
            spare[j] = block[i, order[j] + 1]
        for j in range(count):
            block[i, j + 1] = spare[j]
    for j in range(count):
        order[j] = labels[order[j]]
    for j in range(count):
        labels[j] = order[j]
    _triangulate(block, heights, count, rows, spare)


@inner
def _choose(block: Floats, j: int, rows: int, child: Floats) -> int:
    """Rotates candidate j into the child's row 0, from the bottom up. Returns its true height."""
    width, carried = j + 2, child[0]
    height = rows
    while height > 1 and abs(block[height, j + 1]) < _NEGLIGIBLE / 8:
        for k in range(width):
            child[height - 1, k] = block[height, k]
        height -= 1
    for k in range(width):
        carried[k] = block[height, k]
    square = carried[j + 1] ** 2
    length = carried[j + 1]
    for i in range(height - 1, 0, -1):
        row, below = block[i], child[i]
        square += row[j + 1] ** 2
        longer = np.sqrt(square)
        c, s = row[j + 1] / longer, length / longer
        length = longer
        for k in range(width):
            below[k], carried[k] = c * carried[k] - s * row[k], c * row[k] + s * carried[k]
    return height


@inner
def _pair_may_gain(block: Floats, j: int, rows: int, need: float, work: Floats) -> bool:
    """Whether candidate j and one before it might lower the loss by `need`. Errs only toward yes."""
    squares, products, cross = work[2], work[3], work[0]
    for k in range(j + 1):
        cross[k] = 0.0
    for i in range(1, rows + 1):
        add(cross, block[i, j + 1], block[i], j + 1)
    inverse = 1 / squares[j + 1]
    fitted = products[j + 1] * inverse
    need -= fitted * products[j + 1]
    margin, hits = 1e-12 * squares[0], 0
    for k in range(j):
        rest = squares[k + 1] - cross[k + 1] ** 2 * inverse
        hits += (products[k + 1] - cross[k + 1] * fitted) ** 2 + margin * squares[k + 1] > need * rest
    return need < 0 or hits > 0


@inner
def _offer(tree: Tree, depth: int, loss: float, best: Floats, h: Floats, weights: Floats) -> None:
    """Makes the chosen columns the incumbent, if they are better even after their rounding error.

    This is what keeps out a fit to the rounding error of dependent columns: its weights are enormous.
    """
    blocks, labels, remaining = tree.blocks, tree.labels, tree.remaining
    size = 0.0
    for level in range(depth - 1, -1, -1):
        row, total = blocks[level + 1, 0], blocks[level + 1, 0, 0]
        for later in range(level + 1, depth):
            place = 0
            while labels[level, place] != labels[later, remaining[later]]:
                place += 1
            total -= row[place + 1] * weights[later]
        weights[level] = total / row[remaining[level] + 1]
        size += abs(weights[level])
    norm = np.sqrt(loss)
    if norm + 4 * EPSILON * size < best[1]:
        target = norm * (1 - SLACK) - _NEGLIGIBLE
        best[0], best[1] = target * target if target > 0 else 0.0, norm + 4 * EPSILON * size
        for j in range(len(h)):
            h[j] = 0.0
        for level in range(depth):
            h[labels[level, remaining[level]]] = weights[level]


@inner
def _is_worth_opening(block: Floats, j: int, rows: int, left: int, need: float, work: Floats) -> bool:
    """False for a dependent candidate and, at the last two levels, for one that can't gain `need`."""
    square = 0.0
    for i in range(1, rows + 1):
        square += block[i, j + 1] ** 2
    if square < DEPENDENT**2:
        return False
    if left == 1:
        return work[3, j + 1] ** 2 >= need * square
    return left > 2 or _pair_may_gain(block, j, rows, need, work)


@inner
def _open(tree: Tree, depth: int, j: int, rows: int) -> None:
    """Builds child j of the node at `depth`."""
    blocks, labels, heights, bounds, remaining = tree
    height = _choose(blocks[depth], j, rows, blocks[depth + 1])
    for k in range(j):
        labels[depth + 1, k] = labels[depth, k]
        heights[depth + 1, k] = heights[depth, k] - (heights[depth, k] >= height)
    bounds[depth + 1, rows - 1], remaining[depth + 1] = bounds[depth, rows], j
    _sum_tails(blocks[depth + 1], bounds[depth + 1], rows - 1)


@kernel(fastmath=VECTORISE)
def search(tree: Tree, depth: int, nodes: int, best: Floats, h: Floats, effort: int) -> tuple[int, int, int]:
    """Goes on from `depth` until the tree or the effort runs out: the new depth, nodes and effort spent.

    `best` holds the loss that a subset must beat, and the incumbent's residual norm with its error.
    """
    blocks, labels, heights, bounds, remaining = tree
    s, work, order = len(remaining) - 1, np.empty((4, len(h) + 1)), np.empty(len(h), np.int64)
    spent, may_reorder, ranked, correlated = 0, nodes == 0, False, False
    if nodes == 0:
        _triangulate(blocks[0], heights[0], len(h), heights[0, 0], work[0])
        _sum_tails(blocks[0], bounds[0], blocks.shape[1] - 1)
        nodes = 1
    while depth >= 0 and spent < effort:
        block, count, left = blocks[depth], remaining[depth], s - depth
        if count == 0 or left == 0 or bounds[depth, heights[depth, count - 1]] >= best[0]:
            depth, may_reorder, ranked, correlated = depth - 1, False, False, False
            continue
        j, rows = count - 1, heights[depth, count - 1]
        if may_reorder and count > left > 2 and bounds[depth, heights[depth, j - 2]] < best[0]:
            _reorder(block, labels[depth], heights[depth], count, work, order)
            _sum_tails(block, bounds[depth], rows)
            spent += count * rows * rows
            # A first child may use the same columns as its parent, so a ranking by removal holds there too.
            may_reorder, ranked = False, heights[depth, j] == count
            continue
        remaining[depth], may_reorder = j, False
        spent += 30 + count * rows
        if left <= 2 and not correlated:
            _correlate(block, count, rows, work[2], work[3])
            correlated = True
        if _is_worth_opening(block, j, rows, left, bounds[depth, 0] * (1 - 1e-12) - best[0], work):
            _open(tree, depth, j, rows)
            depth, nodes, may_reorder, correlated = depth + 1, nodes + 1, not ranked, False
            if bounds[depth, 0] < best[0]:
                _offer(tree, depth, bounds[depth, 0], best, h, work[0])
    return depth, nodes, spent
