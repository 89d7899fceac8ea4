"""The inputs X and y, and their checks."""

from typing import Any

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.inputs import as_floats, as_layout, same_length
from smoothcheck.core.types import Floats

Data = tuple[Floats, Floats]
"""X and y."""

EPSILON = 2.0**-52
INPUTS = {
    "X": "rows x columns; the columns are exactly dependent, or conditioned at most 1e8 after scaling",
    "y": "the target, one value a row",
}
AXES: dict[str, tuple[str | None, ...]] = {"X": ("rows", "columns"), "y": ("rows",)}


def as_shaped(X: Any, y: Any) -> Data:
    """A caller's design and target, checked but for the values of X, which may stay in Fortran order."""
    by_columns = type(X) is np.ndarray and X.ndim == 2 and X.flags.f_contiguous
    X, y = as_layout("X", X.T, 2).T if by_columns else as_layout("X", X, 2), as_floats("y", y, 1)
    if not X.size:
        raise InputError(f"X must have at least one row and one column, but has shape {X.shape}")
    same_length("y", len(y), "rows of X", len(X))
    return X, y


def as_data(X: Any, y: Any) -> Data:
    """A caller's design and target, checked and in C order."""
    return as_shaped(as_floats("X", X, 2), y)
