"""A greedy order of a matrix's columns that keeps the connectivity of each prefix low."""

import numpy as np

from smoothcheck.core.jit import inner, kernel, poll
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.ilp.kernels.modular import first_nonzero, pivot

_CONNECTIVITY_WEIGHT, _PENALTY_WEIGHT = 1e8, 1e4
"""So far apart that each criterion only breaks the ties of the one before."""
_OPENING_COST = 1e-3
"""The cost of meeting a row that no placed column meets. It is 1 for the first column."""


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
def greedy_order(matrix: Ints, tableau: Ints, basic: Ints, penalty: Floats) -> Ints:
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
            cost = -1 / max(waiting, 1) if opened[i] else 1.0 if position == 0 else _OPENING_COST
            for j in range(n):
                spread[j] += cost * (matrix[i, j] != 0)
        best, least = 0, np.inf
        for j in range(n):
            score = _CONNECTIVITY_WEIGHT * changes[j] + _PENALTY_WEIGHT * penalty[j] + spread[j]
            if not placed[j] and score < least:
                best, least = j, score
        order[position], placed[best] = best, 1
        for i in range(m):
            opened[i] |= matrix[i, best] != 0
        _place(contracted, tableau, basic, best)
    return order
