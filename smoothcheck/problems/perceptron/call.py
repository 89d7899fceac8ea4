"""The call that the reference and the jitted solver have in common: its arguments and its result."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from smoothcheck.core.errors import InputError, unknown
from smoothcheck.core.inputs import as_count, as_floats, as_layout, same_length
from smoothcheck.core.types import Floats, Ints, Result

RULES = ("cyclic", "first", "worst")
MAX_UPDATES = 10**7
LARGEST_ENTRY = 1e280
"""Up to here, no number of updates makes w overflow."""


@dataclass(slots=True)
class Run(Result):
    """`answer` is w, `steps` counts updates, and `objective` the rows that w gets wrong."""

    updates: Ints | None = None
    """With `trace=True`, the row of each update."""


def checked(X: Any, y: Any, rule: str, max_updates: int) -> tuple[Floats, Floats, int, float]:
    """X, y and the cap as the solvers take them, and an upper bound on the magnitude of X's entries."""
    if rule not in RULES:
        raise unknown("rule", rule, RULES)
    X, y = as_layout("X", X, 2), as_layout("y", y, 1)
    if not X.size:
        raise InputError(f"X needs at least one row and one column, but has shape {X.shape}")
    same_length("y", len(y), "rows of X", len(X))
    if (bad := np.abs(y) != 1).any():
        raise InputError(f"y[{bad.argmax()}] is {y[bad.argmax()]:g}: every label must be +1 or -1")
    # The Frobenius norm is such a bound, and one quick pass gives it and shows that X is finite.
    reach = math.sqrt(np.vdot(X, X))
    if not 1e-100 < reach < math.inf:
        reach = float(np.abs(as_floats("X", X, 2)).max())
        if reach > LARGEST_ENTRY:
            raise InputError(f"X has an entry of magnitude {reach:g}, past the limit of {LARGEST_ENTRY:g}")
    return X, y, as_count("max_updates", max_updates), reach
