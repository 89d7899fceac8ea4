"""2-OPT on the kernels."""

import numpy as np
from numpy.typing import ArrayLike

from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.two_opt import nearby, sweeps
from smoothcheck.problems.two_opt.exact import ASKED
from smoothcheck.problems.two_opt.interface import Descent, arguments
from smoothcheck.problems.two_opt.metrics import CODES, tour_length

_NO_LOG = np.empty((0, 4), np.int64)


def solve(
    points: ArrayLike,
    tour: ArrayLike | None = None,
    *,
    metric: str = "l1",
    rule: str = "nearby",
    trace: bool = False,
) -> Descent:
    """Swaps pairs of edges until no swap shortens the tour, with exact signs on any finite floats.

    `first` sweeps the pairs in order and swaps at once, `best` takes the largest gain, and `nearby`
    searches a spatial index. Without `tour`, the start is the nearest-neighbour tour from point 0.
    `path` is `floats`, or `integers` if some sign needed Python's integers, which are far slower.
    """
    points, tour = arguments(points, tour, metric, rule)
    if not trace:
        return descend(points, CODES[metric], tour, rule)
    steps = descend(points, CODES[metric], None if tour is None else tour.copy(), rule).steps
    return descend(points, CODES[metric], tour, rule, np.empty((steps, 4), np.int64))


def descend(data: Floats, metric: int, tour: Ints | None, rule: str, log: Ints | None = None) -> Descent:
    """`solve` on checked arguments and any metric's code. It changes `tour` in place."""
    construct, rows, asked = tour is None, _NO_LOG if log is None else log, ASKED.times
    if tour is None:
        tour = np.empty(len(data), np.int64)
    if construct or rule == "nearby":
        steps = nearby.search(data, metric, tour, rows, construct, rule == "nearby")
    if rule != "nearby":
        steps = (sweeps.first if rule == "first" else sweeps.best)(data, metric, tour, rows)
    descent = Descent(tour, "local-optimum", tour_length(data, metric, tour), steps, log)
    descent.path = "floats" if asked == ASKED.times else "integers"
    return descent
