"""Linear algebra modulo a prime: exact, and free of the growth of fractions.

A rank modulo the prime is the rational rank unless the prime divides every largest non-zero minor.
"""

import numpy as np

from smoothcheck.core.jit import inner, kernel, poll
from smoothcheck.core.types import Ints

PRIME = 2_038_074_743
"""Products of two residues fit in 64 bits. Far from a power of two, as real data is often near one."""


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
def _annihilate(basis: Ints, live: int, column: Ints, products: Ints) -> int:
    """Cuts the span of the first `live` rows down to what is orthogonal to the column; returns its dimension.

    Row 0 is not part of the basis but a generic member of the span, and stays one.
    """
    for k in range(live + 1):
        products[k] = 0
    for i in range(len(column)):
        if column[i]:
            entry = column[i] % PRIME
            for k in range(live + 1):
                if basis[k, i]:
                    products[k] = (products[k] + basis[k, i] * entry) % PRIME
    chosen = live
    while chosen and not products[chosen]:
        chosen -= 1
    if not chosen:
        return live
    scale = inverse(products[chosen])
    for k in range(chosen):
        if products[k]:
            subtract_row(basis, k, chosen, products[k] * scale % PRIME)
    for i in range(len(column)):
        basis[chosen, i] = basis[live, i]
    return live - 1


@kernel
def sweep(columns: Ints, first: int, step: int) -> tuple[Ints, Ints]:
    """Takes the columns (here rows) round the circle from `first`, forwards or backwards.

    Returns, for the first k of them, their rank and a generic vector that is orthogonal to them all.
    """
    n, m = columns.shape
    ranks, normals = np.zeros(n + 1, np.int64), np.zeros((n + 1, m), np.int64)
    basis, products = np.zeros((m + 1, m), np.int64), np.empty(m + 1, np.int64)
    generic = 1
    for i in range(m):
        generic = (generic * generic + 1_234_567_891) % PRIME
        basis[0, i] = normals[0, i] = generic
        basis[i + 1, i] = 1
    live = m
    for k in range(n):
        poll()
        live = _annihilate(basis, live, columns[(first + step * k) % n], products)
        ranks[k + 1] = m - live
        for i in range(m):
            normals[k + 1, i] = basis[0, i]
    return ranks, normals
