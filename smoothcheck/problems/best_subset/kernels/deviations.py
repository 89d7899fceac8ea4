"""Branch and bound for absolute loss, with Barrodale and Roberts' simplex method warm-started at each node.

The tree is that of the squared loss: child j chooses candidate j and may use only the candidates before
it. A node's tableau is stored by columns: y with a faint jitter that rules out degenerate pivots, y
itself, one column for each residual that the fit holds at zero, and then the candidates. Each row is a
residual or a coefficient.
"""

from typing import NamedTuple

import numpy as np

from smoothcheck.core.jit import inner, kernel, poll
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.best_subset.kernels.common import DEPENDENT, rank_by
from smoothcheck.problems.regression.kernels import VECTORISE, add
from smoothcheck.problems.regression.types import EPSILON

_FLAT = 1e-10
"""A slope below this, for the length of its column, counts as zero."""
FIRST = 2
"""The first column of a tableau after the two targets."""
CUTOFF, INCUMBENT, SLACK, STALLED = range(4)
"""The entries of `best`: the loss to beat, the incumbent's loss with its rounding error, the allowance
for the jitter, and whether some fit's pivots never ended."""


class Tree(NamedTuple):
    """The path from the root to the present node, by depth. One more tableau at the end is for bounds."""

    tableaus: Floats
    owners: Ints
    """The variable of each row and then of each column: j for coefficient j, -1 - i for residual i."""
    labels: Ints
    bounds: Floats
    """`bounds[depth, j]` is a lower bound for child j."""
    remaining: Ints
    bounded: Ints
    """How many candidates have been fitted in working out the bounds."""
    cutoffs: Floats
    """The cutoff at which the bounds were last worked out."""


@inner
def _signs(target: Floats, owners: Ints, signs: Floats) -> float:
    """Fills in the sign of each residual, 0 for the other rows, and returns the loss."""
    loss = 0.0
    for i in range(len(signs)):
        signs[i] = 0.0 if owners[i] >= 0 else 1.0 if target[i] >= 0 else -1.0
        loss += signs[i] * target[i]
    return loss


@inner
def _price(column: Floats, signs: Floats) -> tuple[float, float]:
    """How fast the residuals' loss falls along a column, and its l1 norm in their rows."""
    price = norm = 0.0
    for i in range(len(signs)):
        price += signs[i] * column[i]
        norm += abs(signs[i] * column[i])
    return price, norm


@inner
def _leaving(target: Floats, column: Floats, direction: float, slope: float, work: Floats, rows: Ints) -> int:
    """The row at which the loss stops falling: a weighted median of the residuals' zero crossings."""
    signs, times, count = work[0], work[1], 0
    for i in range(len(signs)):
        rows[count] = i
        count += signs[i] * direction * column[i] > 0
        times[i] = abs(target[i] / column[i])
    low, high, row = 0, count, -1
    while low < high:
        middle = (low + high) // 2
        row, rows[middle] = rows[middle], rows[low]
        low += 1
        split, passed = low, 0.0
        for k in range(low, high):
            other = rows[k]
            earlier = times[other] < times[row] or (times[other] == times[row] and other < row)
            rows[k], rows[split] = rows[split], other
            passed += 2 * abs(column[other]) * earlier
            split += earlier
        if passed >= slope:
            high = split
        else:
            slope -= passed + 2 * abs(column[row])
            if slope <= 0:
                break
            low = split
    return row


@inner
def _pivot(tableau: Floats, owners: Ints, width: int, slot: int, row: int) -> None:
    column = tableau[slot]
    owners[row], owners[len(column) + slot] = owners[len(column) + slot], owners[row]
    inverse = 1 / column[row]
    for k in range(width):
        if k != slot:
            factor = tableau[k, row] * inverse
            add(tableau[k], -factor, column, len(column))
            tableau[k, row] = factor
    for i in range(len(column)):
        column[i] *= -inverse
    column[row] = inverse


@kernel(fastmath=VECTORISE)
def absorb(
    tableau: Floats, owners: Ints, slot: int, width: int, label: int, far: float, work: Floats, rows: Ints
) -> tuple[float, int]:
    """Adds the candidate in `slot` to the fit of those before it, updating the first `width` columns.

    Returns the least loss, or -1 if the pivots never ended, and the pivots: none for a dependent column
    in an optimal fit. While the loss is above `far` the fit is left unfinished, and 0 is returned for it.
    """
    signs = work[0]
    _signs(tableau[0], owners, signs)
    price, norm = _price(tableau[slot], signs)
    owners[len(signs) + slot] = label
    # The column must enter even where the loss is flat, and then not on a tiny pivot.
    entering, slope, pivots = slot, abs(price) if abs(price) > norm / 100 else norm / 100, 0
    if norm < DEPENDENT:
        entering = -1
        for i in range(len(signs)):
            tableau[slot, i] = 0.0
    while pivots < 200 + 20 * len(signs):
        poll()
        if entering >= 0:
            row = _leaving(tableau[0], tableau[entering], 1.0 if price > 0 else -1.0, slope, work, rows)
            _pivot(tableau, owners, width, entering, row)
            pivots += 1
        loss, steepest, entering = _signs(tableau[0], owners, signs), _FLAT, -1
        if loss > far:
            return 0.0, pivots
        for k in range(FIRST, slot + 1):
            value, norm = _price(tableau[k], signs)
            if abs(value) - 1 > steepest * (norm + 1):
                steepest = (abs(value) - 1) / (norm + 1)
                entering, price, slope = k, value, abs(value) - 1 - _FLAT / 2 * (norm + 1)
        if entering < 0:
            return loss, pivots
    return -1.0, pivots


@inner
def _copy(source: Floats, target: Floats) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@inner
def _branch(tree: Tree, depth: int, to: int, fitted: int, first: int, count: int) -> None:
    """Copies a node's fit, then its candidate `first` if that is not -1, then `count` candidates."""
    source, target, place = tree.tableaus[depth], tree.tableaus[to], fitted
    for k in range(fitted):
        _copy(source[k], target[k])
    if first >= 0:
        _copy(source[fitted + first], target[fitted])
        place += 1
    for k in range(count):
        _copy(source[fitted + k], target[place + k])
        tree.labels[to, k] = tree.labels[depth, k]
    for i in range(tree.owners.shape[1]):
        tree.owners[to, i] = tree.owners[depth, i]


@inner
def _reorder(tree: Tree, depth: int, fitted: int, scores: Floats, order: Ints) -> None:
    """Sorts a node's candidates by ascending score, through the spare tableau."""
    spare, count = len(tree.tableaus) - 1, tree.remaining[depth]
    rank_by(scores, order, count)
    for k in range(count):
        _copy(tree.tableaus[depth, fitted + order[k]], tree.tableaus[spare, k])
        tree.labels[spare, k] = tree.labels[depth, order[k]]
    for k in range(count):
        _copy(tree.tableaus[spare, k], tree.tableaus[depth, fitted + k])
        tree.labels[depth, k] = tree.labels[spare, k]


@inner
def _refine(tableau: Floats, owners: Ints, fitted: int, vectors: Floats, residual: Floats) -> None:
    """Works out the residual from the data, and corrects the coefficients for the pivots' rounding error."""
    rows = len(residual)
    for again in range(2):
        if again:
            for k in range(FIRST, fitted):
                if owners[rows + k] < 0:
                    add(tableau[1], residual[-1 - owners[rows + k]], tableau[k], rows)
        _copy(vectors[len(vectors) - 1], residual)
        for i in range(rows):
            if owners[i] >= 0:
                add(residual, -tableau[1, i], vectors[owners[i]], rows)


@kernel(fastmath=VECTORISE)
def offer(tableau: Floats, owners: Ints, fitted: int, vectors: Floats, best: Floats, h: Floats) -> None:
    """Makes this fit the incumbent, if it is better on the original data even after its rounding error."""
    rows = tableau.shape[1]
    residual, size, loss = np.empty(rows), 0.0, 0.0
    _refine(tableau, owners, fitted, vectors, residual)
    for i in range(rows):
        loss += abs(residual[i])
        size += abs(tableau[1, i]) if owners[i] >= 0 else 0.0
    at_most = loss + 2 * EPSILON * size * np.sqrt(rows)
    if at_most < best[INCUMBENT]:
        best[CUTOFF], best[INCUMBENT] = loss - best[SLACK], at_most
        for j in range(len(h)):
            h[j] = 0.0
        for i in range(rows):
            if owners[i] >= 0:
                h[owners[i]] = tableau[1, i]


@kernel(fastmath=VECTORISE)
def search(
    tree: Tree, vectors: Floats, free: int, depth: int, nodes: int, best: Floats, h: Floats, effort: int
) -> tuple[int, int, int]:
    """Goes on from `depth` until the tree or the effort runs out: the new depth, nodes and effort spent."""
    tableaus, owners, labels, bounds, remaining, bounded, cutoffs = tree
    s, spare, rows = len(tableaus) - 2, len(tableaus) - 1, vectors.shape[1]
    work, indices = np.empty((2, rows)), np.empty(rows + len(h), np.int64)
    scores, spent = np.empty(len(h)), 0
    while depth >= 0 and spent < effort:
        count, fitted = remaining[depth], FIRST + free + depth
        if count == 0 or depth == s or bounds[depth, count - 1] >= best[CUTOFF]:
            depth -= 1
            continue
        if bounded[depth] >= count and cutoffs[depth] > best[CUTOFF] and s - depth > 1:
            bounded[depth], cutoffs[depth] = 0, best[CUTOFF]
            _branch(tree, depth, spare, fitted, -1, count)
        if bounded[depth] < count:
            # Fit the candidates one by one, least useful first, for as long as that rules out children.
            # A bound holds for all earlier children too, so with rows to spare most can be skipped.
            j = bounded[depth]
            optional = (count - 1 - j) % 12 > 0 and 3 * (fitted + count) < 2 * rows
            far = 1.5 * best[INCUMBENT] if optional else np.inf
            slot, width, label = fitted + j, fitted + count, labels[depth, j]
            loss, pivots = absorb(tableaus[spare], owners[spare], slot, width, label, far, work, indices)
            for k in range(j + 1):
                bounds[depth, k] = loss if loss > bounds[depth, k] else bounds[depth, k]
            bounded[depth] = j + 1 if loss >= best[CUTOFF] or (optional and loss == 0) else count
            spent += (1 + pivots) * rows * (fitted + count + 20)
            continue
        j = remaining[depth] = count - 1
        kept = j if s - depth > 1 else 0
        child = depth + 1
        _branch(tree, depth, child, fitted, j, kept)
        width, label = fitted + 1 + kept, labels[depth, j]
        loss, pivots = absorb(tableaus[child], owners[child], fitted, width, label, np.inf, work, indices)
        spent += (1 + pivots) * rows * (fitted + kept + 20)
        if loss < 0:
            best[STALLED] = 1.0
        if pivots == 0:
            continue
        nodes += 1
        if loss < best[CUTOFF]:
            offer(tableaus[child], owners[child], fitted + 1, vectors, best, h)
        # The first child is visited before any bounds are worked out, as it may lower the cutoff.
        remaining[child], bounded[child], cutoffs[child] = kept, kept, -1.0
        cutoffs[depth] = np.inf if cutoffs[depth] < 0 else cutoffs[depth]
        for k in range(kept):
            bounds[child, k] = bounds[depth, j]
            price, norm = _price(tableaus[child, fitted + 1 + k], work[0])
            scores[k] = abs(price) / (norm + DEPENDENT)
        if kept + free + child >= rows:
            _reorder(tree, child, fitted + 1, scores, indices)
        depth = child
    return depth, nodes, spent
