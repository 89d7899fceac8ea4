"""The dense linear algebra under the jitted solvers.

A basis' inverse is kept as `edges`: row k is column k of the inverse, the direction that raises basis
row k by one and keeps the others as they are. Sums are taken several lanes at a time. No sign is
decided here, and the bounds in `proof` hold for every order of summation.
"""

import math
from typing import Any

import numpy as np

from smoothcheck.core.jit import inlined, inner, kernel, leaf, poll
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.lp.kernels.lanes import (
    add_product,
    load,
    repeat,
    store,
    total,
    totals,
    width,
    zeros,
)
from smoothcheck.problems.lp.types import PINNED

OPTIMAL, INFEASIBLE, UNBOUNDED, CAPPED, LOST = range(5)
"""How a kernel's run ends. `LOST`: rounding made the basis singular, or stopped all progress."""

FEASIBLE = 1e-11
"""A point lies on a row when it is within this share of its own norm."""
PIVOT = 1e-9
"""A smaller cosine between a row and an edge is taken for rounding."""

as_int: Any = np.int64
as_bool: Any = np.bool_
"""These hide a literal from numba, which would compile each helper that it reaches a second time."""


@inlined
def dot(matrix: Floats, row: int, vector: Floats) -> float:
    d, step, sums = len(vector), width(vector), zeros(vector)
    for block in range(d // step):
        sums = add_product(sums, load(matrix, (row, step * block)), load(vector, (step * block,)))
    value = total(sums)
    for rest in range(d % step):
        value += matrix[row, d - 1 - rest] * vector[d - 1 - rest]
    return value


@inlined
def norm(vector: Floats) -> float:
    d, step, sums = len(vector), width(vector), zeros(vector)
    for block in range(d // step):
        entries = load(vector, (step * block,))
        sums = add_product(sums, entries, entries)
    value = total(sums)
    for rest in range(d % step):
        value += vector[d - 1 - rest] * vector[d - 1 - rest]
    return math.sqrt(value)


@leaf
def products(matrix: Floats, rows: Ints, count: int, vector: Floats, out: Floats) -> None:
    """out[i] = matrix[rows[i]] . vector for i < count. Four rows at a time share each load of the vector."""
    d, step = len(vector), width(vector)
    for group in range(count // 4):
        i = 4 * group
        p, q, r, s = rows[i], rows[i + 1], rows[i + 2], rows[i + 3]
        first = second = third = fourth = zeros(vector)
        for block in range(d // step):
            j = step * block
            entries = load(vector, (j,))
            first = add_product(first, load(matrix, (p, j)), entries)
            second = add_product(second, load(matrix, (q, j)), entries)
            third = add_product(third, load(matrix, (r, j)), entries)
            fourth = add_product(fourth, load(matrix, (s, j)), entries)
        store(out, (i,), totals(first, second, third, fourth))
        for rest in range(d % step):
            j = d - 1 - rest
            out[i] += matrix[p, j] * vector[j]
            out[i + 1] += matrix[q, j] * vector[j]
            out[i + 2] += matrix[r, j] * vector[j]
            out[i + 3] += matrix[s, j] * vector[j]
    for rest in range(count % 4):
        out[count - 1 - rest] = dot(matrix, rows[count - 1 - rest], vector)


@leaf
def combine(weights: Floats, matrix: Floats, out: Floats) -> None:
    """out = weights @ matrix."""
    d, step = len(out), width(out)
    for j in range(d):
        out[j] = 0.0
    for k in range(len(weights)):
        weight = weights[k]
        if weight != 0:
            for block in range(d // step):
                j = step * block
                store(out, (j,), add_product(load(out, (j,)), repeat(weight), load(matrix, (k, j))))
            for rest in range(d % step):
                out[d - 1 - rest] += weight * matrix[k, d - 1 - rest]


@leaf
def exchange(edges: Floats, rates: Floats, position: int, edge: Floats) -> None:
    """Puts the row with these rates along the edges at `position`. Its own new edge is left in `edge`."""
    d, step, scale = len(edge), width(edge), 1 / rates[position]
    for j in range(d):
        edge[j] = edges[position, j] * scale
    for k in range(d):
        rate = -rates[k]
        if rate != 0:
            for block in range(d // step):
                j = step * block
                store(edges, (k, j), add_product(load(edges, (k, j)), repeat(rate), load(edge, (j,))))
            for rest in range(d % step):
                edges[k, d - 1 - rest] += rate * edge[d - 1 - rest]
    for j in range(d):
        edges[position, j] = edge[j]


@inner
def floats(count: int) -> Floats:
    """Zeros. Each distinct NumPy call in a kernel takes long to compile, so all vectors come from here."""
    out = np.empty(count, np.float64)
    for i in range(count):
        out[i] = 0.0
    return out


@inner
def indices(count: int) -> Ints:
    """0, 1, ..., count - 1."""
    out = np.empty(count, np.int64)
    for i in range(count):
        out[i] = i
    return out


@inner
def row_weights(A: Floats) -> Floats:
    """1 / norm, and 1 for a zero row."""
    weights = floats(len(A))
    for i in range(len(A)):
        length = norm(A[i])
        weights[i] = 1 / length if length > 0 else 1.0
    return weights


@kernel(_nrt=True)  # It allocates, even when a leaf calls it.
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
            exchange(edges, rates, as_int(best), edge)
            owner[best] = k
    for k in range(d):
        while owner[k] != k:
            home = owner[k]
            for j in range(d):
                edges[k, j], edges[home, j] = edges[home, j], edges[k, j]
            owner[k], owner[home] = owner[home], home
    return True


@kernel(_nrt=False)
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
