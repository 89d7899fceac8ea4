"""`solve`, and the search under a limit of time or effort that it, the check and the file reader share."""

import math
import time
from typing import Any

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.inputs import as_number
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance, Result, Status
from smoothcheck.problems.best_subset.solver import deviations, squares
from smoothcheck.problems.best_subset.types import POWERS, SubsetResult, as_arguments, supports
from smoothcheck.problems.regression.scaling import in_units, rescale

TIME_LIMIT = 60.0
MOST_CELLS = 2**28
"""The most numbers that the path from the root to a leaf may hold."""
_SLICE = 10**7
"""The effort, in arithmetic operations roughly, between two looks at the clock."""
_MEASURED_EFFORT = 10**9
"""Where a measured run is cut off: counted, so that the result doesn't depend on the machine."""


def search(
    X: Floats,
    y: Floats,
    s: int,
    loss: str,
    *,
    seconds: float = math.inf,
    effort: float = math.inf,
    free: int = 0,
) -> SubsetResult:
    """Branch and bound on checked data, until it ends or the seconds or the counted effort run out.

    With absolute loss, the first `free` columns are in every fit and don't count toward s.
    """
    deadline, power = time.monotonic() + seconds, POWERS[loss]
    rows, columns = X.shape
    s = min(s, rows, columns - free)
    if (cells := s * columns * (min(rows, 3 * columns) if loss == "l2" else rows)) > MOST_CELLS:
        raise InputError(
            f"choosing {s} of {columns} columns on {rows} rows needs {cells:.2g} numbers in memory, "
            f"and the limit is {MOST_CELLS:.2g}: lower s or drop columns"
        )
    vectors, scales = rescale(X, y)
    state = squares.Search(vectors, s) if loss == "l2" else deviations.Search(vectors, s, free)
    while True:
        effort -= state.advance(int(min(effort, _SLICE)))
        if state.depth < 0 or effort <= 0 or time.monotonic() >= deadline:
            break
    unit = float(scales[-1]) ** power
    objective = float((np.abs(vectors[-1] - state.h @ vectors[:-1]) ** power).sum()) * unit
    bound = min([objective, *(float(bound) * unit for bound in state.open_bounds())])
    status: Status = "optimal" if bound == objective else "undecided"
    return SubsetResult(in_units(state.h, scales), status, objective, state.nodes, bound)


def as_seconds(time_limit: Any) -> float:
    return math.inf if time_limit in (None, math.inf) else as_number("time_limit", time_limit, 0)


def solve(X: Any, y: Any, s: int, *, loss: str = "l2", time_limit: float | None = TIME_LIMIT) -> SubsetResult:
    """The h with at most s non-zeros whose sum of squared (`l2`) or absolute (`l1`) residuals is least.

    After `time_limit` seconds (None for no limit) the status is `undecided`, and the result holds the
    best h so far and a lower bound. `steps` counts the nodes of the search tree.
    """
    X, y, s = as_arguments(X, y, s, loss)
    return search(X, y, s, loss, seconds=as_seconds(time_limit))


def solve_instance(instance: Instance, setting: Setting) -> Result:
    """The search as `measure` and `fuzz` call it."""
    return search(instance["X"], instance["y"], instance["s"], instance["loss"], effort=_MEASURED_EFFORT)


def most_nodes(solver: str, centre: Instance, sigma: float) -> float:
    """A bound on the steps, with or without noise: each node is a different support."""
    return float(supports(centre["X"].shape[1], centre["s"]))
