"""The promise that every regression instance makes about X.

The promise is that columns are exactly dependent, or conditioned at most 1e8 after scaling. In between,
the optimum needs coefficients that floats cannot carry, and a correct variant would be blamed for it.
"""

import numpy as np

from smoothcheck.core import exact
from smoothcheck.core.types import Floats

CONDITION = 1e8
"""The largest condition number of scaled columns that are not exactly dependent."""

_ROUNDING = 1e-13
"""A singular value below this share of the largest may be an exact zero."""


def _unit_columns(X: Floats) -> tuple[Floats, Floats]:
    """The non-zero columns, as they are and scaled to norm 1."""
    norms = np.sqrt(np.einsum("ij,ij->j", X, X))
    if not norms.all():
        X, norms = X[:, norms > 0], norms[norms > 0]
    return X, X / norms


def _spectrum(unit: Floats) -> Floats:
    """The singular values as shares of the largest, descending."""
    values = np.linalg.svd(unit, compute_uv=False)
    return values / values[0]


def condition(X: Floats) -> float:
    """The condition number of the scaled columns, exact dependence aside."""
    _, unit = _unit_columns(X)
    spectrum = _spectrum(unit) if unit.size else np.ones(1)
    return 1 / float(spectrum[spectrum > _ROUNDING][-1])


def _has_near_twins(X: Floats, unit: Floats) -> bool:
    """Whether two columns are almost, but not exactly, parallel."""
    cosines = unit.T @ unit
    close = np.abs(cosines) > 1 - 1e-12
    if np.count_nonzero(close) == len(close):
        return False
    i, j = np.nonzero(close)
    apart = np.linalg.norm(unit[:, i] - unit[:, j] * np.sign(cosines[i, j]), axis=0)
    pivot = np.abs(X).argmax(axis=0)[i]
    parallel = (X[:, i] * X[pivot, j] == X[:, j] * X[pivot, i]).all(axis=0)
    return bool(((apart < 2 / CONDITION) & ~parallel).any())


def well_posed(X: Floats) -> bool:
    """Whether X keeps the promise, as a whole and in each pair of columns."""
    X, unit = _unit_columns(X)
    if min(X.shape) <= 1:
        return True
    spectrum = _spectrum(unit)
    rank = int(np.count_nonzero(spectrum >= 1 / CONDITION))
    if rank == X.shape[1]:
        return True
    if _has_near_twins(X, unit):
        return False
    if rank == len(X):
        return True
    from flint import fmpz_mat

    return spectrum[rank] < _ROUNDING and fmpz_mat(exact.integers(X)[0].tolist()).rank() == rank
