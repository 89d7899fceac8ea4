"""What `solve` and `reference` take and return, and the limits on their size."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from smoothcheck.core.errors import InputError, unknown
from smoothcheck.core.inputs import as_floats, as_ints, same_length
from smoothcheck.core.types import Floats, Ints, Result

METRICS = ("l1", "l2")
MOST_POINTS = {"first": 200_000, "best": 20_000, "nearby": 2_000_000}
"""The rules, each with the size past which it refuses."""
GADGET_POINTS = 8
"""The points in each gadget of the exponential construction."""
MOST_GADGETS = 16


class Step(NamedTuple):
    """What a generator variant may yield in place of a bare tour, to have its gain checked too."""

    tour: Any
    gain: float | None = None
    """By how much this step shortened the tour."""


@dataclass(slots=True)
class Descent(Result):
    """A `Result` whose answer is the tour and whose objective is its length."""

    swaps: Ints | None = None
    """With `trace=True`, a row u, v, x, y for each step: edges uv and xy went, and ux and vy came."""


def is_permutation(tour: Ints, n: int) -> bool:
    return np.array_equal(np.sort(tour), np.arange(n))


def first_unvisited(tour: Ints) -> int:
    """The lowest point that is missing from a tour which is no permutation."""
    return int(np.setdiff1d(np.arange(len(tour)), tour)[0])


def check_rule(rule: str, n: int) -> None:
    if not isinstance(rule, str) or rule not in MOST_POINTS:
        raise unknown("rule", rule, MOST_POINTS)
    if n > MOST_POINTS[rule]:
        raise InputError(f"rule {rule} takes at most {MOST_POINTS[rule]:,} points, not {n:,}")


def checked_arguments(points: Any, tour: Any, metric: str, rule: str) -> tuple[Floats, Ints | None]:
    """The checked points, and a copy of the checked tour."""
    if metric not in METRICS:
        raise unknown("metric", metric, METRICS)
    points = as_floats("points", points, 2)
    n, columns = points.shape
    if columns != 2 or n == 0:
        raise InputError(f"points must have at least one row and two columns, but has shape {points.shape}")
    check_rule(rule, n)
    if tour is None:
        return points, None
    tour = as_ints("tour", tour, 1)
    same_length("tour", len(tour), "points", n)
    if not is_permutation(tour, n):
        missing = first_unvisited(tour)
        raise InputError(f"tour must be a permutation of 0 to {n - 1}, but {missing} is missing")
    return points, tour
