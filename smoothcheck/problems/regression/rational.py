"""Exact arithmetic on regression data. Linear algebra uses FLINT's rationals: `Fraction` is far slower."""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from smoothcheck.core import exact
from smoothcheck.core.types import Floats


def rationals(values: ArrayLike) -> Any:
    """The same values, exactly: an object array, or one number for a scalar."""
    from flint import fmpq

    return np.frompyfunc(lambda value: fmpq(*value.as_integer_ratio()), 1, 1)(np.asarray(values, np.float64))


def solve_exactly(A: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
    """A solution of the consistent system A x = b. Unknowns that aren't needed are 0."""
    from flint import fmpq_mat

    reduced, rank = fmpq_mat(np.column_stack([A, b]).tolist()).rref()
    x = rationals(np.zeros(A.shape[1]))
    for row in reduced.tolist()[:rank]:
        x[next(j for j, entry in enumerate(row) if entry)] = row[-1]
    return x


def exact_residuals(X: Floats, y: Floats, h: Floats) -> tuple[NDArray[Any], Fraction]:
    """Python integers and their unit, whose product is y - X h exactly."""
    used = np.flatnonzero(h)
    data, e = exact.integers(np.column_stack([y, X[:, used]]))
    weights, f = exact.integers(np.append(1.0, -h[used]))
    return data @ weights, Fraction(1, 1 << (e + f))
