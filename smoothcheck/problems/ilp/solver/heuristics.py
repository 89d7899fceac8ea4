"""Ways to guess a narrow branch decomposition of a matrix that is too large for the exact search."""

import heapq
from collections.abc import Iterator

import numpy as np

from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.ilp.kernels.greedy_order import greedy_order
from smoothcheck.problems.ilp.kernels.modular import reduce_rows
from smoothcheck.problems.ilp.types import Tree

_GREEDY_WORK = 5e8
"""The greedy order reads the whole matrix for each column, so it is left out past this many reads."""
_ELIMINATION_WORK = 1e6
"""Minimum degree is left out past this many pairs of entries that share a column."""


def _eliminate_rows(matrix: Ints) -> Tree:
    """Minimum degree: takes the row that meets the fewest others, and merges all that touches it."""
    n = matrix.shape[1]
    rows_of = {j: set(np.flatnonzero(matrix[:, j]).tolist()) for j in range(n)}
    nodes_of = [set(np.flatnonzero(row).tolist()) for row in matrix]
    merges: list[tuple[int, int]] = []

    def rows_met(nodes: set[int]) -> set[int]:
        return set().union(*(rows_of[node] for node in nodes))

    def merge(nodes: set[int]) -> int:
        """Adds the nodes to the newest of them, those with few rows last: slack is then solved for."""
        top, *others = sorted(nodes, key=lambda node: (node < n, -len(rows_of[node]), node))
        for node in others:
            merges.append((top, node))
            top = n + len(merges) - 1
        return top

    degree = {i: len(rows_met(nodes)) for i, nodes in enumerate(nodes_of) if nodes}
    queue = sorted((count, i) for i, count in degree.items())
    while queue:
        count, row = heapq.heappop(queue)
        if degree.get(row) != count:
            continue
        nodes = set(nodes_of[row])
        rows, top = rows_met(nodes), merge(nodes)
        for node in nodes:
            del rows_of[node]
        for i in rows:
            nodes_of[i] = nodes_of[i] - nodes | {top}
            del degree[i]
        rows_of[top] = {i for i in rows if len(nodes_of[i]) > 1}
        for i in rows_of[top]:
            degree[i] = len(rows_met(nodes_of[i]))
            heapq.heappush(queue, (degree[i], i))
    merge(set(rows_of))
    return Tree.from_merges(merges)


def candidate_trees(matrix: Ints, penalty: Floats) -> Iterator[Tree]:
    """Trees that may be narrow, for a matrix modulo `PRIME`. One puts off columns with a high penalty."""
    m, n = matrix.shape
    if (np.count_nonzero(matrix, axis=0) ** 2).sum() <= _ELIMINATION_WORK:
        yield _eliminate_rows(matrix)
    if m * n * n <= _GREEDY_WORK:
        tableau = matrix.copy()
        basic = reduce_rows(tableau)
        yield Tree.path(greedy_order(matrix, tableau.copy(), basic.copy(), np.zeros(n)))
        if np.ptp(penalty):
            yield Tree.path(greedy_order(matrix, tableau.copy(), basic.copy(), penalty))
        if np.count_nonzero(tableau) < np.count_nonzero(matrix):
            yield Tree.path(greedy_order(tableau, tableau.copy(), basic, np.zeros(n)))
