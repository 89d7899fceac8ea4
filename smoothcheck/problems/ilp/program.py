"""An integer program's data, checked, and the limits on solving it."""

from typing import Any

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.inputs import as_floats, as_ints, same_length
from smoothcheck.core.types import Floats, Ints

MAX_STATES = 20_000_000
"""The default limit on the states in all tables together."""
TABLE_SHARE = 32
"""The limit over this is what one table may hold, so that exponential growth is stopped early."""
MAX_COLUMNS = 20_000
MAX_ENTRIES = 4_000_000
"""Rows times columns: the matrix is held densely."""
MAX_ROWS = 2_000


class TooManyStates(InputError):
    """The dynamic program's tables would pass `max_states`. `states` is how many it had made."""

    def __init__(self, limit: int, states: int) -> None:
        super().__init__(limit, states)
        self.limit, self.states = limit, states

    def __str__(self) -> str:
        return (
            f"the dynamic program needs more than max_states={self.limit} states, or 1/{TABLE_SHARE} of that "
            "in one table: the matrix is too wide or its numbers too large"
        )


def require_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or not 1 <= columns <= MAX_COLUMNS or rows * columns > MAX_ENTRIES:
        raise InputError(
            f"the matrix has {rows:,} rows and {columns:,} columns; the limits are {MAX_ROWS:,} rows, "
            f"1 to {MAX_COLUMNS:,} columns and {MAX_ENTRIES:,} entries"
        )


def sums_fit(A: Ints, b: Ints, upper: Ints) -> bool:
    """Whether every sum along a row, and the difference of two, fits in 64 bits."""
    return bool((np.abs(A) @ upper.astype(np.float64) + np.abs(b)).max(initial=0) < 2.0**61)


def as_program(A: Any, b: Any, c: Any, upper: Any) -> tuple[Ints, Ints, Floats, Ints]:
    """The data of: maximise c.x subject to A x = b, 0 <= x <= upper, x whole."""
    A, b, c, upper = as_ints("A", A, 2), as_ints("b", b, 1), as_floats("c", c, 1), as_ints("upper", upper, 1)
    rows, columns = A.shape
    same_length("b", len(b), "rows of A", rows)
    same_length("c", len(c), "columns of A", columns)
    same_length("upper", len(upper), "columns of A", columns)
    require_size(rows, columns)
    if upper.min() < 0:
        raise InputError(f"upper[{upper.argmin()}] is {upper.min()}: bounds must be at least 0")
    if not sums_fit(A, b, upper):
        raise InputError("a row of A can sum to 2^61 or more within the bounds: tighten `upper`")
    if np.abs(c).max() > 1e280:
        raise InputError("c has an entry above 1e280, so the objective could overflow: rescale it")
    return A, b, c, upper
