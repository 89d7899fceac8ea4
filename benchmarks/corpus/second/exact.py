"""Rational linear algebra, so that a variant's only error is the one it is marked with."""

from fractions import Fraction

import numpy as np


def rational(values: np.ndarray) -> np.ndarray:
    return np.array([Fraction(v) for v in values.ravel().tolist()], dtype=object).reshape(values.shape)


def pivot(table: np.ndarray, row: int, column: int) -> None:
    table[row] /= table[row, column]
    used = np.flatnonzero(table[row])
    for other in np.flatnonzero(table[:, column]):
        if other != row:
            table[other, used] -= table[other, column] * table[row, used]


def solve(matrix: np.ndarray, right: np.ndarray) -> np.ndarray | None:
    """The solution of a square system, or None if it is singular."""
    table = np.column_stack([matrix, right])
    for column in range(len(table)):
        row = next((r for r in range(column, len(table)) if table[r, column]), None)
        if row is None:
            return None
        table[[column, row]] = table[[row, column]]
        pivot(table, column, column)
    return table[:, -1]
