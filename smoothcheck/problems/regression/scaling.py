"""The sizes of columns, and rescaling by powers of two."""

from typing import Any

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.types import Floats

_NORMS = (1e-153, 1e153)
"""Squares of norms in this range are ordinary floats."""


def magnitudes(values: Floats) -> Any:
    """The root mean square of a vector, or of each column of a matrix."""
    return np.sqrt(np.einsum("i...,i...->...", values, values) / len(values))


def rescale(X: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The columns of X and then y, as rows with norms in [1/2, 1) or 0, and what each was divided by.

    The divisors are powers of two, so no bit is lost and exact dependence stays exact.
    """
    vectors = np.empty((X.shape[1] + 1, len(y)))
    vectors[:-1], vectors[-1] = X.T, y
    norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    if not _NORMS[0] <= norms.min() <= norms.max() <= _NORMS[1]:
        outside = ((norms < _NORMS[0]) | (norms > _NORMS[1])) & vectors.any(axis=1)
        if outside.any():
            name = "y" if outside[-1] else f"column {outside.argmax()} of X"
            raise InputError(f"the norm of {name} is outside [{_NORMS[0]:g}, {_NORMS[1]:g}]: rescale it")
    scales = np.ldexp(1.0, np.frexp(norms)[1])
    vectors /= scales[:, None]
    return vectors, scales


def in_units(h: Floats, scales: Floats) -> Floats:
    """Coefficients of the rescaled data, in the units of the original."""
    with np.errstate(over="ignore"):
        h = h * (scales[-1] / scales[:-1]) + 0.0
    if not np.isfinite(h).all():
        raise InputError("the coefficients overflow: bring X and y to nearer scales")
    return h
