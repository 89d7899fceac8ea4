"""What a tolerance is multiplied by: the terms of the sum that it is about.

The contract's `tol` applies to a row's or the objective's own terms. Released solvers have looser
habits, which don't make an answer right but do make its miss a limit: they rescale rows, measure
residuals against the norms of whole vectors, and let multipliers be slightly negative.
"""

import numpy as np

from smoothcheck.core import exact
from smoothcheck.core.grades import GROSS_RELATIVE, LARGEST, Miss
from smoothcheck.core.types import Floats

ROUNDING_SHARE = 2.0**-44
"""What rounding leaves in any entry of a computed vector, as a share of the largest."""
_LOOSE_ON_SUM, _LOOSE_ON_NORM = 3e-6, 1e-7
"""A few times the loosest default tolerances: 1e-6 on one sum, and 1e-8 on a norm."""
_NORM_SHARE = 1 / 4
"""The share of that tolerance on a norm that is granted on |A| |x| in a row, and on x in a cost."""


def of_rows(A: Floats, b: Floats, sizes: Floats) -> Floats:
    """1 plus the magnitudes of the terms in each entry of A x - b, where x has entries of these sizes."""
    return 1 + np.abs(b) + np.abs(A) @ sizes


def allowed(tol: float, A: Floats, b: Floats, sizes: Floats) -> Floats:
    """By how much each entry of A x - b may be off, where x has entries of these sizes."""
    return tol * (1 + np.abs(b)) + np.abs(A) @ (tol * sizes + min(tol, ROUNDING_SHARE) * sizes.max())


def is_determined(A: Floats, b: Floats, x: Floats, columns: np.ndarray) -> bool:
    """Whether the rows that are tight at x determine its entries in these columns, as at a vertex.

    If they don't, x lies out along a direction in which it is free, and its size there is its own choice.
    """
    import flint

    terms = of_rows(A, b, np.abs(x))
    tight = A[np.abs(A @ x - b) <= GROSS_RELATIVE * terms][:, columns]
    if len(tight) < tight.shape[1] or not np.isfinite(terms).all():
        return False
    return flint.fmpz_mat(exact.integers(tight)[0].tolist()).rank() == tight.shape[1]


def loose_sides(A: Floats, b: Floats, sizes: Floats) -> Floats:
    """How far each b_i may move unnoticed by a solver: by its tolerance on the row, rescaled or not, and
    on the largest number in b, x or the slacks."""
    return _LOOSE_ON_SUM * of_rows(A, b, 1 + sizes) + _by_norm(b, sizes, _NORM_SHARE * (np.abs(A) @ sizes))


def loose_costs(A: Floats, c: Floats, x_size: float = 0.0) -> Floats:
    """How far each cost may move unnoticed by a solver: by its tolerance on that cost, on the largest
    number in c, and on the sign of each row's multiplier.

    An interior-point solver's dual residual also scales with `x_size`, the largest entry of x.
    """
    return _LOOSE_ON_SUM * (1 + np.abs(c) + np.abs(A).max(axis=0)) + _by_norm(c, _NORM_SHARE * x_size)


def _by_norm(*vectors: Floats | float) -> float:
    """A solver's tolerance on the largest of these entries.

    It stops growing where ordinary numbers end, so that one huge side can't loosen every other row.
    """
    return _LOOSE_ON_NORM * min(LARGEST, max(float(np.abs(vector).max()) for vector in vectors))


def miss(amount: float, own: float, unnoticed: float) -> Miss:
    """A miss whose terms are widened, so that it is gross only beyond what a solver doesn't notice."""
    return Miss(amount, own + unnoticed / GROSS_RELATIVE)
