"""What a tolerance is multiplied by: the terms of the sum that it is about.

The contract's `tol` applies to a row's or the objective's own terms. Released solvers have looser
habits, which don't make an answer right but do make its miss a limit: they rescale rows, measure
residuals against the norms of whole vectors, and let multipliers be slightly negative.
"""

import numpy as np

from smoothcheck.core import exact
from smoothcheck.core.grades import LARGEST, Miss
from smoothcheck.core.types import Floats

DUST = 2.0**-44
"""What rounding leaves in any entry of a computed vector, as a share of the largest."""
_LOOSE, _BY_NORM = 3e-6, 1e-7
"""A few times the loosest default tolerances: 1e-6 on one sum, and 1e-8 on a norm."""
_GROSS_SHARE = 1e-3
"""The share of its terms at which a `Miss` is gross."""


def of_rows(A: Floats, b: Floats, sizes: Floats) -> Floats:
    return 1 + np.abs(b) + np.abs(A) @ sizes


def allowed(tol: float, A: Floats, b: Floats, sizes: Floats) -> Floats:
    """By how much each entry of A x - b may be off, where x has entries of these sizes."""
    return tol * (1 + np.abs(b)) + np.abs(A) @ (tol * sizes + min(tol, DUST) * sizes.max())


def is_pinned(A: Floats, b: Floats, x: Floats, columns: np.ndarray) -> bool:
    """Whether the rows that are tight at x determine its entries in these columns, as at a vertex.

    If they don't, x lies out along a direction in which it is free, and its size there is its own choice.
    """
    import flint

    terms = of_rows(A, b, np.abs(x))
    tight = A[np.abs(A @ x - b) <= _GROSS_SHARE * terms][:, columns]
    if len(tight) < tight.shape[1] or not np.isfinite(terms).all():
        return False
    return flint.fmpz_mat(exact.integers(tight)[0].tolist()).rank() == tight.shape[1]


def loose_sides(A: Floats, b: Floats, sizes: Floats) -> Floats:
    """How far each b_i may move unnoticed by a solver: by its tolerance on the row, rescaled or not, and
    on the largest number in b, x or the slacks."""
    return _LOOSE * of_rows(A, b, 1 + sizes) + _by_norm(b, sizes, np.abs(A) @ sizes / 4)


def loose_costs(A: Floats, c: Floats, *others: Floats) -> Floats:
    """How far each cost may move unnoticed by a solver: by its tolerance on that cost, on the largest
    number in c or the `others`, and on the sign of each row's multiplier."""
    return _LOOSE * (1 + np.abs(c) + np.abs(A).max(axis=0)) + _by_norm(c, *others)


def _by_norm(*vectors: Floats) -> float:
    """It stops growing where ordinary numbers end, so one huge side can't excuse every other row."""
    return _BY_NORM * min(LARGEST, max(float(np.abs(vector).max()) for vector in vectors))


def miss(amount: float, own: float, unnoticed: float) -> Miss:
    """A miss whose terms are widened, so that it is gross only beyond what a solver doesn't notice."""
    return Miss(amount, own + unnoticed / _GROSS_SHARE)
