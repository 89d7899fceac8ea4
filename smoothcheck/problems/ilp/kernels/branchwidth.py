"""The exact branchwidth, by dynamic programming over all sets of columns. A set is a bit mask."""

import numpy as np

from smoothcheck.core.jit import kernel, poll
from smoothcheck.core.types import Ints
from smoothcheck.problems.ilp.kernels.modular import first_nonzero, pivot


@kernel
def subset_ranks(matrix: Ints) -> Ints:
    """The rank of every set of columns, by its bit mask. Each set extends one with a column fewer."""
    m, n = matrix.shape
    ranks = np.zeros(1 << n, np.int64)
    contracted = np.zeros((n + 1, m, n), np.int64)  # With the set's first k columns contracted.
    for i in range(m):
        for j in range(n):
            contracted[0, i, j] = matrix[i, j]
    for mask in range(1, 1 << n):
        column = size = 0
        while not mask >> column & 1:
            column += 1
        for j in range(column, n):
            size += mask >> j & 1
        current = contracted[size]
        for i in range(m):
            for j in range(n):
                current[i, j] = contracted[size - 1, i, j]
        row = first_nonzero(current[:, column].copy())
        ranks[mask] = ranks[mask & (mask - 1)] + (row >= 0)
        if row >= 0:
            pivot(current, row, column)
            for j in range(n):
                current[row, j] = 0
    return ranks


@kernel
def best_splits(ranks: Ints) -> tuple[int, Ints]:
    """The branchwidth, and for each set of columns one half of its best split."""
    everything = len(ranks) - 1
    widths, halves = np.zeros(len(ranks), np.int64), np.zeros(len(ranks), np.int64)
    for mask in range(1, len(ranks)):
        poll()
        own = ranks[mask] + ranks[everything ^ mask] - ranks[everything] + 1
        half = others = mask & (mask - 1)  # The lowest column always goes to the other half.
        best = len(ranks) if others else own
        while half and best > own:
            below = max(widths[half], widths[mask ^ half])
            if below < best:
                best, halves[mask] = below, half
            half = (half - 1) & others
        widths[mask] = max(own, best)
    return widths[everything], halves
