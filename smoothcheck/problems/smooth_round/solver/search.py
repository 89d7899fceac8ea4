"""Sets up the compiled search of a truncated program, and says how long it may run."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smoothcheck.core.types import Ints
from smoothcheck.problems.smooth_round.kernels.branch_and_bound import NO_POINT, Grid, Node, branch_and_bound
from smoothcheck.problems.smooth_round.kernels.relaxation import Simplex
from smoothcheck.problems.smooth_round.types.program import Program, Truncated

_WORK = 3e10
"""The default limit, in tableau entries touched."""


def _empty_relaxation(matrix: Ints, target: Ints, tilt: Ints) -> Simplex:
    """The arrays of a relaxation, which `restart` fills."""
    rows, width = matrix.shape
    columns = matrix.T.astype(np.float64, order="C")
    length = np.maximum(np.sqrt((columns * columns).sum(axis=1)), 1.0)
    return Simplex(
        columns, target.astype(np.float64), tilt.astype(np.float64), length,
        np.empty((width + 1, rows)), np.empty(rows, np.int64), np.empty(width, np.int64),
        np.empty(width + rows), np.empty(width), np.empty(rows), np.empty(width),
    )  # fmt: skip


def step_limit(program: Program, work: float = _WORK) -> int:
    """How many steps cost this much work. The constant stands for a step's overhead."""
    return int(work / (program.X.size + 500))


class BestPoints(NamedTuple):
    """What a search found. It is `complete` unless the steps ran out."""

    points: list[Ints]
    """The cheapest grid points, in order. Of equals, those known beforehand come first."""
    costs: list[int]
    steps: int
    """Nodes and simplex pivots."""
    complete: bool


def best_points(
    truncated: Truncated, max_steps: int, known: Sequence[Ints] = (), count: int = 2
) -> BestPoints:
    """The `count` best grid points: one or two. `known` are feasible points to start from, besides zero."""
    source = truncated.source
    width = len(source.low)
    columns, residuals = truncated.matrix.T.copy(), np.empty_like(truncated.target)
    grid = Grid(columns, truncated.target, truncated.tilt, source.low, source.high, source.s, residuals)
    node = Node(np.minimum(source.low, 0), np.maximum(source.high, 0), *np.zeros((3, width), np.int64))
    lp = _empty_relaxation(truncated.matrix, truncated.target, truncated.tilt)
    starts = np.array([np.zeros(width, np.int64), *known])
    points, costs = np.zeros((count, width), np.int64), np.full(count, NO_POINT)
    tolerance = math.ldexp(source.magnitude, truncated.bits - 46) / len(truncated.target)
    steps, complete = branch_and_bound(grid, node, lp, starts, points, costs, tolerance, max_steps)
    found = [cost for cost in costs.tolist() if cost < NO_POINT]
    return BestPoints(list(points[: len(found)]), found, steps, complete)
