"""Linear algebra modulo a prime: exact, and free of the growth of fractions.

A rank modulo the prime is the rational rank unless the prime divides every largest non-zero minor.
"""

import numpy as np

from smoothcheck.core.jit import inner, kernel, poll
from smoothcheck.core.types import Ints

PRIME = 2_038_074_743
"""Products of two residues fit in 64 bits. Far from a power of two, as real data is often near one."""
_INCREMENT = 1_234_567_891
"""A generic vector's entries come from the pseudorandom sequence x -> x^2 + this."""


@inner
def inverse(value: int) -> int:
    """By Euclid's algorithm; `value` is a non-zero residue."""
    above, below, old, new = PRIME, value, 0, 1
    while below > 1:
        quotient = above // below
        above, below, old, new = below, above - quotient * below, new, old - quotient * new
    return new % PRIME


@inner
def subtract_row(matrix: Ints, target: int, source: int, factor: int) -> None:
    for j in range(matrix.shape[1]):
        if matrix[source, j]:
            matrix[target, j] = (matrix[target, j] - factor * matrix[source, j]) % PRIME


@inner
def pivot(matrix: Ints, row: int, column: int) -> None:
    """Clears the column in every other row."""
    scale = inverse(matrix[row, column])
    for i in range(len(matrix)):
        if i != row and matrix[i, column]:
            subtract_row(matrix, i, row, matrix[i, column] * scale % PRIME)


@inner
def first_nonzero(values: Ints) -> int:
    """Its index, or -1."""
    for i in range(len(values)):
        if values[i]:
            return i
    return -1


@kernel
def reduce_rows(matrix: Ints) -> Ints:
    """Gauss-Jordan elimination in place. Returns each row's pivot column, or -1 for a zero row."""
    basic = np.empty(len(matrix), np.int64)
    for row in range(len(matrix)):
        poll()
        basic[row] = first_nonzero(matrix[row])
        if basic[row] >= 0:
            pivot(matrix, row, basic[row])
    return basic


@inner
def _restrict_to_orthogonal(basis: Ints, dimension: int, column: Ints, products: Ints) -> int:
    """Restricts the span of rows 1 to `dimension` to what is orthogonal to the column.

    Returns the new dimension. Row 0 is not part of the basis but a generic member of the span, and stays one.
    """
    for k in range(dimension + 1):
        products[k] = 0
    for i in range(len(column)):
        if column[i]:
            entry = column[i] % PRIME
            for k in range(dimension + 1):
                if basis[k, i]:
                    products[k] = (products[k] + basis[k, i] * entry) % PRIME
    chosen = dimension
    while chosen and not products[chosen]:
        chosen -= 1
    if not chosen:
        return dimension
    scale = inverse(products[chosen])
    for k in range(chosen):
        if products[k]:
            subtract_row(basis, k, chosen, products[k] * scale % PRIME)
    for i in range(len(column)):
        basis[chosen, i] = basis[dimension, i]
    return dimension - 1


@kernel
def running_ranks(columns: Ints, first: int, step: int) -> tuple[Ints, Ints]:
    """For each k, the rank of the first k columns, and a generic vector that is orthogonal to them all.

    The columns are the rows of `columns`. They are taken cyclically from `first`, with a `step` of 1 or -1.
    """
    n, m = columns.shape
    ranks, normals = np.zeros(n + 1, np.int64), np.zeros((n + 1, m), np.int64)
    basis, products = np.zeros((m + 1, m), np.int64), np.empty(m + 1, np.int64)
    generic = 1
    for i in range(m):
        generic = (generic * generic + _INCREMENT) % PRIME
        basis[0, i] = normals[0, i] = generic
        basis[i + 1, i] = 1
    dimension = m
    for k in range(n):
        poll()
        dimension = _restrict_to_orthogonal(basis, dimension, columns[(first + step * k) % n], products)
        ranks[k + 1] = m - dimension
        for i in range(m):
            normals[k + 1, i] = basis[0, i]
    return ranks, normals
