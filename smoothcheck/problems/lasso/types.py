"""The LASSO's result, and the check of lam."""

from dataclasses import dataclass
from typing import Any

from smoothcheck.core.errors import InputError
from smoothcheck.core.inputs import as_number
from smoothcheck.core.types import Result


@dataclass(slots=True)
class LassoResult(Result):
    objective: float
    gap: float
    """The objective is at most this far above the optimum."""


def as_lam(lam: Any) -> float:
    if as_number("lam", lam) <= 0:
        raise InputError(f"lam must be positive, not {lam!r}")
    return float(lam)
