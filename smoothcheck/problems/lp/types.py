"""The result type, the limits, and the checks of arguments that `solve` and `reference` share."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from smoothcheck.core.errors import InputError, unknown
from smoothcheck.core.inputs import as_floats, as_layout, same_length
from smoothcheck.core.types import Floats, Instance, Ints, Result, Status

INPUTS = ("A", "b", "c")
RULES = ("shadow", "dantzig", "bland", "steepest")
METHODS = ("dual", *RULES, "perceptron")
MAX_COLUMNS = 4000
MAX_PIVOTS = 10_000_000

PINNED = -1
"""A basis lists d rows that hold with equality. `PINNED` at position k stands for x[k] = 0 instead.

That equation is no constraint, and may be given up in either direction. It lets a method start from
nothing, and it fills the basis when A has rank below d.
"""


@dataclass(slots=True)
class Solution(Result):
    """A result with its certificate. `answer` is x, "infeasible", "unbounded", or None if undecided."""

    point: Any = None
    """A feasible x, if one is known."""
    multipliers: Any = None
    """y >= 0. Optimal: A^T y = c and b.y = c.x. Infeasible: A^T y = 0 and b.y < 0."""
    ray: Any = None
    """Unbounded: r with A r <= 0 and c.r > 0."""
    basis: Ints | None = None
    trail: Any = None
    """The vertices of Phase II in order, as many as were asked for."""


def from_exact(status: Status, steps: int, value: Any = None, **certificate: Any) -> Solution:
    """The solution for a certificate in rationals, which it keeps. Its answer and objective are floats."""
    if status != "optimal":
        return Solution(None if status == "undecided" else status, status, None, steps, **certificate)
    *x, objective = rounded([*certificate["point"], value]).tolist()
    return Solution(np.array(x), status, objective, steps, **certificate)


def rounded(rationals: ArrayLike) -> Floats:
    """The nearest floats."""
    try:
        return np.array(rationals, dtype=np.float64)
    except OverflowError:
        raise InputError("the solution is beyond the range of float64: rescale A, b or c") from None


def program_of(instance: Instance) -> tuple[Floats, Floats, Floats]:
    """A, b and c, laid out as the kernels take them."""
    A, b, c = instance["A"], instance["b"], instance["c"]
    return as_layout("A", A, 2), as_layout("b", b, 1), as_layout("c", c, 1)


def checked(A: ArrayLike, b: ArrayLike, c: ArrayLike, method: str) -> tuple[Floats, Floats, Floats]:
    """The program as float64 arrays of matching shapes. With no rows, A may be an empty list."""
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    b, c = as_floats("b", b, 1), as_floats("c", c, 1)
    if len(c) > MAX_COLUMNS:
        raise InputError(f"the program has {len(c):,} variables; the limit is {MAX_COLUMNS:,}")
    A = np.empty((0, len(c))) if len(b) == 0 and np.shape(A) == (0,) else as_floats("A", A, 2)
    if A.shape != (len(b), len(c)):
        same_length("b", len(b), "rows of A", A.shape[0])
        same_length("c", len(c), "columns of A", A.shape[1])
    return A, b, c


def checked_start(start: ArrayLike | None, columns: int, method: str) -> Floats | None:
    """The shadow rule's first objective as an array, if one was given."""
    if start is None:
        return None
    if method != "shadow":
        raise InputError(f"start is the shadow rule's first objective; method {method!r} has no use for it")
    start = as_floats("start", start, 1)
    same_length("start", len(start), "columns of A", columns)
    return start


@functools.lru_cache(maxsize=8)  # Seeding a generator takes as long as solving a small program.
def seeded_draws(seed: int, rows: int) -> Floats:
    """All that a seed decides: for each row, and Phase I's extra one, two numbers in [1, 2).

    The first weighs the row in the shadow rule's starting objective, the second breaks ties.
    """
    return 1 + np.random.default_rng(seed).random((2, rows + 1))
