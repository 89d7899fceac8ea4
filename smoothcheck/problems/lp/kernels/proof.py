"""Proves in floats what a basis says about the exact program, or declines to.

Nothing that a solver computed is trusted. With X the proposed inverse of the basis B, a bound below
1/2 on I - B X turns residuals into bounds on the errors of the vertex and the multipliers.
A sign is proved when it is clear of its error. A zero cannot be, except on whole data: there each
quantity is a multiple of 1/det(B), so one that is small enough is zero.
"""

import math
from typing import NamedTuple

from smoothcheck.core.jit import inner, kernel, leaf, poll
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.lp.kernels.algebra import (
    INFEASIBLE,
    OPTIMAL,
    combine,
    dot,
    floats,
    indices,
    norm,
    products,
)
from smoothcheck.problems.lp.types import PINNED

_UNIT = 2.0**-52
_UNDERFLOW = 1e-300
_SAFETY = 4.0  # 2 for 1 / (1 - 1/2), and 2 for the rounding of the bounds themselves.
_ACCURATE = 1e-7  # A vertex is handed on only if it is certain to this share of its norm.


class System(NamedTuple):
    matrix: Floats
    """B."""
    edges: Floats
    norms: Floats
    """Of B's rows. Errors are measured in these units, so that scaling a row changes nothing."""
    spread: Floats
    """|X| norms: how far each variable can move when each row moves by its norm."""
    rounding: float
    """The relative error of one sum."""
    grain: float
    """Every exact quantity is zero or larger than this."""


@kernel(fastmath={"reassoc"}, cache=False, no_cpython_wrapper=True, _nrt=False)
def _enclose(matrix: Floats, row: int, x: Floats, error: Floats) -> tuple[float, float]:
    """The row's product with x, and how much that can change when each x[j] is off by error[j]."""
    value = doubt = 0.0
    for j in range(len(x)):
        value += matrix[row, j] * x[j]
        doubt += abs(matrix[row, j]) * error[j]
    return value, doubt


@leaf
def _whole(values: Floats) -> bool:
    for value in values:  # noqa: SIM110 - numba has no generator expressions.
        if value != math.floor(value):
            return False
    return True


@inner
def _system(A: Floats, b: Floats, c: Floats, basis: Ints, edges: Floats, matrix: Floats) -> System:
    d = len(basis)
    norms, spread = floats(d), floats(d)
    whole = _whole(c) and _whole(b)
    for i in range(len(b)):
        if not whole:
            break
        whole = _whole(A[i])
    grain = 0.5 if whole else 0.0
    for k in range(d):
        for j in range(d):
            matrix[k, j] = A[basis[k], j] if basis[k] != PINNED else 1.0 if j == k else 0.0
        norms[k] = norm(matrix[k])
        grain /= norms[k]  # Hadamard's bound on det(B).
        for j in range(d):
            spread[j] += abs(edges[k, j]) * norms[k]
    return System(matrix, edges, norms, spread, (d + 2) * _UNIT, grain)


@inner
def _inverse_is_close(system: System) -> bool:
    matrix, edges, norms, spread, rounding, _ = system
    d = len(norms)
    every, row = indices(d), floats(d)
    for k in range(d):
        poll()
        products(edges, every, d, matrix[k], row)
        row[k] -= 1
        if not _enclose(matrix, k, spread, spread)[1] * rounding + _weighted(row, norms) < norms[k] / 2:
            return False
    return True


@leaf
def _weighted(values: Floats, weights: Floats) -> float:
    total = 0.0
    for j in range(len(values)):
        total += abs(values[j]) * weights[j]
    return total


@inner
def _vertex(system: System, sides: Floats, x: Floats) -> Floats:
    """Solves B x = sides. Returns bounds on the errors, wide enough to cover one more product with x."""
    matrix, edges, norms, spread, rounding, grain = system
    d = len(x)
    residual, error = floats(d), floats(d)
    combine(sides, edges, x)
    for k in range(d):
        residual[k] = sides[k] - dot(matrix, k, x)
    combine(residual, edges, error)
    for j in range(d):
        x[j] += error[j]
        error[j] = rounding * abs(x[j])
    worst = _UNDERFLOW
    for k in range(d):
        value, doubt = _enclose(matrix, k, x, error)
        miss = (abs(sides[k] - value) + doubt + _UNDERFLOW) / norms[k]
        worst = worst if miss <= worst else miss
    for j in range(d):
        error[j] = _SAFETY * (error[j] + spread[j] * worst) + _UNDERFLOW
        if abs(x[j]) + error[j] < grain:
            x[j] = 0.0
    return error


@inner
def _rows_hold(A: Floats, b: Floats, basis: Ints, x: Floats, error: Floats, grain: float) -> bool:
    """Whether the exact x satisfies A x <= b outside the basis, and the computed one is near it."""
    in_basis = floats(len(b))
    for row in basis:
        if row != PINNED:
            in_basis[row] = 1.0
    for i in range(len(b)):
        value, doubt = _enclose(A, i, x, error)
        if not (in_basis[i] or value - b[i] + doubt + _UNDERFLOW < grain):
            return False
    return norm(error) <= _ACCURATE * norm(x) + _UNDERFLOW


@inner
def _in_cone(system: System, basis: Ints, target: Floats, multipliers: Floats) -> bool:
    """Writes the target as a combination of the basis rows. Whether it is non-negative, without pins."""
    matrix, edges, norms, spread, rounding, grain = system
    d = len(basis)
    y, residual = floats(d), floats(d)
    for j in range(d):
        residual[j] = target[j]
    for _ in range(2):
        for k in range(d):
            y[k] += dot(edges, k, residual)
        combine(y, matrix, residual)
        for j in range(d):
            residual[j] = target[j] - residual[j]
    miss = _weighted(residual, spread) + _UNDERFLOW
    for k in range(d):
        miss += (rounding * abs(y[k]) + _UNDERFLOW) * _enclose(matrix, k, spread, spread)[1]
        miss += _UNDERFLOW * spread[k]
    proved = True
    for k in range(d):
        error = _SAFETY * miss / norms[k] + _UNDERFLOW
        zero = abs(y[k]) + error < grain
        proved = proved and (zero or (basis[k] != PINNED and y[k] > error))
        if basis[k] != PINNED and y[k] > 0 and not zero:
            multipliers[basis[k]] = y[k]
    return proved


@kernel
def prove(
    A: Floats,
    b: Floats,
    c: Floats,
    ending: int,
    index: int,
    basis: Ints,
    edges: Floats,
    scratch: Floats,
    x: Floats,
    witness: Floats,
) -> tuple[bool, float]:
    """Whether the basis proves the ending, and c.x. Fills in the certificate either way.

    `index` is the violated row or the position of the endless edge. `witness`, zeros at first,
    receives the multipliers or the ray. `scratch` has the shape of `edges`.
    """
    d = len(c)
    system, sides = _system(A, b, c, basis, edges, scratch), floats(d)
    for k in range(d):
        sides[k] = 0.0 if basis[k] == PINNED else b[basis[k]]
    error = _vertex(system, sides, x)
    objective = 0.0
    for j in range(d):
        objective += c[j] * x[j]
    if ending == INFEASIBLE:
        for j in range(d):
            sides[j] = -A[index, j]
        value, doubt = _enclose(A, index, x, error)
        proved = _in_cone(system, basis, sides, witness) and value - b[index] > doubt + _UNDERFLOW
        witness[index] = 1.0
    elif ending == OPTIMAL:
        proved = _in_cone(system, basis, c, witness) and _rows_hold(A, b, basis, x, error, system.grain)
    else:
        proved = _rows_hold(A, b, basis, x, error, system.grain)
        for k in range(d):
            sides[k] = 0.0
        sides[index] = 1.0 if basis[index] == PINNED and dot(edges, index, c) > 0 else -1.0
        error, gain = _vertex(system, sides, witness), -_UNDERFLOW
        for j in range(d):
            gain += c[j] * witness[j] - abs(c[j]) * error[j]
        proved = proved and gain > 0 and _rows_hold(A, floats(len(b)), basis, witness, error, system.grain)
    return proved and math.isfinite(objective) and _inverse_is_close(system), objective
