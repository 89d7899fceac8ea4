"""Best subset by trying every support, in exact arithmetic."""

import math
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smoothcheck.core.errors import Skip
from smoothcheck.core.types import Floats
from smoothcheck.problems.best_subset.types import POWERS, SubsetResult, as_arguments
from smoothcheck.problems.regression.rational import rationals, solve_exactly

_MOST_WORK = 100_000
"""The most that `as_variant` takes on, in operations on rationals roughly."""


def _least_squares(X: NDArray[Any], y: NDArray[Any]) -> NDArray[Any]:
    """A solution of the normal equations."""
    return solve_exactly(X.T @ X, y @ X)


def _least_deviations(X: NDArray[Any], y: NDArray[Any]) -> NDArray[Any]:
    """The simplex method with Bland's rule on y = X h + r, minimising sum(|r|).

    Variables 0 to size - 1 are h, which is free and costs nothing; the rest are r. Row i of the tableau
    says that its basic variable equals the last entry, less the other entries times the non-basic ones.
    """
    rows, size = X.shape
    tableau = np.column_stack([X, y])
    basic, non_basic = list(range(size, size + rows)), list(range(size))
    signs = np.array([1 if value >= 0 else -1 for value in y], dtype=object)
    while True:
        prices = signs @ tableau[:, :size]
        improving = [j for j in range(size) if abs(prices[j]) > int(non_basic[j] >= size)]
        if not improving:
            values = dict(zip(basic, tableau[:, -1], strict=True))
            return np.array([values.get(j, 0) for j in range(size)], dtype=object)
        j = min(improving, key=lambda j: non_basic[j])
        direction = 1 if prices[j] > 0 else -1
        falling = [i for i in range(rows) if signs[i] * direction * tableau[i, j] > 0]
        i = min(falling, key=lambda i: (abs(tableau[i, -1] / tableau[i, j]), basic[i]))
        column = tableau[:, j].copy()
        tableau[:, j], tableau[i, j] = 0, 1
        row = tableau[i] / column[i]
        tableau -= np.outer(column, row)
        tableau[i] = row
        signs[i] = direction if non_basic[j] >= size else 0
        basic[i], non_basic[j] = non_basic[j], basic[i]


def reference(X: Any, y: Any, s: int, *, loss: str = "l2", time_limit: float | None = None) -> SubsetResult:
    """The exact optimum, rounded to floats at the very end. It ignores `time_limit`."""
    X, y, s = as_arguments(X, y, s, loss)
    X, y = rationals(X), rationals(y)
    fit = _least_squares if loss == "l2" else _least_deviations
    h, least, tried = np.zeros(X.shape[1]), (np.abs(y) ** POWERS[loss]).sum(), 0
    for support in map(list, combinations(range(X.shape[1]), s) if s else ()):
        tried += 1
        weights = fit(X[:, support], y)
        value = (np.abs(y - X[:, support] @ weights) ** POWERS[loss]).sum()
        if value < least:
            h, least = np.zeros(X.shape[1]), value
            h[support] = weights.astype(float)
    return SubsetResult(h, "optimal", float(least), tried, float(least))


def as_variant(X: Floats, y: Floats, s: int, loss: str) -> SubsetResult:
    """`reference` for `verify`: it declines what would take exact arithmetic long."""
    rows, columns = X.shape
    size = min(s, rows, columns)
    # The simplex method takes about as many pivots as there are rows.
    one_fit = rows * size * (size if loss == "l2" else rows)
    if math.comb(columns, size) * one_fit > _MOST_WORK:
        raise Skip("too large for exact arithmetic")
    return reference(X, y, s, loss=loss)
