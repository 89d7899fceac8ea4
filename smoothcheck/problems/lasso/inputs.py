"""The input check that is particular to the LASSO."""

from typing import Any

from smoothcheck.core.errors import InputError
from smoothcheck.core.inputs import as_number


def as_lam(lam: Any) -> float:
    if as_number("lam", lam) <= 0:
        raise InputError(f"lam must be positive, not {lam!r}")
    return float(lam)
