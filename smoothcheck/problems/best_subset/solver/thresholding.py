"""Thresholded least squares: with about twice as many rows as columns, no search is needed at all."""

import math
from typing import Any

import numpy as np

from smoothcheck.core.inputs import as_count, as_number
from smoothcheck.core.types import Floats
from smoothcheck.problems.regression.scaling import in_units, rescale
from smoothcheck.problems.regression.sparsity import keep_largest
from smoothcheck.problems.regression.types import as_data


def thresholded_least_squares(X: Any, y: Any, s: int) -> Floats:
    """The least-squares fit to all columns, with all but its s largest coefficients set to zero.

    Where the columns are dependent, as with fewer rows, the fit is the shortest on scaled columns.
    """
    vectors, scales = rescale(*as_data(X, y))
    h = in_units(np.linalg.lstsq(vectors[:-1].T, vectors[-1])[0], scales)
    return keep_largest(h, as_count("s", s))


def thresholding_failure_bound(rows: int, columns: int, beta: float, sigma: float) -> float:
    """A bound on the chance that `thresholded_least_squares` misses the true support; 1 says nothing.

    X has independent standard normal entries, the noise is N(0, sigma^2), and no true non-zero coefficient
    is smaller than beta in magnitude. Each coefficient's error is then sigma t / sqrt(nu), with t Student's
    on nu = rows - columns + 1 degrees of freedom, and a miss needs one error of at least beta / 2.
    """
    from scipy.special import stdtr

    freedom = as_count("rows", rows, 1) - as_count("columns", columns, 1) + 1
    beta, sigma = as_number("beta", beta, 0), as_number("sigma", sigma, 0)
    if freedom < 1 or beta == 0:
        return 1.0
    threshold = beta * math.sqrt(freedom) / (2 * sigma) if sigma else math.inf
    return min(1.0, columns * 2 * float(stdtr(freedom, -threshold)))
