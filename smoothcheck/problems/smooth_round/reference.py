"""ROUND by trying every grid point, in exact arithmetic."""

import heapq
import itertools
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from smoothcheck.core import exact
from smoothcheck.core.errors import InputError, Skip
from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.smooth_round.solver.smoothing import draws
from smoothcheck.problems.smooth_round.types.program import Program, make_program
from smoothcheck.problems.smooth_round.types.solution import Certificate, Solution

MAX_WORK = 20_000_000
"""The most grid points times rows."""
_VARIANT_WORK = 30_000
"""The same limit for `as_variant`."""


def scored_points(program: Program) -> Iterator[tuple[Fraction, tuple[int, ...]]]:
    """Every grid point H, after its exact objective."""
    rows, columns = program.X.shape
    if program.points * rows > MAX_WORK:
        raise InputError(f"the reference enumerates at most {MAX_WORK:,} grid points times rows: use solve")
    data, exponent = exact.integers(np.block([[program.X, program.y[:, None]], [program.tilt, 0.0]]))
    X, y, tilt = data[:-1, :-1], data[:-1, -1] * 2**program.k, data[-1, :-1]
    for size in range(program.s + 1):
        for support in map(list, itertools.combinations(range(columns), size)):
            ranges = [[v for v in range(program.low[d], program.high[d] + 1) if v] for d in support]
            chosen = X[:, support]
            for values in itertools.product(*ranges):
                H = np.zeros(columns, dtype=object)
                H[support] = values
                total = sum(abs(chosen @ H[support] - y)) + rows * (tilt @ H)
                yield Fraction(total, rows << (exponent + program.k)), tuple(H)


def enumerate_grid(program: Program) -> Solution:
    """The optimum and the runner-up of one program. As in `certify`, a tie is `undecided`."""
    (value, H), *others = heapq.nsmallest(2, scored_points(program), key=lambda scored: scored[0])
    certificate = Certificate(None, math.inf, Fraction(0))
    if others:
        certificate = Certificate(np.array(others[0][1]), others[0][0] - value, Fraction(0))
    loss = program.loss(program.coefficients(np.array(H)))
    return Solution(np.array(H), certificate.status, loss, program.points, program, None, certificate)


def as_variant(X: Floats, y: Floats, s: int, k: int, low: Ints, high: Ints) -> Ints:
    """`enumerate_grid` for `verify`: any tied optimum will do, and it declines a large grid."""
    program = make_program(X, y, s, k, low, high)
    if program.points * len(y) > _VARIANT_WORK:
        raise Skip("too many grid points for exact arithmetic")
    return enumerate_grid(program).H


def reference(X: Any, y: Any, s: int, **smoothing: Any) -> Solution:
    """The first program that `solve` draws from the same arguments, solved by enumeration.

    The program is the input to both searches, so it comes from the solver's own `draws`. An exact LASSO
    would not do for its box: on dependent columns that has many optima.
    """
    plain, programs = draws(X, y, s, **smoothing)
    solution = enumerate_grid(next(programs))
    solution.objective = plain.loss(solution.h)
    return solution
