"""Ways to guess a narrow branch decomposition of a matrix that is too large for the exact search."""

import heapq
from collections.abc import Iterator

import numpy as np

from smoothcheck.core.jit import inner, kernel, poll
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.ilp.modular import first_nonzero, pivot, reduce_rows
from smoothcheck.problems.ilp.tree import Tree

_GREEDY_WORK = 5e8
"""The greedy order reads the whole matrix for each column, so it is left out past this many reads."""
_ELIMINATION_WORK = 1e6


@inner
def _rank_changes(contracted: Ints, tableau: Ints, basic: Ints) -> Ints:
    """For each column, one more than the change in connectivity if it is placed next."""
    m, n = contracted.shape
    changes = np.zeros(n, np.int64)
    for i in range(m):
        for j in range(n):
            changes[j] |= contracted[i, j] != 0  # Outside the span of the placed columns.
    for i in range(m):
        entries = 0
        for j in range(n):
            entries += tableau[i, j] != 0
        if entries == 1:  # The unplaced columns lose rank without it.
            changes[basic[i]] -= 1
    return changes


@inner
def _place(contracted: Ints, tableau: Ints, basic: Ints, column: int) -> None:
    """Contracts the column in one matrix and deletes it from the other, which stays reduced."""
    for i in range(len(contracted)):
        if contracted[i, column]:
            pivot(contracted, i, column)
            for j in range(contracted.shape[1]):
                contracted[i, j] = 0
        tableau[i, column] = 0
    for i in range(len(tableau)):
        if basic[i] == column:
            basic[i] = first_nonzero(tableau[i])
            if basic[i] >= 0:
                pivot(tableau, i, basic[i])


@kernel
def _greedy_order(matrix: Ints, tableau: Ints, basic: Ints, penalty: Floats) -> Ints:
    """Places next the column that raises the connectivity least.

    Ties go to the least penalty, then to the column that opens the fewest rows and nearly closes the most.
    """
    m, n = matrix.shape
    contracted, order = matrix.copy(), np.empty(n, np.int64)
    placed, opened = np.zeros(n, np.int64), np.zeros(m, np.int64)
    for position in range(n):
        poll()
        changes, spread = _rank_changes(contracted, tableau, basic), np.zeros(n, np.float64)
        for i in range(m):
            waiting = 0
            for j in range(n):
                waiting += (matrix[i, j] != 0) & (placed[j] == 0)
            cost = -1 / max(waiting, 1) if opened[i] else 1.0 if position == 0 else 1e-3
            for j in range(n):
                spread[j] += cost * (matrix[i, j] != 0)
        best, least = 0, np.inf
        for j in range(n):
            score = 1e8 * changes[j] + 1e4 * penalty[j] + spread[j]
            if not placed[j] and score < least:
                best, least = j, score
        order[position], placed[best] = best, 1
        for i in range(m):
            opened[i] |= matrix[i, best] != 0
        _place(contracted, tableau, basic, best)
    return order


def _eliminate_rows(matrix: Ints) -> Tree:
    """Minimum degree: takes the row that meets the fewest others, and merges all that touches it."""
    n = matrix.shape[1]
    rows_of = {j: set(np.flatnonzero(matrix[:, j]).tolist()) for j in range(n)}
    nodes_of = [set(np.flatnonzero(row).tolist()) for row in matrix]
    merges: list[tuple[int, int]] = []

    def met(nodes: set[int]) -> set[int]:
        return set().union(*(rows_of[node] for node in nodes))

    def merge(nodes: set[int]) -> int:
        """Adds the nodes to the newest of them, those with few rows last: slack is then solved for."""
        top, *others = sorted(nodes, key=lambda node: (node < n, -len(rows_of[node]), node))
        for node in others:
            merges.append((top, node))
            top = n + len(merges) - 1
        return top

    degree = {i: len(met(nodes)) for i, nodes in enumerate(nodes_of) if nodes}
    queue = sorted((count, i) for i, count in degree.items())
    while queue:
        count, row = heapq.heappop(queue)
        if degree.get(row) != count:
            continue
        nodes = set(nodes_of[row])
        rows, top = met(nodes), merge(nodes)
        for node in nodes:
            del rows_of[node]
        for i in rows:
            nodes_of[i] = nodes_of[i] - nodes | {top}
            del degree[i]
        rows_of[top] = {i for i in rows if len(nodes_of[i]) > 1}
        for i in rows_of[top]:
            degree[i] = len(met(nodes_of[i]))
            heapq.heappush(queue, (degree[i], i))
    merge(set(rows_of))
    return Tree.from_merges(merges)


def guesses(matrix: Ints, penalty: Floats) -> Iterator[Tree]:
    """Trees for a matrix of residues. One of them puts off the columns with a high penalty."""
    m, n = matrix.shape
    if (np.count_nonzero(matrix, axis=0) ** 2).sum() <= _ELIMINATION_WORK:
        yield _eliminate_rows(matrix)
    if m * n * n <= _GREEDY_WORK:
        tableau = matrix.copy()
        basic = reduce_rows(tableau)
        yield Tree.path(_greedy_order(matrix, tableau.copy(), basic.copy(), np.zeros(n)))
        if np.ptp(penalty):
            yield Tree.path(_greedy_order(matrix, tableau.copy(), basic.copy(), penalty))
        if np.count_nonzero(tableau) < np.count_nonzero(matrix):
            yield Tree.path(_greedy_order(tableau, tableau.copy(), basic, np.zeros(n)))
