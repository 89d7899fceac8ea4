"""The input checks that `solve` and `reference` share."""

from typing import Any

from smoothcheck.core.errors import InputError
from smoothcheck.core.inputs import as_number
from smoothcheck.core.regression import as_data
from smoothcheck.core.types import Floats


def checked(X: Any, y: Any, lam: Any) -> tuple[Floats, Floats, float]:
    X, y = as_data(X, y)
    if as_number("lam", lam) <= 0:
        raise InputError(f"lam must be positive, not {lam!r}")
    return X, y, float(lam)
