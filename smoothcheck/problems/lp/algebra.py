"""The dense linear algebra under the jitted solvers.

A basis' inverse is kept as `edges`: row k is column k of the inverse, the direction that raises basis
row k by one and keeps the others as they are. Sums may be taken in any order, which lets them use
vector instructions. No sign is decided here, and the bounds in `proof` hold for every order.
"""

import math

import numpy as np

from smoothcheck.core.jit import inner, kernel, poll
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.lp.solution import PINNED

OPTIMAL, INFEASIBLE, UNBOUNDED, CAPPED, LOST = range(5)
"""How a kernel's run ends. `LOST`: rounding made the basis singular, or stopped all progress."""

FEASIBLE = 1e-11
"""A point lies on a row when it is within this share of its own norm."""
PIVOT = 1e-9
"""A smaller cosine between a row and an edge is taken for rounding."""

in_any_order = kernel(fastmath={"reassoc", "contract"}, cache=False, no_cpython_wrapper=True)


@in_any_order
def dot(matrix: Floats, row: int, vector: Floats) -> float:
    total = 0.0
    for j in range(len(vector)):
        total += matrix[row, j] * vector[j]
    return total


@in_any_order
def norm(vector: Floats) -> float:
    total = 0.0
    for j in range(len(vector)):
        total += vector[j] * vector[j]
    return math.sqrt(total)


@in_any_order
def products(matrix: Floats, rows: Ints, count: int, vector: Floats, out: Floats) -> None:
    """out[i] = matrix[rows[i]] . vector for i < count. Four rows at a time share each load of the vector."""
    for i in range(0, count - 3, 4):
        p, q, r, s = rows[i], rows[i + 1], rows[i + 2], rows[i + 3]
        first = second = third = fourth = 0.0
        for j in range(len(vector)):
            first += matrix[p, j] * vector[j]
            second += matrix[q, j] * vector[j]
            third += matrix[r, j] * vector[j]
            fourth += matrix[s, j] * vector[j]
        out[i], out[i + 1], out[i + 2], out[i + 3] = first, second, third, fourth
    for i in range(count - count % 4, count):
        out[i] = dot(matrix, rows[i], vector)


@in_any_order
def combine(weights: Floats, matrix: Floats, out: Floats) -> None:
    """out = weights @ matrix."""
    for j in range(len(out)):
        out[j] = 0.0
    for k in range(len(weights)):
        weight = weights[k]
        if weight != 0:
            for j in range(len(out)):
                out[j] += weight * matrix[k, j]


@in_any_order
def exchange(edges: Floats, rates: Floats, position: int, edge: Floats) -> None:
    """Puts the row with these rates along the edges at `position`. Its own new edge is left in `edge`."""
    scale = 1 / rates[position]
    for j in range(len(edge)):
        edge[j] = edges[position, j] * scale
    for k in range(len(edge)):
        rate = rates[k]
        if rate != 0:
            for j in range(len(edge)):
                edges[k, j] -= rate * edge[j]
    for j in range(len(edge)):
        edges[position, j] = edge[j]


@inner
def floats(count: int) -> Floats:
    """Zeros. Each distinct NumPy call in a kernel takes long to compile, so all vectors come from here."""
    return np.zeros(count)


@inner
def indices(count: int) -> Ints:
    """0, 1, ..., count - 1."""
    out = np.empty(count, np.int64)
    for i in range(count):
        out[i] = i
    return out


@inner
def row_norms(A: Floats) -> Floats:
    """With 1 for a zero row."""
    norms = floats(len(A))
    for i in range(len(A)):
        length = norm(A[i])
        norms[i] = length if length > 0 else 1.0
    return norms


@kernel
def invert(A: Floats, basis: Ints, edges: Floats) -> bool:
    """Computes `edges` afresh, by Gauss-Jordan elimination with partial pivoting. False if singular."""
    d = len(basis)
    every, owner, rates, edge = indices(d), indices(d), floats(d), floats(d)
    for k in range(d):
        owner[k] = k if basis[k] == PINNED else -1
        for j in range(d):
            edges[k, j] = 1.0 if j == k else 0.0
    for k in range(d):
        if basis[k] != PINNED:
            poll()
            products(edges, every, d, A[basis[k]], rates)
            best, largest = -1, 0.0
            for j in range(d):
                if owner[j] < 0 and abs(rates[j]) > largest:
                    best, largest = j, abs(rates[j])
            if best < 0:
                return False
            exchange(edges, rates, best, edge)
            owner[best] = k
    for k in range(d):
        while owner[k] != k:
            home = owner[k]
            for j in range(d):
                edges[k, j], edges[home, j] = edges[home, j], edges[k, j]
            owner[k], owner[home] = owner[home], home
    return True


@kernel
def balance(A: Floats, sizes: Floats, scales: Floats) -> bool:
    """Finds each row's largest entry, and powers of two that bring small columns level with the rest.

    Returns whether any column needs one. Rows that only bound one variable say nothing of its scale.
    """
    n, d = A.shape
    for j in range(d):
        scales[j] = 0.0
    for i in range(n):
        size, entries = 0.0, 0
        for j in range(d):
            size = abs(A[i, j]) if abs(A[i, j]) > size else size
            entries += A[i, j] != 0
        sizes[i] = size if size > 0 else 1.0
        for j in range(d if entries > 1 else 0):
            share = abs(A[i, j]) / size
            scales[j] = share if share > scales[j] else scales[j]
    needed = False
    for j in range(d):
        share, scales[j] = scales[j], 1.0
        while 1e-100 < share * scales[j] < 1 / 16:
            scales[j] *= 16
            needed = True
    return needed
