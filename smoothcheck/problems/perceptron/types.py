"""The result type, the limits, and the checks of arguments that `solve` and `reference` share."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from smoothcheck.core.errors import InputError, unknown
from smoothcheck.core.inputs import as_count, as_floats, as_layout, same_length
from smoothcheck.core.types import Floats, Ints, Result

RULES = ("cyclic", "first", "worst")
MAX_UPDATES = 10**7
LEAST_MARGIN = 1e-4
"""The margin that every instance promises to a variant."""
LARGEST_ENTRY = 1e280
"""Up to here, no number of updates makes w overflow."""
_CLEAR_OF_UNDERFLOW = 1e-200
"""A sum of squares above this has not lost its largest term to underflow."""


@dataclass(slots=True)
class PerceptronResult(Result):
    """`answer` is w, `steps` counts updates, and `objective` the rows that w gets wrong."""

    updates: Ints
    """With `trace=True`, the row of each update; otherwise empty."""
    rechecks: int = 0
    """Under `cyclic` and `first`, how often the quick scan suspected a row that was right."""
    exact_signs: int = 0
    """How many signs floats could not decide. The first, at w = 0, is one."""


def checked(X: Any, y: Any, rule: str, max_updates: int) -> tuple[Floats, Floats, int]:
    """X, y and the cap as the solvers take them. The entries of X are left to `entry_bound`."""
    if rule not in RULES:
        raise unknown("rule", rule, RULES)
    X, y = as_layout("X", X, 2), as_layout("y", y, 1)
    if not X.size:
        raise InputError(f"X needs at least one row and one column, but has shape {X.shape}")
    same_length("y", len(y), "rows of X", len(X))
    if (bad := np.abs(y) != 1).any():
        raise InputError(f"y[{bad.argmax()}] is {y[bad.argmax()]:g}: every label must be +1 or -1")
    return X, y, as_count("max_updates", max_updates)


def entry_bound(X: Floats, sum_of_squares: float) -> float:
    """An upper bound on the magnitude of X's entries. Refuses any that is not finite or is past the limit.

    The sum of their squares nearly always shows both, and saves a pass over X.
    """
    if _CLEAR_OF_UNDERFLOW < sum_of_squares < math.inf:
        return math.sqrt(sum_of_squares)
    largest = float(np.abs(as_floats("X", X, 2)).max())
    if largest > LARGEST_ENTRY:
        raise InputError(f"X has an entry of magnitude {largest:g}, past the limit of {LARGEST_ENTRY:g}")
    return largest
