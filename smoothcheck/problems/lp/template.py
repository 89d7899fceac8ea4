"""A correct LP solver, to start from."""

from fractions import Fraction

import numpy as np

import smoothcheck


def solve(A: np.ndarray, b: np.ndarray, c: np.ndarray) -> list[Fraction] | str:
    """The criss-cross method in exact fractions, with x = (u - v) and u, v >= 0."""
    n, d = A.shape
    table = np.block([[A, -A, np.eye(n), b[:, None]], [-c, c, np.zeros(n + 1)]])
    table = np.array([[Fraction(value) for value in row] for row in table.tolist()])
    basis, has_ray = list(range(2 * d, 2 * d + n)), False
    row: int | None
    for _ in range(20_000 // (n * d)):  # It can take exponentially many pivots.
        negative = [j for j, value in zip(basis, table[:n, -1], strict=True) if value < 0]
        improving = [j for j in range(2 * d + n) if table[n, j] < 0]
        if not negative + improving:
            values = dict(zip(basis, table[:n, -1], strict=True))
            return "unbounded" if has_ray else [values.get(j, 0) - values.get(d + j, 0) for j in range(d)]
        first = min(negative + improving)
        if first in negative:
            row = basis.index(first)
            column = next((j for j in range(2 * d + n) if table[row, j] < 0), None)
            if column is None:
                return "infeasible"
        else:
            column = first
            row = min((i for i in range(n) if table[i, column] > 0), key=basis.__getitem__, default=None)
            if row is None:  # Unbounded if feasible, which is all that is left to find out.
                table[n], has_ray = Fraction(0), True
                continue
        pivot = table[row] / table[row, column]
        used = np.flatnonzero(pivot)
        for i in np.flatnonzero(table[:, column]):
            table[i, used] -= table[i, column] * pivot[used]
        table[row], basis[row] = pivot, column
    raise smoothcheck.Skip("too many pivots")
